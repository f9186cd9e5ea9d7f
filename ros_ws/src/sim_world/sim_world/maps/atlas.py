"""Many maps in shared tables, and the lanes code that reads distances and ranges from them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_core.errors import InputError
from neuromod_core.lanes import Table, Value, as_value, clip, floor, maximum, minimum, where
from sim_world.maps.grid import FREE, Grid
from sim_world.scene import Rays, Wedges

DISTANCE_STEPS = 16  # per cell
NOTHING_IN_REACH = 255
MOST_CELLS_IN_ALL = 500_000_000
MOST_RANGES, MOST_RANGES_PER_MAP = 1_300_000_000, 200_000_000  # a byte each; beyond, rays march
_CORNERS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
_THIN_STEPS, _WEDGE_STEPS = 64, 8


class Frame(NamedTuple):
    """Where one map lies in a table: how metres become its columns and rows, and their limits."""

    per_m: Any
    column_at_0: Any
    row_at_0: Any
    last_column: Any
    first_row: Any
    last_row: Any

    @classmethod
    def of(cls, grid: Grid, stride: int, first_row: int) -> "Frame":
        """Return the frame in which every `stride`th cell's centre lies on whole numbers."""
        per_m = 1 / (stride * grid.resolution_m)
        x, y = grid.centres(stride // 2, stride // 2)
        height, width = _strided(grid, stride)
        last_row = first_row + height - 1
        return cls(per_m, -x * per_m, first_row - y * per_m, width - 1, first_row, last_row)

    def place(self, x: Value, y: Value) -> tuple[Value, Value]:
        return y * self.per_m + self.row_at_0, x * self.per_m + self.column_at_0

    def clamped(self, row: Value, column: Value) -> tuple[Value, Value]:
        """Beyond a map, its edge carries on."""
        return clip(row, self.first_row, self.last_row), clip(column, 0, self.last_column)


def _strided(grid: Grid, stride: int) -> tuple[int, int]:
    height, width = grid.cells.shape
    return -(-height // stride), -(-width // stride)


class Atlas:
    """Room for maps of the same sizes as `outlines`. Memory is used only as they are `fill`ed in.

    Wedges out to `reach_m` are read from a table if that fits, and else marched like thin rays.
    """

    def __init__(self, outlines: Sequence[Grid], radius_m: float, reach_m: float) -> None:
        self.reach_m, self._outlines = reach_m, outlines
        self._is_fine = all(grid.resolution_m <= radius_m / 10 for grid in outlines)
        spacing_m = max(min(0.05, radius_m / 2), reach_m / 80)
        self._strides = [max(int(spacing_m / grid.resolution_m + 0.01), 1) for grid in outlines]
        self._sizes = np.array([grid.cells.shape for grid in outlines])
        self._coarse_sizes = np.array(list(map(_strided, outlines, self._strides)))
        self._tops = [sizes[:, 0].cumsum() for sizes in (self._sizes, self._coarse_sizes)]
        shape = (self._tops[0][-1], self._sizes[:, 1].max())
        if math.prod(shape) > MOST_CELLS_IN_ALL:
            raise InputError(
                f"task: these worlds need over {MOST_CELLS_IN_ALL:,} cells; use fewer at a time"
            )
        self._distances = Table(np.zeros(shape, np.uint16))
        self._ranges: Table | None = None  # until a wedge is cast
        self.lacks_ranges = np.zeros(len(outlines), bool)

    def frames(self, number: int, grid: Grid) -> tuple[Frame, Frame]:
        """Return where a map lies in the table of distances, and in that of ranges."""
        fine, coarse = (int(tops[number - 1]) if number else 0 for tops in self._tops)
        return Frame.of(grid, 1, fine), Frame.of(grid, self._strides[number], coarse)

    def distances(self, number: int) -> NDArray[np.uint16]:
        top, (height, width) = self._tops[0][number], self._sizes[number]
        return self._distances.array[top - height : top, :width]

    def fill_distances(self, number: int, grid: Grid) -> None:
        from sim_world.maps.fields import fill_distances

        fill_distances(grid.cells != FREE, self.distances(number))

    def fill_ranges(self, number: int, grid: Grid) -> None:
        from sim_world.maps.fields import fill_ranges

        assert self._ranges
        top, (height, width) = self._tops[1][number], self._coarse_sizes[number]
        out = self._ranges.array[top - height : top, :width]
        reach = self.reach_m / grid.resolution_m
        fill_ranges(grid.cells != FREE, self._strides[number], reach, out)
        self.lacks_ranges[number] = False

    def clearance(self, frame: Frame, x: Value, y: Value) -> Value:
        """Return the distance to the nearest wall, which is negative inside one."""
        if self._is_fine:
            return self._cells_to_wall(frame, *frame.place(x, y)) * (1 / frame.per_m)
        row, column = frame.clamped(*frame.place(x, y))
        rows, columns = floor(row) + _CORNERS[0], floor(column) + _CORNERS[1]
        weights = (1 - abs(rows - row)) * (1 - abs(columns - column))
        steps = (self._distances.lookup(rows, columns) * weights).sum()
        return (steps * (1 / DISTANCE_STEPS) - 0.5) * (1 / frame.per_m)

    def _cells_to_wall(self, frame: Frame, row: Value, column: Value) -> Value:
        row = clip(row + 0.5, frame.first_row, frame.last_row)
        steps = self._distances.lookup(row, minimum(column + 0.5, frame.last_column))
        return steps * (1 / DISTANCE_STEPS) - 0.5

    def cast(self, fine: Frame, coarse: Frame, rays: Rays) -> Value:
        if rays.wedges is None:
            return self._march(fine, rays)
        if self._has_table(round(2 * math.tau / rays.wedges.width)):
            return self._look_up(coarse, rays, rays.wedges)
        return self._march_wedges(fine, rays, rays.wedges)

    def _has_table(self, directions: int) -> bool:
        shape = (self._tops[1][-1], self._coarse_sizes[:, 1].max(), directions)
        fits = self._coarse_sizes.prod(axis=1).max() * directions <= MOST_RANGES_PER_MAP
        if self._ranges is None and fits and math.prod(shape) <= MOST_RANGES:
            self._ranges = Table(np.zeros(shape, np.uint8))
            self.lacks_ranges[:] = True
        return self._ranges is not None and self._ranges.array.shape == shape

    def _look_up(self, frame: Frame, rays: Rays, wedges: Wedges) -> Value:
        """Read the nearest cell's ranges, and correct them for the way from its centre."""
        assert self._ranges
        directions = self._ranges.array.shape[2]
        row, column = frame.place(rays.x, rays.y)
        own_row, own_column = frame.clamped(floor(row + 0.5), floor(column + 0.5))
        per_radian = directions / math.tau
        direction = (wedges.heading * per_radian + 0.5) % directions
        direction += wedges.bearings * per_radian % directions
        direction = where(direction < directions, direction, direction - directions)
        stored = self._ranges.lookup(own_row, own_column, direction)
        east, north = (column - own_column) / frame.per_m, (row - own_row) / frame.per_m
        ranges = stored * (self.reach_m / 255) - (east * rays.dx + north * rays.dy)
        return where(stored < NOTHING_IN_REACH, maximum(ranges, 0), np.inf)

    def _march(self, frame: Frame, rays: Rays) -> Value:
        """Step each ray by its distance from all walls, until it is in one."""
        (row, column), gone = frame.place(rays.x, rays.y), as_value(0)
        for _ in range(_THIN_STEPS):
            gap = self._cells_to_wall(frame, row + gone * rays.dy, column + gone * rays.dx)
            gone = gone + maximum(gap, 0)
        return where(gap < 2, maximum(gone - 0.25, 0) * (1 / frame.per_m), np.inf)

    def _march_wedges(self, frame: Frame, rays: Rays, wedges: Wedges) -> Value:
        """Step down each wedge's middle until a wall is as near as the wedge is wide."""
        (row, column), spread = frame.place(rays.x, rays.y), math.sin(wedges.width / 2)
        gone, gap = as_value(0), self._cells_to_wall(frame, row, column)
        for _ in range(_WEDGE_STEPS):
            gone = gone + maximum(gap - gone * spread, 0)
            gap = self._cells_to_wall(frame, row + gone * rays.dy, column + gone * rays.dx)
        ranges = (gone + gap) * (1 / frame.per_m)
        return where(gap < gone * (4 * spread) + 2, ranges, np.inf)
