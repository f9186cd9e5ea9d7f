"""Virtual senses: computed from the robot's pose, in simulation or in an arena that lacks them."""

import math
from typing import Any, NamedTuple

import numpy as np

from neuromod_core.lanes import (
    Like,
    Value,
    clip,
    cos,
    hypot,
    maximum,
    minimum,
    sin,
    sqrt,
    stack,
    where,
    wrap,
)


class Pose(NamedTuple):
    x: Value
    y: Value
    heading: Value  # radians, anticlockwise from +x


def cue_light(lit: Value, towards_light: Like, heading: Value) -> Value:
    """Return the left and right light sensors, which look sideways.

    While `lit`, one reads 1 if it faces the direction `towards_light` to within 60°.
    """
    off_axis = abs(wrap(heading + np.radians([90, -90]) - towards_light))
    return where(lit & (off_axis < math.radians(60)), 1, 0)


def nostrils(pose: Pose, radius: float) -> tuple[Value, Value]:
    """Return x and y of a left and a right sensor on the rim, 45° from the heading."""
    ahead_x, ahead_y = cos(pose.heading) * (radius / 2**0.5), sin(pose.heading) * (radius / 2**0.5)
    x = pose.x + stack([ahead_x - ahead_y, ahead_x + ahead_y])
    return x, pose.y + stack([ahead_y + ahead_x, ahead_y - ahead_x])


def scent(square_distance: Value, reach: float) -> Value:
    """Return the scent of a source of strength 1: 2 (1 - d/reach) / (1 + (5 d/reach)²)."""
    fall = maximum(2 - sqrt(square_distance) * (2 / reach), 0)
    return fall / (1 + square_distance * (5 / reach) ** 2)


def relative(pose: Pose, x: Like, y: Like) -> tuple[Value, Value]:
    """Return how far these points lie ahead of the robot, and to its left."""
    to_x, to_y, c, s = x - pose.x, y - pose.y, cos(pose.heading), sin(pose.heading)
    return c * to_x + s * to_y, c * to_y - s * to_x


def overhead_light(pose: Pose, bearings: Any, reach: float) -> Value:
    """Return sensors' readings of a light above the origin: max(0, cos) / (1 + (d / reach)²)."""
    ahead, left = relative(pose, 0, 0)
    distance = maximum(hypot(ahead, left), 1e-6)
    facing = maximum(ahead * np.cos(bearings) + left * np.sin(bearings), 0)
    return facing * (1 / (distance * (1 + (distance * (1 / reach)) ** 2)))


def sightings(pose: Pose, x: Value, y: Value, radius: float, reach: float) -> Value:
    """Return the shares of a left and a right eye's view that discs fill, summed on the last axis.

    Each eye sees from straight ahead to 45°, and as far as `reach`.
    """
    ahead, left = relative(pose, x, y)
    distance = maximum(hypot(ahead, left), radius)
    share = where((ahead > abs(left)) & (distance < reach), radius * 8 / math.pi / distance, 0)
    on_left = share * clip(0.5 + left * (0.5 / radius), 0, 1)
    return minimum(stack([on_left.sum(), (share - on_left).sum()]), 1)
