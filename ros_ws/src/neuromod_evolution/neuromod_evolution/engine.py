"""The one interface that searches see: genomes and seeds in, outcomes out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from neuromod_controller.genome import Encoding, Genomes
from neuromod_core.registry import Named
from neuromod_core.settings import Settings
from neuromod_evolution.problem import Problem
from neuromod_evolution.seeds import Seeds
from sim_world.task import Task

Outcomes = dict[str, NDArray[np.float32]]  # by name: [genome, episode], or [genome, episode, trial]


class EngineSettings(Settings):
    pass


class Engine(Named):
    """An outcome depends on the problem, the genome and the seed, and on nothing else."""

    settings: EngineSettings
    usual_episodes: ClassVar[int]  # enough to judge one controller in a few seconds
    runs_baselines: ClassVar[bool] = True  # whether evaluations also run the scripted policy

    def __init__(
        self,
        settings: EngineSettings,
        problem: Problem,
        encoding: Encoding,
        workers: int | None = None,
    ) -> None:
        self.settings, self.problem, self.encoding = settings, problem, encoding
        self.workers = workers or cpu_count()
        self.setup_seconds = 0.0  # spent compiling and starting workers
        self.check(problem.task())

    @classmethod
    def check(cls, task: Task) -> None:
        """Raise InputError if this engine cannot run the task here."""

    @classmethod
    def judging_episodes(cls, settings: Any) -> int:
        """Return how many episodes validate or test a controller, unless the user says."""
        return cls.usual_episodes

    def forecast(self, episodes: int) -> None:
        """A search of up to so many episodes is about to begin. A slow engine says how long."""

    def evaluate(self, genomes: Genomes, seeds: Seeds) -> Outcomes:
        """Run every genome on the seeds: one row for all genomes, or a row for each."""
        raise NotImplementedError

    def close(self) -> None:
        """Release the workers."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        begin = time.perf_counter()
        yield
        self.setup_seconds += time.perf_counter() - begin
