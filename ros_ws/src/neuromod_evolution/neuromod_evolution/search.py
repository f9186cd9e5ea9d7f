"""The contract of a search: ask for genomes, and tell it how they did."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.genome import Genomes, GenomeSpace
from neuromod_core.registry import Named
from neuromod_core.settings import Settings
from neuromod_evolution.engine import Outcomes

Scores = NDArray[np.float64]


class SearchSettings(Settings):
    population: int = Field(100, ge=2, le=1_000_000)
    """Genomes evaluated in each generation."""
    generations: int = Field(300, ge=1, le=100_000_000)
    """The run ends after this many."""
    steps: int | None = Field(None, ge=1)
    """It also ends with the generation that passes this many robot steps, validation included."""
    episodes: int = Field(16, ge=1, le=65_536)
    """Per genome and generation. All genomes face the same ones, and each generation new ones."""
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
    restart_every: int | None = Field(None, ge=1)
    """Start again from random genomes after this many generations. The champion is kept."""


class Search(Named):
    """A search keeps all that changes in `state`, and draws only from the generator it is given.

    That is what makes a resumed run the same as an unbroken one. Genomes lie in [0, 1].
    A generation that is cut short is asked for again, so `ask` may add to `state` but must leave
    the arrays in it as they are.
    """

    settings: SearchSettings

    def __init__(self, settings: SearchSettings, space: GenomeSpace) -> None:
        self.settings, self.space = settings, space
        self.state: dict[str, NDArray[Any]] = {}  # empty at the start and after a restart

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

    def order(self) -> NDArray[np.intp]:
        """Return the positions of the genomes in `state`, the best first."""
        return np.argsort(-self.state["scores"], kind="stable")


def scores_of(outcomes: Outcomes, scoring: str) -> Scores:
    """Return one score for each genome. One that is not a number loses to all others."""
    earned = outcomes.get("shaped", outcomes["fitness"])
    if scoring == "mean":
        scores = earned.mean(axis=1, dtype=np.float64)
    else:
        scores = np.average(np.sort(earned), axis=1, weights=np.arange(earned.shape[1], 0, -1))
    return np.where(np.isnan(scores), -np.inf, scores)
