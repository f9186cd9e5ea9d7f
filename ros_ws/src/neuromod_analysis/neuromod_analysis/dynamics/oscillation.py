"""What a series has settled into: rest, a cycle, or neither."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

TOLERANCE = 0.005
_REPEATS = 0.9  # the autocorrelation at which a cycle counts as repeating


class Rhythm(NamedTuple):
    """`kind` is steady, drifting, oscillating or irregular. Only an oscillation has a `period`."""

    kind: str
    period: int | None = None


def period(series: ArrayLike, longest: int = 12, tolerance: float = TOLERANCE) -> int:
    """Return the least p for which every channel of [step, ...] repeats after p steps.

    1 means steady, and 0 that there is no such p.
    """
    rows = np.asarray(series, float)
    lags = range(1, min(longest, len(rows) - 1) + 1)
    return next((p for p in lags if np.all(abs(rows[p:] - rows[:-p]) < tolerance)), 0)


def rhythm(series: ArrayLike, tolerance: float = TOLERANCE) -> Rhythm:
    """Classify [step, channel], with slow cycles and ones of no whole number of steps."""
    rows = np.reshape(series, (len(np.asarray(series)), -1)).astype(float)
    rows = rows[:, np.ptp(rows, axis=0) > 2 * tolerance]
    if not rows.size:
        return Rhythm("steady")
    if (exact := period(rows, tolerance=tolerance)) > 1:
        return Rhythm("oscillating", exact)
    if np.all(abs(np.diff(rows, axis=0)).sum(0) < 2 * np.ptp(rows, axis=0)):
        return Rhythm("drifting")
    count, spectrum = len(rows), np.fft.rfft(rows - rows.mean(0), 2 * len(rows), axis=0)
    likeness = np.fft.irfft((abs(spectrum) ** 2).sum(1))[:count] / np.arange(count, 0, -1)
    likeness = likeness[: count // 2 + 2] / likeness[0]
    inner = likeness[1:-1]
    peaks = (inner >= likeness[:-2]) & (inner >= likeness[2:]) & (inner > _REPEATS)
    return Rhythm("oscillating", int(peaks.argmax()) + 1) if peaks.any() else Rhythm("irregular")
