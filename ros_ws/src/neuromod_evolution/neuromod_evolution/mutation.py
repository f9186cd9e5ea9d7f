"""Mutation. Only the loci that change are drawn, which keeps breeding cheap."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.genome import Genomes, GenomeSpace
from neuromod_evolution.search import Search, SearchSettings


class MutationSettings(SearchSettings):
    mutation_rate: float = Field(0.1, ge=0, le=1)
    """The chance that a gene mutates."""
    mutation_size: float = Field(0.1, gt=0, le=1)
    """The standard deviation of a mutation, as a share of the gene's range."""
    redraw_share: float = Field(0.3, ge=0, le=1)
    """A discrete gene is drawn afresh instead, at this share of the mutation rate."""
    resize_rate: float = Field(0.04, ge=0, le=0.5)
    """The chance that a child gains a neuron, and that it loses one, if its model grows."""


class MutatingSearch(Search):
    """A search that keeps a population of genomes and mutates them."""

    settings: MutationSettings

    def founders(self, rng: np.random.Generator) -> Genomes:
        """Return the first generation: random genomes, or the origin filled up with its mutants."""
        count = self.settings.population
        if self.origin is None:
            return self.space.random(rng, count)
        genomes = self.origin[np.arange(count) % len(self.origin)]
        self.mutate(genomes[len(self.origin) :], rng)
        return genomes

    def mutate(self, children: Genomes, rng: np.random.Generator) -> None:
        mutate(children, self.space, self.settings, rng)


def scattered(count: int, rate: float, rng: np.random.Generator) -> NDArray[np.intp]:
    """Return the positions below `count` that each come up with probability `rate`."""
    if rate <= 0 or rate >= 1:
        return np.arange(count if rate else 0)
    expected = count * rate
    waits = rng.standard_exponential(int(expected + 8 * expected**0.5) + 8, np.float32)
    gaps = np.minimum(waits * np.float32(-1 / np.log1p(-max(rate, 1e-30))), count).astype(np.intp)
    positions = np.cumsum(gaps + 1) - 1
    return positions[: np.searchsorted(positions, count)]


def mutate(
    children: Genomes, space: GenomeSpace, settings: MutationSettings, rng: np.random.Generator
) -> None:
    """Mutate the rows in place, clipping to [0, 1]."""
    flat = children.reshape(-1)
    in_use = space.in_use(children)
    creeping = _loci(children, in_use & ~space.discrete, settings.mutation_rate, rng)
    creep = rng.standard_normal(len(creeping), np.float32) * np.float32(settings.mutation_size)
    flat[creeping] = np.clip(flat[creeping] + creep, 0, 1)
    redraw(children, in_use & space.discrete, settings.mutation_rate * settings.redraw_share, rng)
    if space.growth:
        sizes, chances = space.sizes(children), rng.random(len(children))
        for row in np.flatnonzero(chances < 2 * settings.resize_rate).tolist():
            resize = (
                space.add_neuron if chances[row] < settings.resize_rate else space.delete_neuron
            )
            resize(children[row], int(sizes[row]), rng)


def redraw(
    children: Genomes, among: NDArray[np.bool_], rate: float, rng: np.random.Generator
) -> None:
    """Draw each of these loci afresh with probability `rate`."""
    chosen = _loci(children, among, rate, rng)
    children.reshape(-1)[chosen] = rng.random(len(chosen), np.float32)


def _loci(
    children: Genomes, among: NDArray[np.bool_], rate: float, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return flat positions in `children`, each of the loci `among` having probability `rate`."""
    columns = np.flatnonzero(among)
    if not len(columns):
        return columns
    positions = scattered(len(children) * len(columns), rate, rng)
    if len(columns) == children.shape[1]:
        return positions
    rows = positions // len(columns)
    return rows * children.shape[1] + columns[positions - rows * len(columns)]
