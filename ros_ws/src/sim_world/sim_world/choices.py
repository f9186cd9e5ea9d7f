"""Discrete choices, for tasks whose actions or conditions are one of a few."""

import numpy as np

from neuromod_core.lanes import Clock, Value, floor, where

WAYS = ("east", "north", "west", "south")
MOVES = np.array([(1, 0, -1, 0), (0, 1, 0, -1)])  # x and y of each way


def strongest(outputs: Value, clock: Clock) -> Value:
    """Return a mask that holds at the largest output alone. Ties are broken at random."""
    keys = where(outputs == outputs.max(), _distinct_keys(clock, "ties", len(outputs)), -1)
    return keys == keys.max()


def shuffled(clock: Clock, stream: str, count: int) -> Value:
    """Return the whole numbers below `count` in a random order."""
    keys = _distinct_keys(clock, stream, count)
    return (keys[:, None] > keys).sum()


def next_of_round(order: Value, shown: Value, clock: Clock, stream: str) -> Value:
    """Bring the next item to the front, or shuffle anew if `shown` items make whole rounds."""
    count = len(order)
    rest = order[np.roll(np.arange(count), -1)]
    return where(shown % count == 0, shuffled(clock, stream, count), rest)


def _distinct_keys(clock: Clock, stream: str, count: int) -> Value:
    """Random whole numbers whose remainders differ, so that no two are ever equal."""
    return floor(clock.uniform(stream, 0, 2**16, (count,))) * count + np.arange(count)
