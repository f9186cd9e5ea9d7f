"""The contract of a search: ask for genomes, and tell it how they did."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from neuromod_controller.genome import Genomes, GenomeSpace
from neuromod_core.errors import InputError, suggest
from neuromod_core.registry import Named
from neuromod_core.settings import Settings
from neuromod_evolution.engine import Outcomes

Scores = NDArray[np.float64]
MOST_GENERATIONS = 100_000_000
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x or ())
]


class SearchSettings(Settings):
    population: int = Field(100, ge=2, le=1_000_000)
    """Genomes evaluated in each generation."""
    generations: int = Field(300, ge=1, le=MOST_GENERATIONS)
    """The run, or the stage, ends after this many."""
    steps: int | None = Field(None, ge=1)
    """It also ends once the whole run has made this many robot steps, validation included."""
    episodes: int = Field(16, ge=1, le=65_536)
    """Per genome and generation. All genomes face the same ones, and each generation new ones."""
    heat_episodes: int | None = Field(None, ge=1)
    """Race: all genomes run this many of the episodes, and only the finalists run the rest."""
    finalists: float = Field(0.3, gt=0, le=1)
    """The share of the population that goes on after the heat."""
    scoring: Literal["mean", "rank-weighted"] = "mean"
    """How episodes make a score; rank-weighted counts the worst most and the best least."""
    validate_every: int = Field(10, ge=1)
    """Generations between validations, which pick the champion."""
    candidates: int = Field(2, ge=1, le=1000)
    """How many of the best genomes each validation tries."""
    validation_episodes: int | None = Field(None, ge=1, le=1_000_000)
    """Per candidate, never trained on; null means 1,024 on planar and 128 in PyBullet."""
    target_success: float | None = Field(None, gt=0, le=1)
    """Stop as soon as a candidate's validated success reaches this (and any target_fitness)."""
    target_fitness: float | None = None
    """Stop as soon as a candidate's validated fitness reaches this (and any target_success)."""
    stop_at_target: bool = True
    """If false, the search uses its whole budget, and a target only says what counts as solved."""
    restart_every: int | None = Field(None, ge=1)
    """Start again after this many generations. The champion is kept."""
    frozen: Names = ()
    """Genes that keep the value that they have in the starting champion, or else mid-range."""

    def named_outcomes(self) -> dict[str, Names]:
        """Return the settings that name outcomes, so that they can be checked against the task."""
        return {}

    @property
    def has_target(self) -> bool:
        return self.target_fitness is not None or self.target_success is not None

    def is_met_by(self, fitness: float, success: float) -> bool:
        """Return whether there is a target, and these validated figures reach it."""
        pairs = ((self.target_fitness, fitness), (self.target_success, success))
        return self.has_target and all(aim is None or figure >= aim for aim, figure in pairs)


class Search(Named):
    """A search keeps all that changes in `state`, and draws only from the generator it is given.

    That is what makes a resumed run the same as an unbroken one. Genomes lie in [0, 1].
    A generation that is cut short is asked for again, so `ask` may add to `state` but must leave
    the arrays in it as they are.
    """

    settings: SearchSettings

    def __init__(
        self, settings: SearchSettings, space: GenomeSpace, origin: Genomes | None = None
    ) -> None:
        """`origin` holds genomes to start from in place of random ones, the best first."""
        self.settings, self.space, self.origin = settings, space, origin
        self.state: dict[str, NDArray[Any]] = {}  # empty at the start and after a restart
        self.frozen = np.zeros(space.length, bool)
        for gene in settings.frozen:
            self.frozen[space.loci[gene]] = True

    @classmethod
    def check(cls, settings: Any, space: GenomeSpace) -> None:
        """Raise InputError if these settings cannot search this space."""
        for gene in settings.frozen:
            if gene not in space.loci:
                raise InputError(f"search.frozen: no gene '{gene}'; {suggest(gene, space.loci)}")

    @property
    def episode_sharers(self) -> int:
        """How many genomes in a row face the same episodes."""
        return self.settings.population

    def ask(self, rng: np.random.Generator) -> Genomes:
        raise NotImplementedError

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        """Learn from the scores of the genomes just asked for. Higher is better."""
        self.state = {"genomes": genomes, "scores": scores}

    def best(self, count: int) -> Genomes:
        """Return up to `count` genomes that are worth validating."""
        best: Genomes = self.state["genomes"][self.order()[:count]]
        return best

    def elites(self) -> Genomes | None:
        """Return the genomes of an archive or a Pareto front, if this search keeps one."""
        return None

    def order(self) -> NDArray[np.intp]:
        """Return the positions of the genomes in `state`, the best first."""
        return np.argsort(-self.state["scores"], kind="stable")

    def pinned(self, genomes: Genomes) -> Genomes:
        """Return the genomes as they are to be evaluated: with the frozen genes put back."""
        if not self.settings.frozen:
            return genomes
        held = np.float32(0.5) if self.origin is None else self.origin[0]
        return np.where(self.frozen, held, genomes)


class DistributionSettings(SearchSettings):
    initial_spread: float = Field(0.1, ge=0, le=1)
    """The first mean is drawn from this middle share of each gene's range."""


class DistributionSearch(Search):
    """A search that moves one `mean` genome, and samples round it. Networks keep their size."""

    settings: DistributionSettings

    def first_mean(self, rng: np.random.Generator) -> NDArray[np.float32]:
        if self.origin is not None:
            return self.origin[0]
        mean = self.space.random(rng, 1)[0]
        return np.where(self.varied(mean), 0.5 + (mean - 0.5) * self.settings.initial_spread, mean)

    def varied(self, mean: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Return which loci are searched."""
        return self.space.in_use(mean[None]) & ~self.frozen

    def best(self, count: int) -> Genomes:
        return np.vstack([self.state["mean"], super().best(count - 1)], dtype=np.float32)


def own_outcomes(outcomes: Outcomes) -> list[str]:
    """Return the outcomes that say how a genome behaves, and not merely how well."""
    own = [name for name in outcomes if name not in ("fitness", "shaped", "success", "steps")]
    return own if len(own) > 1 else [*own, "success", "steps"][:2]


def means_of(outcomes: Outcomes, names: Sequence[str]) -> NDArray[np.float64]:
    """Return the means over episodes and trials, as [genome, name]."""
    rows = (outcomes[name].reshape(len(outcomes[name]), -1) for name in names)
    return np.stack([row.mean(axis=1, dtype=float) for row in rows], axis=1)


def earnings(outcomes: Outcomes) -> NDArray[np.float32]:
    """Return what searches maximise: the shaped fitness, if the task has one."""
    return outcomes.get("shaped", outcomes["fitness"])


def scores_of(outcomes: Outcomes, scoring: str) -> Scores:
    """Return one score for each genome. One that is not a number loses to all others."""
    earned = earnings(outcomes)
    if scoring == "mean":
        scores = earned.mean(axis=1, dtype=np.float64)
    else:
        scores = np.average(np.sort(earned), axis=1, weights=np.arange(earned.shape[1], 0, -1))
    return np.where(np.isnan(scores), -np.inf, scores)
