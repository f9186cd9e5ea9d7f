"""What a real robot's drivers would publish about a simulation. It needs no node."""

import math
from array import array
from typing import Any, Literal, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped, Quaternion, TransformStamped
from nav_msgs.msg import Odometry, Path
from numpy.typing import NDArray
from sensor_msgs.msg import Image, JointState, LaserScan, Range
from std_msgs.msg import Header

from neuromod_core.robot import Lidar, RangeSensor
from sim_world.simulation import Simulation

ODOMETRY_FRAME, MAP_FRAME, LIDAR_FRAME = "odom", "map", "laser"
_INFRARED_CONE_RAD = 0.3
_NO_RETURN = {"nan": math.nan, "zero": 0.0}


class Quirks(NamedTuple):
    """How a lidar's driver departs from REP 117."""

    no_return: Literal["inf", "nan", "zero"] = "inf"
    beam_jitter: int = 0  # each scan has up to this many beams more or fewer


def turned(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def pose_of(x: float, y: float, yaw: float = 0) -> Pose:
    pose = Pose(orientation=turned(yaw))
    pose.position.x, pose.position.y = float(x), float(y)
    return pose


def transform(parent: str, child: str, pose: Any, stamp: Time) -> TransformStamped:
    message = TransformStamped(header=Header(stamp=stamp, frame_id=parent), child_frame_id=child)
    shift, (x, y, yaw) = message.transform.translation, map(float, pose)
    shift.x, shift.y, message.transform.rotation = x, y, turned(yaw)
    return message


def path(points_m: NDArray[Any], frame: str, stamp: Time) -> Path:
    header = Header(stamp=stamp, frame_id=frame)
    poses = [PoseStamped(header=header, pose=pose_of(x, y)) for x, y in points_m]
    return Path(header=header, poses=poses)


class RobotMessages:
    """Call `follow` after each reset and each step. Odometry is the true pose, without drift.

    For speed, `ranges` fills the same messages again each time: copy those that you keep.
    """

    def __init__(self, simulation: Simulation, quirks: Quirks | None = None) -> None:
        self._simulation, self._quirks = simulation, quirks or Quirks()
        self._robot = robot = simulation.task.robot
        self._pose = [0.0, 0.0, 0.0]
        self._speed_mps = self._turn_radps = self._rolled_m = self._turned_rad = 0.0
        self._rng = np.random.default_rng(0)
        self.range_messages: dict[str, Any] = (  # by topic
            {robot.lidar.topic: self._empty_scan(robot.lidar)}
            if robot.lidar
            else {sensor.topic: _empty_range(sensor) for sensor in robot.range_sensors}
        )

    def _empty_scan(self, lidar: Lidar) -> LaserScan:
        bearings = np.radians(self._simulation.beams.bearing_deg - lidar.yaw_deg)
        bearings *= -1 if lidar.upside_down else 1
        self._beam_spacing_rad = float(bearings[1] - bearings[0])
        return LaserScan(
            header=Header(frame_id=LIDAR_FRAME),
            angle_min=float(bearings[0]),
            scan_time=1 / lidar.rate_hz,
            range_min=float(lidar.min_range_m),
            range_max=float(lidar.max_range_m),
        )

    def follow(self, *, placed: bool) -> None:
        """Take in the robot's new pose. If it was `placed` there, its wheels have not turned."""
        (x0, y0, heading0), self._pose = self._pose, self._simulation.pose.tolist()
        x, y, heading = self._pose
        turn = 0.0 if placed else math.remainder(heading - heading0, math.tau)
        midway, period_s = heading0 + turn / 2, self._simulation.task.period_s
        way_m = 0.0 if placed else (x - x0) * math.cos(midway) + (y - y0) * math.sin(midway)
        self._speed_mps, self._turn_radps = way_m / period_s, turn / period_s
        self._rolled_m += way_m
        self._turned_rad += turn

    def ranges(self, ranges_m: NDArray[np.float32], stamp: Time) -> dict[str, Any]:
        """Return, by topic, one LaserScan or a Range for each sensor."""
        for message in self.range_messages.values():
            message.header.stamp = stamp
        if lidar := self._robot.lidar:
            self._fill_scan(self.range_messages[lidar.topic], ranges_m, lidar)
        else:
            for message, range_m in zip(
                self.range_messages.values(), ranges_m.tolist(), strict=True
            ):
                message.range = range_m
        return self.range_messages

    def _fill_scan(self, scan: LaserScan, ranges_m: NDArray[np.float32], lidar: Lidar) -> None:
        (no_return, jitter), spacing = self._quirks, 1.0
        if jitter:
            count = max(lidar.beams + int(self._rng.integers(-jitter, jitter + 1)), 2)
            ends = int(lidar.field_of_view_deg < 360)  # a full circle has no last beam
            spacing = (lidar.beams - ends) / (count - ends)
            ranges_m = ranges_m[np.rint(np.arange(count) * spacing).astype(int) % lidar.beams]
        if no_return != "inf":
            ranges_m = np.where(np.isfinite(ranges_m), ranges_m, _NO_RETURN[no_return])
        scan.angle_increment = self._beam_spacing_rad * spacing
        scan.angle_max = scan.angle_min + scan.angle_increment * (len(ranges_m) - 1)
        scan.ranges = array("f", ranges_m.tobytes())

    def _base_pose(self) -> tuple[float, float, float]:
        (x, y, heading), axle_m = self._pose, self._robot.axle_x_m
        return x - axle_m * math.cos(heading), y - axle_m * math.sin(heading), heading

    def odometry(self, stamp: Time) -> Odometry:
        header = Header(stamp=stamp, frame_id=ODOMETRY_FRAME)
        message = Odometry(header=header, child_frame_id=self._robot.base_frame)
        message.pose.pose, twist = pose_of(*self._base_pose()), message.twist.twist
        twist.linear.x, twist.angular.z = self._speed_mps, self._turn_radps
        return message

    def joint_states(self, stamp: Time) -> JointState:
        half_track_m, radius_m = self._robot.turning_track_m / 2, self._robot.wheel_radius_m.middle

        def wheels(forward: float, turn: float) -> list[float]:
            return [(forward + side * turn * half_track_m) / radius_m for side in (-1, 1)]

        return JointState(
            header=Header(stamp=stamp),
            name=["wheel_left_joint", "wheel_right_joint"],
            position=wheels(self._rolled_m, self._turned_rad),
            velocity=wheels(self._speed_mps, self._turn_radps),
        )

    def image(self, stamp: Time) -> Image:
        pixels = self._simulation.image()
        (height, width), data = pixels.shape, array("B", pixels.tobytes())
        header = Header(stamp=stamp, frame_id=self._robot.base_frame)
        return Image(
            header=header, height=height, width=width, step=width, encoding="mono8", data=data
        )

    def transforms(self, stamp: Time) -> list[TransformStamped]:
        return [transform(ODOMETRY_FRAME, self._robot.base_frame, self._base_pose(), stamp)]

    def static_transforms(self, stamp: Time) -> list[TransformStamped]:
        robot = self._robot
        sensors = [robot.lidar] if robot.lidar else robot.range_sensors
        transforms = [transform(MAP_FRAME, ODOMETRY_FRAME, (0, 0, 0), stamp)]
        for sensor in sensors:
            frame = self.range_messages[sensor.topic].header.frame_id
            mounting = robot.axle_x_m + sensor.x_m, sensor.y_m, math.radians(sensor.yaw_deg)
            transforms.append(transform(robot.base_frame, frame, mounting, stamp))
        if robot.lidar and robot.lidar.upside_down:  # half a turn about its own x axis
            lidar = transforms[-1].transform
            lidar.rotation = Quaternion(x=lidar.rotation.w, y=lidar.rotation.z, w=0.0)
        return transforms


def _empty_range(sensor: RangeSensor) -> Range:
    return Range(
        header=Header(frame_id=sensor.topic.strip("/").replace("/", "_")),
        radiation_type=Range.INFRARED,
        field_of_view=_INFRARED_CONE_RAD,
        min_range=float(sensor.min_range_m),
        max_range=float(sensor.max_range_m),
    )
