"""Integration and neural complexity of Gaussian activity, in nats (Buckley 2008, §13.1-13.2).

They describe a wiring or an activity log. Nothing shows that more makes a better controller.
"""

import itertools
import math

import numpy as np
from scipy.linalg import solve_continuous_lyapunov

from neuromod_analysis.dynamics.system import Array

MOST_SUBSETS = 3000  # of one size; beyond that, so many are sampled


def covariance(w: Array, *, continuous: bool = False) -> Array:
    """Return the covariance of linear nodes with this wiring, each driven by its own noise.

    The source gives no scaling. Ours drops self-links and brings each row's absolute sum to at
    most 0.5, so that the network is stable and weak coupling stays weak.
    """
    one = np.eye(len(w))
    w = w * (1 - one)
    w = w * 0.5 / np.maximum(abs(w).sum(1, keepdims=True), 1)
    if continuous:
        return solve_continuous_lyapunov(w - one, -one)
    response = np.linalg.inv(one - w)
    return response @ response.T


def integration(covariances: Array) -> Array:
    """Return the nodes' entropies less their joint entropy, for [..., node, node]."""
    variances = np.diagonal(covariances, axis1=-2, axis2=-1)
    return 0.5 * (np.log(variances).sum(-1) - np.linalg.slogdet(covariances)[1])


def complexity(covariances: Array, largest: int | None = None) -> float:
    """Return Tononi, Sporns and Edelman's complexity, from subsets of up to `largest` nodes.

    It is exact up to 12 nodes. Buckley's C4 is `largest=4`, which on large networks is close to
    10 x integration / nodes.
    """
    count, rng, total = len(covariances), np.random.default_rng(0), 0.0
    whole = float(integration(covariances))
    for size in range(1, min(largest or count, count) + 1):
        if math.comb(count, size) <= MOST_SUBSETS:
            subsets = np.array(list(itertools.combinations(range(count), size)))
        else:
            subsets = rng.random((MOST_SUBSETS, count)).argpartition(size, axis=1)[:, :size]
        parts = integration(covariances[subsets[:, :, None], subsets[:, None, :]])
        total += whole * size / count - float(parts.mean())
    return total
