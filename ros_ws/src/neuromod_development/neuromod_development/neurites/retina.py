"""An edge-detecting retina of cones, horizontal cells and bipolar cells (Adams et al. 2004, §IV.A).

Above each inner pixel, a bipolar cell should find its own cone, and a horizontal cell the 3 x 3
block round it. The output there is the mean of the first's cones less the mean of the second's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from neuromod_core.errors import InputError, suggest
from neuromod_development.arrays import Array
from neuromod_development.neurites.genomes import Stage, Values
from neuromod_development.neurites.growth import DOWN, UP, Cells, Tissue, grow
from neuromod_development.neurites.rules import GENES, Rules, genes_until

LARGEST, TRAINING_JITTER = 128, 0.3
_TRAINING_SEEDS = 2**32  # layouts below this are never evolved on


class RetinaRules(NamedTuple):
    cone: Rules
    horizontal: Rules
    bipolar: Rules

    @classmethod
    def of(cls, genes: Values) -> "RetinaRules":
        """Take values under names such as `cone.speed`."""
        rules = (
            Rules(**{name: genes[key] for name in GENES if (key := f"{kind}.{name}") in genes})
            for kind in cls._fields
        )
        return cls(*rules)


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
        if np.shape(images)[-2:] != (self.size, self.size):
            raise InputError(f"images: should be {self.size} x {self.size}; resize them")
        pixels, inner = np.reshape(images, (-1, self.size**2)), self.size - 2
        return (pixels @ self.matrix().T).reshape(-1, inner, inner)

    def matrix(self) -> Any:
        """Return the weights as a sparse matrix [output, pixel]."""
        cell = 2 * self.output + self.is_centre
        weights = np.where(self.is_centre, 1, -1) / np.bincount(cell)[cell]
        return csr_array((weights, (self.output, self.pixel)), ((self.size - 2) ** 2, self.size**2))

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
    """Move each soma by up to `jitter` in x and y, leave out the `dead` cones, and grow.

    Cones are numbered row by row.
    """
    if not 3 <= size <= LARGEST:
        raise InputError(f"size: should be from 3 to {LARGEST}, got {size}")
    if not 0 <= jitter <= 1:
        raise InputError(f"jitter: should be from 0 to 1, got {jitter}")
    if np.ndim(dead) != 1 or not np.isin(dead, range(size**2)).all():
        raise InputError(f"dead: give numbers from 0 to {size**2 - 1}, each row x size + column")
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


def retina_stage(stage: int, measure: str = "structure", seed: int = 0) -> Stage:
    """Stage 1 grows 6 x 6 cones in their exact places, and later ones two jittered layouts."""
    measures: dict[str, Callable[[Retina], float]] = {
        "structure": Retina.structure,
        "function": Retina.function,
    }
    if measure not in measures:
        raise InputError(f"unknown measure '{measure}'; {suggest(measure, measures)}")
    if stage not in (1, 2, 3):
        raise InputError(f"stage: should be 1, 2 or 3, got {stage}")
    first = _TRAINING_SEEDS + 2 * seed
    jitter, layouts = (0, [first]) if stage == 1 else (TRAINING_JITTER, [first, first + 1])

    def fitness(genes: Values) -> float:
        rules = RetinaRules.of(genes)
        return fmean(measures[measure](grow_retina(rules, 6, jitter, own)) for own in layouts)

    own = genes_until(stage).items()
    genes = [(f"{kind}.{name}", gene) for kind in RetinaRules._fields for name, gene in own]
    return Stage(dict(sorted(genes, key=lambda pair: pair[1].stage)), fitness)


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
