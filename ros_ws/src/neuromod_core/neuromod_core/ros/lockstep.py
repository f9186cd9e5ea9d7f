"""The messages that pass between a world and a controller node beside a robot's own topics.

In lockstep, a world publishes its ranges with one stamp, then a `Tick` with the same stamp, and
waits for a TwistStamped that carries it. If none comes, it sends all of that again, and the
controller repeats its answer without stepping. In real time, a tick comes only at the start of an
episode and with an event.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

TICK_TOPIC, ANSWER_TOPIC = "tick", "tick_answer"  # std_msgs/String, reliable
VERSION = 1


def to_message(**content: Any) -> str:
    return json.dumps({"version": VERSION, **content})


@contextmanager
def reading(text: str) -> Iterator[dict[str, Any]]:
    """Give the content of a message. Whatever is wrong with it, or missing, raises ValueError."""
    try:
        data = json.loads(text)
        if data["version"] != VERSION:
            raise ValueError(f"version {data['version']!r:.20} is not {VERSION}")
        yield data
    except KeyError as error:
        raise ValueError(f"{error} is missing") from None
    except (TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None


class Tick(NamedTuple):
    stamp_ns: int
    seed: int  # of the episode
    step: int  # 0 begins a life
    event: int  # an `Event`
    signals: list[float]  # every input that is not a sector, in the interface's order

    def to_json(self) -> str:
        return to_message(**self._asdict())

    @classmethod
    def from_json(cls, text: str) -> "Tick":
        with reading(text) as data:
            stamp_ns, seed, step, event = (int(data[key]) for key in cls._fields[:-1])
            return cls(stamp_ns, seed % 2**32, step, event, [float(x) for x in data["signals"]])


class Answer(NamedTuple):
    """In lockstep, a whole command that holds more than a TwistStamped can: a gaze, or "eat"."""

    stamp_ns: int
    command: list[float]

    def to_json(self) -> str:
        return to_message(**self._asdict())

    @classmethod
    def from_json(cls, text: str) -> "Answer":
        with reading(text) as data:
            return cls(int(data["stamp_ns"]), [float(x) for x in data["command"]])
