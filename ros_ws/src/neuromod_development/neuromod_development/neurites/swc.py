"""A grown cell in SWC, the plain text format of neuroanatomists' tools."""

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError
from neuromod_development.neurites.growth import Tissue
from neuromod_development.neurites.membrane import SOMA_UM
from neuromod_development.neurites.trees import UNIT_UM

_SOMA, _AXON, _DENDRITE = 1, 2, 3


def swc_text(tissue: Tissue, cell: int = 0, diameters_um: ArrayLike = 1) -> str:
    """Return what pruning leaves of one cell. Give one diameter, or one for each node."""
    if not 0 <= cell < len(tissue.cells):
        raise InputError(f"cell: should be from 0 to {len(tissue.cells) - 1}, got {cell}")
    nodes = tissue.nodes
    own = np.flatnonzero(tissue.kept & (nodes["cell"] == cell) & (nodes["parent"] >= 0))
    numbers = np.ones(len(nodes), int)  # the root of each neurite is the soma, number 1
    numbers[own] = 2 + np.arange(len(own))
    radii_um = np.broadcast_to(diameters_um, len(nodes)) / 2
    rows = [(_SOMA, tissue.cells["at"][cell], SOMA_UM / 2, -1)] + [
        (_AXON if node["is_axon"] else _DENDRITE, node["at"], radius, numbers[node["parent"]])
        for node, radius in zip(nodes[own], radii_um[own], strict=True)
    ]
    lines = (
        "{} {} {:.3f} {:.3f} {:.3f} {:.3f} {}\n".format(number, kind, *at * UNIT_UM, radius, parent)
        for number, (kind, at, radius, parent) in enumerate(rows, 1)
    )
    return "# Grown by neuromod. Micrometres.\n# number type x y z radius parent\n" + "".join(lines)
