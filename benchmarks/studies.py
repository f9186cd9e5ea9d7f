"""Studies: false positives among identical arms, and the time of the shipped three-model study."""

import tempfile
import time
from pathlib import Path

import numpy as np

import neuromod
from neuromod.printing import table
from neuromod_evolution.comparison import Comparison
from neuromod_evolution.results import Result
from neuromod_evolution.study import load_study, parse_study

COMPARISONS, RUNS, TIMED_SEEDS = 1000, 20, 2


def false_positives(measure, shared):
    """Return the share of studies of two identical arms that find a difference.

    A run's figure is log-normal, with this `shared` part of its variance set by the seed. A
    quarter of the runs end unsolved.
    """
    data = {"experiment": "tmaze-light-ctrnn", "arms": {"a": {}, "b": {}}, "measure": measure}
    study, rng, found = parse_study(data), np.random.default_rng(0), 0
    for _ in range(COMPARISONS):
        figures = np.exp(
            rng.normal(0, shared**0.5, RUNS) + rng.normal(0, (1 - shared) ** 0.5, (2, RUNS))
        )
        results = {name: list(map(_run, own)) for name, own in zip("ab", figures, strict=True)}
        found += Comparison(study, results, Path()).contrasts[0].significant
    return found / COMPARISONS


def _run(figure):
    solved_after = {"steps": figure} if figure < 2 else None
    return Result(Path(), 0, {"fitness": figure}, {"steps": 2}, solved_after, [])


def three_model_minutes():
    with tempfile.TemporaryDirectory() as folder:
        begin = time.perf_counter()
        neuromod.compare("three-models", folder, {"seeds": TIMED_SEEDS})
        seconds = time.perf_counter() - begin
    return seconds / 60 * len(load_study("three-models").settings.seeds) / TIMED_SEEDS


def main():
    rows = [("", "measured", "target")]
    for measure, shared in (("fitness", 0), ("time", 0), ("fitness", 0.5)):
        label = f"false positives, {measure}{', correlated seeds' * bool(shared)}"
        rows.append((label, f"{false_positives(measure, shared):.1%}", "5% (± 1.4% by chance)"))
    minutes = three_model_minutes()
    rows.append(
        (f"three-models, scaled up from {TIMED_SEEDS} seeds", f"{minutes:.1f} min", "15 min")
    )
    print(table(rows))


if __name__ == "__main__":
    main()
