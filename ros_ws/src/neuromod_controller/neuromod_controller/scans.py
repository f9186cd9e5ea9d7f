"""From LaserScan and Range messages, whatever their driver's habits, to the chain's ranges."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.frames import Frames, Matrix, planar
from neuromod_core.beams import Beams
from neuromod_core.robot import Lidar, Mounted, Robot

Ranges = NDArray[np.float32]
MOST_BEAMS = 100_000
_ERROR_CODES_M = 0.02  # no lidar measures less, but drivers report failures as 0.0, -1 or 0.007
_SAME_PLACE_M = 0.001
_UNKNOWN = np.full(1, np.nan, np.float32)
_HALF_GAP = 0.501  # a beam stands for the bearings that are nearer to it than to the next


def clean_ranges(scan: Any) -> Ranges:
    """Return a scan's ranges by REP 117: +inf is nothing in reach, -inf too close, NaN unknown."""
    ranges = np.array(scan.ranges, np.float32)
    ranges[(ranges < _ERROR_CODES_M) & (ranges > -np.inf)] = np.nan
    ranges[ranges < scan.range_min] = -np.inf
    if scan.range_max > scan.range_min:  # some drivers leave it unset
        ranges[ranges > scan.range_max] = np.inf
    return ranges


def clean_range(message: Any, sensor: Mounted) -> float:
    """Return a Range's distance. A sensor that sees nothing vouches only for its own reach."""
    distance_m = message.range
    if distance_m == 0 < message.min_range:
        return math.nan
    if -math.inf < distance_m < 0 or distance_m > message.max_range > 0:  # Thymio's is -1
        return sensor.max_range_m
    return min(distance_m, sensor.max_range_m)


def has_layout(scan: Any) -> bool:
    """Does the scan say where each of its beams points?"""
    angles_given = math.isfinite(scan.angle_min) and 1e-6 < abs(scan.angle_increment) < math.pi
    return angles_given and 0 < len(scan.ranges) <= MOST_BEAMS


def declared_mounting(lidar: Lidar) -> Matrix:
    upright = planar(lidar.x_m, lidar.y_m, math.radians(lidar.yaw_deg))
    return upright @ np.diag([1, -1, -1, 1]) if lidar.upside_down else upright


def published_mounting(frames: Frames, robot: Robot, scan: Any) -> Matrix | None:
    """Return where the transforms put a scan's sensor, from the axle as in a robot file."""
    found = frames.mounting(robot.base_frame, scan.header.frame_id)
    return None if found is None else planar(-robot.axle_x_m, 0, 0) @ found


def layout(scan: Any, mounting: Matrix) -> tuple[float, float]:
    """Return the first beam's bearing in the base frame, and the signed angle to the next."""
    (xx, xy), (yx, yy) = mounting[:2, :2].tolist()
    way = math.copysign(1, xx * yy - xy * yx)  # a lidar that hangs upside down turns clockwise
    return math.atan2(yx, xx) + way * scan.angle_min, way * scan.angle_increment


class Resampler:
    """Bins scans by bearing onto the beams of the robot file's lidar.

    A beam gets the least of the readings that fall on it and the reading nearest to it, so a
    finer scan loses no thin post and a coarser one leaves no gap. Outside the scan it gets NaN.
    """

    def __init__(self, lidar: Lidar, beams: Beams) -> None:
        self._place = complex(lidar.x_m, lidar.y_m)
        self._bearings = np.radians(beams.bearing_deg)
        self._layout = (self._bearings[0], self._bearings[1] - self._bearings[0], len(beams))
        self._in_order = np.arange(len(beams))
        self._scan_layout: tuple[float, float, int] | None = None

    def __call__(self, scan: Any, mounting: Matrix) -> Ranges:
        ranges = clean_ranges(scan)
        self._prepare((*layout(scan, mounting), len(ranges)))
        shift = complex(mounting[0, 3], mounting[1, 3]) - self._place
        if abs(shift) > _SAME_PLACE_M:
            return self._from_elsewhere(ranges, shift)
        if self._is_aligned:
            return ranges
        return _binned(ranges, self._sources, self._targets)

    def _prepare(self, scan_layout: tuple[float, float, int]) -> None:
        if scan_layout != self._scan_layout:
            first, step, count = self._scan_layout = scan_layout
            self._scan_bearings = first + step * np.arange(count)
            self._sources = _nearest(self._bearings, *scan_layout)
            self._targets = _nearest(self._scan_bearings, *self._layout)
            self._is_aligned = np.array_equal(self._targets, self._in_order)

    def _from_elsewhere(self, ranges: Ranges, shift: complex) -> Ranges:
        """Return what the file's lidar would read of the points seen from another place."""
        hit = np.isfinite(ranges)
        points = shift + ranges[hit] * np.exp(1j * self._scan_bearings[hit])
        moved, targets = ranges.copy(), self._targets.copy()
        moved[hit], targets[hit] = np.abs(points), _nearest(np.angle(points), *self._layout)
        landed = np.full(len(self._bearings) + 1, np.nan, np.float32)
        np.fmin.at(landed, targets, moved)
        reached = np.zeros(len(landed), bool)
        reached[targets] = True
        return _filled(landed[:-1], reached[:-1], self._sources < len(ranges))


def _nearest(bearings: Any, first: float, step: float, count: int) -> NDArray[np.intp]:
    """Return the beam of a fan that covers each bearing, or `count` where none does."""
    turn = 2 * math.pi / abs(step)  # in beams
    position = (bearings - first) * (1 / step)
    position -= turn * np.floor((position + _HALF_GAP) * (1 / turn))  # faster than %
    nearest = np.minimum(position + 0.5, count - 1).astype(np.intp)
    nearest[position > count - 1 + _HALF_GAP] = count
    return nearest


def _binned(ranges: Ranges, sources: NDArray[np.intp], targets: NDArray[np.intp]) -> Ranges:
    binned = np.concatenate((ranges, _UNKNOWN))[np.concatenate((sources, [0]))]  # a spare beam last
    np.fmin.at(binned, targets, ranges)
    return binned[:-1]


def _filled(ranges: Ranges, reached: NDArray[np.bool_], in_view: NDArray[np.bool_]) -> Ranges:
    """Give each beam in view on which no reading landed the lesser of its neighbours."""
    known, gaps = np.flatnonzero(reached), np.flatnonzero(in_view & ~reached)
    if len(known):
        after = np.searchsorted(known, gaps)
        ranges[gaps] = np.fmin(ranges[known[after - 1]], ranges[known[after % len(known)]])
    return ranges
