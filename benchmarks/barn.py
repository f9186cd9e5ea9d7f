"""The shipped BARN champion and the scripted baseline, on real worlds that no search has seen.

NEUROMOD_SAMPLES names a folder whose `barn/` holds the worlds as Nav2 maps, with worlds.csv.
"""

import os
from pathlib import Path

from yardsticks import FOLDER

from neuromod.printing import table
from neuromod_controller.controller import load_controller
from neuromod_evolution.evaluation import evaluate_in
from neuromod_evolution.pairing import experiment_of

SAMPLES = Path(os.environ.get("NEUROMOD_SAMPLES") or FOLDER.parent / "samples")
CASES = [  # engine, guidance, runs of each world, target
    ("planar", "goal", 10, "98%, 0.48"),
    ("planar", "path", 10, "99.5%"),
    ("pybullet", "goal", 1, "95%"),
]


def row(label, evaluation, target=""):
    collisions = evaluation.outcomes["collision"].mean()
    figures = (f"{evaluation.success:.1%}", f"{evaluation.fitness:.3f}", f"{collisions:.1%}")
    return (label, evaluation.policy, str(evaluation.episodes), *figures, target)


def main():
    worlds = len(list((SAMPLES / "barn").glob("*.yaml")))
    if not worlds:
        print("No BARN worlds: set NEUROMOD_SAMPLES.")
        return
    rows = [("", "policy", "runs", "success", "score", "collisions", "target")]
    for engine, guidance, runs, target in CASES:
        changes = {"task.maps": SAMPLES / "barn", "task.guidance": guidance}
        done = score("barn-jackal", changes, engine, runs * worlds)
        rows.append(row(f"{engine}, {guidance}", done, target))
        rows += [row("", done.baseline)] if done.baseline else []
    print(table(rows))


def score(name, changes, engine, episodes):
    """In PyBullet the baseline is left out, to halve the time."""
    controller = load_controller(name)
    experiment = experiment_of(controller, name, changes, engine)
    return evaluate_in(experiment, controller, episodes, baseline=engine == "planar")


if __name__ == "__main__":
    main()
