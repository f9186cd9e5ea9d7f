"""The learning curves of a run."""

import csv
from pathlib import Path

import numpy as np

from neuromod_analysis.charts import Series, curves
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.picture import FAINT, ORANGE, TEAL, Figure
from neuromod_core.errors import InputError
from neuromod_core.settings import plain_key

_COLUMNS = (
    "generation",
    "steps",
    "best",
    "mean",
    "success",
    "champion_fitness",
    "champion_success",
)


def read_history(path: Path) -> dict[str, Array]:
    """Return the columns of a history.csv. An empty cell is NaN."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = filter(any, csv.reader(file))
        columns = dict(zip(map(plain_key, header), zip(*rows, strict=True), strict=bool(rows)))
        cells = (columns[name] if rows else () for name in _COLUMNS)
        numbers = (np.array([cell.strip() or "nan" for cell in own], float) for own in cells)
        return dict(zip(_COLUMNS, numbers, strict=True))
    except (ValueError, LookupError, csv.Error):
        raise InputError(
            f"{path}: is not as the run wrote it; restore it with: neuromod resume {path.parent}"
        ) from None


def learning_curves(history: dict[str, Array], is_shaped: bool) -> list[Figure]:
    """If the task `is_shaped`, the search's scores are no fitness, and get axes of their own."""

    def series(label: str, column: str, colour: str) -> Series:
        return Series(label, history["generation"], history[column], colour=colour)

    scores = [series("mean", "mean", FAINT), series("best", "best", TEAL)]
    champion = [series("champion", "champion_fitness", ORANGE)]
    shares = [series("best", "success", TEAL), series("champion", "champion_success", ORANGE)]
    trained = "The best and the mean are scored on each generation's training episodes."
    figures = [
        Figure(
            "learning-fitness",
            "Fitness",
            curves(champion if is_shaped else scores + champion, "generation", "fitness"),
            "On validation episodes." if is_shaped else trained,
        ),
        Figure(
            "learning-success",
            "Success",
            curves(shares, "generation", "success", percent=True),
            "The champion is the best so far on validation episodes, which are never trained on.",
        ),
    ]
    if is_shaped:
        picture = curves(scores, "generation", "score")
        caption = f"The search maximises this in place of fitness. {trained}"
        figures.insert(0, Figure("learning-shaped", "Shaped score", picture, caption))
    return figures
