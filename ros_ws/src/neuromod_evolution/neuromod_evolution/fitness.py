"""An experiment as a plain function from genomes to scores, for any optimiser."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from neuromod_controller.controller import Controller
from neuromod_controller.genome import Genomes
from neuromod_core.errors import InputError
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.search import Scores, scores_of
from neuromod_evolution.seeds import Purpose, episode_seeds


class Fitness:
    """Call it with rows of `length` numbers in [0, 1]. Higher scores are better.

    All rows of a call face the same `search.episodes` episodes, and each call new ones, unless
    it names a `generation`. Numbers outside [0, 1] count as the nearest end.
    """

    def __init__(self, experiment: Experiment, workers: int | None = None) -> None:
        self.experiment, problem = experiment, experiment.problem()
        self.space = experiment.space()
        self.length, self.calls, self.steps = self.space.length, 0, 0
        self._engine = experiment.open_engine(problem, self.space, workers)

    def __call__(self, genomes: ArrayLike, generation: int | None = None) -> Scores:
        scoring = self.experiment.search.settings.scoring
        scores = scores_of(self.outcomes(genomes, generation), scoring)
        return scores if np.ndim(genomes) > 1 else scores[0]

    def outcomes(self, genomes: ArrayLike, generation: int | None = None) -> Outcomes:
        """Return each of the task's named outcomes, as [genome, episode]."""
        episodes, number = self.experiment.search.settings.episodes, generation
        if number is None:
            number, self.calls = self.calls, self.calls + 1
        seeds = episode_seeds(Purpose.TRAINING, episodes, self.experiment.seed, number)
        outcomes = self._engine.evaluate(self._checked(genomes), seeds)
        self.steps += int(outcomes["steps"].sum(dtype=float))
        return outcomes

    def controller(self, genome: ArrayLike) -> Controller:
        """Return one genome as a controller. Its `save(path)` writes what all commands take."""
        return controller_of(self.experiment, self._checked(genome)[0], {})

    def _checked(self, genomes: ArrayLike) -> Genomes:
        rows = np.atleast_2d(np.asarray(genomes, float))
        if rows.shape[1:] != (self.length,) or not len(rows) or np.isnan(rows).any():
            raise InputError(
                f"genomes: give rows of {self.length} numbers, none NaN; got shape {rows.shape}"
            )
        return rows.clip(0, 1).astype(np.float32)

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
