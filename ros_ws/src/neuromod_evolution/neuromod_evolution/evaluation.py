"""Score a controller on test episodes, which no search trains or validates on."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuromod_controller.controller import Controller
from neuromod_controller.genome import Genes, Literal
from neuromod_core.errors import InputError
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.experiment import MOST_EPISODES, Experiment
from neuromod_evolution.intervals import mean_interval, share_interval
from neuromod_evolution.pairing import problem_for
from neuromod_evolution.problem import Problem
from neuromod_evolution.seeds import Purpose, Seeds, episode_seeds


@dataclass(frozen=True)
class Evaluation:
    """How one policy did. `outcomes` holds the task's named outcomes, a row per seed."""

    policy: str
    task: str
    engine: str
    seeds: Seeds
    outcomes: Outcomes
    seconds: float  # without compiling
    baseline: "Evaluation | None" = None  # the task's scripted policy, on the same episodes

    @property
    def episodes(self) -> int:
        return len(self.seeds)

    @property
    def fitness(self) -> float:
        return float(self.outcomes["fitness"].mean(dtype=np.float64))

    @property
    def success(self) -> float:
        return float(self.outcomes["success"].mean(dtype=np.float64))

    @property
    def steps(self) -> int:
        return int(self.outcomes["steps"].sum(dtype=np.float64))

    def as_data(self) -> dict[str, Any]:
        means = {name: a.mean(axis=0, dtype=float).tolist() for name, a in self.outcomes.items()}
        return {
            "policy": self.policy,
            "task": self.task,
            "engine": self.engine,
            "episodes": self.episodes,
            "fitness": self.fitness,
            "fitness_interval": mean_interval(self.outcomes["fitness"]),
            "success": self.success,
            "success_interval": share_interval(self.outcomes["success"]),
            "steps": self.steps,
            "seconds": self.seconds,
            "outcomes": means,
            "baseline": self.baseline and self.baseline.as_data(),
        }


def evaluate_in(
    experiment: Experiment,
    controller: Controller,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    *,
    baseline: bool = True,
) -> Evaluation:
    """Score the controller with the experiment's task, robot and engine."""
    problem = problem_for(controller, experiment)
    policy = problem.blueprint.model.name
    evaluation = _evaluate(experiment, policy, problem, controller.genes, episodes, seed, workers)
    name = next(iter(problem.task_type.baselines), "")
    if baseline and experiment.engine.kind.runs_baselines and name:
        scripted = _evaluate(experiment, name, problem.scripted(name), {}, episodes, seed, workers)
        return replace(evaluation, baseline=scripted)
    return evaluation


def evaluate_scripted(
    experiment: Experiment,
    policy: str | None = None,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Evaluation:
    """Score one of the task's baselines, by default its first."""
    policy = policy or next(iter(experiment.task.kind.baselines))
    problem = experiment.problem().scripted(policy)
    return _evaluate(experiment, policy, problem, {}, episodes, seed, workers)


def _evaluate(
    experiment: Experiment,
    policy: str,
    problem: Problem,
    genes: Genes,
    episodes: int | None,
    seed: int,
    workers: int | None,
) -> Evaluation:
    kind = experiment.engine.kind
    if episodes is None:
        episodes = kind.judging_episodes(experiment.engine.settings)
        episodes = min(episodes, problem.task_type.enough_episodes or episodes)
    if not 1 <= episodes <= MOST_EPISODES:
        raise InputError(f"--episodes: should be from 1 to {MOST_EPISODES:,}, got {episodes}")
    if seed < 0:
        raise InputError(f"--seed: should be 0 or more, got {seed}")
    seeds = episode_seeds(Purpose.TEST, episodes, seed)
    encoding = Literal(problem.blueprint.build(len(genes.get("present", ()))))
    with experiment.open_engine(problem, encoding, workers) as engine:
        begin = time.perf_counter() - engine.setup_seconds
        outcomes = engine.evaluate(encoding.row(genes)[None], seeds)
        seconds = time.perf_counter() - engine.setup_seconds - begin
    own = {name: array[0] for name, array in outcomes.items()}
    return Evaluation(policy, problem.task_type.name, kind.name, seeds, own, seconds)
