"""Routes on a distance field, by Dijkstra's algorithm. They keep off the walls where they can."""

import heapq
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.guidance import distances_along
from sim_world.compiling import compiled
from sim_world.maps.atlas import DISTANCE_STEPS
from sim_world.maps.grid import Grid

Points = NDArray[np.float64]  # rows of x and y
PASSABLE, SQUEEZE, ROOMY, COMFORTABLE = 1.5, 1.0, 2.0, 3.5  # clearances, in half-widths
_WALL_COST = 3  # how much more a metre costs where the robot only just passes
_ATTEMPTS, _SMOOTHING = 20, 5
_MOVES = np.array([(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c])


class Planner:
    """Plans on one map, for a robot of this half-width. Beyond the map, its edge carries on."""

    def __init__(self, grid: Grid, distances: NDArray[np.uint16], half_width_m: float) -> None:
        self.grid, self.distances, self.half_width_m = grid, distances, half_width_m
        self.half_width = half_width_m / grid.resolution_m  # in cells

    def clearance_m(self, points: Any) -> NDArray[np.float64]:
        cells = (np.asarray(points) - [self.grid.x_m, self.grid.y_m]) // self.grid.resolution_m
        return self._clearance_m(cells[..., 1].astype(int), cells[..., 0].astype(int))

    def _clearance_m(self, rows: Any, columns: Any) -> NDArray[np.float64]:
        height, width = self.distances.shape
        steps = self.distances[rows.clip(0, height - 1), columns.clip(0, width - 1)]
        return np.asarray((steps / DISTANCE_STEPS - 0.5) * self.grid.resolution_m)

    def between(self, start: Any, goal: Any) -> Points | None:
        """Return a path, through a tight gap only if there is no other way, or else None."""
        ends = np.array([self.grid.cell_at(*start[:2]), self.grid.cell_at(*goal)])
        low, high = np.minimum(ends.min(0), 0), np.maximum(ends.max(0), self.distances.shape)
        stride = max(int(self.half_width / 4), 1)
        for least in (PASSABLE, SQUEEZE):
            flood = _Flood(self, ends[1], low, high + stride, stride, least)
            source = flood.node_at(ends[0])
            if flood.run(np.inf, source)[source] < np.inf:
                return _smoothed(np.vstack([start[:2], flood.path(source)[1:-1], goal]))
        return None

    def drawn(self, rng: np.random.Generator, lengths_m: Any, end: Any = None) -> Points | None:
        """Return a path to `end`, or to anywhere, of a length in this range or else the longest."""
        wanted, best = rng.uniform(*lengths_m), np.zeros((0, 2))
        stride = max(int(self.half_width / 2), 1)  # coarser, as it need not find every gap
        step_m = stride * self.grid.resolution_m
        for _ in range(_ATTEMPTS if end is None else 1):
            cell = self._roomy_cell(rng) if end is None else np.array(self.grid.cell_at(*end[:2]))
            if cell is None:
                continue
            reach = math.ceil(wanted / self.grid.resolution_m)
            low, high = np.maximum(cell - reach, 0), np.minimum(cell + reach, self.distances.shape)
            flood = _Flood(
                self, cell, np.minimum(low, cell), np.maximum(high, cell + 1), stride, PASSABLE
            )
            lengths = flood.run(wanted / step_m, -1) * step_m
            nodes = np.flatnonzero(lengths < np.inf)
            nodes = nodes[self._clearance_m(*flood.cells(nodes)) >= ROOMY * self.half_width_m]
            if len(nodes):
                longest = lengths[nodes].max()
                path = flood.path(rng.choice(nodes[lengths[nodes] >= 0.9 * longest]))
                best = max(best, path, key=len)
                if longest >= lengths_m[0] * 0.9:
                    break
        return _smoothed(best) if len(best) > 1 else None

    def _roomy_cell(self, rng: np.random.Generator) -> NDArray[np.intp] | None:
        cells = rng.integers(0, self.distances.shape, (1024, 2))
        roomy = cells[self._clearance_m(*cells.T) >= ROOMY * self.half_width_m]
        return roomy[0] if len(roomy) else None


class _Flood:
    """One search outwards from a cell, on the nodes of a window from `low` to `high`."""

    def __init__(
        self, planner: Planner, cell: Any, low: Any, high: Any, stride: int, least: float
    ) -> None:
        self.planner, self.stride, self.least = planner, stride, least
        self.corner = low + (cell - low) % self.stride
        self.shape = tuple(-((self.corner - high) // self.stride))
        self.origin = self.node_at(cell)

    def node_at(self, cell: Any) -> int:
        place = np.round((cell - self.corner) / self.stride).astype(int)
        return int(np.ravel_multi_index(place, self.shape, mode="clip"))

    def cells(self, nodes: Any) -> NDArray[np.intp]:
        return np.asarray(
            np.unravel_index(nodes, self.shape) * np.array(self.stride) + self.corner[:, None]
        )

    def run(self, longest: float, target: int) -> NDArray[np.float32]:
        """Return the length of the best path to each node, in steps; infinite if there is none."""
        half_width = self.planner.half_width
        least, comfort = (
            (k * half_width + 0.5) * DISTANCE_STEPS for k in (self.least, COMFORTABLE)
        )
        window = (*self.corner.tolist(), *map(int, self.shape), self.stride)
        lengths, self.parents = _spread(
            self.planner.distances, window, self.origin, target, least, comfort, longest
        )
        return lengths

    def path(self, node: int) -> Points:
        nodes = [node]
        while nodes[-1] != self.origin:
            nodes.append(self.parents[nodes[-1]])
        return self.planner.grid.centres(*self.cells(nodes))


@compiled
def _spread(
    distances: Any,
    window: Any,
    origin: int,
    target: int,
    least: float,
    comfort: float,
    longest: float,
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    bottom, left, height, width, stride = window
    costs = np.full(height * width, np.inf, np.float32)
    lengths, parents = costs.copy(), np.empty(height * width, np.int32)
    costs[origin] = lengths[origin] = 0
    queue = [origin]  # a cost in the high bits, and a node in the low ones
    while queue:
        entry = heapq.heappop(queue)
        node = entry & 0xFFFFFFFF
        if node == target:
            break
        if entry >> 32 > costs[node] * 64 + 1 or lengths[node] + 1 > longest:
            continue
        for move in _MOVES:
            row, column = node // width + move[0], node % width + move[1]
            if not (0 <= row < height and 0 <= column < width):
                continue
            clearance = distances[
                min(max(bottom + row * stride, 0), distances.shape[0] - 1),
                min(max(left + column * stride, 0), distances.shape[1] - 1),
            ]
            step, following = math.sqrt(2) if move[0] and move[1] else 1.0, row * width + column
            tightness = max(comfort - clearance, 0) / (comfort - least)
            cost = np.float32(costs[node] + step * (1 + _WALL_COST * tightness**2))
            if clearance >= least and cost < costs[following]:
                costs[following], lengths[following] = cost, lengths[node] + step
                parents[following] = node
                heapq.heappush(queue, int(cost * 64) << 32 | following)
    return lengths, parents


def _smoothed(points: Points) -> Points:
    """Round off the grid's corners, and keep the ends."""
    padded = np.pad(points, ((_SMOOTHING - 1,) * 2, (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING, axis=0)
    return np.asarray(windows.mean(axis=-1))


def resampled(points: Points, count: int) -> tuple[Points, float]:
    """Return this many points, evenly spread along a path, and its length."""
    along = distances_along(points)
    wanted = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(wanted, along, axis) for axis in points.T]), along[-1]
