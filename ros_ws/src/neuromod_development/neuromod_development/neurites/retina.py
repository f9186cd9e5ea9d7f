"""An edge-detecting retina of cones, horizontal cells and bipolar cells (Adams et al. 2004, §IV.A).

Above each inner pixel, a bipolar cell should find its own cone, and a horizontal cell the 3 x 3
block round it. The output there is the mean of the first's cones less the mean of the second's.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from neuromod_development.neurites.growth import DOWN, UP, Cells, Tissue, grow
from neuromod_development.neurites.rules import Rules

LARGEST = 128


class RetinaRules(NamedTuple):
    cone: Rules
    horizontal: Rules
    bipolar: Rules


# Two genomes that were set by reasoning, and not evolved.
INTRINSIC = RetinaRules(Rules(stop=8), Rules(levels=1, first=6, fan=8, angle=90), Rules())
INTERACTIVE = RetinaRules(
    INTRINSIC.cone, INTRINSIC.horizontal._replace(attract=1, split=2), Rules(attract=1)
)


@dataclass(frozen=True)
class Retina:
    """Pixels and outputs are counted row by row. Each synapse has a `pixel` and an `output`."""

    size: int
    tissue: Tissue
    pixel: Array
    output: Array
    is_centre: Array  # the synapse is on a bipolar cell, and not on a horizontal one

    def edges(self, images: ArrayLike) -> Array:
        """Return the outputs for images [image, row, column], which lose their border."""
        pixels, inner = np.reshape(images, (-1, self.size**2)), self.size - 2
        cell = 2 * self.output + self.is_centre
        weights = np.where(self.is_centre, 1, -1) / np.bincount(cell)[cell]
        sums = [np.bincount(self.output, weights * row[self.pixel], inner**2) for row in pixels]
        return np.reshape(sums, (-1, inner, inner))

    def structure(self) -> float:
        """Return the mean Jaccard index between the cones that cells have and those they should."""
        inner = self.size - 2
        offsets = np.subtract(divmod(self.pixel, self.size), divmod(self.output, inner)) - 1
        is_right = np.abs(offsets).max(axis=0) <= ~self.is_centre
        cell = 2 * self.output + self.is_centre
        right, held = (np.bincount(cell, counted, 2 * inner**2) for counted in (is_right, None))
        return float(np.mean(right / (held + np.tile([9, 1], inner**2) - right)))

    def function(self, images: Array | None = None) -> float:
        """Return 1 / (1 + relative squared error), by default on step edges. Silence scores 0.5."""
        images = step_edges(self.size) if images is None else images
        wanted = laplacian(images)
        return float(1 / (1 + ((self.edges(images) - wanted) ** 2).sum() / (wanted**2).sum()))


def grow_retina(
    rules: RetinaRules = INTERACTIVE,
    size: int = 6,
    jitter: float = 0,
    seed: int = 0,
    dead: ArrayLike = (),
) -> Retina:
    """Move each soma by up to `jitter` in x and y, leave out the `dead` cones, and grow."""
    if not 3 <= size <= LARGEST:
        raise InputError(f"size: should be from 3 to {LARGEST}, got {size}")
    rng = np.random.default_rng([seed, 1])

    def sheet(border: int, z: float) -> Array:
        rows, columns = np.indices((size - 2 * border,) * 2).reshape(2, -1) + border
        x, y = np.array([columns, rows]) + rng.uniform(-jitter, jitter, (2, len(rows)))
        return np.column_stack([x, y, np.full(len(x), z)])

    living = np.delete(np.arange(size**2), np.asarray(dead, int))
    types = [
        Cells("cone", sheet(0, 3)[living], rules.cone, axons=[DOWN]),
        Cells("horizontal", sheet(1, 0.5), rules.horizontal, dendrites=[UP]),
        Cells("bipolar", sheet(1, 0), rules.bipolar, dendrites=[UP]),
    ]
    tissue = grow(types, seed)
    layer, output = divmod(tissue.synapses["post"] - len(living), (size - 2) ** 2)
    return Retina(size, tissue, living[tissue.synapses["pre"]], output, layer == 1)


def laplacian(images: Array) -> Array:
    """Return each inner pixel less the mean of its 3 x 3 block."""
    inner = images.shape[-1] - 2
    block = sum(images[:, y : y + inner, x : x + inner] for y in range(3) for x in range(3))
    return images[:, 1:-1, 1:-1] - block / 9


@cache
def step_edges(size: int) -> Array:
    k, (y, x) = np.arange(16)[:, None, None], np.indices((size, size)) - (size - 1) / 2
    across = x * np.cos(k * np.pi / 8) + y * np.sin(k * np.pi / 8)
    return (across > (k % 3 - 1) * size / 6 + 0.01).astype(float)


def discs_and_bars(size: int) -> Array:
    """Return images that no search has seen."""
    y, x = (np.indices((size, size)) - (size - 1) / 2) / size
    discs = [np.hypot(x - shift, y) < radius for radius in (0.2, 0.35) for shift in (-0.1, 0.1)]
    bars = [abs(x * np.cos(turn) + y * np.sin(turn)) < 0.15 for turn in np.arange(4) * np.pi / 4]
    return np.array(discs + bars, float)
