"""Buckley's pattern-generation runs: the same random patterns under each condition."""

import json
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from neuromod_analysis.claim import Bench
from neuromod_core.files import read_json, write_atomically
from neuromod_core.settings import check_version

VERSION, FRESH_STARTS = 1, 20
_SWITCHES = {"M": "multiplicative", "Sp": "spatial", "Sl": "slow"}
_GASNET = {"model": "gasnet-reduced", "neurons": 4}

CONDITIONS: dict[str, dict[str, Any]] = {
    "GasNet": _GASNET,
    "4-NoGas": {"model": "nogas", "neurons": 4},
    "8-NoGas": {"model": "nogas", "neurons": 8},
    **{f"{label} off": _GASNET | {key: False} for label, key in _SWITCHES.items()},
    **{
        f"{label} alone": _GASNET | {key: key == kept for key in _SWITCHES.values()}
        for label, kept in _SWITCHES.items()
    },
    **{
        f"[{m},{st},{f}]": {
            "model": "ctrnn-augmented",
            "multiplicative": m != "0",
            "structured": st != "0",
            "fast": f != "0",
        }
        for m, st, f in product(("0", "M"), ("0", "St"), ("0", "F"))
    },
    "Recurrent": {"model": "ctrnn", "form": "buckley", "slowest": 1},
}


class PatternRun(NamedTuple):
    solved: bool
    generations: int
    retested: float  # the last generation's best, on fresh starts


def pattern_runs(bench: Bench, condition: str, count: int, generations: int) -> list[PatternRun]:
    """Return a run on each of the first `count` patterns. The folder keeps those already made."""
    from neuromod_evolution.workers import open_workers

    path = bench.folder / "patterns" / f"{generations}-{condition.replace(' ', '-')}.json"
    stored = read_json(path) if path.exists() else {"runs": {}}
    check_version(stored, VERSION, path)
    runs = stored["runs"]
    missing = [(condition, n, generations) for n in range(count) if str(n) not in runs]
    if missing:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_workers(bench.workers, bench.scheduler) as pool:
            for position, run in pool.finishing(_solve, missing):
                runs[str(missing[position][1])] = run
                write_atomically(path, json.dumps({"version": VERSION, "runs": runs}))
    return [PatternRun(*runs[str(number)]) for number in range(count)]


def _solve(condition: str, number: int, generations: int) -> PatternRun:
    """Evolve until any genome scores 1 from its generation's one start, as the thesis counts it."""
    from neuromod_evolution.evolution import Evolution
    from neuromod_evolution.experiment import parse_experiment
    from neuromod_evolution.seeds import Purpose, episode_seeds

    rng = np.random.default_rng(number)
    period = int(rng.integers(5, 36))
    task = {"name": "pattern-buckley", "period": period, "negative": int(rng.integers(1, period))}
    search = {"algorithm": "tournament", "episodes": 1, "validation_episodes": 1}
    search |= {"generations": generations, "validate_every": generations}
    data = {
        "task": task,
        "controller": CONDITIONS[condition] | {"start_noise": 1},
        "search": search,
    }
    with Evolution(replace(parse_experiment(data, condition), seed=number), workers=1) as evolution:
        solved = any(
            progress.history[-1].best >= 1 for progress in evolution.advance() if progress.history
        )
        starts = episode_seeds(Purpose.TEST, FRESH_STARTS, number)
        retested = evolution.engine.evaluate(evolution.search.best(1), starts)["fitness"].mean()
        return PatternRun(solved, evolution.progress.generations, float(retested))
