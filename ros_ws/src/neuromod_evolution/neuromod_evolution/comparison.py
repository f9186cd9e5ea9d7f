"""What the runs of a study say: a summary of each arm, and corrected tests between arms."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_evolution import statistics
from neuromod_evolution.results import Result, times_to_solution
from neuromod_evolution.statistics import Estimate
from neuromod_evolution.study import TIME, VERSION, Arm, Study


class Summary(NamedTuple):
    """One arm. Estimates are medians over runs, of their champions on unseen episodes."""

    condition: str
    arm: str
    runs: int
    steps: float  # of the median run
    fitness: Estimate
    success: Estimate
    measure: Estimate  # for time, steps to solution; infinite where too few runs found one
    solved: Estimate | None  # the share of runs that reached the target, if there is one
    steps_to_solution: Estimate | None


class Contrast(NamedTuple):
    """Two arms, with the one that did better first."""

    condition: str
    arm: str
    rival: str
    superiority: Estimate  # the chance that a run of the arm beats one of the rival
    effect: Estimate  # the difference of medians; for time, how many times faster
    p: float
    p_holm: float = 1.0
    significant: bool = False


@dataclass(frozen=True)
class Comparison:
    study: Study
    results: Mapping[str, list[Result]]  # by arm's label
    folder: Path

    @property
    def is_timed(self) -> bool:
        return self.study.settings.measure == TIME

    @cached_property
    def conditions(self) -> dict[str, list[Arm]]:
        groups = itertools.groupby(self.study.arms, lambda arm: arm.condition)
        return {condition: list(arms) for condition, arms in groups}

    def measured(self, arm: Arm) -> NDArray[np.float64]:
        """Return the study's measure for each run of the arm."""
        runs = self.results[arm.label]
        if self.is_timed:
            return times_to_solution(runs).or_never()
        return np.array([run.test[self.study.settings.measure] for run in runs])

    @cached_property
    def summaries(self) -> list[Summary]:
        return list(map(self._summary, self.study.arms))

    def _summary(self, arm: Arm) -> Summary:
        runs, has_target = self.results[arm.label], arm.experiment.search.settings.has_target
        times = times_to_solution(runs)
        return Summary(
            arm.condition,
            arm.name,
            len(runs),
            float(np.median([run.spent["steps"] for run in runs])),
            statistics.median([run.fitness for run in runs]),
            statistics.median([run.success for run in runs]),
            statistics.median(self.measured(arm)),
            statistics.share(times.solved) if has_target else None,
            statistics.median(times.or_never()) if has_target else None,
        )

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Two-sided tests, corrected for all of the study's comparisons together."""
        settings = self.study.settings
        plain = [
            self._contrast(*pair)
            for arms in self.conditions.values()
            for pair in itertools.combinations(arms, 2)
            if settings.baseline in (None, *(arm.name for arm in pair))
        ]
        corrected = zip(plain, statistics.holm([one.p for one in plain]), strict=True)
        return [one._replace(p_holm=p, significant=p < settings.level) for one, p in corrected]

    def _contrast(self, arm: Arm, rival: Arm) -> Contrast:
        sign = -1 if self.is_timed or self.study.settings.better == "lower" else 1
        if self._p(arm, rival, sign, "greater") > self._p(rival, arm, sign, "greater"):
            arm, rival = rival, arm
        a, b = self.measured(arm), self.measured(rival)
        effect = (
            statistics.median_ratio(b, a) if self.is_timed else statistics.median_difference(a, b)
        )
        chance, p = (
            statistics.superiority(sign * a, sign * b),
            self._p(arm, rival, sign, "two-sided"),
        )
        return Contrast(arm.condition, arm.name, rival.name, chance, effect, p)

    def _p(self, arm: Arm, rival: Arm, sign: int, alternative: statistics.Alternative) -> float:
        if self.is_timed:
            a, b = (times_to_solution(self.results[one.label]) for one in (arm, rival))
            return statistics.log_rank(a, b, alternative)
        return statistics.mann_whitney(
            sign * self.measured(arm), sign * self.measured(rival), alternative
        )

    def as_data(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "study": self.study.name,
            "folder": str(self.folder),
            "measure": self.study.settings.measure,
            "level": self.study.settings.level,
            "seeds": self.study.settings.seeds,
            "arms": list(map(_flat, self.summaries)),
            "comparisons": list(map(_flat, self.contrasts)),
        }

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        """Return tidy rows, by name of table. `pandas.DataFrame` takes each as it is."""
        runs, curves = [], []
        for key, run in self._keyed_runs():
            solved = {
                f"{unit}_to_solution": (run.solved_after or {}).get(unit) for unit in run.spent
            }
            test = {f"test_{name}": mean for name, mean in run.test.items()}
            folder = run.folder.relative_to(self.folder).as_posix()
            runs.append(
                key | run.spent | {"solved": run.solved, **solved, **test, "folder": folder}
            )
            names = ("steps", "fitness", "success")
            curves += [key | dict(zip(names, point, strict=True)) for point in run.curve]
        data = self.as_data()
        return {"runs": runs, "curves": curves} | {k: data[k] for k in ("arms", "comparisons")}

    def _keyed_runs(self) -> Iterator[tuple[dict[str, Any], Result]]:
        for arm in self.study.arms:
            for run in self.results[arm.label]:
                yield {"condition": arm.condition, "arm": arm.name, "seed": run.seed}, run


def _flat(row: Summary | Contrast) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, cell in row._asdict().items():
        if isinstance(cell, Estimate):
            flat |= {name: cell.value, f"{name}_low": cell.low, f"{name}_high": cell.high}
        elif cell is not None:
            flat[name] = cell
    return flat
