"""Layers of threshold nodes, whose inputs and outputs are +1 or -1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array

MARGIN = 1e-9  # a sum that equals the threshold fires


class Layer(NamedTuple):
    """Node i is on if sum_j w_ij x_j >= alpha_i + beta_i c_i, where it has c_i connections."""

    places: Array  # [node]: the input that it sits above, counted row by row
    weights: Array  # [node, source]; 0 is no connection
    alpha: Array
    beta: Array

    @property
    def sizes(self) -> Array:
        return np.count_nonzero(self.weights, axis=1)

    def respond(self, x: Array) -> Array:
        sums = x.astype(float) @ self.weights.T
        return np.where(sums >= self.alpha + self.beta * self.sizes - MARGIN, 1, -1)


@dataclass(frozen=True)
class FeatureNetwork:
    shape: tuple[int, int]  # of the input array: rows and columns
    layers: tuple[Layer, ...]  # the primary one first
    epochs: int | None = None  # that it took to become stable; None if it never did

    @property
    def nodes(self) -> int:
        return len(self.layers[0].places)

    @property
    def size(self) -> float:
        """The mean number of connections of a primary node."""
        return float(self.layers[0].sizes.sum() / max(self.nodes, 1))

    def encode(self, patterns: ArrayLike) -> Array:
        """Return the last layer's outputs, as [pattern, node]."""
        x = as_patterns(patterns)
        if x.shape[1:] != self.shape:
            raise InputError(f"patterns: each should have shape {self.shape}, not {x.shape[1:]}")
        x = x.reshape(len(x), -1)
        for layer in self.layers:
            x = layer.respond(x)
        return x


def as_patterns(given: ArrayLike) -> Array:
    """Return [pattern, row, column] of +1 and -1, from that, or from 1 and 0, or from rows."""
    x = np.asarray(given)
    if x.ndim not in (2, 3) or not x.size or not np.isin(x, (-1, 0, 1)).all():
        raise InputError("patterns: give a list of rows or of 2-D arrays, of 1 and either 0 or -1")
    return np.where(x > 0, 1, -1).astype(np.int8).reshape(len(x), -1, x.shape[-1])


def distances(shape: tuple[int, int], *, wraps: bool = False) -> Array:
    """Return how far apart each two places of an array are. If it `wraps`, rows are rings."""
    rows, columns = (np.abs(own[:, None] - own) for own in np.indices(shape).reshape(2, -1))
    return np.hypot(rows, np.minimum(columns, shape[1] - columns) if wraps else columns)
