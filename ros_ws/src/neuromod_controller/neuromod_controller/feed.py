"""One topic's latest message, and whether it is still fresh."""

import math
import statistics
from collections import deque
from typing import Any

LEAST_PATIENCE_S = 0.35
PATIENCE_PERIODS = 2.1  # one lost message passes; with time to react, a stop comes within 2.5
LONGEST_PERIOD_S = 1.0  # a longer gap is an outage, and teaches nothing about the rate
_STAMPS_AS_PROOF = 4  # so many new stamps in a row show that a driver stamps each message
_UNSTAMPED = (0, 0)


class NoInput(Exception):
    """The robot must stand still. The message says why."""


class Idle(NoInput):
    """Nothing is wrong, but the robot has nowhere to go."""


def patience_s(period_s: float) -> float:
    """Return how long a topic with this period may be silent."""
    return max(LEAST_PATIENCE_S, PATIENCE_PERIODS * period_s)


class Rhythm:
    """When something that should keep coming last came, and when it is overdue."""

    def __init__(self, period_s: float) -> None:
        """`period_s` stands until the real one has been seen."""
        self.period_s, self.arrival_s = period_s, -math.inf
        self._intervals_s = deque([period_s], maxlen=5)

    def note(self, now_s: float) -> None:
        if math.isfinite(self.arrival_s):
            self._intervals_s.append(min(now_s - self.arrival_s, LONGEST_PERIOD_S))
            self.period_s = statistics.median_low(self._intervals_s)
        self.arrival_s = now_s

    @property
    def deadline_s(self) -> float:
        return self.arrival_s + patience_s(self.period_s)


class Feed(Rhythm):
    """Age is judged by arrival, since the clocks of a robot and a laptop often disagree.

    A stamp only tells whether a message is the last one over again, which is no news.
    """

    def __init__(self, topic: str, kind: str, period_s: float = 0.1) -> None:
        """`kind` names the message type."""
        super().__init__(period_s)
        self.topic, self.kind = topic, kind
        self.message: Any = None
        self._stamp, self._new_stamps, self._is_frozen = _UNSTAMPED, 0, False

    def take(self, message: Any, now_s: float) -> None:
        last_stamp, self._stamp, self.message = self._stamp, _stamp_of(message), message
        is_repeated = self._stamp == last_stamp != _UNSTAMPED
        self._is_frozen = is_repeated and self._new_stamps >= _STAMPS_AS_PROOF
        if not self._is_frozen:
            self._new_stamps = 0 if self._stamp == last_stamp else self._new_stamps + 1
            self.note(now_s)

    def summary(self) -> str:
        return "never heard" if self.message is None else f"{1 / max(self.period_s, 1e-4):.3g} Hz"

    def check(self, now_s: float) -> None:
        if self.message is None:
            raise NoInput(f"nothing has arrived on {self.topic}")
        if not self.arrival_s <= now_s < self.deadline_s:  # simulated time may run backwards
            trouble = "keeps repeating one stamp" if self._is_frozen else "has gone silent"
            raise NoInput(f"{self.topic} {trouble}")


def _stamp_of(message: Any) -> tuple[int, int]:
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return _UNSTAMPED if stamp is None else (stamp.sec, stamp.nanosec)
