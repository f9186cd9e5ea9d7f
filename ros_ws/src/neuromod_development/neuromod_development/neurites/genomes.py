"""Genomes of growth rules, as a search sees them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from neuromod_controller.genome import Genomes, GenomeSpace
from neuromod_development.arrays import Array
from neuromod_development.neurites.rules import Gene, values_of

Values = dict[str, float]


class Stage(NamedTuple):
    """Some genes, and the fitness of their values. It must give the same figure every time."""

    genes: Mapping[str, Gene]
    fitness: Callable[[Values], float]
    generations: int = 20


class RuleSpace(GenomeSpace):
    """A locus for each gene. `earlier` holds the values that the stage before has found."""

    def __init__(self, genes: Mapping[str, Gene], earlier: Values | None = None) -> None:
        self.genes, self.growth = genes, None
        self.length = self.free = len(genes)
        self.loci = {name: np.array(i) for i, name in enumerate(genes)}
        self.discrete = np.zeros(self.length, bool)
        self.bits = np.array([gene.bits for gene in genes.values()])
        self.is_new = np.array([name not in (earlier or {}) for name in genes])
        self.origin: Genomes | None = None
        if earlier:
            loci = [gene.locus(earlier.get(name, gene.neutral)) for name, gene in genes.items()]
            self.origin = np.array([loci], np.float32)

    def random(self, rng: np.random.Generator, count: int) -> Genomes:
        return rng.random((count, self.length), np.float32)

    def in_use(self, genomes: Genomes) -> Array:
        return np.ones(self.length, bool)

    def values(self, genome: Genomes) -> Values:
        return dict(zip(self.genes, values_of(self.genes, genome).tolist(), strict=True))
