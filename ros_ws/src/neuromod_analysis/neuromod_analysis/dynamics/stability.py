"""Equilibria, and whether they attract, repel or ring (Buckley 2008, §5.2 and §12.3)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_analysis.dynamics.system import Array, System

RESIDUAL, SAME_POINT, MARGIN = 1e-10, 1e-6, 1e-8
_ROUNDS = 40
_STRIDES = np.array([1, 0.5, 0.2, 0.05])  # shares of a Newton step, of which the best is taken


class Equilibrium(NamedTuple):
    state: Array
    eigenvalues: Array  # the fastest growing first
    continuous: bool = True

    @property
    def rates(self) -> Array:
        """Return growth + i x angular frequency, per unit of time or, for a map, per step."""
        return _rates(self.eigenvalues, self.continuous)

    @property
    def growth(self) -> float:
        return float(self.rates[0].real)

    @property
    def stability(self) -> str:
        """Return stable, marginal, saddle or unstable."""
        if self.growth <= MARGIN:
            return "stable" if self.growth < -MARGIN else "marginal"
        return "saddle" if self.rates[-1].real < -MARGIN else "unstable"

    @property
    def period(self) -> float | None:
        """Return the period with which the leading mode rings, if it does."""
        frequency = abs(float(self.rates[0].imag))
        return math.tau / frequency if frequency > 1e-6 and self.growth > -10 else None

    @property
    def kind(self) -> str:
        if self.stability == "saddle":
            return "spiral saddle" if self.period else "saddle"
        return f"{self.stability} {'spiral' if self.period else 'node'}"


def linearised(system: System, state: ArrayLike) -> Equilibrium:
    eigenvalues = np.linalg.eigvals(system.jacobian(state)).astype(complex)
    order = np.argsort(-_rates(eigenvalues, system.continuous).real, kind="stable")
    return Equilibrium(np.asarray(state, float), eigenvalues[order], system.continuous)


def equilibria(system: System, starts: ArrayLike | None = None) -> list[Equilibrium]:
    """Return the equilibria that Newton's method finds, the most stable first. It can miss some.

    By default it starts from the origin and from 200 points within ±1.
    """
    if starts is None:
        scattered = np.random.default_rng(0).uniform(-1, 1, (200, system.size))
        starts = np.vstack([np.zeros(system.size), scattered])
    found: list[Array] = []
    for point in _roots(system, np.array(starts, float, ndmin=2)):
        if all(abs(point - known).max() > SAME_POINT for known in found):
            found.append(point)
    return sorted((linearised(system, point) for point in found), key=lambda one: one.growth)


def growth_rate(jacobians: Array) -> Array:
    """Return the largest real part of each flow's eigenvalues: negative means stable."""
    return np.linalg.eigvals(jacobians).real.max(-1)


def growth_by_horizon(jacobian: Array, tau: ArrayLike) -> dict[float, float]:
    """Return, for each time constant, the growth rate with all slower nodes frozen.

    A network can be stable briefly and unstable later, or the other way round.
    """
    fast = {horizon: np.less_equal(tau, horizon) for horizon in np.unique(tau).tolist()}
    return {h: float(growth_rate(jacobian[np.ix_(own, own)])) for h, own in fast.items()}


def _rates(eigenvalues: Array, continuous: bool) -> Array:
    if continuous:
        return eigenvalues
    return np.log(np.maximum(abs(eigenvalues), 1e-300)) + 1j * np.angle(eigenvalues)


def _roots(system: System, points: Array) -> list[Array]:
    """Run damped Newton steps from all the points at once."""
    roots: list[Array] = []
    still = 0 if system.continuous else np.eye(system.size)
    for _ in range(_ROUNDS):
        motion = system.motion(points)
        residual = abs(motion).max(1)
        roots += list(points[residual < RESIDUAL])
        going = (residual >= RESIDUAL) & (residual < 1e12)
        if not going.any():
            break
        points, motion = points[going], motion[going]
        inverse = np.linalg.pinv(np.nan_to_num(system.jacobian(points) - still), 1e-9)
        trials = points - _STRIDES[:, None, None] * (inverse @ motion[..., None])[..., 0]
        left = np.linalg.norm(system.motion(trials.reshape(-1, system.size)), axis=1)
        points = trials[left.reshape(len(_STRIDES), -1).argmin(0), np.arange(len(points))]
    return roots
