"""The focal blockade model: one mature terminal's free receptors F and bound receptors R.

Calcium holds receptors where it enters, and suppresses their production in the whole fibre
(Joseph 1998, §4.7):

    dF/dt = a R + b R^-q - g F R^p - d F
    dR/dt = g F R^p - a R

Our choices: the start, the cap on production, and the forms of the two other laws of production.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError, suggest
from neuromod_development.arrays import Array
from sim_world.compiling import compiled

DT, SAMPLES = 1e-4, 100
BLOCKS = {"none": (1, 2 / 3), "total": (1 / 3, 0), "partial": (1 / 3, 2 / 3)}  # p and q
LAWS = ("power", "linear", "saturating")  # b R^-q, b max(0, 1 - R^q) and b / (1 + R^q)


class Rates(NamedTuple):
    a: float = 1.0
    b: float = 1.0
    g: float = 1.0
    d: float = 1.0
    cap: float = 100.0  # on production


PUBLISHED = Rates()  # all three blocks then share one fixed point
RICH = Rates(b=4.0)  # only a partial block then loses receptors, as in the experiment


class Receptors(NamedTuple):
    time: Array
    free: Array
    bound: Array


def blockade(
    block: str,
    duration: float = 10,
    rates: Rates = PUBLISHED,
    start: tuple[float, float] = (1, 5),
    law: Literal["power", "linear", "saturating"] = "power",
) -> Receptors:
    """Follow the receptors from `start` (free, bound) under a block: none, total or partial."""
    for key, name, known in (("block", block, BLOCKS), ("law", law, LAWS)):
        if name not in known:
            raise InputError(f"{key}: no '{name}'; {suggest(name, known)}")
    if not (0 < duration < np.inf and min(*rates, *start) > 0):
        raise InputError("duration, rates, start: should all be above 0")
    steps = max(round(duration / DT / SAMPLES), 1)
    p, q, free, bound = map(float, (*BLOCKS[block], *start))
    series = _integrate(free, bound, p, q, Rates(*map(float, rates)), LAWS.index(law), steps)
    return Receptors(np.arange(SAMPLES + 1) * steps * DT, *series)


def fixed_point(block: str, rates: Rates = PUBLISHED) -> float:
    """Return the bound receptors at which the power law comes to rest."""
    p, q = BLOCKS[block]
    return float((rates.b * rates.g / (rates.a * rates.d)) ** (1 / (1 - p + q)))


def stability_bound(block: str, bound: ArrayLike, rates: Rates = PUBLISHED) -> Array:
    """Return the free receptors below which the power law's Jacobian has a positive determinant."""
    (p, q), r = BLOCKS[block], np.asarray(bound, float)
    return (rates.a / rates.g * r ** (1 - p) + q * rates.b / rates.d * r**-q) / p


@compiled
def _integrate(
    free: float, bound: float, p: float, q: float, k: Rates, law: int, steps: int
) -> Array:
    series = np.empty((2, SAMPLES + 1))
    for sample in range(SAMPLES + 1):
        series[0, sample], series[1, sample] = free, bound
        for _ in range(steps):
            calcium = bound**q if q or law == 0 else 0.0
            share = (1 / calcium, max(0.0, 1 - calcium), 1 / (1 + calcium))[law]
            binding = k.g * free * bound**p - k.a * bound
            free += DT * (min(k.b * share, k.cap) - binding - k.d * free)
            bound += DT * binding
    return series
