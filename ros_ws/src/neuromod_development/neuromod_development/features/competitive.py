"""The competitive networks that Joseph (1998, §6.3 and §7.7) compares grown features with.

The units with the largest sum_j w_ij x_j - theta_i win. Our choices: ties fall at random; and in
CATC inputs are 0 or 1, weights start in U(0, 0.1), and sums are divided by the active inputs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError, suggest
from neuromod_development.arrays import Array
from neuromod_development.features.growth import flipped
from neuromod_development.features.network import as_patterns
from sim_world.compiling import compiled

RULES = ("llc", "batc", "catc", "random")
LLC, BATC, CATC, _ = range(len(RULES))
RATE, MOST_WEIGHT, MOST_THRESHOLD = 0.01, 1.0, 1.5
_TIE = 1e-6  # luck, which must not be lost in rounding beside a large threshold


@dataclass(frozen=True)
class Competitive:
    weights: Array  # [unit, input]
    thresholds: Array
    winners: int = 1
    is_continuous: bool = False

    @classmethod
    def optimal(cls, prototypes: ArrayLike) -> "Competitive":
        """Return the network with a unit for each prototype."""
        rows = _rows(as_patterns(prototypes), False)
        return cls(rows, np.zeros(len(rows)))

    def encode(self, patterns: ArrayLike) -> Array:
        """Return [pattern, unit], with +1 for the winners and -1 for the rest."""
        x = _rows(as_patterns(patterns), self.is_continuous)
        scale = np.maximum(x.sum(axis=1, keepdims=True), 1) if self.is_continuous else 1
        drive = x @ self.weights.T / scale - self.thresholds
        drive += _TIE * np.random.default_rng(0).random(drive.shape)
        return np.where(drive >= np.sort(drive)[:, [-self.winners]], 1, -1)


def train(
    rule: str,
    patterns: ArrayLike,
    seed: int = 0,
    *,
    epochs: int = 100,
    units: int | None = None,
    winners: int = 1,
    noise: int = 0,
) -> Competitive:
    """Train by a rule, with `noise` inputs flipped at each presentation.

    llc: winners copy two inputs into their weights, and losers one.
    batc: the winner copies the whole input and raises its threshold; the rest lower theirs.
    catc: the same by small steps. random: no learning.
    """
    if rule not in RULES:
        raise InputError(f"rule: no '{rule}'; {suggest(rule, RULES)}")
    clean, rng, is_continuous = as_patterns(patterns), np.random.default_rng(seed), rule == "catc"
    shape = (units or (10 if is_continuous else 12), clean[0].size)
    if not 1 <= winners <= shape[0]:
        raise InputError(f"winners: should be from 1 to the {shape[0]} units")
    weights = rng.uniform(0, 0.1, shape) if is_continuous else rng.choice([-1.0, 1.0], shape)
    thresholds = rng.uniform(0, 0.1 * is_continuous, len(weights))
    for _ in range(0 if rule == "random" else epochs):
        x = _rows(flipped(rng.permutation(clean), noise, rng), is_continuous)
        luck = rng.random((len(x), len(weights), 3))
        _present(RULES.index(rule), x, weights, thresholds, winners, luck)
    return Competitive(weights, thresholds, winners, is_continuous)


def _rows(patterns: Array, is_continuous: bool) -> Array:
    rows = patterns.reshape(len(patterns), -1).astype(float)
    return np.maximum(rows, 0) if is_continuous else rows


@compiled
def _present(
    rule: int, patterns: Array, weights: Array, thresholds: Array, winners: int, luck: Array
) -> None:
    units, inputs = weights.shape
    drive = np.empty(units)
    for p, x in enumerate(patterns):
        scale = max(x.sum(), 1) if rule == CATC else 1
        for i in range(units):
            total = 0.0
            for j in range(inputs):
                total += weights[i, j] * x[j]
            drive[i] = total / scale - thresholds[i] + _TIE * luck[p, i, 0]
        for i in range(units):
            ahead = 0  # how many units beat this one
            for other in drive:
                ahead += other > drive[i]
            wins = ahead < winners
            if rule == LLC:
                first = int(luck[p, i, 1] * inputs)
                second = (first + wins * (1 + int(luck[p, i, 2] * (inputs - 1)))) % inputs
                weights[i, first], weights[i, second] = x[first], x[second]
                continue
            rate = 1 if rule == BATC else RATE
            for j in range(inputs if wins else 0):
                weights[i, j] += rate * (MOST_WEIGHT * x[j] - weights[i, j])
            pull = 2 * wins - 1 if rule == BATC else MOST_THRESHOLD * wins - thresholds[i]
            thresholds[i] += rate * pull
