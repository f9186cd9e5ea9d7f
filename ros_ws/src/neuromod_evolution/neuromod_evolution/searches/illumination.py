"""Searches that keep a good genome for every kind of behaviour."""

from typing import Any

import numpy as np
from pydantic import Field

from neuromod_controller.genome import Genomes
from neuromod_evolution.archive import Archive, ArchiveSettings
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.mutation import MutatingSearch, MutationSettings
from neuromod_evolution.search import Scores, Search, means_of, own_outcomes
from neuromod_evolution.searches.cma import Cma, CmaSettings


class ArchiveSearch(Search):
    """What both searches do with their archive."""

    settings: ArchiveSettings
    archive: Archive

    def offer(self, genomes: Genomes, scores: Scores, outcomes: Outcomes) -> Scores:
        names = self.settings.measures or own_outcomes(outcomes)[:2]
        self.state |= {"genomes": genomes, "scores": scores}
        return self.archive.add(self.state, genomes, scores, means_of(outcomes, names))

    def elites(self) -> Genomes:
        """Return the archive's genomes, the best first."""
        if "solution" not in self.state:  # no score has been a number
            return self.state["genomes"]
        return self.state["solution"][np.argsort(-self.state["objective"], kind="stable")]

    def best(self, count: int) -> Genomes:
        # A lucky elite keeps its cell, so the newest genomes get their turn too.
        old = self.elites()[: count // 2]
        return np.vstack([self.state["genomes"][self.order()[: count - len(old)]], old])


class MapElitesSettings(ArchiveSettings, MutationSettings):
    pass


class MapElites(ArchiveSearch, MutatingSearch):
    """MAP-Elites: mutate random elites of a grid over outcomes (Mouret and Clune 2015)."""

    name = "map-elites"
    settings: MapElitesSettings

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.archive = Archive(self.settings)

    def ask(self, rng: np.random.Generator) -> Genomes:
        if "solution" not in self.state:
            return self.founders(rng)
        children = rng.choice(self.state["solution"], self.settings.population)
        self.mutate(children, rng)
        return children

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        self.offer(genomes, scores, outcomes)


class CmaMaeSettings(ArchiveSettings, CmaSettings):
    population: int = Field(144, ge=4, le=1_000_000)
    """Genomes evaluated in each generation."""
    archive_rate: float = Field(0.05, gt=0, le=1)
    """How fast a cell's threshold rises to its scores: near 0 optimises, and 1 explores."""


class CmaMae(ArchiveSearch, Cma):
    """CMA-MAE: CMA-ES climbs the gain over each cell's threshold (Fontaine and Nikolaidis 2023).

    When no sample gains, it starts again from a random elite. Departures: there is one emitter,
    the lowest threshold lies just under the first generation's worst score, and there is no second
    archive of records: a cell holds the latest genome to pass its threshold.
    """

    name = "cma-mae"
    settings: CmaMaeSettings

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.archive = Archive(self.settings, self.settings.archive_rate)

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        gains = self.offer(genomes, scores, outcomes)
        self._learn(np.argsort(-gains, kind="stable"))
        if gains.max() <= 0 or self._gaussian().has_collapsed:
            elites = self.elites()
            self._begin(elites[rng.integers(len(elites))])
