"""The braking filter: never approach a seen point faster than the robot can stop short of it."""

import numpy as np

from neuromod_core.beams import Beams, usable_ranges
from neuromod_core.lanes import (
    Like,
    Value,
    as_value,
    clip,
    concatenate,
    cos,
    hypot,
    maximum,
    minimum,
    sin,
    sqrt,
    where,
)
from neuromod_core.robot import Footprint, Robot

MARGIN = 0.15  # of the robot's radius, kept free round it
CRAWL = 0.1  # of the top speed, allowed towards what the sensors do not show
SLOWEST_CRAWL_MPS = 0.015  # a TurtleBot3 truncates commands to steps of 0.01
GRAVITY_MPS2 = 9.81
_POSES = 4  # along its arc, at which a rectangle is tried against the scan
_LIDAR_WINDOWS_DEG = ((-30, 30), (0, 30), (30, 30))  # centre and width, from the way of travel
_RING_WINDOWS_DEG = ((0, 90),)


def stopping_speed(gap_m: Value, delay_s: Like, deceleration_mps2: float | None) -> Value:
    """Solve speed * delay + speed² / (2 * deceleration) = gap."""
    if deceleration_mps2 is None:
        return gap_m * (1 / as_value(delay_s))
    lost = as_value(delay_s) * deceleration_mps2
    return sqrt(lost * lost + gap_m * (2 * deceleration_mps2)) - lost


def reaction_time_s(robot: Robot, period_s: float) -> float:
    """Return the longest time from a thing coming into view until the wheels slow down."""
    scan_period_s = 1 / robot.lidar.rate_hz if robot.lidar else 0
    return period_s + scan_period_s + robot.latency_s.high + robot.motor_lag_s.high


def braked(
    speed_mps: Value, turn_radps: Value, ranges: Value, beams: Beams, robot: Robot, delay_s: Like
) -> tuple[Value, Value]:
    """Return the speed and the rate of turn, slowed as needed.

    A disc can always turn, so only its speed changes. A rectangle is slowed along its arc.
    """
    crawl = max(CRAWL * robot.max_speed_mps, SLOWEST_CRAWL_MPS)
    forward = where(_is_seen(0, ranges, beams, robot), np.inf, crawl)
    backward = where(_is_seen(180, ranges, beams, robot), -np.inf, -crawl)
    speed_mps = clip(speed_mps, backward, forward)
    too_close, distance = ranges < beams.min_range_m, minimum(usable_ranges(ranges, beams), 1e4)
    if robot.footprint:
        distance = where(too_close, beams.to_rim_m(robot), distance)
    x, y = distance * beams.cos + beams.x_m, distance * beams.sin + beams.y_m
    if robot.footprint is None:
        if beams.from_centre_m is None:
            from_centre = hypot(x, y)
            seen = from_centre, x / maximum(from_centre, 1e-6)
        else:
            seen = distance + beams.from_centre_m, as_value(beams.cos)
        return clip(speed_mps, *_speeds_of_disc(*seen, too_close, robot, delay_s)), turn_radps
    fastest_wheel = abs(speed_mps) + abs(turn_radps) * (robot.turning_track_m / 2)
    stopping_s = delay_s + fastest_wheel * (0.5 / (_deceleration_mps2(robot) or np.inf))
    share = _free_share(x, y, speed_mps * stopping_s, turn_radps * stopping_s, robot.footprint)
    return speed_mps * share, turn_radps * share


def _deceleration_mps2(robot: Robot) -> float | None:
    """The motors' limit, or the tyres' grip if that is less."""
    grip = robot.friction.low * GRAVITY_MPS2
    return robot.acceleration_mps2 and min(robot.acceleration_mps2, grip)


def _free_share(x: Value, y: Value, length_m: Value, angle: Value, box: Footprint) -> Value:
    """Return how much of an arc a rectangle can travel before a point enters its margin.

    One that is within its margin already may move in any way that brings nothing closer.
    """
    shares = np.arange(1, _POSES + 1) / _POSES
    half = 0.5 * shares * angle
    c, s, chord = cos(half), sin(half), shares * length_m * (1 - half * half * (1 / 6))
    along, across = (chord * c + box.centre_m)[:, None], (chord * s)[:, None]
    c, s = (c * c - s * s)[:, None], (2 * c * s)[:, None]

    def gap(ahead: Value, left: Value) -> Value:
        return maximum(abs(ahead) - box.half_length_m, abs(left) - box.half_width_m).min()

    now, later = gap(x - box.centre_m, y), gap(x * c + y * s - along, y * c - x * s + across)
    spare = concatenate([now, later]) - minimum(now, MARGIN * box.half_width_m)
    before, after = spare[:-1], spare[1:]
    crossing = shares + after / (before - after) * (1 / _POSES)
    return where((after < 0) & (before >= 0), maximum(crossing, 0), 1).min()


def _speeds_of_disc(
    from_centre: Value, ahead: Value, too_close: Value, robot: Robot, delay_s: Like
) -> tuple[Value, Value]:
    """Return the fastest safe speeds backwards and forwards. `ahead` is a bearing's cosine."""
    gap = where(too_close, 0, maximum(from_centre - robot.radius_m * (1 + MARGIN), 0))
    allowed = stopping_speed(gap, delay_s, _deceleration_mps2(robot))
    # Per m/s of speed, a point is approached at `ahead`; `strain` is 1 at its limit.
    strain = where(abs(ahead) < 1e-3, 0, ahead) / maximum(allowed, 1e-9)
    return 1 / minimum(strain.min(), -1e-9), 1 / maximum(strain.max(), 1e-9)


def _is_seen(bearing_deg: float, ranges: Value, beams: Beams, robot: Robot) -> Value:
    """Does every window round this way of travel hold a beam that has not failed?"""
    seen = as_value(True)
    for centre, width in _LIDAR_WINDOWS_DEG if robot.lidar else _RING_WINDOWS_DEG:
        window = ranges[beams.within(bearing_deg + centre, width)]
        seen &= (window == window).any()
    return seen
