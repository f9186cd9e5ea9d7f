"""Scenes and networks as plain geometry, for pictures and for RViz."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_core.model import Portrait
from sim_world.scene import Box, Discs, Room

Points = NDArray[np.floating[Any]]  # [point, (x, y)]


class Solids(NamedTuple):
    boxes: NDArray[np.float64]  # [box, (left, bottom, right, top)]
    discs: NDArray[np.float64]  # [disc, (x, y, radius)]


def solids(shapes: Iterable[Any], view: Box) -> Solids:
    """Return shapes as boxes and discs. A room's walls reach to the edge of the view."""
    boxes: list[Any] = []
    discs: list[Any] = []
    for shape in shapes:
        if isinstance(shape, Room):
            boxes += [view._replace(right=shape.left), view._replace(left=shape.right)]
            boxes += [view._replace(top=shape.bottom), view._replace(bottom=shape.top)]
        elif isinstance(shape, Discs):
            discs += list(np.column_stack(np.broadcast_arrays(*map(np.atleast_1d, shape))))
        else:
            boxes += [shape] if isinstance(shape, Box) else list(shape.boxes())
    return Solids(np.array(boxes, float).reshape(-1, 4), np.array(discs, float).reshape(-1, 3))


def neuron_places(portrait: Portrait) -> Points:
    """Return each neuron's place in the unit square: its own, or else one on a ring."""
    if portrait.x is not None and portrait.y is not None:
        return np.column_stack([np.asarray(portrait.x), np.asarray(portrait.y)])
    number = np.arange(len(portrait.activity))
    # Even neurons go down the left and odd ones down the right, so that twins face each other.
    angle = (number // 2 + 0.5) * np.where(number % 2, 1, -1) * 2 * np.pi / max(len(number), 1)
    return 0.5 + 0.42 * np.column_stack([np.sin(angle), np.cos(angle)])
