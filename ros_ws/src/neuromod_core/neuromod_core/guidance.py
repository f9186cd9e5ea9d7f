"""From a pose and a goal or a path to the inputs that say where to go.

The functions are lanes code, so tasks trace them; `Navigator` runs the same ones on plain numbers.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.errors import InputError
from neuromod_core.interface import Goal, Guidance
from neuromod_core.lanes import (
    Like,
    Part,
    Value,
    cos,
    hypot,
    maximum,
    minimum,
    sin,
    stack,
    state,
    trace,
)
from neuromod_core.lanes.plain import Plain
from neuromod_core.virtual import Pose

GOAL_INPUTS = (
    Goal(name="goal_ahead"),
    Goal(name="goal_left", twin="goal_right"),
    Goal(name="goal_right", twin="goal_left"),
    Goal(name="goal_distance"),
)
PointAt = Callable[[Value], tuple[Value, Value]]  # from metres along a path to x and y there


def towards(guidance: Guidance, pose: Pose, x: Like, y: Like, beyond_m: Like = 0) -> Value:
    """Return the `GOAL_INPUTS` for a point, from which it is `beyond_m` more to the goal.

    They are the cosine of the point's bearing, the positive and the negative part of the sine,
    and the distance to go as a share of `far_m`.
    """
    dx, dy = x - pose.x, y - pose.y
    distance = maximum(hypot(dx, dy), 1e-6)
    c, s = cos(pose.heading) / distance, sin(pose.heading) / distance
    left = dy * c - dx * s
    far = minimum((distance + beyond_m) * (1 / guidance.far_m), 1)
    return stack([dx * c + dy * s, maximum(left, 0), maximum(-left, 0), far])


def progressed(guidance: Guidance, pose: Pose, point_at: PointAt, done_m: Value) -> Value:
    """Return how far along a path the robot has come, given how far it was a step ago.

    It is projected on the chord to the point ahead. So progress never falls, carries on during a
    detour, and does not jump to a later stretch that passes close by.
    """
    (x, y), (ahead_x, ahead_y) = point_at(done_m), point_at(done_m + guidance.lookahead_m)
    dx, dy = ahead_x - x, ahead_y - y
    gained = ((pose.x - x) * dx + (pose.y - y) * dy) / maximum(hypot(dx, dy), 1e-6)
    return done_m + minimum(maximum(gained, 0), guidance.lookahead_m)


def along(
    guidance: Guidance, pose: Pose, point_at: PointAt, done_m: Value, length_m: Like
) -> Value:
    """Return the `GOAL_INPUTS` for the point ahead on a path."""
    ahead_m = done_m + guidance.lookahead_m
    return towards(guidance, pose, *point_at(ahead_m), maximum(length_m - ahead_m, 0))


def distances_along(points: NDArray[Any]) -> NDArray[np.float64]:
    """Return how far along a path, given as rows of x and y, each of its points lies."""
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])


class _Sums(Part):
    """`progressed` and `along`, traced once. The points of the path are looked up beforehand."""

    def __init__(self, guidance: Guidance) -> None:
        self.pose, self.done_m, self.length_m = state(3), state(), state()
        self.near, self.ahead = state(2), state(2)
        points = iter([(point[0], point[1]) for point in (self.near, self.ahead, self.ahead)])
        given = (guidance, Pose(*self.pose), lambda _: next(points), self.done_m)
        self.progress = trace(lambda: progressed(*given))
        self.inputs = trace(lambda: along(*given, self.length_m))


_sums_for = cache(_Sums)


class Navigator:
    """Guides a real robot along a path, given as rows of x and y. A lone point is a goal.

    Poses are (x, y, heading) in the frame of the path.
    """

    def __init__(self, guidance: Guidance, points: Any) -> None:
        self.guidance, self.points = guidance, np.asarray(points, float).reshape(-1, 2)
        if not len(self.points) or not np.isfinite(self.points).all():
            raise InputError("a path needs at least one point, and finite numbers")
        self._along_m = distances_along(self.points)
        self.length_m = float(self._along_m[-1])
        self.done_m: float | None = None  # until the first pose
        self._sums, self._memory = _sums_for(guidance), Plain()
        self._memory[self._sums.length_m] = self.length_m

    def step(self, pose: Any) -> NDArray[np.float32]:
        """Move on along the path, and return the `GOAL_INPUTS`. Call it once per period."""
        sums, memory, lookahead_m = self._sums, self._memory, self.guidance.lookahead_m
        done_m = self._joining_m(pose) if self.done_m is None else self.done_m
        memory[sums.pose], memory[sums.done_m], memory[sums.near] = pose, done_m, self._at(done_m)
        memory[sums.ahead] = self._at(done_m + lookahead_m)
        memory[sums.done_m] = done_m = float(memory.result(sums.progress))
        memory[sums.ahead] = self._at(done_m + lookahead_m)
        self.done_m = min(done_m, self.length_m)
        return memory.result(sums.inputs)

    def remaining_m(self, pose: Any) -> float:
        """Return the distance still to go, which is never less than the straight line."""
        on_path = self.length_m - (self.done_m or 0) - self.guidance.lookahead_m
        return max(on_path, math.dist(pose[:2], self.points[-1]))

    def arrived(self, pose: Any) -> bool:
        """Is the robot at the goal? At the start of a round trip, it is not."""
        return self.remaining_m(pose) <= self.guidance.tolerance_m

    def _joining_m(self, pose: Any) -> float:
        """Return where the path first passes about as close to the robot as it ever does."""
        gaps = np.hypot(*(self.points - pose[:2]).T)
        return float(self._along_m[np.argmax(gaps <= gaps.min() + self.guidance.lookahead_m)])

    def _at(self, metres: float) -> list[Any]:
        return [np.interp(metres, self._along_m, axis) for axis in self.points.T]
