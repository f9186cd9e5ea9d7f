"""The braking filter: never approach a seen point faster than the robot can stop short of it."""

from neuromod_core.beams import Beams, usable_ranges
from neuromod_core.lanes import Like, Value, as_value, clip, hypot, maximum, minimum, sqrt, where
from neuromod_core.robot import Robot

MARGIN = 0.15  # of the robot's radius, kept free round it
CRAWL = 0.1  # of the top speed, allowed towards what the sensors do not show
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


def braked(speed_mps: Value, ranges: Value, beams: Beams, robot: Robot, delay_s: Like) -> Value:
    """Return the speed, slowed as needed. A disc can always turn, so turning is left alone."""
    distance = minimum(usable_ranges(ranges, beams), 1e4)
    x, y = distance * beams.cos + beams.x_m, distance * beams.sin + beams.y_m
    from_centre = maximum(hypot(x, y), 1e-6)
    gap = where(
        ranges < beams.min_range_m, 0, maximum(from_centre - robot.radius_m * (1 + MARGIN), 0)
    )
    allowed = stopping_speed(gap, delay_s, robot.acceleration_mps2)
    # Per m/s of speed, a point is approached at x / from_centre; `strain` is 1 at its limit.
    strain = x / (from_centre * maximum(allowed, 1e-9))
    strain = where(abs(x) < 1e-3 * from_centre, 0, strain)
    forward, backward = 1 / maximum(strain.max(), 1e-9), 1 / minimum(strain.min(), -1e-9)
    crawl = CRAWL * robot.max_speed_mps
    forward = where(_is_seen(0, ranges, beams, robot), forward, minimum(forward, crawl))
    backward = where(_is_seen(180, ranges, beams, robot), backward, maximum(backward, -crawl))
    return clip(speed_mps, backward, forward)


def _is_seen(bearing_deg: float, ranges: Value, beams: Beams, robot: Robot) -> Value:
    """Does every window round this way of travel hold a beam that has not failed?"""
    seen = as_value(True)
    for centre, width in _LIDAR_WINDOWS_DEG if robot.lidar else _RING_WINDOWS_DEG:
        window = ranges[beams.within(bearing_deg + centre, width)]
        seen &= (window == window).any()
    return seen
