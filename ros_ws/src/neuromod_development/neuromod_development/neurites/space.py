"""Vectors as tuples, and a grid that finds neighbours, for compiled code."""

from typing import NamedTuple

import numpy as np

from neuromod_development.arrays import Array
from sim_world.compiling import compiled

Vector = tuple[float, float, float]


class Grid(NamedTuple):
    """Chains of items by column of the plane. It wraps round, so it may also give far ones."""

    heads: Array  # [x, y], at least 3 x 3: the last item entered there, or -1
    before: Array  # per item, the one entered before it
    spacing: float


@compiled
def enter(grid: Grid, item: int, at: Vector) -> None:
    x, y = _column(at[0], grid), _column(at[1], grid)
    grid.before[item], grid.heads[x, y] = grid.heads[x, y], item


@compiled
def gather(grid: Grid, at: Vector, found: Array) -> int:
    """Fill `found` with every item within the spacing, and some more. Return how many."""
    count, side, x, y = 0, len(grid.heads), _column(at[0], grid), _column(at[1], grid)
    for column in (x - 1, x, x + 1 - side):  # an index below 0 counts from the end
        for row in (y - 1, y, y + 1 - side):
            item = grid.heads[column, row]
            while item >= 0:
                found[count], count, item = item, count + 1, grid.before[item]
    return count


@compiled
def _column(position: float, grid: Grid) -> int:
    return int(np.floor(position / grid.spacing)) % len(grid.heads)


@compiled
def vector(stored: Array) -> Vector:
    return stored[0], stored[1], stored[2]


@compiled
def put(stored: Array, a: Vector) -> None:
    stored[0], stored[1], stored[2] = a


@compiled
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@compiled
def between(start: Vector, end: Vector) -> Vector:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


@compiled
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / np.sqrt(dot(a, a)))
