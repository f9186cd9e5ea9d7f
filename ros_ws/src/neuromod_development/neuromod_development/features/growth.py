"""The feature generation mechanism: nodes add and drop connections until each is on half the time.

One node starts above each input, connected to it. In each epoch, every node that is on too often
or too seldom either adds a connection to a nearby input, or drops its newest (Joseph 1998, §5.4).

Our choices: the width of the neighbourhood is a standard deviation; nodes above constant inputs go
at the start; the secondary layer's threshold; the moves of Lite, whose overlaps count as right to
the nearest whole number; and that Grid tests all nodes at once, and keeps every first connection.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.settings import Settings
from neuromod_development.arrays import Array
from neuromod_development.features.network import (
    MARGIN,
    FeatureNetwork,
    Layer,
    as_patterns,
    distances,
)

MOST_INPUTS = 4096
_THRESHOLDS = {  # alpha and beta
    ("a", "full"): (0, 1),
    ("b", "full"): (0, 1),
    ("a", "set"): (1, 0),
    ("b", "set"): (2, 0),
    ("a", "partial"): (0.5, 0.5),
    ("b", "partial"): (0.7, 0.4),
}


class Mechanism(Settings):
    variant: Literal["plain", "typecast", "lite", "grid"] = "plain"
    """All but plain make each node an AND or an OR, and ignore function, threshold and weights."""
    function: Literal["a", "b"] = "a"
    """GFA adds a connection to a node that is on too often, and GFB to one that is too seldom."""
    threshold: Literal["full", "set", "partial", "impulse"] = "full"
    """A node needs all of its inputs, a sum of alpha, some share of them, or alpha matches."""
    alpha: float | None = None
    """In place of the threshold's usual one."""
    weights: Literal["majority", "minority"] = "majority"
    """A new connection looks for its input's more frequent state, or for its rarer one."""
    survival: str | None = Field(default=None, pattern="^(mid|extreme)[0-9]{1,2}$")
    """Such as mid50 or extreme30: which inputs get a node. Typecast nodes have mid50 if null."""
    locality: float = Field(default=0.1, gt=0)
    """G: the standard deviation of a new connection's length, as a share of the array's width."""
    lateral: float = Field(default=0.2, ge=0)
    """The reach of lateral links, as a share of the array's width."""
    wraps: bool = False
    """Whether the last column lies beside the first."""
    target: float = Field(default=0.5, gt=0, lt=1)
    """The share of patterns for which a node should be on."""
    tolerance: float = Field(default=0, ge=0, lt=1)
    """How far from that it may be."""
    epochs: int = Field(default=3600, ge=0, le=1_000_000)
    """The most there are. With 0, the nodes are their inputs."""
    secondary: bool = False
    """Add a layer that inverts the nodes which are on together with their neighbours too often."""
    opening_flips: bool = False
    """Apply that rule once to the first weights, before typecasting."""
    annealing: bool = False
    """In Lite, also disturb stable nodes, ever more rarely."""
    noise: int = Field(default=0, ge=0)
    """How many inputs are flipped, afresh at each presentation of a pattern."""


def grow_features(
    patterns: ArrayLike, how: Mechanism | None = None, seed: int = 0
) -> FeatureNetwork:
    """Grow a network on patterns of +1 and -1, given as rows or as 2-D arrays."""
    from neuromod_development.features import epochs

    how, shaped, rng = how or Mechanism(), as_patterns(patterns), np.random.default_rng(seed)
    shape, clean = (shaped.shape[1], shaped.shape[2]), shaped.reshape(len(shaped), -1)
    if clean.shape[1] > MOST_INPUTS:
        raise InputError(f"patterns: over the limit of {MOST_INPUTS:,} inputs each; pool them")
    x = flipped(clean, how.noise, rng)
    shares, apart = (x > 0).mean(axis=0), distances(shape, wraps=how.wraps)
    places = np.flatnonzero(_survives(shares, how))
    near = apart[np.ix_(places, places)] <= how.lateral * shape[1] + MARGIN
    np.fill_diagonal(near, False)
    first = _first_weights(shares[places], how, rng)
    if how.opening_flips:
        first *= _evened(x[:, places] * first, near, rng, rounds=1)
    nodes = epochs.Nodes.above(places, first, len(shares))
    if how.variant == "plain":
        nodes.rule[:] = _plain_rule(how)
    else:
        is_often_on = (x[:, places] == first).mean(axis=0) >= 0.5
        nodes.rule[:] = np.where(is_often_on[:, None], epochs.AND, epochs.OR)
    log_chances = -0.5 * (apart[places] / (how.locality * shape[1])) ** 2
    log_chances[:, (shares % 1 == 0) & (not how.noise)] = -np.inf
    course = epochs.Course(
        how.epochs,
        float(how.target),
        how.tolerance + MARGIN,
        how.noise,
        how.variant == "grid",
        how.variant == "lite",
        how.annealing,
    )
    inputs, kernel_seed = np.ascontiguousarray(clean.T), int(rng.integers(2**31))
    took = epochs.run(nodes, inputs, log_chances, near, _groups(near), course, kernel_seed)
    alive = nodes.size > 0
    layers = [Layer(places[alive], nodes.weights[alive].astype(float), *nodes.rule[alive, :2].T)]
    if how.secondary:
        signs = _evened(layers[0].respond(clean), near[np.ix_(alive, alive)], rng, how.epochs)
        layers.append(Layer(places[alive], np.diag(signs * 1.0), 0.0 * signs, np.ones(len(signs))))
    return FeatureNetwork(shape, tuple(layers), took if took >= 0 else None)


def flipped(patterns: Array, count: int, rng: np.random.Generator) -> Array:
    """Return the patterns with so many different inputs of each inverted."""
    if not count:
        return patterns
    rows = patterns.reshape(len(patterns), -1)
    if not 0 < count <= rows.shape[1]:
        raise InputError(f"noise: should flip from 0 to the {rows.shape[1]} inputs, not {count}")
    signs = np.where(np.arange(rows.shape[1]) < count, -1, 1).astype(rows.dtype)
    return (rows * rng.permuted(np.tile(signs, (len(rows), 1)), axis=1)).reshape(patterns.shape)


def _survives(shares: Array, how: Mechanism) -> Array:
    rule, imbalance = how.survival or ("" if how.variant == "plain" else "mid50"), abs(shares - 0.5)
    varies = imbalance < 0.5
    if rule.startswith("mid"):
        return varies & (imbalance <= int(rule.removeprefix("mid")) / 200 + MARGIN)
    if rule:
        return varies & (imbalance >= (100 - int(rule.removeprefix("extreme"))) / 200 - MARGIN)
    return varies


def _first_weights(shares: Array, how: Mechanism, rng: np.random.Generator) -> Array:
    either = rng.choice([-1, 1], len(shares))
    if how.variant != "plain":
        return either
    if (how.survival, how.function, how.weights) == (None, "a", "majority"):
        return np.ones_like(either)
    frequent = np.where(shares == 0.5, either, np.where(shares > 0.5, 1, -1))
    return frequent if how.weights == "majority" else -frequent


def _plain_rule(how: Mechanism) -> tuple[float, ...]:
    if how.threshold == "impulse":  # m matches of c make a sum of 2 m - c
        alpha, beta = 2.0 * (1 if how.alpha is None else how.alpha), -1.0
    else:
        usual, beta = _THRESHOLDS[how.function, how.threshold]
        alpha = usual if how.alpha is None else how.alpha
    return alpha, beta, 1 if how.function == "a" else -1, 1 if how.weights == "majority" else -1


def _groups(near: Array) -> Array:
    from scipy.sparse.csgraph import connected_components

    return connected_components(near)[1].astype(np.intp) if len(near) else np.zeros(0, np.intp)


def _evened(outputs: Array, near: Array, rng: np.random.Generator, rounds: int) -> Array:
    """Return signs under which no node is on with its neighbours more than independent ones are."""
    signs, groups = np.ones(len(near), int), _groups(near)
    for _ in range(rounds):
        on = (outputs * signs > 0).astype(float)
        offends = (on * (on @ near)).sum(axis=0) > 0.25 * len(on) * near.sum(axis=0)
        if not offends.any():
            break
        offenders = rng.permutation(np.flatnonzero(offends))
        signs[offenders[np.unique(groups[offenders], return_index=True)[1]]] *= -1
    return signs
