"""A pyribs grid of elites over a task's outcomes, which a checkpoint can hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from neuromod_controller.genome import Genomes
from neuromod_core.errors import require_extra
from neuromod_core.settings import problem_at
from neuromod_evolution.search import Names, Scores, SearchSettings

MOST_CELLS = 100_000
_MARGIN = 0.1  # of a range, added where a measure falls outside it
_FIELDS = ("solution", "objective", "measures", "threshold", "index")
State = dict[str, NDArray[Any]]


class ArchiveSettings(SearchSettings):
    measures: Names = Field((), max_length=4)
    """The outcomes that span the grid; by default, the first two of the task's own."""
    ranges: tuple[tuple[float, float], ...] = ()
    """[low, high] for each measure; by default they widen to hold all that has been seen."""
    cells: int = Field(16, ge=1)
    """Along each measure."""

    @model_validator(mode="after")
    def _makes_a_grid(self) -> "ArchiveSettings":
        is_ordered = all(low < high for low, high in self.ranges)
        if self.ranges and not (is_ordered and len(self.ranges) == len(self.measures)):
            raise problem_at("ranges", "give [low, high] for each of search.measures")
        if self.cells ** (len(self.measures) or 2) > MOST_CELLS:
            raise problem_at("cells", f"that makes over {MOST_CELLS:,} cells; lower it")
        return self

    def named_outcomes(self) -> dict[str, Names]:
        return {"measures": self.measures}


class Archive:
    """The best genome of each cell. Its whole state is the arrays that `add` puts in `state`."""

    def __init__(self, settings: ArchiveSettings, learning_rate: float | None = None) -> None:
        require_extra("ribs", "ribs")
        from ribs.archives import GridArchive  # takes seconds

        self._grid_type: Any = GridArchive
        self._settings, self._learning_rate = settings, learning_rate
        self._grid: Any = None
        self._mirrors: NDArray[Any] | None = None  # tells which state the grid holds
        # pyribs compiles at its first use, which is no part of a search's time.
        self.add(
            {}, np.zeros((2, 1), np.float32), np.zeros(2), np.eye(2, len(settings.ranges) or 2)
        )

    def add(self, state: State, genomes: Genomes, scores: Scores, measures: NDArray[Any]) -> Scores:
        """Offer genomes to the grid. Return by how much each passes its cell's threshold."""
        sound = np.isfinite(scores) & np.isfinite(measures).all(axis=1)
        gains = np.full(len(scores), -np.inf)
        if sound.any():
            self._fit(state, genomes.shape[1], scores[sound], measures[sound])
            gains[sound] = self._grid.add(genomes[sound], scores[sound], measures[sound])["value"]
            state |= self._grid.data()
            self._mirrors = state["index"]
        return gains

    def _fit(self, state: State, length: int, scores: Scores, measures: NDArray[Any]) -> None:
        """Make the grid hold what `state` does, with ranges that hold the measures."""
        ranges = np.array(self._settings.ranges) if self._settings.ranges else None
        if ranges is None:
            ranges = _widened(state.get("ranges"), measures)
        is_same = np.array_equal(ranges, state.get("ranges", ()))
        if is_same and state["index"] is self._mirrors:
            return
        state["ranges"] = ranges
        floor = float(
            state.setdefault("floor", np.array(scores.min() - 1e-6 - np.ptp(scores) / 10))
        )
        annealed = {"learning_rate": self._learning_rate, "threshold_min": floor}
        self._grid = self._grid_type(
            solution_dim=length,
            dims=[self._settings.cells] * len(ranges),
            ranges=ranges,
            solution_dtype=np.float32,
            objective_dtype=np.float64,
            measures_dtype=np.float64,
            **({} if self._learning_rate is None else annealed),
        )
        if is_same:  # pyribs has no public way to put thresholds back
            self._grid._store.add(state["index"], {name: state[name] for name in _FIELDS[:-1]})
        elif "index" in state:
            self._grid.add(state["solution"], state["objective"], state["measures"])


def _widened(ranges: NDArray[Any] | None, measures: NDArray[Any]) -> NDArray[Any]:
    seen = np.stack([measures.min(axis=0), measures.max(axis=0)], axis=1)
    low, high = (seen if ranges is None else ranges).T
    under, over = seen[:, 0] < low, seen[:, 1] > high
    low, high = np.minimum(low, seen[:, 0]), np.maximum(high, seen[:, 1])
    margin = np.maximum((high - low) * _MARGIN, 1e-3)
    return np.stack([low - margin * under, high + margin * (over | (high == low))], axis=1)
