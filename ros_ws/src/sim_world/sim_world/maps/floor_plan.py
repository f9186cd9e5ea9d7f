"""Small worlds written by hand: a room with walls, boxes and discs."""

from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from neuromod_core.settings import Settings, problem_at
from sim_world.maps.grid import FREE, MOST_CELLS, OCCUPIED, Grid

Metres = Annotated[float, Field(ge=-10_000, le=10_000)]
Length = Annotated[float, Field(gt=0, le=10_000)]
Wall = Annotated[tuple[tuple[Metres, Metres], ...], Field(min_length=2)]
_BAND_ROWS = 128  # drawn at a time, since a cell takes some 80 bytes meanwhile


class FloorPlan(Settings):
    """A walled room whose lower left corner is (0, 0). Lengths are in metres."""

    version: Literal[1] = 1
    size_m: tuple[Length, Length]
    """Width and height of the room."""
    resolution_m: float = Field(0.025, ge=0.001, le=1)
    """The side of the cells that it is drawn in."""
    walls: tuple[Wall, ...] = ()
    """Each is a list of corners [x, y]."""
    wall_thickness_m: Length = 0.1
    boxes: tuple[tuple[Metres, Metres, Metres, Metres], ...] = ()
    """Each is [left, bottom, right, top]."""
    discs: tuple[tuple[Metres, Metres, Length], ...] = ()
    """Each is [x, y, radius]."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.size_m[0] * self.size_m[1] / self.resolution_m**2 > MOST_CELLS:
            raise problem_at("size_m", f"over {MOST_CELLS:,} cells; raise resolution_m")
        if any(left >= right or bottom >= top for left, bottom, right, top in self.boxes):
            raise problem_at("boxes", "write each as [left, bottom, right, top]")
        return self

    def grid(self) -> Grid:
        cell_m = self.resolution_m
        floor = np.full([round(side / cell_m) for side in self.size_m[::-1]], FREE, np.uint8)
        grid = Grid(np.pad(floor, 1, constant_values=OCCUPIED), cell_m, -cell_m, -cell_m)
        for wall in self.walls:
            for start, end in pairwise(wall):
                _draw_line(grid, complex(*start), complex(*end), self.wall_thickness_m / 2)
        for x, y, radius in self.discs:
            _draw_line(grid, complex(x, y), complex(x, y), radius)
        for left, bottom, right, top in self.boxes:
            inset = complex(min(cell_m, right - left), min(cell_m, top - bottom)) / 2
            _fill(grid, complex(left, bottom) + inset, complex(right, top) - inset, lambda _: True)
        return grid


def _fill(grid: Grid, low: complex, high: complex, is_solid: Callable[[Any], Any]) -> None:
    """Occupy the cells between two corners whose centres, as complex numbers, are solid."""
    corners = [grid.cell_at(corner.real, corner.imag) for corner in (low, high)]
    (bottom, left), (top, right) = np.clip(np.add(corners, [[0], [1]]), 0, grid.cells.shape)
    for row in range(bottom, top, _BAND_ROWS):
        band = np.s_[row : min(row + _BAND_ROWS, top), left:right]
        grid.cells[band][is_solid(grid.centres(*np.mgrid[band]) @ [1, 1j])] = OCCUPIED


def _draw_line(grid: Grid, start: complex, end: complex, radius_m: float) -> None:
    radius_m = max(radius_m, 0.75 * grid.resolution_m)  # so that a thin wall has no holes

    def is_near(points: Any) -> Any:
        share = np.clip(((points - start) / (end - start or 1)).real, 0, 1)
        return abs(points - start - share * (end - start)) <= radius_m

    xs, ys = sorted([start.real, end.real]), sorted([start.imag, end.imag])
    low, high = map(complex, xs, ys)
    _fill(grid, low - radius_m * (1 + 1j), high + radius_m * (1 + 1j), is_near)
