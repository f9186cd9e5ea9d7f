"""The stability of random networks: May and Wigner's threshold, and what moves it.

Buckley (2008, §5.3.1, §11.2 and §12.2). Arrays of weights are [network, to, from].
"""

import math

import numpy as np

from neuromod_analysis.dynamics.stability import growth_rate
from neuromod_analysis.dynamics.system import Array, tanh_jacobian

SELF_WEIGHT = -0.01


def may_wigner_spread(size: int, connectance: float = 1) -> float:
    """Return the spread of weights above which a large network is almost surely unstable.

    About four in five are still stable at it. Below some 20 neurons, use `scaled_to` instead.
    """
    return 1 / math.sqrt(size * connectance)


def random_weights(
    rng: np.random.Generator,
    count: int,
    size: int,
    spread: float,
    connectance: float = 1,
    mean: float = 0,
) -> Array:
    """Draw networks in which each link is present with probability `connectance`, and Normal."""
    shape = (count, size, size)
    weights = rng.normal(mean, spread, shape) * (rng.random(shape) < connectance)
    return np.where(np.eye(size, dtype=bool), SELF_WEIGHT, weights)


def scaled_to(w: Array, liveliness: float) -> Array:
    """Scale each network so that its origin is stable if `liveliness` < 1, and unstable above.

    A network that no scale can destabilise is left as it is.
    """
    edge = growth_rate(w)[..., None, None]
    return w * liveliness / np.where(edge > 1e-12, edge, liveliness)


def random_timescales(rng: np.random.Generator, count: int, size: int, decades: float = 3) -> Array:
    return 10 ** rng.uniform(0, decades, (count, size))


def is_stable(w: Array, tau: Array | float = 1, feedback: float = 0) -> Array:
    """Return whether the origin of each tanh network attracts.

    With `feedback`, each neuron has a homeostatic partner: dh/dt = -h + tanh(-0.1 h + feedback y),
    and -feedback h joins the neuron's input.
    """
    jacobian = tanh_jacobian(w, tau=tau)
    if feedback:
        one = np.broadcast_to(np.eye(w.shape[-1]), jacobian.shape)
        inhibition = -feedback * one / np.expand_dims(tau, -1)
        jacobian = np.block([[jacobian, inhibition], [feedback * one, -1.1 * one]])
    return growth_rate(jacobian) < 0
