"""A robot's dynamics and noise from a bag of it being driven."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuromod_controller.bag import Bag
from neuromod_controller.frames import matrix_of, on_floor
from neuromod_controller.robots.lidar_fit import LidarFit, LidarSurvey
from neuromod_controller.robots.motion_fit import Drive, Motion, MotionFit, fit_motion
from neuromod_controller.senses import ODOMETRY, SCAN
from neuromod_core.errors import InputError, blaming
from neuromod_core.robot import Robot
from neuromod_core.settings import merged, validate

LONGEST_S = 1200  # of a bag, from the first command on; more would tell nothing new
_TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
_SIGMAS = 3  # standard errors on either side of a fitted figure
_LEAST_MARGINS = Drive(0.015, 0.015, 0.01, 0.01, 0)  # floors and batteries vary beyond one bag
_STILL = 1e-3  # metres and radians of movement between two scans


@dataclass(frozen=True)
class Calibration:
    given: Robot
    robot: Robot
    motion: Motion
    fit: MotionFit
    lidar: LidarFit | None

    def as_data(self) -> dict[str, Any]:
        lidar, fit = self.lidar, self.fit
        return {
            "fitted": fit.drive._asdict(),
            "standard_errors": fit.spread._asdict(),
            "held_out_error_mps": {"before": fit.error_before_mps, "after": fit.error_after_mps},
            "lidar_noise": [band._asdict() for band in lidar.bands] if lidar else None,
            "robot": self.robot.model_dump(mode="json"),
        }


def calibrate(
    robot: Robot,
    path: Path,
    *,
    command_topic: str | None = None,
    odom_topic: str | None = None,
    scan_topic: str | None = None,
) -> Calibration:
    """Fit the robot to the bag. Topics that are not given are the robot's, or the only ones."""
    with Bag(path) as bag:
        topics = [
            bag.choose(command_topic, robot.command_topic, "--command-topic", *_TWISTS),
            bag.choose(odom_topic, robot.odometry_topic, "--odom-topic", ODOMETRY),
        ]
        if robot.lidar and (scan_topic or bag.topics(SCAN)):
            topics.append(bag.choose(scan_topic, robot.lidar.topic, "--scan-topic", SCAN))
        log = _Log(bag, topics)
    with blaming(path):
        if not log.commands or len(log.odometry) < 10:
            raise InputError("holds too few commands or poses; record half a minute of driving")
        motion = Motion(np.array(log.commands), np.array(log.odometry), robot.turning_track_m)
        fit, lidar = fit_motion(motion, robot), log.survey.fit()
    changes = _drive_ranges(fit, robot) | {"command_type": log.command_type}
    if lidar:
        changes["lidar"] = _lidar_ranges(lidar)
    calibrated = validate(Robot, merged(robot.as_data(), changes), f"{path} as fitted")
    return Calibration(robot, calibrated, motion, fit, lidar)


class _Log:
    """What a calibration needs of a bag, read in one pass."""

    def __init__(self, bag: Bag, topics: list[str]) -> None:
        self.commands: list[tuple[float, ...]] = []
        self.odometry: list[tuple[float, ...]] = []
        self.survey, self.command_type = LidarSurvey(), "twist"
        poses_at_scans = [np.full(3, np.nan)] * 3  # odometry may lag behind the scans
        for topic, time_s, message in bag.read(topics, *_TWISTS, ODOMETRY, SCAN):
            if self.commands and time_s > self.commands[0][0] + LONGEST_S:
                break
            if topic == topics[0]:
                self._take_command(time_s, message)
            elif topic == topics[1]:
                self._take_pose(time_s, message)
            elif self.odometry:
                poses_at_scans = [*poses_at_scans[1:], np.array(self.odometry[-1][2:])]
                is_told_to_move = bool(self.commands) and any(self.commands[-1][1:])
                is_still = np.ptp(poses_at_scans, axis=0).max() < _STILL
                self.survey.add(message, time_s, at_rest=is_still and not is_told_to_move)

    def _take_command(self, time_s: float, message: Any) -> None:
        twist = getattr(message, "twist", message)
        self.command_type = "twist" if twist is message else "twist-stamped"
        if math.isfinite(twist.linear.x + twist.angular.z):
            self.commands.append((time_s, twist.linear.x, twist.angular.z))

    def _take_pose(self, time_s: float, message: Any) -> None:
        stamp, pose = message.header.stamp, message.pose.pose
        place = on_floor(matrix_of(pose.position, pose.orientation))
        if math.isfinite(sum(place)):
            self.odometry.append((time_s, stamp.sec + stamp.nanosec * 1e-9, *place))


def _range(low: float, high: float, most: float, digits: int = 3) -> list[float]:
    return [round(min(max(end, 0), most), digits) for end in (low, high)]


def _drive_ranges(fit: MotionFit, robot: Robot) -> dict[str, Any]:
    margins = np.maximum(_SIGMAS * np.array(fit.spread), _LEAST_MARGINS)
    low, high = (Drive(*(fit.drive + sign * margins).tolist()) for sign in (-1, 1))
    # Commands are split by the middle of the track's range, so the range widens on both sides.
    track, doubt = robot.track_m, min(abs(1 / fit.drive.turn_gain - 1), 0.5)
    doubt_m = max(doubt * track.middle, track.high - track.middle)
    return {
        "latency_s": _range(low.latency_s, high.latency_s, 2),
        "motor_lag_s": _range(low.motor_lag_s, high.motor_lag_s, 2),
        "wheel_gain": _range(
            min(low.left_gain, low.right_gain), max(high.left_gain, high.right_gain), 3
        ),
        "track_m": _range(max(track.middle - doubt_m, 0.01), track.middle + doubt_m, 5, 5),
    }


def _lidar_ranges(fit: LidarFit) -> dict[str, Any]:
    noises_m = [band.noise_m for band in fit.bands]
    return fit.layout | {
        "noise_m": _range(0.9 * min(noises_m), 1.1 * max(noises_m), 1, 4),
        "dropout": _range(0.9 * fit.dropout.low, 1.1 * fit.dropout.high, 1),
    }
