"""The ways in which messages become a controller's ranges and signals. Each reads some feeds."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.arena import Arena
from neuromod_controller.feed import Feed, NoInput
from neuromod_controller.frames import Frames, Matrix, matrix_of, on_floor, plain_frame, planar
from neuromod_controller.scans import (
    Ranges,
    Resampler,
    clean_range,
    declared_mounting,
    has_layout,
    published_mounting,
)
from neuromod_core.beams import Beams
from neuromod_core.lanes import state, trace
from neuromod_core.lanes.plain import Plain
from neuromod_core.robot import Lidar, Robot
from neuromod_core.topics import signal_topic
from neuromod_core.virtual import Pose

SCAN, RANGE, IMAGE = (f"sensor_msgs/msg/{name}" for name in ("LaserScan", "Range", "Image"))
ODOMETRY, FLOAT = "nav_msgs/msg/Odometry", "std_msgs/msg/Float32"


class Scanner:
    """A lidar, mounted as the transforms say, or else as the robot file does."""

    def __init__(self, robot: Robot, lidar: Lidar, beams: Beams, frames: Frames) -> None:
        self.feeds = [Feed(lidar.topic, SCAN, 1 / lidar.rate_hz)]
        self._robot, self._frames = robot, frames
        self._declared, self._resample = declared_mounting(lidar), Resampler(lidar, beams)

    def mounting(self) -> Matrix:
        found = published_mounting(self._frames, self._robot, self.feeds[0].message)
        return self._declared if found is None else found

    def read(self) -> Ranges:
        (feed,) = self.feeds
        if not has_layout(feed.message):
            raise NoInput(f"{feed.topic} has no beams, or no angles for them")
        return self._resample(feed.message, self.mounting())


class Ring:
    """Proximity sensors, each on a topic of its own."""

    def __init__(self, robot: Robot) -> None:
        self._sensors = robot.range_sensors
        self.feeds = [Feed(sensor.topic, RANGE) for sensor in self._sensors]

    def read(self) -> Ranges:
        ranges = list(map(clean_range, (feed.message for feed in self.feeds), self._sensors))
        for feed, distance_m in zip(self.feeds, ranges, strict=True):
            if math.isnan(distance_m):  # unlike a lidar's beam, it has no neighbour to stand in
                raise NoInput(f"{feed.topic} reports a failed reading")
        return np.array(ranges, np.float32)


class Locator:
    """The robot's pose, from odometry and the latest transform above it."""

    def __init__(self, robot: Robot, frames: Frames) -> None:
        self.feed, self.frames = Feed(robot.odometry_topic, ODOMETRY), frames
        self.base_frame, self._to_axle = robot.base_frame, planar(robot.axle_x_m, 0, 0)

    @property
    def odometry_frame(self) -> str:
        return plain_frame(self.feed.message.header.frame_id)

    def pose(self, frame: str = "") -> Matrix:
        """Return the pose of the axle's middle, which is what a task means by the robot's."""
        return self.base_pose(frame) @ self._to_axle

    def base_pose(self, frame: str = "") -> Matrix:
        """Return the base frame's pose in this frame; by default, in that of the odometry."""
        given = self.feed.message.pose.pose
        pose = matrix_of(given.position, given.orientation)
        above = self.frames.lookup(frame or self.odometry_frame, self.odometry_frame)
        if above is None:
            raise NoInput(f"no transform joins the frames {frame} and {self.odometry_frame}")
        if not np.isfinite(pose + above).all():
            raise NoInput(f"the pose from {self.feed.topic} is not finite")
        return above @ pose


class Sense:
    """Supplies the signals that it `names`, while its `feeds` are fresh."""

    names: list[str]
    feeds: list[Feed]

    def reset(self) -> None:
        """Begin a life."""

    def read(self) -> Any:
        raise NotImplementedError


class Published(Sense):
    """A number that another node keeps publishing."""

    def __init__(self, name: str) -> None:
        self.names, self.feeds = [name], [Feed(signal_topic(name), FLOAT)]

    def read(self) -> float:
        return self.feeds[0].message.data


class Virtual(Sense):
    """The scents and lights of an arena file."""

    def __init__(self, arena: Arena, robot: Robot, locator: Locator) -> None:
        self.names, self.feeds = arena.input_names(), [locator.feed]
        self._frame, self._locator, self._pose = arena.frame, locator, state(3)
        self._program = trace(lambda: arena.sensed(Pose(*self._pose), robot.radius_m))
        self._memory = Plain([self._program])
        self._from_odometry: Matrix | None = None

    def reset(self) -> None:
        self._from_odometry = None

    def read(self) -> NDArray[np.float32]:
        pose: Matrix
        if self._frame.lower() == "start":
            if self._from_odometry is None:
                self._from_odometry = np.linalg.inv(self._locator.pose())
            pose = self._from_odometry @ self._locator.pose()
        else:
            pose = self._locator.pose(self._frame)
        self._memory[self._pose] = on_floor(pose)
        return self._memory.result(self._program)
