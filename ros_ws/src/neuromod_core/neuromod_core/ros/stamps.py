"""Between a message's stamp and nanoseconds."""

from builtin_interfaces.msg import Time


def stamp_of(time_ns: int) -> Time:
    seconds, nanoseconds = divmod(time_ns, 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


def nanoseconds_of(stamp: Time) -> int:
    return stamp.sec * 10**9 + stamp.nanosec
