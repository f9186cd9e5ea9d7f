"""Virtual senses: computed from the robot's pose, in simulation or in an arena that lacks them."""

import math
from typing import NamedTuple

import numpy as np

from neuromod_core.lanes import Like, Value, cos, maximum, sin, sqrt, stack, where, wrap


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
