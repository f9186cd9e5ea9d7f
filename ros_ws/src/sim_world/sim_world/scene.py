"""Shapes in the plane, in a task's own units. Their numbers may differ from robot to robot."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from neuromod_core.lanes import Value, as_value, hypot, maximum, minimum, sqrt, where


class Rays(NamedTuple):
    """Starting points and unit directions; each has one element per ray, or one for all."""

    x: Value
    y: Value
    dx: Value
    dy: Value

    def columns(self) -> "Rays":
        return Rays(*(part[..., None] for part in self))


class Shape(Protocol):
    """Something solid."""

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
