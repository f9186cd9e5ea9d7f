"""Where a navigating robot is to go: a goal or a path, followed in the frame that it came in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.feed import Idle
from neuromod_controller.frames import on_floor
from neuromod_controller.senses import Locator, Sense
from neuromod_core.errors import InputError
from neuromod_core.guidance import GOAL_INPUTS, Navigator
from neuromod_core.interface import Guidance

MOST_POINTS = 100_000


class Route(Sense):
    """The robot's pose is looked up in the route's frame at every step, so `map` may jump."""

    def __init__(self, guidance: Guidance, locator: Locator) -> None:
        self.names, self.feeds = [item.name for item in GOAL_INPUTS], [locator.feed]
        self.guidance, self._locator = guidance, locator
        self.place = (0.0, 0.0)  # of the robot, at the latest step
        self.clear()

    def clear(self) -> None:
        self._navigator: Navigator | None = None
        self._frame, self.arrived, self.remaining_m = "", False, 0.0

    def go_to(self, goal: Any) -> None:
        """Take a PoseStamped. Its orientation is ignored."""
        self._take(goal.header.frame_id, [goal])

    def follow(self, path: Any) -> None:
        """Take a Path. One that is empty or unusable raises InputError, and stops the robot."""
        frames = [path.header.frame_id, *(pose.header.frame_id for pose in path.poses[:1])]
        self._take(next(filter(None, frames), ""), path.poses)

    def _take(self, frame: str, poses: Sequence[Any]) -> None:
        self.clear()
        if len(poses) > MOST_POINTS:
            raise InputError(f"a path may have {MOST_POINTS:,} points; thin it out")
        points = [(pose.pose.position.x, pose.pose.position.y) for pose in poses]
        self._frame, self._navigator = frame, Navigator(self.guidance, points)

    def reset(self) -> None:
        if self._navigator:
            self._navigator.done_m = None

    def read(self) -> NDArray[np.float32]:
        if self._navigator is None or self.arrived:
            raise Idle("at the goal" if self.arrived else "waiting for a goal or a path")
        navigator = self._navigator = self._pinned(self._navigator)
        pose = on_floor(self._locator.pose(self._frame))
        signals, self.place = navigator.step(pose), pose[:2]
        self.remaining_m, self.arrived = navigator.remaining_m(pose), navigator.arrived(pose)
        if self.arrived:
            raise Idle("at the goal")
        return signals

    def _pinned(self, navigator: Navigator) -> Navigator:
        """A goal in one of the robot's own frames would move with it, so fix it to the floor."""
        locator = self._locator
        body = locator.feed.message.child_frame_id
        is_own = self._frame == locator.base_frame or locator.frames.is_below(self._frame, body)
        if not (self._frame and is_own):
            return navigator
        on_body = locator.frames.lookup(body, self._frame)
        to_floor = locator.base_pose() @ (np.eye(4) if on_body is None else on_body)
        self._frame = ""
        return Navigator(self.guidance, navigator.points @ to_floor[:2, :2].T + to_floor[:2, 3])
