"""How reliably the shipped experiments learn, over ten seeds, scored on unseen episodes."""

import sys
import tempfile

import numpy as np

from neuromod.printing import amount, number, table
from neuromod_evolution.experiment import load_experiment
from neuromod_evolution.study_runs import run_experiments

SEEDS = range(100, 110)  # settings were chosen on seeds below 100
AIMS = {
    "tmaze-strict-gasnet": ("success", 0.98, 1),
    "tmaze-strict-ctrnn": ("success", 0.98, 1),
    "tmaze-strict-drnn": ("success", 0.98, 1),
    "tmaze-strict-feedforward": ("success", 0.45, 0.55),
    "foraging-drnn": ("fitness", 57_000, np.inf),
}


def steps_to_95_percent(run):
    history = np.genfromtxt(run.folder / "history.csv", delimiter=",", names=True)
    return history["steps"][history["champion_success"] >= 0.95].min(initial=np.inf)


def main(names=AIMS):
    rows = [("", "aim", "seeds", "median (least)", "median steps to 95%", "median core seconds")]
    for name in names:
        measure, low, high = AIMS[name]
        with tempfile.TemporaryDirectory() as folder:
            runs = run_experiments([load_experiment(name, {"seed": s}) for s in SEEDS], folder)
            steps = np.median([steps_to_95_percent(run) for run in runs])
        figures = np.array([run.test[measure] for run in runs])
        rows.append(
            (
                name,
                f"{measure} {low:g} to {high:g}",
                f"{((low <= figures) & (figures <= high)).sum()} of {len(runs)}",
                f"{number(np.median(figures))} ({number(figures.min())})",
                amount(steps) if np.isfinite(steps) else "never",
                f"{np.median([run.spent['seconds'] for run in runs]):.1f}",
            )
        )
    print(table(rows))


if __name__ == "__main__":
    main(sys.argv[1:] or AIMS)
