"""Random numbers as a hash of (episode seed, step, stream), so that order never matters."""

from zlib import crc32

import numpy as np

from neuromod_core.lanes.maths import cos, log
from neuromod_core.lanes.operations import Kind
from neuromod_core.lanes.parts import Field, Part, Role, state
from neuromod_core.lanes.value import Like, Value, as_value, count, sqrt, truncate

BALANCE = 16  # consecutive seeds cycle through the hidden conditions with this period


def _mix(bits: Value) -> Value:
    """Wellons's lowbias32 hash."""
    bits = (bits ^ bits >> 16) * 0x7FEB352D
    bits = (bits ^ bits >> 15) * 0x846CA68B
    return bits ^ bits >> 16


def _stream_keys(stream: str, shape: tuple[int, ...]) -> Value:
    """One key per element, whatever the shape, so that padding a network changes nothing."""
    keys = as_value(crc32(stream.encode()), Kind.BITS)
    for index in np.indices(shape):
        keys = _mix(keys + index)
    return _mix(keys)


class Clock(Part):
    """The seed of an episode and its step number, from which every random number follows.

    A stream is any name. Within a step, the same name gives the same numbers.
    """

    def __init__(self) -> None:
        self.seed: Value = Field(Role.STATE, (), Kind.BITS)
        self.step = state()

    def tick(self) -> None:
        self.step += 1

    def uniform(
        self, stream: str, low: Like = -1.0, high: Like = 1.0, shape: tuple[int, ...] = ()
    ) -> Value:
        """Draw from [low, high). Equal bounds cost nothing."""
        width = as_value(high) - low
        if width.is_constant and not width.numpy().any():
            return as_value(low).broadcast_to(shape)
        key = _mix(_mix(self.seed) + truncate(self.step) * 0x9E3779B9)
        bits = (key ^ _stream_keys(stream, shape)) * 0x7FEB352D  # both are well mixed already
        bits = (bits ^ bits >> 15) * 0x846CA68B
        return count(bits >> 8) * (width * 2.0**-24) + low

    def normal(self, stream: str, shape: tuple[int, ...] = ()) -> Value:
        """Draw from the standard normal distribution (Box and Muller)."""
        radius = sqrt(abs(2 * log(1 - self.uniform(f"{stream} radius", 0, 1, shape))))
        return radius * cos(self.uniform(f"{stream} angle", 0, np.pi, shape))

    def coin(self, stream: str, index: Value) -> Value:
        """Toss a coin for each whole number, from 0 to 2**24. It holds for the whole episode."""
        key = _mix(self.seed) ^ _stream_keys(stream, ())
        return count(_mix(key + truncate(index) * 0x9E3779B9) >> 31) > 0

    def balanced(self, options: int) -> Value:
        """Return a hidden condition, 0 to `options - 1`, that consecutive seeds take in turn."""
        if BALANCE % options:
            raise ValueError(f"options must divide {BALANCE}, and {options} does not")
        return count(self.seed & (options - 1))
