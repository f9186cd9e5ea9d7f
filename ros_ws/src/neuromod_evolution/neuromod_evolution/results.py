"""What a study keeps of each run, in the run folder's result.json."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import TypeAdapter

from neuromod_core.errors import InputError
from neuromod_core.files import read_json, write_atomically
from neuromod_core.settings import check_version
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.progress import Progress
from neuromod_evolution.statistics import Times

VERSION = 1
Unit = Literal["steps", "generations", "seconds"]
Point = tuple[int, float, float]


@dataclass(frozen=True)
class Result:
    """One finished run. `load_controller(result.folder)` gives its champion."""

    folder: Path
    seed: int
    test: dict[str, int | float]  # the champion's mean of each outcome, on unseen episodes
    spent: dict[str, int | float]  # by the whole run, in each unit
    solved_after: dict[str, int | float] | None  # the same, until a champion first met the target
    curve: list[Point]  # each champion in turn: steps, validated fitness and success

    @property
    def fitness(self) -> float:
        return self.test["fitness"]

    @property
    def success(self) -> float:
        return self.test["success"]

    @property
    def solved(self) -> bool:
        return self.solved_after is not None


_READER = TypeAdapter(Result)


def times_to_solution(results: Iterable[Result], unit: Unit = "steps") -> Times:
    pairs = [((run.solved_after or run.spent)[unit], run.solved) for run in results]
    return Times(*map(list, zip(*pairs, strict=True)))


def write_result(
    folder: Path, experiment: Experiment, progress: Progress, test: dict[str, Any]
) -> Result:
    curve: list[Point] = []
    solved_after = None
    for row in progress.history[progress.stage.after_generations :]:
        figures = row.champion_fitness, row.champion_success
        spent = {"steps": row.steps, "generations": row.generation, "seconds": row.seconds}
        if not math.isnan(row.champion_fitness) and (not curve or curve[-1][1:] != figures):
            curve.append((row.steps, *figures))
            if solved_after is None and experiment.search.settings.is_met_by(*figures):
                solved_after = spent
    result = Result(folder, experiment.seed, test, spent, solved_after, curve)
    data = {key: value for key, value in asdict(result).items() if key != "folder"}
    write_atomically(folder / "result.json", json.dumps({"version": VERSION, **data}) + "\n")
    return result


def _whole(result: Result) -> Result:
    spendings = (own for own in (result.spent, result.solved_after) if own is not None)
    has_units = all(own.keys() >= {*get_args(Unit)} for own in spendings)
    if not (has_units and result.test.keys() >= {"fitness", "success"}):
        raise ValueError("a figure is missing")
    return result


def read_result(folder: Path) -> Result | None:
    """Return the result of a run, if it has been carried out."""
    path = folder / "result.json"
    if not path.exists():
        return None
    try:
        data = read_json(path)
    except InputError:
        data = {}
    check_version(data, VERSION, path)
    try:
        return _whole(_READER.validate_python(data | {"folder": folder}))
    except ValueError:
        raise InputError(f"{path}: cut off or damaged; delete it to redo this run") from None
