"""The plain genetic algorithm on strings of bits, with which growth rules were first evolved."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.genome import Genomes
from neuromod_development.neurites.genomes import RuleSpace
from neuromod_evolution.search import Search, SearchSettings

OLD_FLIPS, NEW_FLIPS = 0.01, 0.1  # the chance for a bit of the origin: of an old gene, of a new one


class GenesisSettings(SearchSettings):
    population: int = Field(30, ge=2, le=1_000_000)
    """Genomes evaluated in each generation."""
    bits: int = Field(8, ge=1, le=16)
    """Of each gene, in Gray code."""
    crossover: float = Field(0.6, ge=0, le=1)
    """The chance that two parents swap the bits between two random cuts."""
    flips: float = Field(2, ge=0)
    """How many of a child's bits mutate, on average."""


class Genesis(Search):
    """A GA on bits after GENESIS (Grefenstette 1990), which Adams et al. (2004) used in stages.

    Parents are drawn by stochastic universal sampling, in proportion to their lead over the
    generation's worst, and the best genome is kept. A stage begins with mutants of the champion
    before it. The figures are ours. Networks keep their size, and growth rules have their own bits.
    """

    name = "genesis"
    settings: GenesisSettings

    def ask(self, rng: np.random.Generator) -> Genomes:
        count, space = self.settings.population, self.space
        if not self.state and self.origin is None:
            return space.random(rng, count)
        best = self.best(1) if self.state or self.origin is None else self.origin[:1]
        varied = space.in_use(best) & ~self.frozen
        rules = space if isinstance(space, RuleSpace) else None
        widths = (rules.bits if rules else np.full(space.length, self.settings.bits))[varied]
        if self.state:
            genomes = self.state["genomes"][self._parents(rng)]
            bits = self._crossed(_gray(genomes[:, varied], widths), rng)
            chances: Any = self.settings.flips / max(widths.sum(), 1)
        else:
            genomes = best.repeat(count, axis=0)
            bits = _gray(genomes[:, varied], widths)
            is_new = rules.is_new[varied].repeat(widths) if rules else False
            chances = np.where(is_new, NEW_FLIPS, OLD_FLIPS)
        genomes[:, varied] = _loci(bits ^ (rng.random(bits.shape, np.float32) < chances), widths)
        genomes[0] = best[0]
        return genomes

    def _parents(self, rng: np.random.Generator) -> NDArray[np.intp]:
        scores, count = self.state["scores"], self.settings.population
        known = np.isfinite(scores)
        lead = np.where(known, scores - min(scores[known], default=0), 0)
        wheel = np.cumsum(lead if lead.any() else known if known.any() else ~known, dtype=float)
        pointers = (np.arange(count) + rng.random()) * (wheel[-1] / count)
        return rng.permutation(wheel[:-1].searchsorted(pointers, "right"))

    def _crossed(self, bits: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.bool_]:
        pairs, places = len(bits) // 2, np.arange(bits.shape[1])
        one, other = rng.integers(len(places) + 1, size=(2, pairs, 1))
        mates = rng.random((pairs, 1)) < self.settings.crossover
        first, second = bits[:pairs], bits[pairs : 2 * pairs]
        swapped = (first ^ second) & mates & ((places < one) ^ (places < other))
        first ^= swapped
        second ^= swapped
        return bits


def _shifts(widths: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return each bit's place in its gene, counted from the gene's end."""
    return widths.cumsum().repeat(widths) - 1 - np.arange(widths.sum())


def _gray(loci: Genomes, widths: NDArray[np.intp]) -> NDArray[np.bool_]:
    levels = np.minimum(loci * 2**widths, 2**widths - 1).astype(np.uint16)
    codes = (levels ^ levels >> 1).repeat(widths, axis=1)
    return (codes >> _shifts(widths).astype(np.uint16) & 1).astype(bool)


def _loci(bits: NDArray[np.bool_], widths: NDArray[np.intp]) -> NDArray[np.float64]:
    starts = widths.cumsum() - widths
    levels = np.add.reduceat(bits << _shifts(widths).astype(np.uint16), starts, axis=1)
    for shift in (1, 2, 4, 8):
        levels ^= levels >> shift
    return (levels + 0.5) / 2**widths
