"""The body of a robot that moves by itself, on hardware or in another simulator."""

import cmath
import math
import time
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from std_msgs.msg import Bool
from transforms3d.euler import quat2euler

from neuromod_core.beams import Beams
from neuromod_core.errors import InputError
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints
from sim_world.scene import Shape
from sim_world.simulation import Build
from sim_world.task import Task

ABILITIES = frozenset({"wheels", "placing"})
CONTACT_TOPIC = "contact"
STALE_S = 1.0


class OutsideBody:
    """Follows odometry. It cannot be placed, so `anchor` moves the task to where it stands."""

    def __init__(self, endpoints: Endpoints, task: Task, beams: Beams) -> None:
        if lacking := task.body_needs - ABILITIES:
            raise InputError(
                f"body: {task.name} needs {', '.join(sorted(lacking))}, which odometry cannot "
                "give; score it with a world of your own"
            )
        self.topic, self._unseen = task.robot.odometry_topic, np.full(len(beams), np.inf)
        self._axle_m, self.frame = task.robot.axle_x_m, ""  # the frame of the odometry
        self.origin = (0.0, 0.0, 0.0)  # the task's, in that frame
        self._place, self._heading, self._heard_s = 0j, 0.0, -math.inf
        self._wanted, self._touched = [0.0, 0.0, 0.0], False
        endpoints.subscribe(Odometry, self.topic, self._follow, qos.SENSOR)
        endpoints.subscribe(Bool, CONTACT_TOPIC, self._feel, qos.SENSOR)

    def _follow(self, message: Odometry) -> None:
        at, turn = message.pose.pose.position, message.pose.pose.orientation
        if all(map(math.isfinite, (at.x, at.y, turn.w, turn.x, turn.y, turn.z))):
            self._heading = quat2euler([turn.w, turn.x, turn.y, turn.z])[2]
            self._place = complex(at.x, at.y) + cmath.rect(self._axle_m, self._heading)
            self.frame, self._heard_s = message.header.frame_id, time.monotonic()

    def _feel(self, message: Bool) -> None:
        self._touched |= message.data

    @property
    def is_heard(self) -> bool:
        return time.monotonic() - self._heard_s < STALE_S

    def anchor(self) -> None:
        """Take the robot to be where the task last placed it."""
        x, y, heading = self._wanted
        yaw = self._heading - heading
        origin = self._place - cmath.rect(1, yaw) * complex(x, y)
        self.origin, self._touched = (origin.real, origin.imag, yaw), False

    def in_odometry(self, points_m: NDArray[Any]) -> NDArray[np.float64]:
        x, y, yaw = self.origin
        points = complex(x, y) + cmath.rect(1, yaw) * (points_m[:, 0] + 1j * points_m[:, 1])
        return np.column_stack([points.real, points.imag])

    def build(self, scene: list[Shape], robot: Build) -> None:
        pass

    def place(self, pose: NDArray[np.float32]) -> None:
        self._wanted = pose.tolist()

    def measure(self) -> NDArray[np.floating[Any]]:
        return self._unseen

    def move(self, wheels_mps: NDArray[np.float32]) -> tuple[tuple[float, float, float], bool]:
        x, y, yaw = self.origin
        place = (self._place - complex(x, y)) * cmath.rect(1, -yaw)
        touched, self._touched = self._touched, False
        return (place.real, place.imag, math.remainder(self._heading - yaw, math.tau)), touched
