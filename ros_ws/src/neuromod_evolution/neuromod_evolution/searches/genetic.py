"""Genetic algorithms."""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from neuromod_controller.genome import Genomes
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.mutation import MutatingSearch, MutationSettings, redraw
from neuromod_evolution.search import Scores


class ElitistSettings(MutationSettings):
    elite: float = Field(0.2, gt=0, lt=1)
    """The share that survives, is tested again and breeds."""


class ElitistSearch(MutatingSearch):
    """A search whose survivors fill the next population with their mutants."""

    settings: ElitistSettings

    def ask(self, rng: np.random.Generator) -> Genomes:
        count = self.settings.population
        if not self.state:
            return self.founders(rng)
        elite = self.breeders()[: min(max(round(count * self.settings.elite), 1), count - 1)]
        self._parents = elite[np.arange(count) % len(elite)]
        genomes: Genomes = self.state["genomes"][self._parents]
        self.mutate(genomes[len(elite) :], rng)
        return genomes

    def breeders(self) -> NDArray[np.intp]:
        """Return the positions of the genomes in `state`, those to breed from first."""
        return self.order()


class GaSettings(ElitistSettings):
    memory: float = Field(0, ge=0, lt=1)
    """How much of its own or its parent's earlier standing counts beside a genome's new score."""


class Ga(ElitistSearch):
    """Keep the best fifth, test them again, and fill the population with their mutants."""

    name = "ga"
    settings: GaSettings

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        if self.state and (memory := self.settings.memory):
            scores = memory * self.state["scores"][self._parents] + (1 - memory) * scores
        super().tell(genomes, scores, outcomes, rng)


class TournamentSettings(MutationSettings):
    mutation_rate: float = Field(0.04, ge=0, le=1)
    """The chance that a gene mutates."""
    redraw_share: float = Field(1, ge=0, le=1)
    """A discrete gene is drawn afresh instead, at this share of the mutation rate."""
    reset_rate: float = Field(0.0001, ge=0, le=1)
    """The chance that any gene is drawn afresh."""
    tournament: int = Field(3, ge=1, le=100)
    """Each parent is the best of this many random picks."""
    crossover: float = Field(0, ge=0, le=1)
    """The chance that a child takes each gene from either of two parents."""
    elites: int = Field(0, ge=0)
    """How many of the best genomes pass on unchanged, and are tested again."""


class Tournament(MutatingSearch):
    """Buckley's GA (2008, §8.2.3): tournaments of three, by default no crossover or elite.

    The source prints its rates as 0.04% and 0.0001%; we read both percent signs as slips.
    """

    name = "tournament"
    settings: TournamentSettings

    def ask(self, rng: np.random.Generator) -> Genomes:
        count = self.settings.population
        if not self.state:
            return self.founders(rng)
        picks = rng.integers(count, size=(count, self.settings.tournament))
        winners = picks[np.arange(count), self.state["scores"][picks].argmax(axis=1)]
        genomes: Genomes = self.state["genomes"][winners]
        if self.settings.crossover:
            self._cross(genomes, rng)
        self.mutate(genomes, rng)
        redraw(genomes, self.space.in_use(genomes), self.settings.reset_rate, rng)
        if elites := min(self.settings.elites, count - 1):
            genomes[:elites] = self.best(elites)
        return genomes

    def _cross(self, genomes: Genomes, rng: np.random.Generator) -> None:
        """Winners come in random order, so each can take the one before it as its partner."""
        rows = np.flatnonzero(rng.random(len(genomes)) < self.settings.crossover)
        partners = genomes[rows - 1]
        taken = rng.integers(2, size=partners.shape, dtype=bool) & self.space.in_use(genomes)
        genomes[rows] = np.where(taken, partners, genomes[rows])


class DistributedSettings(MutationSettings):
    mutation_rate: float = Field(0.04, ge=0, le=1)
    """The chance that a gene mutates."""
    redraw_share: float = Field(1, ge=0, le=1)
    """A discrete gene is drawn afresh instead, at this share of the mutation rate."""

    @field_validator("population")
    @classmethod
    def _fills_a_torus(cls, population: int) -> int:
        if _rows(population) < 3:
            raise ValueError("should fill a grid of at least 3 by 3, as 100 and 512 do")
        return population


def _rows(population: int) -> int:
    return max(rows for rows in range(1, math.isqrt(population) + 1) if population % rows == 0)


class Distributed(MutatingSearch):
    """The GasNet papers' GA: genomes sit on a torus and compete with their eight neighbours.

    A breeding event ranks a random 3 x 3 pool, picks a parent in proportion to rank, and lets its
    mutant replace a member picked in proportion to reversed rank. Departure: a generation's parents
    are all picked before its children move in, so that they can be evaluated together.
    """

    name = "distributed"
    settings: DistributedSettings

    def ask(self, rng: np.random.Generator) -> Genomes:
        count = self.settings.population
        if not self.state:
            return self.founders(rng)
        rows = _rows(count)
        row, column = np.divmod(rng.integers(count, size=(count, 1)), count // rows)
        down, across = np.divmod(np.arange(9), 3)
        pools = (row + down - 1) % rows * (count // rows) + (column + across - 1) % (count // rows)
        worst_first = np.lexsort((rng.random(pools.shape), self.state["scores"][pools]))
        ranked = np.take_along_axis(pools, worst_first, axis=1)
        parent, victim = rng.choice(9, (2, count), p=np.arange(1, 10) / 45)
        self.state["victims"] = ranked[np.arange(count), 8 - victim]
        children: Genomes = self.state["genomes"][ranked[np.arange(count), parent]]
        self.mutate(children, rng)
        return children

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        if not self.state:
            super().tell(genomes, scores, outcomes, rng)
            return
        # Of the children that aim at one cell, the last stays.
        cells, from_end = np.unique(self.state.pop("victims")[::-1], return_index=True)
        self.state["genomes"][cells] = genomes[::-1][from_end]
        self.state["scores"][cells] = scores[::-1][from_end]
