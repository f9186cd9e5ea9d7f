"""The latest transforms of /tf and /tf_static, as 4 x 4 matrices, without tf2."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transforms3d.quaternions import quat2mat

Matrix = NDArray[np.floating[Any]]
_DEEPEST_TREE = 100  # also ends a walk round a loop of frames


def matrix_of(position: Any, orientation: Any) -> Matrix:
    """Return the transform of a message's point or vector and its quaternion."""
    matrix = np.eye(4)
    matrix[:3, :3] = quat2mat([orientation.w, orientation.x, orientation.y, orientation.z])
    matrix[:3, 3] = position.x, position.y, position.z
    return matrix


def planar(x_m: float, y_m: float, yaw: float) -> Matrix:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0, x_m], [sin, cos, 0, y_m], [0, 0, 1, 0], [0, 0, 0, 1]])


def on_floor(matrix: Matrix) -> tuple[float, float, float]:
    """Return x, y and yaw."""
    return float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0])


def plain_frame(name: str) -> str:
    """Drop the leading slash that ROS 1 allowed."""
    return name.removeprefix("/")


class Frames:
    """A tree of frames. Stamps are ignored, because the clocks of a robot often disagree."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Any]] = {}

    def add(self, stamped: Any) -> None:
        """Take a TransformStamped."""
        parent = plain_frame(stamped.header.frame_id)
        self._parents[plain_frame(stamped.child_frame_id)] = (parent, stamped.transform)

    def lookup(self, target: str, source: str) -> Matrix | None:
        """Return the transform from `source` coordinates to `target` ones, if they are joined."""
        above_target = list(self._lineage(plain_frame(target)))
        above_source = list(self._lineage(plain_frame(source)))
        for height, frame in enumerate(above_source):
            if frame in above_target:
                up = self._climb(above_source[:height])
                down = above_target[: above_target.index(frame)]
                return np.linalg.inv(self._climb(down)) @ up if down else up
        return None

    def mounting(self, base_frame: str, sensor_frame: str) -> Matrix | None:
        """Return where a sensor sits. Robots differ in which of the two usual bases they have."""
        prefix, slash, _ = plain_frame(sensor_frame).rpartition("/")  # as in robot1/base_scan
        for base in (base_frame, "base_footprint", "base_link"):
            for name in dict.fromkeys([base, prefix + slash + base]):
                matrix = self.lookup(name, sensor_frame)
                if matrix is not None and np.isfinite(matrix).all():
                    return matrix
        return None

    def is_below(self, frame: str, ancestor: str) -> bool:
        return plain_frame(ancestor) in self._lineage(plain_frame(frame))

    def _lineage(self, frame: str) -> Iterator[str]:
        for _ in range(_DEEPEST_TREE):
            yield frame
            if frame not in self._parents:
                return
            frame = self._parents[frame][0]

    def _climb(self, frames: list[str]) -> Matrix:
        matrix = np.eye(4)
        for frame in frames:
            transform = self._parents[frame][1]
            matrix = matrix_of(transform.translation, transform.rotation) @ matrix
        return matrix
