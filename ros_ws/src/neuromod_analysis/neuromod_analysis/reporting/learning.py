"""The learning curves of a run."""

from pathlib import Path

import numpy as np

from neuromod_analysis.charts import Series, curves
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.picture import FAINT, ORANGE, TEAL, Figure
from neuromod_core.errors import InputError

_COLUMNS = (
    "generation",
    "steps",
    "best",
    "mean",
    "success",
    "champion_fitness",
    "champion_success",
)


def read_history(path: Path) -> Array:
    """Return the rows of a history.csv, by column name."""
    try:
        table = np.genfromtxt(path, delimiter=",", names=True, encoding="utf-8-sig", ndmin=1)
        return table[list(_COLUMNS)]
    except (ValueError, LookupError):
        raise InputError(
            f"{path}: is not as the run wrote it; restore it with: neuromod resume {path.parent}"
        ) from None


def learning_curves(history: Array) -> list[Figure]:
    def series(label: str, column: str, colour: str) -> Series:
        return Series(label, history["generation"], history[column], colour=colour)

    scores = [
        series("mean", "mean", FAINT),
        series("best", "best", TEAL),
        series("champion", "champion_fitness", ORANGE),
    ]
    shares = [series("best", "success", TEAL), series("champion", "champion_success", ORANGE)]
    return [
        Figure(
            "learning-fitness",
            "Fitness",
            curves(scores, "generation", "score"),
            "The best and the mean are scored on each generation's training episodes.",
        ),
        Figure(
            "learning-success",
            "Success",
            curves(shares, "generation", "success", percent=True),
            "The champion is the best so far on validation episodes, which are never trained on.",
        ),
    ]
