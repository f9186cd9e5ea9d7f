"""Everything that a controller file declares as input, gathered from messages.

Messages are duck-typed, so rclpy's and those read from a bag go through the same code.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.arena import Arena
from neuromod_controller.eye import Eye
from neuromod_controller.feed import Feed, NoInput, patience_s
from neuromod_controller.frames import Frames
from neuromod_controller.route import Route
from neuromod_controller.scans import Ranges
from neuromod_controller.senses import Locator, Published, Ring, Scanner, Sense, Virtual
from neuromod_core.beams import Beams
from neuromod_core.errors import InputError
from neuromod_core.interface import Interface


class Reading(NamedTuple):
    ranges: Ranges
    signals: NDArray[np.float32]
    overdue_s: float  # how much older the ranges are than the robot file allows for


class Inputs:
    """Give it each message with `receive`, and `read` it once per control period."""

    def __init__(self, interface: Interface, arena: Arena | None = None) -> None:
        robot, self._beams = interface.robot, Beams.of(interface)
        self.frames = Frames()
        self.locator = Locator(robot, self.frames)
        self.ranger: Scanner | Ring | None = None
        if len(self._beams) and (interface.sectors or interface.brake):
            lidar = robot.lidar
            self.ranger = Scanner(robot, lidar, self._beams, self.frames) if lidar else Ring(robot)
        self._usual_age_s = 1 / robot.lidar.rate_hz if robot.lidar else 0

        senses: list[Sense] = [Virtual(arena, robot, self.locator)] if arena else []
        self.route = Route(interface.guidance, self.locator) if interface.guidance else None
        self.eye = Eye(interface, robot.camera) if interface.pixels else None
        senses += filter(None, (self.route, self.eye))
        self._names = [signal.name for signal in interface.signals]
        supplied = {name for sense in senses for name in sense.names}
        senses += [Published(name) for name in self._names if name not in supplied]
        self._senses = {sense: [self._names.index(n) for n in sense.names] for sense in senses}
        readers = [self.ranger, *senses] if self.ranger else senses
        self.feeds = {feed.topic: feed for reader in readers for feed in reader.feeds}
        for feed in (feed for reader in readers for feed in reader.feeds):
            if self.feeds[feed.topic] is not feed:
                raise InputError(
                    f"robot: two sensors have the topic {feed.topic}; give each its own"
                )

    @property
    def topics(self) -> dict[str, str]:
        """The type of every topic that must keep arriving."""
        return {topic: feed.kind for topic, feed in self.feeds.items()}

    def receive(self, topic: str, message: Any, now_s: float) -> None:
        self.feeds[topic].take(message, now_s)

    def reset(self) -> None:
        for sense in self._senses:
            sense.reset()

    def check(self, now_s: float) -> None:
        """Raise NoInput unless every feed is fresh."""
        for feed in self.feeds.values():
            feed.check(now_s)

    @property
    def deadline_s(self) -> float:
        """When the first feed goes stale."""
        return min((feed.deadline_s for feed in self.feeds.values()), default=np.inf)

    def ranges(self) -> Ranges:
        """Return the latest ranges, however old."""
        return self.ranger.read() if self.ranger else np.full(len(self._beams), np.nan, np.float32)

    def read(self, now_s: float) -> Reading:
        """Return what the agent takes, or raise NoInput."""
        self.check(now_s)
        ranges, overdue_s = self.ranges(), 0.0
        if self.ranger:
            if np.isnan(ranges).all():
                raise NoInput(f"{self.ranger.feeds[0].topic} has no valid beam")
            overdue_s = max(self._overdue_s(feed, now_s) for feed in self.ranger.feeds)
        signals = np.zeros(len(self._names), np.float32)
        for sense, places in self._senses.items():
            signals[places] = sense.read()
        if not np.isfinite(signals).all():
            raise NoInput(f"the input {self._names[np.isfinite(signals).argmin()]} is not finite")
        return Reading(ranges, signals, overdue_s)

    def _overdue_s(self, feed: Feed, now_s: float) -> float:
        """A sensor that is slower than declared may leave the robot unguided for longer, too."""
        slowness_s = patience_s(feed.period_s) - patience_s(self._usual_age_s)
        return max(now_s - feed.arrival_s - self._usual_age_s, slowness_s, 0)
