"""Shapes in the plane, in a task's own units. Their numbers may differ from robot to robot."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes import Value, as_value, cos, hypot, maximum, minimum, sin, sqrt, where
from neuromod_core.robot import Footprint, Robot
from neuromod_core.virtual import Pose


class Wedges(NamedTuple):
    """Rays that each stand for a whole sector, and report the nearest thing within it."""

    heading: Value
    bearings: NDArray[np.float64]  # radians, from the heading
    width: float


class Rays(NamedTuple):
    """Starting points and unit directions; each has one element per ray, or one for all."""

    x: Value
    y: Value
    dx: Value
    dy: Value
    wedges: Wedges | None = None  # shapes may ignore it, and cast down the middle

    def columns(self) -> "Rays":
        return Rays(self.x[..., None], self.y[..., None], self.dx[..., None], self.dy[..., None])


class Shape(Protocol):
    """Something solid. PyBullet and pictures know the shapes here; others need a `boxes()`."""

    def cast(self, rays: Rays) -> Value:
        """Return how far each ray travels before it hits; infinite if it never does."""

    def clearance(self, x: Value, y: Value) -> Value:
        """Return the distance from a point outside the shape to the shape."""


class Room(NamedTuple):
    """Four walls round a rectangle of free floor."""

    left: Any
    bottom: Any
    right: Any
    top: Any

    def cast(self, rays: Rays) -> Value:
        per_x, per_y = 1 / rays.dx, 1 / rays.dy
        across = maximum((self.left - rays.x) * per_x, (self.right - rays.x) * per_x)
        return minimum(across, maximum((self.bottom - rays.y) * per_y, (self.top - rays.y) * per_y))

    def clearance(self, x: Value, y: Value) -> Value:
        return minimum(
            minimum(x - self.left, self.right - x), minimum(y - self.bottom, self.top - y)
        )


class Box(NamedTuple):
    """A solid rectangle whose sides run along the axes."""

    left: Any
    bottom: Any
    right: Any
    top: Any

    def cast(self, rays: Rays) -> Value:
        per_x, per_y = 1 / rays.dx, 1 / rays.dy
        x0, x1 = (self.left - rays.x) * per_x, (self.right - rays.x) * per_x
        y0, y1 = (self.bottom - rays.y) * per_y, (self.top - rays.y) * per_y
        enter = maximum(maximum(minimum(x0, x1), minimum(y0, y1)), 0)
        return where(enter <= minimum(maximum(x0, x1), maximum(y0, y1)), enter, np.inf)

    def clearance(self, x: Value, y: Value) -> Value:
        beside = maximum(maximum(self.left - x, x - self.right), 0)
        return hypot(beside, maximum(maximum(self.bottom - y, y - self.top), 0))


class Discs(NamedTuple):
    """Upright cylinders: vectors with one element per disc."""

    x: Any
    y: Any
    radius: Any

    def cast(self, rays: Rays) -> Value:
        ray = rays.columns()
        to_x, to_y = self.x - ray.x, self.y - ray.y
        along = to_x * ray.dx + to_y * ray.dy
        if rays.wedges:  # turn the ray towards the disc, as far as the edge of its wedge
            c, s = math.cos(rays.wedges.width / 2), math.sin(rays.wedges.width / 2)
            beside = abs(to_x * ray.dy - to_y * ray.dx)
            along = where(beside * c > along * s, along * c + beside * s, hypot(to_x, to_y))
        square = along * along - (to_x * to_x + to_y * to_y - self.radius * self.radius)
        hits = (square >= 0) & (along > 0)
        return maximum(where(hits, along - sqrt(abs(square)), np.inf).min(), 0)

    def clearance(self, x: Value, y: Value) -> Value:
        return (hypot(self.x - x, self.y - y) - self.radius).min()


class Marker(NamedTuple):
    """Something to draw that is not solid: a cue, a goal, a plant."""

    label: str
    colour: str
    shape: Box | Discs


def cast(scene: Sequence[Shape], rays: Rays) -> Value:
    hits = [shape.cast(rays) for shape in scene]
    return reduce(minimum, hits) if hits else as_value(np.inf)


def clearance(scene: Sequence[Shape], x: Value, y: Value) -> Value:
    gaps = [shape.clearance(x, y) for shape in scene]
    return reduce(minimum, gaps) if gaps else as_value(np.inf)


def overlaps(scene: Sequence[Shape], pose: Pose, robot: Robot, unit_m: float) -> Value:
    """Return a mask: the robot's footprint at this pose is against something solid."""
    if robot.footprint is None:
        return clearance(scene, pose.x, pose.y) < robot.radius_m / unit_m
    c, s = cos(pose.heading), sin(pose.heading)
    gaps = [
        clearance(scene, pose.x + c * ahead - s * left, pose.y + s * ahead + c * left) - radius
        for ahead, left, radius in _discs_within(robot.footprint) / unit_m
    ]
    return reduce(minimum, gaps) < 0


def _discs_within(box: Footprint) -> NDArray[np.float64]:
    """Return rows of x, y and radius that fill a rectangle: its spine, and two in each corner."""
    half = np.array([box.half_length_m, box.half_width_m])
    radius, spine = half.min(), half - half.min()
    count = math.ceil(4 * spine.max() / radius) + 1
    discs = [(*centre, radius) for centre in np.linspace(-spine, spine, count)]
    for corner in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        discs += [(*(half - size) * corner, size) for size in (radius / 2, 0)]
    return np.array(discs) + np.array([box.centre_m, 0, 0])
