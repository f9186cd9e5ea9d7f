"""What is worked out once per map: the distance to the nearest wall, and ranges all round."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sim_world.compiling import compiled
from sim_world.maps.atlas import DISTANCE_STEPS, NOTHING_IN_REACH

_FARTHEST = 250  # cells; greater distances are stored as this
_BAND = 1500  # rows at a time, which bounds the transform's memory
_THINNING = 12  # a wall is sampled every cell up to this many cells away, and then in proportion


def fill_distances(solid: NDArray[np.bool_], out: NDArray[np.uint16]) -> None:
    """Store how far each cell's centre is from the nearest solid cell's, in `DISTANCE_STEPS`."""
    for start in range(0, len(solid), _BAND):
        below = min(start, _FARTHEST)
        band = solid[start - below : start + _BAND + _FARTHEST]
        cells = ndimage.distance_transform_edt(~band) if band.any() else np.full(band.shape, np.inf)
        own = np.minimum(cells[below : below + _BAND], _FARTHEST)
        out[start : start + _BAND] = own * DISTANCE_STEPS + 0.5


def fill_ranges(solid: NDArray[np.bool_], stride: int, reach: float, out: NDArray[Any]) -> None:
    """Store the range to the nearest wall in each wedge, from every `stride`th cell.

    `out` is [row, column, direction], and a wedge is two directions wide. Ranges are in 255ths of
    `reach` cells. The nearest wall hides all others in its wedge, so no ray need be cast: every
    piece of wall stamps its distance on the cells around it.
    """
    height, width, directions = out.shape
    border = math.ceil(reach / stride) + 1
    shape = (directions, height + 2 * border, width + 2 * border)
    slices = np.full(shape, NOTHING_IN_REACH, np.uint8)
    walls = np.argwhere(solid & ~ndimage.binary_erosion(solid, border_value=1))
    for spacing, near, far in _rings(reach):
        block = walls // spacing
        walls = walls[np.unique(block[:, 0] << 32 | block[:, 1], return_index=True)[1]]
        places = (walls // stride + border) @ [shape[2], 1]
        phases = walls % stride @ [stride, 1]
        for phase in np.unique(phases).tolist():
            stamp = _stamp(shape, stride, phase, near, far, reach)
            _press(slices.reshape(-1), places[phases == phase], *stamp)
    _join_slices(slices, border, out)


def _rings(reach: float) -> Iterator[tuple[int, float, float]]:
    spacing, near = 1, 0.0
    while near < reach:
        far = min(2 * spacing * _THINNING, reach)
        yield spacing, near, far
        spacing, near = 2 * spacing, far - 1.5 * spacing if far < reach else reach


@lru_cache(maxsize=64)
def _stamp(
    shape: tuple[int, int, int], stride: int, phase: int, near: float, far: float, reach: float
) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """Return the offsets at which one cell of wall is seen from `near` to `far`, and its ranges."""
    side = math.ceil(far / stride)
    rows, columns = np.mgrid[-side : side + 1, -side : side + 1].reshape(2, -1)
    dy, dx = np.subtract(divmod(phase, stride), stride // 2)[:, None] - [
        rows * stride,
        columns * stride,
    ]
    distance = np.hypot(np.maximum(abs(dx) - 0.5, 0), np.maximum(abs(dy) - 0.5, 0))
    per_radian = shape[0] / math.tau
    middle = np.arctan2(dy, dx) * per_radian
    half = np.arctan2(0.5, distance) * per_radian * (near == 0)
    first, last = np.floor(middle - half).astype(int), np.floor(middle + half).astype(int)
    counts = np.where((near <= distance) & (distance < far), last - first + 1, 0)
    each = np.repeat(np.arange(len(counts)), counts)
    direction = (first[each] + np.arange(len(each)) - (counts.cumsum() - counts)[each]) % shape[0]
    offsets = (direction * shape[1] + rows[each]) * shape[2] + columns[each]
    order = offsets.argsort()
    return offsets[order], np.round(distance[each] * (255 / reach)).astype(np.uint8)[order]


@compiled
def _press(slices: Any, places: Any, offsets: Any, ranges: Any) -> None:
    for start in range(0, len(offsets), 256):  # a few directions at a time stay in the cache
        for place in places:
            for k in range(np.uint64(start), np.uint64(min(start + 256, len(offsets)))):
                at = np.uint64(place + offsets[k])
                slices[at] = min(slices[at], ranges[k])


@compiled
def _join_slices(slices: Any, border: int, out: Any) -> None:
    height, width, directions = out.shape
    for row in range(height):
        for direction in range(directions):
            left = slices[direction, row + border, border:]
            right = slices[direction - 1, row + border, border:]
            for column in range(width):
                out[row, column, direction] = min(left[column], right[column])
