"""Can additive (zeroth-order) modulation destabilise a tanh network? Buckley (2008, §10.1-10.3).

A bias or a held input only lowers the neurons' slopes, so some networks are inert: stable under
every one. Changing weights or gains (higher order) can destabilise any network. These tests are
of the network under a fixed input, and not of the loop through a robot.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_analysis.dynamics.stability import growth_rate
from neuromod_analysis.dynamics.system import Array, tanh_jacobian


class Inertness(NamedTuple):
    """`inert` is None if there is neither a proof nor a counterexample."""

    inert: bool | None
    reason: str
    bias: Array | None = None  # under which the network has an unstable equilibrium


def inertness(w: ArrayLike, tau: ArrayLike = 1, samples: int = 2000) -> Inertness:
    """Prove that the network is inert for every `tau`, or look for a bias that upsets it."""
    w = np.asarray(w, float)
    if np.linalg.eigvalsh((w + w.T) / 2).max() < 1:
        return Inertness(True, "the symmetric part of w has no eigenvalue of 1 or more")
    if len(w) == 2 and w.diagonal().max() < 1 and np.linalg.det(np.eye(2) - w) > 0:
        return Inertness(True, "w11 < 1, w22 < 1 and (1 - w11)(1 - w22) > w12 w21")
    rng, shape = np.random.default_rng(0), (samples // 2, len(w))
    corners = np.where(rng.random(shape) < 0.5, 1, 1e-6)
    slopes = np.vstack([np.ones(len(w)), 1 - rng.random(shape), corners])
    growth = growth_rate(tanh_jacobian(w, slopes, tau))
    if growth.max() <= 0:
        return Inertness(None, f"no counterexample among {len(slopes):,} sets of slopes")
    state = np.sqrt(1 - slopes[growth.argmax()])
    return Inertness(
        False, "this bias makes an equilibrium unstable", np.arctanh(state) - w @ state
    )
