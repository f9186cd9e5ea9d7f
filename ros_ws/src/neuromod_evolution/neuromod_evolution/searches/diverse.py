"""Genetic algorithms in which more than the score decides who breeds."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.genome import Genomes
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.search import Names, Scores, means_of, own_outcomes
from neuromod_evolution.searches.genetic import ElitistSearch, ElitistSettings

MOST_REMEMBERED = 5000  # behaviours; the oldest are forgotten


class NoveltySettings(ElitistSettings):
    behaviour: Names = ()
    """The outcomes that describe what a genome does; by default, all of the task's own."""
    neighbours: int = Field(15, ge=1, le=1000)
    """Novelty is the mean distance to this many of the nearest behaviours."""
    archive_chance: float = Field(0.01, ge=0, le=1)
    """The chance that a genome's behaviour is remembered for later generations."""

    def named_outcomes(self) -> dict[str, Names]:
        return {"behaviour": self.behaviour}


class Novelty(ElitistSearch):
    """Novelty search: breed from the genomes that behave least like the rest (Risi et al. 2010).

    A behaviour holds each outcome's mean over episodes, trial by trial if the task gives that.
    Distances are L1, with each outcome scaled to its range. The champion is still the best scorer.
    """

    name = "novelty"
    settings: NoveltySettings

    def __init__(self, *args: Any) -> None:
        from scipy.spatial import KDTree  # slow to import

        super().__init__(*args)
        self._tree = KDTree

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        settings = self.settings
        names = settings.behaviour or own_outcomes(outcomes)
        parts = [outcomes[name].mean(axis=1).reshape(len(genomes), -1) for name in names]
        behaviours = np.nan_to_num(np.hstack(parts), posinf=0, neginf=0)
        archive = self.state.get("archive", behaviours[:0])
        known = np.vstack([behaviours, archive])
        by_outcome = np.split(known, np.cumsum([part.shape[1] for part in parts[:-1]]), axis=1)
        known = np.hstack([part / (np.ptp(part) or 1) for part in by_outcome])
        nearest = min(settings.neighbours + 1, len(known))  # the first is the genome itself
        distances, _ = self._tree(known).query(known[: len(genomes)], nearest, p=1)
        remembered = behaviours[rng.random(len(genomes)) < settings.archive_chance]
        self.state = {
            "genomes": genomes,
            "scores": scores,
            "breeders": np.lexsort((rng.random(len(genomes)), -distances.sum(axis=1))),
            "archive": np.vstack([archive, remembered])[-MOST_REMEMBERED:],
        }

    def breeders(self) -> NDArray[np.intp]:
        return self.state["breeders"]


class Nsga2Settings(ElitistSettings):
    population: int = Field(100, ge=2, le=5000)
    """Genomes evaluated in each generation: the survivors and their children."""
    elite: float = Field(0.5, gt=0, lt=1)
    """The share that survives, is tested again and breeds."""
    objectives: dict[str, Literal["max", "min"]] = Field({}, max_length=8)
    """Outcomes to trade, as in {fitness: max, steps: min}; by default, fitness and success."""

    def named_outcomes(self) -> dict[str, Names]:
        return {"objectives": tuple(self.objectives)}


class Nsga2(ElitistSearch):
    """NSGA-II: keep the best trade-offs between several outcomes (Deb et al. 2002).

    Genomes rank by Pareto front, and within one by the room around them. Departures: survivors are
    tested again, since outcomes are noisy, and each has one child, by mutation alone.
    """

    name = "nsga2"
    settings: Nsga2Settings

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        objectives = self.settings.objectives or {"fitness": "max", "success": "max"}
        signs = [1 if aim == "max" else -1 for aim in objectives.values()]
        merits = np.nan_to_num(
            means_of(outcomes, list(objectives)) * signs, False, -1e30, 1e30, -1e30
        )
        fronts = pareto_fronts(merits)
        self.state = {
            "genomes": genomes,
            "scores": scores,
            "fronts": fronts,
            "breeders": np.lexsort((-_room(merits, fronts), fronts)),
        }

    def breeders(self) -> NDArray[np.intp]:
        return self.state["breeders"]

    def elites(self) -> Genomes:
        order = self.order()
        return self.state["genomes"][order[self.state["fronts"][order] == 0]]


def pareto_fronts(merits: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return 0 for the rows that no other beats in every way, 1 for those next, and so on."""
    no_worse = np.ones((len(merits), len(merits)), bool)
    for merit in merits.T:
        no_worse &= merit[:, None] >= merit
    beats = no_worse & ~no_worse.T
    beaten_by, fronts, number = beats.sum(axis=0), np.zeros(len(merits), np.intp), 0
    while len(front := np.flatnonzero(beaten_by == 0)):
        fronts[front], beaten_by[front], number = number, -1, number + 1
        beaten_by -= beats[front].sum(axis=0)
    return fronts


def _room(merits: NDArray[np.float64], fronts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the crowding distance: the gaps between each row's neighbours in its front."""
    room = np.zeros(len(merits))
    for merit in merits.T:
        order = np.lexsort((merit, fronts))
        gaps = (merit[order[2:]] - merit[order[:-2]]) / (np.ptp(merit) or 1)
        is_inner = fronts[order[2:]] == fronts[order[:-2]]
        room[order] += np.concatenate([[np.inf], np.where(is_inner, gaps, np.inf), [np.inf]])
    return room
