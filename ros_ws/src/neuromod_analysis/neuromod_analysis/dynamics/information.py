"""How strongly one series drives another (Buckley 2008, §B.4-B.5). Information is in nats.

These measures see linear dependence only, and a shared drive inflates them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_analysis.dynamics.system import Array


class Coupling(NamedTuple):
    correlation: float  # its size, at the best delay
    delay: int  # in samples

    @property
    def nats(self) -> float:
        return -0.5 * math.log(max(1 - self.correlation**2, 1e-12))


def coupling(cause: ArrayLike, effect: ArrayLike, most_delay: int = 0) -> Coupling:
    """Correlate `effect` with `cause` as it was up to `most_delay` samples earlier."""
    x, y = np.asarray(cause, float), np.asarray(effect, float)
    delays = range(min(most_delay, len(x) - 2) + 1)
    sizes = [abs(_correlation(x[: len(x) - delay], y[delay:])) for delay in delays]
    return Coupling(max(sizes), int(np.argmax(sizes)))


def chance_coupling(
    cause: ArrayLike, effect: ArrayLike, most_delay: int = 0, shifts: int = 99
) -> Array:
    """Return the nats of circularly shifted copies, which a real coupling should exceed."""
    count = np.size(cause)
    offsets = np.linspace(most_delay + 1, count - most_delay - 1, shifts).astype(int)
    return np.array([coupling(np.roll(cause, k), effect, most_delay).nats for k in offsets])


def passed_gain(tau: float, period: float, weight: float = 1) -> float:
    """Return the gain of a linear node for a sine. It passes periods longer than about 2π tau."""
    return weight / math.hypot(1, math.tau * tau / period)


def _correlation(x: Array, y: Array) -> float:
    x, y = x - x.mean(), y - y.mean()
    scale = math.sqrt((x @ x) * (y @ y))
    return float(x @ y / scale) if scale > 1e-24 else 0.0
