"""Measure a lidar's noise, dropout and layout from a stream of its scans."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.scans import clean_ranges, has_layout
from neuromod_core.settings import Span

_BANDS_M = (0, 0.5, 1, 2, 4)  # a controller heeds little beyond
_LEAST_SAMPLES, _MOST_SAMPLES = 200, 500_000
_LONGEST_DROPOUT = math.radians(10)  # a wider gap is open space


class Band(NamedTuple):
    near_m: float
    far_m: float
    noise_m: float


class LidarFit(NamedTuple):
    bands: list[Band]
    at_rest: bool  # whether the noise is from successive scans, and not from neighbouring beams
    dropout: Span
    layout: dict[str, Any]  # settings of `Lidar`


class LidarSurvey:
    """Give it scans in order with `add`, then ask for the `fit`."""

    def __init__(self) -> None:
        self._previous: tuple[NDArray[Any], NDArray[Any]] | None = None
        self._errors: dict[bool, list[NDArray[Any]]] = {True: [], False: []}  # by `at_rest`
        self._kept = {True: 0, False: 0}
        self._layouts: list[tuple[float, int, float]] = []
        self._lone = np.zeros(2, int)  # between two good beams: how many failed, of how many
        self._gaps = np.zeros(2, int)  # how many beams lie in short gaps, of how many
        self._marks = dict.fromkeys(("inf", "nan", "zero"), 0)

    def add(self, scan: Any, time_s: float, *, at_rest: bool) -> None:
        """`at_rest` says that the robot has not moved since the scan before."""
        if not has_layout(scan):
            return
        ranges, step = clean_ranges(scan), abs(scan.angle_increment)
        good = np.isfinite(ranges)
        self._layouts.append((time_s, len(ranges), step))
        raw = np.asarray(scan.ranges)
        for mark, found in (("inf", ranges == np.inf), ("nan", raw != raw), ("zero", raw == 0)):
            self._marks[mark] += int(found.sum())

        failed, flanked = ~good & (ranges != -np.inf), good[:-2] & good[2:]
        self._lone += (failed[1:-1] & flanked).sum(), flanked.sum()
        gaps = np.diff(np.flatnonzero(~failed)) - 1
        dropped = gaps[gaps * step <= max(_LONGEST_DROPOUT, step)].sum()
        self._gaps += dropped, dropped + good.sum()

        ranges = np.where(good, ranges, np.nan)
        self._keep(False, ranges[1:-1], np.diff(ranges, 2) / math.sqrt(6))
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        if at_rest and self._previous:
            old_angles, old_ranges = self._previous
            nearest = np.interp(angles, old_angles, np.arange(len(old_angles))).round().astype(int)
            self._keep(True, ranges, (ranges - old_ranges[nearest]) / math.sqrt(2))
        order = np.argsort(angles)
        self._previous = angles[order], ranges[order]

    def _keep(self, at_rest: bool, ranges: NDArray[Any], errors: NDArray[Any]) -> None:
        if self._kept[at_rest] < _MOST_SAMPLES:
            self._errors[at_rest].append(np.array([ranges, errors])[:, np.isfinite(errors)])
            self._kept[at_rest] += len(ranges)

    def fit(self) -> LidarFit | None:
        """Return what the scans show, or None if they are too few or empty."""
        at_rest = bool(bands := self._bands(at_rest=True))
        if not (bands := bands or self._bands(at_rest=False)) or len(self._layouts) < 5:
            return None
        times_s, counts, steps = np.transpose(self._layouts)
        view_deg = math.degrees(np.median((counts - 1) * steps))
        layout: dict[str, Any] = {
            "beams": int(np.clip(np.median(counts), 8, 4096)),
            "field_of_view_deg": 360 if view_deg > 350 else max(round(view_deg), 30),
            "rate_hz": round(
                float(np.clip(1 / max(np.median(np.diff(times_s)), 1e-3), 0.5, 1e3)), 1
            ),
        }
        if any(self._marks.values()):
            layout["no_return"] = max(self._marks, key=self._marks.__getitem__)
        shares = [failed / max(total, 1) for failed, total in (self._lone, self._gaps)]
        return LidarFit(bands, at_rest, Span(float(min(shares)), float(max(shares))), layout)

    def _bands(self, *, at_rest: bool) -> list[Band]:
        ranges, errors = np.hstack([np.zeros((2, 0)), *self._errors[at_rest]])
        inside = {
            band: errors[(band[0] <= ranges) & (ranges < band[1])] for band in pairwise(_BANDS_M)
        }
        return [
            Band(*band, _deviation(e)) for band, e in inside.items() if len(e) >= _LEAST_SAMPLES
        ]


def _deviation(errors: NDArray[Any]) -> float:
    """Return the standard deviation without the outliers that edges and passers-by cause."""
    ordinary = errors[abs(errors) <= 3.5 * np.quantile(abs(errors), 0.68)]
    return float(np.sqrt(np.mean(ordinary**2)))
