"""Autonomous dynamical systems: flows and maps, with their Jacobians."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
_NUDGE = 1e-6


class System(NamedTuple):
    """dy/dt = rule(y) if `continuous`, else y' = rule(y). `rule` takes rows [point, variable]."""

    rule: Callable[[Array], Array]
    size: int
    continuous: bool = True

    def motion(self, points: Array) -> Array:
        """Return what is zero at an equilibrium."""
        return self.rule(points) if self.continuous else self.rule(points) - points

    def jacobian(self, points: ArrayLike) -> Array:
        """Return the rule's derivative [..., to, from] at a point or at rows of them."""
        nudges = _NUDGE * np.eye(self.size)
        near = np.asarray(points, float)[..., None, None, :] + np.stack([nudges, -nudges])
        moved = self.rule(near.reshape(-1, self.size)).reshape(near.shape)
        return (moved[..., 0, :, :] - moved[..., 1, :, :]).swapaxes(-1, -2) / (2 * _NUDGE)

    def euler(self, dt: float) -> "System":
        """Return the map that steps this flow, whose stability may differ from the flow's."""
        return System(lambda y: y + dt * self.rule(y), self.size, continuous=False)


def tanh_network(w: ArrayLike, bias: ArrayLike = 0, tau: ArrayLike = 1) -> System:
    """Return tau dy/dt = -y + tanh(w y + bias). A held input is part of the bias."""
    weights = np.asarray(w, float)
    return System(lambda y: (np.tanh(y @ weights.T + bias) - y) / tau, len(weights))


def tanh_jacobian(w: ArrayLike, slopes: ArrayLike = 1, tau: ArrayLike = 1) -> Array:
    """Return the Jacobian of `tanh_network` where 1 - tanh² = `slopes`. Leading axes broadcast."""
    effective = np.expand_dims(slopes, -1) * np.asarray(w, float)
    return (effective - np.eye(effective.shape[-1])) / np.expand_dims(tau, -1)
