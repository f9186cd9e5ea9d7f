"""The GA with which Heerebout and Phaf evolved foragers."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.genome import Genomes
from neuromod_evolution.mutation import MutatingSearch
from neuromod_evolution.search import SearchSettings

TOURNAMENT = 3


class HeereboutSettings(SearchSettings):
    population: int = Field(20, ge=4, le=1_000_000, multiple_of=4)
    """Genomes evaluated in each generation."""
    episodes: int = Field(12, ge=1, le=65_536)
    """Per genome and generation. All genomes face the same ones, and each generation new ones."""
    initial_spread: float = Field(0.01, ge=0, le=1)
    """The first genomes are drawn from this middle share of each gene's range."""
    mutation_step: float = Field(0.005, gt=0, le=1)
    """Every gene of a child moves a whole number of steps of this share of its range."""
    mean_steps: float = Field(1.3, ge=0, le=1000)
    """The mean of that number, which is Poisson-distributed."""


class Heerebout(MutatingSearch):
    """Heerebout and Phaf's GA: half survive, and parents recombine into two children each.

    The source says that fitter agents more often survive and breed, that weights start small, and
    that mutations are Poisson-distributed with mean size 0.13 on weights in ±10. Our choices:
    survivors win random pairings, each parent is the best of three, crossover is uniform, and
    everyone is tested again in each generation. Networks keep their size.
    """

    name = "heerebout"
    settings: HeereboutSettings  # type: ignore[assignment]

    def founders(self, rng: np.random.Generator) -> Genomes:
        genomes = super().founders(rng)
        if self.origin is None:
            genes = genomes[:, : self.space.free]
            genes[:] = 0.5 + (genes - 0.5) * self.settings.initial_spread
        return genomes

    def ask(self, rng: np.random.Generator) -> Genomes:
        if not self.state:
            return self.founders(rng)
        count, genomes = self.settings.population, self.state["genomes"]
        survivors = self._winners(rng.permutation(count).reshape(-1, 2))
        parents = self._winners(rng.integers(count, size=(count // 2, TOURNAMENT)))
        pairs = genomes[parents.reshape(2, -1)]
        children = np.concatenate(np.where(rng.random(pairs.shape[1:]) < 0.5, pairs, pairs[::-1]))
        self.mutate(children, rng)
        return np.concatenate([genomes[survivors], children])

    def _winners(self, rivals: NDArray[np.intp]) -> NDArray[np.intp]:
        return rivals[np.arange(len(rivals)), self.state["scores"][rivals].argmax(axis=1)]

    def mutate(self, children: Genomes, rng: np.random.Generator) -> None:
        genes, settings = children[:, : self.space.free], self.settings
        steps = rng.poisson(settings.mean_steps, genes.shape) * rng.choice([-1, 1], genes.shape)
        genes[:] = np.clip(genes + settings.mutation_step * steps, 0, 1)
