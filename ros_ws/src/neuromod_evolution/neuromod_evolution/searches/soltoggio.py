"""The GA with which modulatory neurons were first evolved."""

import numpy as np
from pydantic import Field

from neuromod_controller.genome import Genomes
from neuromod_evolution.mutation import MutatingSearch, scattered
from neuromod_evolution.search import SearchSettings

NEGLIGIBLE = 16  # a mutation below exp(-16) of a gene's range is lost in float32, so is not drawn


class SoltoggioSettings(SearchSettings):
    population: int = Field(300, ge=2, le=1_000_000)
    """Genomes evaluated in each generation."""
    episodes: int = Field(4, ge=1, le=65_536)
    """Per genome and generation. All genomes face the same ones, and each generation new ones."""
    segment: int = Field(5, ge=2, le=1_000_000)
    """How many neighbours on the ring compete with each other."""
    precision: float = Field(180, ge=1, le=1e6)
    """Every gene moves by ±exp(-precision u) of its range, u being uniform in [0, 1]."""
    crossover: float = Field(0.1, ge=0, le=1)
    """The chance that a child takes all genes beyond a random cut from a random partner."""
    insert_rate: float = Field(0.04, ge=0, le=0.33)
    """The chance that a child gains a random neuron, if its model grows."""
    duplicate_rate: float = Field(0.02, ge=0, le=0.33)
    """The chance that it gains a copy of a neuron."""
    delete_rate: float = Field(0.06, ge=0, le=0.33)
    """The chance that it loses a neuron."""


class Soltoggio(MutatingSearch):
    """Soltoggio et al. (2008): each segment of a ring is filled with copies of its best genome.

    The segments begin at a random offset in each generation, so good genes spread slowly. One copy
    per segment stays as it is. Most mutations are tiny and a few are large. The figures are
    recalled from the paper, and partly agree with a third party's code.
    """

    name = "soltoggio"
    settings: SoltoggioSettings  # type: ignore[assignment]

    def ask(self, rng: np.random.Generator) -> Genomes:
        if not self.state:
            return self.founders(rng)
        count, segment = self.settings.population, self.settings.segment
        ring = np.roll(np.arange(count), rng.integers(segment))
        segments = np.arange(count) // segment
        best_first = ring[np.lexsort((-self.state["scores"][ring], segments))]
        genomes: Genomes = np.empty_like(self.state["genomes"])
        genomes[ring] = self.state["genomes"][best_first[segments * segment]]
        changing = ring[np.arange(count) % segment > 0]
        children = genomes[changing]
        for row in scattered(len(children), self.settings.crossover, rng).tolist():
            beyond = slice(rng.integers(self.space.free + 1), self.space.free)
            children[row, beyond] = genomes[rng.integers(count), beyond]
        self.mutate(children, rng)
        genomes[changing] = children
        return genomes

    def mutate(self, children: Genomes, rng: np.random.Generator) -> None:
        settings, space = self.settings, self.space
        columns = np.flatnonzero(space.in_use(children))
        share = min(NEGLIGIBLE / settings.precision, 1)
        rows, nth = np.divmod(scattered(len(children) * len(columns), share, rng), len(columns))
        signed = rng.uniform(-share, share, len(rows))
        steps = np.copysign(np.exp(-settings.precision * abs(signed)), signed)
        children[rows, columns[nth]] = np.clip(children[rows, columns[nth]] + steps, 0, 1)
        if not space.growth:
            return
        bounds = np.cumsum([settings.insert_rate, settings.duplicate_rate, settings.delete_rate])
        changes, sizes = np.searchsorted(bounds, rng.random(len(children))), space.sizes(children)
        for row in np.flatnonzero(changes < 2).tolist():
            space.add_neuron(children[row], int(sizes[row]), rng, copy=changes[row] == 1)
        for row in np.flatnonzero(changes == 2).tolist():
            space.delete_neuron(children[row], int(sizes[row]), rng)
