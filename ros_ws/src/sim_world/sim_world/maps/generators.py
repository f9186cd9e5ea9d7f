"""Random worlds. All of one generator have the same size, and are walled in unless BARN's."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sim_world.maps.grid import Grid

Solid = NDArray[np.bool_]
SIDE = 160  # cells, of an indoor world
_REACH = 14  # cells, from its centre, of the largest piece of furniture
BARN_START, BARN_GOAL = (-2.25, 3.0, 1.57), (-2.25, 13.0)
_CYLINDER_M, _CYLINDER_CELLS = 0.15, 6
_BARN_SIDE, _BARN_PASSAGE = 30, 5  # cylinders: the field's side, and the square that must pass it
_BARN_APRON = 22  # free rows before the field, of which the start is 2.1 m short


def automaton(rng: np.random.Generator, side: int, fill: float, rounds: int) -> Solid:
    """Return clutter between a left and a right wall, by the rule of Perille et al. (2020).

    Cells are filled at random. In each round, one with five or more filled neighbours fills, and
    one with at most one empties.
    """
    cells = rng.random((side, side)) < fill
    cells[:, [0, -1]] = True
    padded = np.zeros((side + 2, side + 2), np.uint8)
    padded[:, [0, -1]] = 1
    for _ in range(rounds):
        padded[1:-1, 1:-1] = cells
        rows = padded[:-2] + padded[1:-1] + padded[2:]
        neighbours = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] - cells
        cells = (neighbours >= 5) | cells & (neighbours >= 2)
    return cells


def barn(rng: np.random.Generator, fill: tuple[float, float]) -> Grid:
    """Return a pen like BARN's: cylinders 0.15 m across, with a way through 0.75 m wide."""
    share, rounds = rng.uniform(*fill), int(rng.integers(2, 5))
    while not _is_passable(field := automaton(rng, _BARN_SIDE, share, rounds)):
        share *= 0.995
    places = np.pad(field, ((_BARN_APRON, 0), (0, 0)))
    places[:, [0, -1]] = places[0] = True
    offsets = np.arange(_CYLINDER_CELLS) + 0.5 - _CYLINDER_CELLS / 2
    cylinder = np.hypot(offsets, offsets[:, None]) <= _CYLINDER_CELLS / 2
    cells = np.kron(places, cylinder).view(np.uint8)
    return Grid(cells, _CYLINDER_M / _CYLINDER_CELLS, -4.5, 5.1 - _BARN_APRON * _CYLINDER_M)


def _is_passable(field: Solid) -> bool:
    from scipy import ndimage

    apron = ((_BARN_PASSAGE, _BARN_PASSAGE), (0, 0))
    blocked = ndimage.maximum_filter(np.pad(field, apron), _BARN_PASSAGE, mode="constant", cval=1)
    regions, middle = ndimage.label(~blocked)[0], _BARN_SIDE // 2
    return bool(regions[_BARN_PASSAGE // 2, middle] == regions[-1 - _BARN_PASSAGE // 2, middle])


def clutter(rng: np.random.Generator) -> Solid:
    """A hall full of boxes, pillars and chair legs."""
    solid = np.zeros((SIDE, SIDE), bool)
    _furnish(rng, solid, int(rng.integers(30, 90)))
    return solid


def caves(rng: np.random.Generator) -> Solid:
    """Ragged blobs, grown by the cellular automaton."""
    blobs = automaton(rng, SIDE // 2, rng.uniform(0.2, 0.3), int(rng.integers(3, 7)))
    return blobs.repeat(2, 0).repeat(2, 1)


def pillars(rng: np.random.Generator) -> Solid:
    """A hall of round pillars in rows, with little more than a robot's width to spare."""
    spacing, radius = int(rng.integers(16, 26)), rng.uniform(1, 4)
    offsets = np.arange(SIDE) % spacing - spacing / 2
    solid = np.hypot(offsets, offsets[:, None]) <= radius
    _furnish(rng, solid, int(rng.integers(0, 10)))
    return solid


def rooms(rng: np.random.Generator) -> Solid:
    """Furnished rooms with doors."""
    solid = np.zeros((SIDE, SIDE), bool)
    _divide(rng, solid)
    _furnish(rng, solid, int(rng.integers(5, 30)))
    return solid


def corridors(rng: np.random.Generator) -> Solid:
    """Narrow corridors that bend and cross."""
    solid = np.ones((SIDE, SIDE), bool)
    here = rng.integers(12, SIDE - 12, 2)
    for turn in range(12):
        there, half = here.copy(), int(rng.integers(5, 12))
        there[turn % 2] = rng.integers(12, SIDE - 12)
        (bottom, left), (top, right) = np.minimum(here, there), np.maximum(here, there)
        solid[bottom - half : top + half, left - half : right + half] = False
        here = there
    return solid


INDOORS: dict[str, Callable[[np.random.Generator], Solid]] = {
    generator.__name__: generator for generator in (rooms, corridors, clutter, caves, pillars)
}


def indoors(name: str, rng: np.random.Generator, radius_m: float) -> Grid:
    """Return a world of that kind for a robot of this size: 8 m square for a TurtleBot."""
    solid = INDOORS[name](rng)
    solid[[0, -1]] = solid[:, [0, -1]] = True
    return Grid(solid.view(np.uint8), float(np.clip(0.05, radius_m / 3, radius_m / 2)))


def _divide(rng: np.random.Generator, solid: Solid) -> None:
    """Split the longer side by a wall with a door, and then each half likewise."""
    solid = solid if len(solid) >= solid.shape[1] else solid.T
    length, width = solid.shape
    if length < 64:
        return
    at, thickness = int(rng.integers(26, length - 28)), int(rng.integers(1, 4))
    door = int(rng.integers(10, 20))
    post = int(rng.integers(0, width - door))
    solid[at : at + thickness, :post] = solid[at : at + thickness, post + door :] = True
    _divide(rng, solid[:at])
    _divide(rng, solid[at + thickness :])


def _furnish(rng: np.random.Generator, solid: Solid, count: int) -> None:
    steps = np.arange(-_REACH, _REACH + 1)
    offsets = steps + 1j * steps[:, None]
    padded = np.pad(solid, _REACH)
    for row, column in rng.integers(0, SIDE, (count, 2)):
        turned = offsets * np.exp(1j * rng.uniform(0, np.pi))
        length, width = 0.7 * _REACH ** rng.random(2)
        is_box = (abs(turned.real) <= length) & (abs(turned.imag) <= width)
        piece = is_box if rng.random() < 0.6 else abs(offsets) <= min(length, width)
        padded[row : row + len(piece), column : column + len(piece)] |= piece
    solid[:] = padded[_REACH:-_REACH, _REACH:-_REACH]
