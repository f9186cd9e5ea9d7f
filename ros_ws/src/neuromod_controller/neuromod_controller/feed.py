"""One topic's latest message, and whether it is still fresh."""

import statistics
from collections import deque
from typing import Any

LEAST_PATIENCE_S = 0.35
PATIENCE_PERIODS = 2.1  # one lost message passes; with time to react, a stop comes within 2.5
LONGEST_PERIOD_S = 1.0  # a longer gap is an outage, and teaches nothing about the rate


class NoInput(Exception):
    """The robot must stand still. The message says why."""


class Idle(NoInput):
    """Nothing is wrong, but the robot has nowhere to go."""


def patience_s(period_s: float) -> float:
    """Return how long a topic with this period may be silent."""
    return max(LEAST_PATIENCE_S, PATIENCE_PERIODS * period_s)


class Feed:
    """Age is judged by arrival, since the clocks of a robot and a laptop often disagree."""

    def __init__(self, topic: str, kind: str, period_s: float = 0.1) -> None:
        """`kind` names the message type. `period_s` stands until the real one has been seen."""
        self.topic, self.kind, self.period_s = topic, kind, period_s
        self.message: Any = None
        self.arrival_s = 0.0
        self._intervals_s = deque([period_s], maxlen=5)

    def take(self, message: Any, now_s: float) -> None:
        if self.message is not None:
            self._intervals_s.append(min(now_s - self.arrival_s, LONGEST_PERIOD_S))
            self.period_s = statistics.median_low(self._intervals_s)
        self.message, self.arrival_s = message, now_s

    @property
    def deadline_s(self) -> float:
        """When the latest message goes stale."""
        return self.arrival_s + patience_s(self.period_s)

    def summary(self) -> str:
        return "never heard" if self.message is None else f"{1 / max(self.period_s, 1e-4):.3g} Hz"

    def check(self, now_s: float) -> None:
        if self.message is None:
            raise NoInput(f"nothing has arrived on {self.topic}")
        if not self.arrival_s <= now_s < self.deadline_s:  # simulated time may run backwards
            raise NoInput(f"{self.topic} has gone silent")
