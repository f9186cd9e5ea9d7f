"""Make the robot worse, one way at a time, until the controller breaks. It is never told."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from neuromod_controller.controller import Controller
from neuromod_controller.genome import Literal
from neuromod_core.robot import Robot
from neuromod_core.settings import merged
from neuromod_evolution.evaluation import Evaluation, evaluate_in
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import problem_for

USUAL_EPISODES = 32
BREAKING_LOSS = 0.2  # of the undisturbed score
_LEAST_SUCCESS = 0.5  # below this, success is too rare to measure a loss of, and fitness serves


class Factor(NamedTuple):
    name: str
    form: str  # how to print a level
    levels: tuple[float, ...]  # ever worse
    changes: Callable[[float], list[dict[str, Any]]]  # robots, which share the episodes
    expected: float  # the worst that the robot file allows for


class Trial(NamedTuple):
    level: float
    success: float
    fitness: float
    broken: bool


@dataclass(frozen=True)
class Sweep:
    """`trials` are the levels that a bisection had to try, from the mildest."""

    factor: Factor
    trials: list[Trial]

    @property
    def holds(self) -> Trial | None:
        return next((trial for trial in reversed(self.trials) if not trial.broken), None)

    @property
    def breaks(self) -> Trial | None:
        return next((trial for trial in self.trials if trial.broken), None)

    @property
    def breaks_within_the_file(self) -> bool:
        if self.breaks is None:
            return False
        worse = self.factor.levels[-1] - self.factor.levels[0]
        return (self.breaks.level - self.factor.expected) * worse <= 0

    def as_data(self) -> dict[str, Any]:
        return {
            "expected": self.factor.expected,
            "holds_at": self.holds and self.holds.level,
            "breaks_at": self.breaks and self.breaks.level,
            "trials": [trial._asdict() for trial in self.trials],
        }


@dataclass(frozen=True)
class Robustness:
    undisturbed: Evaluation
    measure: str  # the outcome whose loss counts: success or fitness
    sweeps: list[Sweep]

    @property
    def verdict(self) -> str:
        if self.measure != "success":
            return "not ready: it fails most episodes even undisturbed"
        if weak := [sweep.factor.name for sweep in self.sweeps if sweep.breaks_within_the_file]:
            return f"not ready: it breaks at a {' and a '.join(weak)} that the robot file expects"
        return "no disturbance that was tried breaks it within the robot file's ranges"

    def as_data(self) -> dict[str, Any]:
        sweeps = {sweep.factor.name.replace(" ", "_"): sweep.as_data() for sweep in self.sweeps}
        own = {"robustness": sweeps, "measure": self.measure, "verdict": self.verdict}
        return self.undisturbed.as_data() | own


def factors(robot: Robot) -> Iterator[Factor]:
    yield Factor(
        "latency", "{:g} s", (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
        lambda level: [{"latency_s": level}], robot.latency_s.high,
    )  # fmt: skip
    yield Factor(
        "wheel gain", "±{:.0%}", (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5),
        lambda level: [{"wheel_gain": [1 - level, 1 + level]}],
        round(max(abs(gain - 1) for gain in robot.wheel_gain), 6),
    )  # fmt: skip
    yield Factor(
        "friction", "{:g}", (0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01),
        lambda level: [{"friction": level}], robot.friction.low,
    )  # fmt: skip
    if lidar := robot.lidar:
        yield Factor(
            "noise", "{:g} m", (0.01, 0.02, 0.03, 0.05, 0.08, 0.12, 0.2),
            lambda level: [{"lidar": {"noise_m": level}}], lidar.noise_m.high,
        )  # fmt: skip
        yield Factor(
            "dropout", "{:.0%}", (0.1, 0.2, 0.3, 0.5, 0.7, 0.85, 0.95),
            lambda level: [{"lidar": {"dropout": level}}], lidar.dropout.high,
        )  # fmt: skip
    elif ring := robot.range_sensors:
        yield Factor(
            "noise", "±{:.0%}", (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.8),
            lambda level: [{"range_sensors": [s.as_data() | {"noise": level} for s in ring]}],
            max(sensor.noise.high for sensor in ring),
        )  # fmt: skip
    yield Factor(
        "mounting error", "±{:g}°", (2, 5, 10, 15, 20, 30, 45),
        lambda level: [{"mounting_error_deg": sign * level} for sign in (1, -1)],
        abs(robot.mounting_error_deg),
    )  # fmt: skip


def robustness_in(
    experiment: Experiment,
    controller: Controller,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    on_trial: Callable[[str], None] | None = None,
) -> Robustness:
    """Sweep every factor in the experiment's engine, on the same test episodes each time."""
    episodes = USUAL_EPISODES if episodes is None else episodes
    undisturbed = evaluate_in(experiment, controller, episodes, seed, workers, baseline=False)
    measure = "success" if undisturbed.success >= _LEAST_SUCCESS else "fitness"
    usual = getattr(undisturbed, measure)
    problem, encoding = problem_for(controller, experiment), Literal(controller.model())

    def attempt(factor: Factor, level: float) -> Trial:
        if on_trial:
            on_trial(f"{factor.name} {factor.form.format(level)}")
        changes, parts = factor.changes(level)[:episodes], []
        shares = np.array_split(undisturbed.seeds, len(changes))
        for change, seeds in zip(changes, shares, strict=True):
            robot = Robot.model_validate(merged(problem.robot.as_data(), change))
            with experiment.open_engine(replace(problem, robot=robot), encoding, workers) as engine:
                parts.append(engine.evaluate(encoding.row(controller.genes)[None], seeds))
        means = {
            name: float(np.hstack([part[name] for part in parts]).mean(dtype=np.float64))
            for name in ("success", "fitness")
        }
        return Trial(level, **means, broken=means[measure] < usual - BREAKING_LOSS * abs(usual))

    def sweep(factor: Factor) -> Sweep:
        tried: dict[float, Trial] = {}

        def breaks(level: float) -> bool:
            tried[level] = attempt(factor, level)
            return tried[level].broken

        bisect_left(factor.levels, True, key=breaks)
        return Sweep(factor, [tried[level] for level in factor.levels if level in tried])

    return Robustness(undisturbed, measure, [sweep(factor) for factor in factors(problem.robot)])
