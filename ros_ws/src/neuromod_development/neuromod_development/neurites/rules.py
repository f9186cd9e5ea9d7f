"""The genes of one type of cell. Lengths are in units of the spacing of a retina's cones."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from neuromod_development.arrays import Array


class Rules(NamedTuple):
    speed: float = 0.2  # units per step
    stop: float = 16  # the step at which all tips stop
    first: float = 0  # the step of the first intrinsic branching
    gap: float = 1  # steps from one to the next
    levels: float = 0  # how many there are
    fan: float = 2  # how many tips each makes of one
    angle: float = 45  # degrees between those and their parent
    attract: float = 0  # to the other kind of neurite
    repel: float = 0  # from the same kind
    split: float = 0  # the readiness to branch towards a source at the side
    decay: float = 2  # how steeply a gradient falls with distance
    regulate: float = 0  # how much the activity of its synapses slows a cell
    prune: float = 0  # the share of a cell's best score that a synapse needs
    leak: float = 0  # how fast a synapse's weight falls with its distance from the soma


class Gene(NamedTuple):
    low: float
    high: float
    bits: int
    stage: int  # of the staged search
    neutral: float = 0  # its value until then

    def locus(self, value: float) -> float:
        top = 2**self.bits - 1
        return (round((value - self.low) / (self.high - self.low) * top) + 0.5) / (top + 1)


GENES = {
    "speed": Gene(0.05, 0.36, 5, 1),
    "stop": Gene(0, 31, 5, 1),
    "first": Gene(0, 31, 5, 1),
    "gap": Gene(1, 16, 4, 1),
    "levels": Gene(0, 3, 2, 1),
    "fan": Gene(2, 9, 3, 1),
    "angle": Gene(12.5, 90, 5, 1),
    "attract": Gene(0, 3.1, 5, 2),
    "repel": Gene(0, 3.1, 5, 2),
    "split": Gene(0, 3.1, 5, 2),
    "decay": Gene(0, 3.1, 5, 2, neutral=2),
    "regulate": Gene(0, 3.1, 5, 3),
    "prune": Gene(0, 0.93, 5, 3),
    "leak": Gene(0, 1.55, 5, 3),
}


def genes_until(stage: int) -> dict[str, Gene]:
    return {name: gene for name, gene in GENES.items() if gene.stage <= stage}


def values_of(genes: Mapping[str, Gene], loci: Array) -> Array:
    """Return the values of loci in [0, 1], whose last axis runs over these genes."""
    low, high, bits, *_ = np.array([*genes.values()]).T
    top = 2**bits - 1
    return np.round(low + np.floor(loci * (top + 1)).clip(0, top) * (high - low) / top, 9)
