"""Grow axons and dendrites in three dimensions.

In each of 32 steps, all tips together stop, sense, branch, move and connect. A tip at distance r
within 2 pulls or pushes with the strength (1 - r/2) / (1 + r)^decay: axons and dendrites attract
each other, and like repels like. Every fourth step, waves of activity score the synapses and slow
the cells that have many. Weak synapses go at the end. docs/reference/neurites.md has the
rules in full. They are ours, and meet what Adams et al. (2004, §II) say in words.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from neuromod_development.neurites import steps
from neuromod_development.neurites.rules import Rules

UP, DOWN = (0, 0, 1), (0, 0, -1)
MOST_CELLS = 100_000


class Cells(NamedTuple):
    """Cells of one type. Each has a neurite for every heading in `axons` and `dendrites`."""

    name: str
    somas: ArrayLike  # [cell, (x, y, z)]
    rules: Rules
    axons: ArrayLike = ()
    dendrites: ArrayLike = ()
    phase: int = 0  # those of a later phase grow among the finished trees of earlier ones


@dataclass(frozen=True)
class Tissue:
    """Grown cells, numbered type by type. Fields of the records are as in `steps`."""

    types: tuple[Cells, ...]
    cells: Array  # at, type
    nodes: Array  # at, parent (-1 at the soma), cell, is_axon, step, length
    formed: Array  # every synapse: pre and post (cells), axon and dendrite (nodes), weight, score

    @cached_property
    def synapses(self) -> Array:
        """Those that are left after pruning."""
        best, post = np.zeros(len(self.cells)), self.formed["post"]
        np.maximum.at(best, post, self.formed["score"])
        shares = np.array([own.rules.prune for own in self.types])[self.cells["type"]]
        return self.formed[self.formed["score"] >= (shares * best)[post]]

    @cached_property
    def kept(self) -> Array:
        """Per node: whether it leads to a synapse. A lone cell keeps everything."""
        kept = np.full(len(self.nodes), len(self.cells) == 1)
        front = np.concatenate([self.synapses["axon"], self.synapses["dendrite"]])
        while len(front := front[(front >= 0) & ~kept[front]]):
            kept[front] = True
            front = self.nodes["parent"][front]
        return kept

    @cached_property
    def forks(self) -> Array:
        """Per node: how many forks of what is kept lie between it and its soma."""
        parents = np.append(self.nodes["parent"], -1)  # so that -1 leads to itself
        is_fork = np.bincount(parents[:-1][self.kept] + 1, minlength=len(parents))[1:] > 1
        is_fork, above, forks = np.append(is_fork, False), parents[:-1], np.zeros(len(is_fork), int)
        while (above >= 0).any():
            forks += is_fork[above]
            above = parents[above]
        return forks

    def of_type(self, name: str) -> Array:
        return np.flatnonzero(self.cells["type"] == [own.name for own in self.types].index(name))


def grow(types: Sequence[Cells], seed: int = 0, most_tips: int = 32) -> Tissue:
    """Grow the cells. List types from the inputs on, since waves of activity pass in that order."""
    somas = [np.reshape(own.somas, (-1, 3)) for own in types]
    counts = [len(own) for own in somas]
    if not 0 < sum(counts) <= MOST_CELLS or not all((abs(own) < 1e6).all() for own in somas):
        raise InputError(f"somas: give from 1 to {MOST_CELLS:,} finite positions")
    cells = np.zeros(sum(counts), steps.CELL)
    cells["at"], cells["type"] = np.concatenate(somas), np.repeat(range(len(types)), counts)
    cells["rate"], cells["last_link"] = 1, -1
    rules, stems = np.array([_checked(own) for own in types], steps.RULE), _stems(types)
    needs_waves = rules["regulate"].any() or rules["prune"].any()
    waves = np.random.default_rng(seed).random((steps.BOUTS * needs_waves, steps.WAVES, 2))
    culture = steps.reserved(cells, rules, stems, most_tips)
    steps.run(culture, stems, waves)
    _, nodes, synapses = culture.counts
    return Tissue(
        tuple(types), cells, culture.nodes[:nodes].copy(), culture.synapses[:synapses].copy()
    )


def _checked(cells: Cells) -> tuple[float, ...]:
    for name, value in cells.rules._asdict().items():
        if not (least := int(name == "fan")) <= value <= 180:
            raise InputError(f"{cells.name}: {name}: should be from {least} to 180, got {value}")
    return tuple(cells.rules)


def _stems(types: Sequence[Cells]) -> Array:
    stems = []
    for number, own in enumerate(types):
        for is_axon, headings in ((True, own.axons), (False, own.dendrites)):
            for heading in np.reshape(headings, (-1, 3)).tolist():
                if not 0 < (length := math.hypot(*heading)) < math.inf:
                    raise InputError(f"{own.name}: {heading} is no heading; give one such as UP")
                stems.append((number, own.phase, is_axon, np.divide(heading, length)))
    return np.array(stems, steps.STEM)
