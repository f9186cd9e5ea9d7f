"""95% intervals for a share and for a mean."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Z95 = 1.959964  # 95% of a normal distribution lies within so many deviations


def share_interval(successes: NDArray[Any]) -> Interval:
    """Wilson's score interval, which stays honest at 0% and 100%."""
    count, share = successes.size, float(successes.mean(dtype=np.float64))
    middle, scale = share + Z95**2 / (2 * count), 1 + Z95**2 / count
    spread = Z95 * math.sqrt(share * (1 - share) / count + Z95**2 / (4 * count**2))
    return max((middle - spread) / scale, 0), min((middle + spread) / scale, 1)


def mean_interval(samples: NDArray[Any]) -> Interval | None:
    """Student's interval. One sample gives none."""
    from scipy.special import stdtrit  # slow to import, and needed only once a search has ended

    if samples.size < 2:
        return None
    mean, deviation = samples.mean(dtype=np.float64), samples.std(ddof=1, dtype=np.float64)
    spread = stdtrit(samples.size - 1, 0.975) * deviation / math.sqrt(samples.size)
    return float(mean - spread), float(mean + spread)
