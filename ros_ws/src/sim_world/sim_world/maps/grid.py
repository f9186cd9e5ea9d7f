"""Occupancy grids."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim_world.scene import Box

FREE, OCCUPIED, UNKNOWN = range(3)
MOST_CELLS = 64_000_000
Cells = NDArray[np.uint8]  # [row, column], with row 0 at the bottom


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells, with the lower left corner at (`x_m`, `y_m`).

    Worlds run along the grid's own axes: a map's frame differs from them by `yaw_rad` about that
    corner. Whatever is not free is solid.
    """

    cells: Cells
    resolution_m: float
    x_m: float = 0
    y_m: float = 0
    yaw_rad: float = 0

    @property
    def extent(self) -> Box:
        height_m, width_m = (size * self.resolution_m for size in self.cells.shape)
        return Box(self.x_m, self.y_m, self.x_m + width_m, self.y_m + height_m)

    def from_map_frame(self, x: float, y: float, heading: float = 0) -> tuple[float, float, float]:
        c, s, dx, dy = math.cos(self.yaw_rad), math.sin(self.yaw_rad), x - self.x_m, y - self.y_m
        return self.x_m + c * dx + s * dy, self.y_m + c * dy - s * dx, heading - self.yaw_rad

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """Return the row and column, which may lie beyond the grid."""
        row, column = (y - self.y_m) / self.resolution_m, (x - self.x_m) / self.resolution_m
        return math.floor(row), math.floor(column)

    def centres(self, rows: Any, columns: Any) -> NDArray[np.float64]:
        """Return the cells' centres, with x and y on the last axis."""
        return (np.stack([columns, rows], -1) + 0.5) * self.resolution_m + [self.x_m, self.y_m]

    def cut(self, box: Box, beyond: int) -> "Grid":
        """Return the cells that cover `box`. Those that the grid lacks are `beyond`."""
        (bottom, left), (top, right) = self.cell_at(*box[:2]), self.cell_at(*box[2:])
        height, width = self.cells.shape
        cells = np.full((top + 1 - bottom, right + 1 - left), beyond, np.uint8)
        row, column = max(bottom, 0), max(left, 0)
        kept = self.cells[row : np.clip(top + 1, 0, height), column : np.clip(right + 1, 0, width)]
        cells[row - bottom :, column - left :][: len(kept), : kept.shape[1]] = kept
        x_m, y_m = self.x_m + left * self.resolution_m, self.y_m + bottom * self.resolution_m
        return replace(self, cells=cells, x_m=x_m, y_m=y_m)

    def bounds(self, chosen: NDArray[np.bool_], margin_m: float) -> Box:
        """Return the box round the centres of the chosen cells, or of all if none is chosen."""
        chosen = chosen if chosen.any() else ~chosen
        rows, columns = (np.flatnonzero(chosen.any(axis))[[0, -1]] for axis in (1, 0))
        low, high = self.centres(rows, columns)
        return Box(*(low - margin_m), *(high + margin_m))

    def finer(self, times: int) -> "Grid":
        cells = self.cells.repeat(times, 0).repeat(times, 1) if times > 1 else self.cells
        return replace(self, cells=cells, resolution_m=self.resolution_m / times)

    def boxes(self) -> NDArray[np.float64]:
        """Return rows of left, bottom, right and top: rectangles that make up what is solid."""
        edges = np.diff(np.pad(self.cells != FREE, ((0, 0), (1, 1))).view(np.int8))
        (rows, lefts), (_, rights) = np.nonzero(edges > 0), np.nonzero(edges < 0)
        runs = np.column_stack([lefts, rights, rows])[np.lexsort([rows, rights, lefts])]
        continues = np.zeros(len(runs) + 1, bool)  # the run in the row below
        continues[1:-1] = (np.diff(runs, axis=0) == [0, 0, 1]).all(axis=1)
        first, last = runs[~continues[:-1]], runs[~continues[1:]]
        corners = np.column_stack([first[:, 0], first[:, 2], last[:, 1], last[:, 2] + 1])
        return corners * self.resolution_m + [self.x_m, self.y_m] * 2
