"""The message with which a world tells a controller node what a robot's own topics cannot.

In lockstep, a world publishes its ranges with one stamp, then a `Tick` with the same stamp, and
waits for a TwistStamped that carries it. If none comes, it sends all of that again, and the
controller repeats its answer without stepping. In real time, a tick comes only at the start of an
episode and with an event.
"""

import json
from typing import NamedTuple

TICK_TOPIC = "tick"  # std_msgs/String, reliable
VERSION = 1


class Tick(NamedTuple):
    stamp_ns: int
    seed: int  # of the episode
    step: int  # 0 begins a life
    event: int  # an `Event`
    signals: list[float]  # every input that is not a sector, in the interface's order

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, **self._asdict()})

    @classmethod
    def from_json(cls, text: str) -> "Tick":
        """Raise ValueError if the text is no tick."""
        try:
            data = json.loads(text)
            if data["version"] != VERSION:
                raise ValueError(f"version {data['version']} is not {VERSION}")
            stamp_ns, seed, step, event = (int(data[key]) for key in cls._fields[:-1])
            return cls(stamp_ns, seed % 2**32, step, event, [float(x) for x in data["signals"]])
        except (KeyError, TypeError, OverflowError, RecursionError) as error:
            raise ValueError(f"not a tick ({error!r})") from None
