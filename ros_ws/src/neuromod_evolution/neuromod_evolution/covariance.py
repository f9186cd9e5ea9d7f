"""The update of CMA-ES, as functions of plain arrays, so that a checkpoint holds all of it.

It follows Hansen's tutorial (2016), with negative weights in the full form. Samples and the path
of the step size use a Cholesky factor in place of the symmetric root (Krause et al. 2016). The
separable form keeps only the diagonal, and learns it faster (Ros and Hansen 2008).
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
WIDEST, NARROWEST = 0.5, 1e-6  # deviations, as shares of a gene's range
_STALE = 0.02  # the share of the covariance that may be replaced before it is factored again


class Rates(NamedTuple):
    weights: Floats  # by rank
    parents: float  # their effective number
    step_path: float
    damping: float
    shape_path: float
    rank_one: float
    rank_many: float


@cache
def rates(size: int, population: int, separable: bool) -> Rates:
    raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))
    good, bad = raw.clip(min=0), raw.clip(max=0)
    parents, losers = (float(part.sum() ** 2 / (part @ part)) for part in (good, bad))
    speed = (size + 2) / 3 if separable else 1
    one = min(speed * 2 / ((size + 1.3) ** 2 + parents), 0.5)
    many = min(speed * 2 * (parents - 1.75 + 1 / parents) / ((size + 2) ** 2 + parents), 0.99 - one)
    against = min(1 + one / many, 1 + 2 * losers / (parents + 2), (1 - one - many) / (size * many))
    weights = good / good.sum() - (0 if separable else against * bad / bad.sum())
    step_path = (parents + 2) / (size + parents + 5)
    damping = 1 + 2 * max(math.sqrt((parents - 1) / (size + 1)) - 1, 0) + step_path
    shape_path = (4 + parents / size) / (size + 4 + 2 * parents / size)
    return Rates(weights, parents, step_path, damping, shape_path, one, many)


class Gaussian(NamedTuple):
    """Samples are centre + sigma factor z. In the separable form, the matrices are diagonals."""

    centre: Floats
    sigma: Floats
    covariance: Floats
    factor: Floats
    step_path: Floats
    shape_path: Floats
    updates: NDArray[np.int64]

    @classmethod
    def round(cls, centre: NDArray[Any], sigma: float, separable: bool) -> "Gaussian":
        unit, still = np.ones(len(centre)), np.zeros(len(centre))
        shape = unit if separable else np.diag(unit)
        return cls(centre.astype(float), np.array(sigma), shape, shape, still, still, np.array(0))

    @property
    def separable(self) -> bool:
        return self.factor.ndim == 1

    @property
    def deviations(self) -> Floats:
        return self.sigma * np.sqrt(
            self.covariance if self.separable else self.covariance.diagonal()
        )

    @property
    def has_collapsed(self) -> bool:
        return bool(self.deviations.max(initial=0) < NARROWEST)

    def shaped(self, noise: Floats) -> Floats:
        return noise * self.factor if self.separable else noise @ self.factor.T

    def updated(self, noise: Floats, shaped: Floats) -> "Gaussian":
        """Return the next distribution, given the samples before and after shaping, by rank."""
        size, updates = len(self.centre), int(self.updates) + 1
        c = rates(size, len(noise), self.separable)
        good = c.weights.clip(min=0)
        move = good @ shaped
        step_path = _blend(self.step_path, good @ noise, c.step_path, c.parents)
        length = math.sqrt(step_path @ step_path / size) / (1 - 1 / (4 * size) + 1 / (21 * size**2))
        is_calm = length / math.sqrt(1 - (1 - c.step_path) ** (2 * updates)) < 1.4 + 2 / (size + 1)
        shape_path = _blend(self.shape_path, is_calm * move, c.shape_path, c.parents)
        kept = 1 - c.rank_one * (1 - (not is_calm) * c.shape_path * (2 - c.shape_path))
        covariance = (kept - c.rank_many * c.weights.sum()) * self.covariance
        if self.separable:
            covariance += c.rank_one * shape_path**2 + c.rank_many * (good @ shaped**2)
            factor = np.sqrt(covariance)
        else:
            lengths = np.einsum("ij,ij->i", noise, noise)
            weights = c.rank_many * np.where(c.weights > 0, c.weights, c.weights * size / lengths)
            rows = np.vstack([shape_path, shaped])
            covariance += rows.T * np.append(c.rank_one, weights) @ rows
            period = max(int(_STALE / (c.rank_one + c.rank_many)), 1)
            factor = self.factor if updates % period else _factored(covariance)
        sigma = self.sigma * math.exp(min(c.step_path / c.damping * (length - 1), 1))
        centre = self.centre + self.sigma * move
        new = Gaussian(centre, sigma, covariance, factor, step_path, shape_path, np.array(updates))
        return new._replace(sigma=np.array(sigma / max(new.deviations.max() / WIDEST, 1)))


def _blend(path: Floats, move: Floats, rate: float, parents: float) -> Floats:
    return (1 - rate) * path + math.sqrt(rate * (2 - rate) * parents) * move


def _factored(covariance: Floats) -> Floats:
    try:
        return np.linalg.cholesky(covariance).astype(float, copy=False)
    except np.linalg.LinAlgError:  # rounding, or a stale factor, has flattened an axis
        lengths, axes = np.linalg.eigh(covariance)
        lengths = lengths.clip(min=1e-12 * lengths.max())
        covariance[:] = axes * lengths @ axes.T
        return axes * np.sqrt(lengths)


def folded(points: Floats) -> NDArray[np.float32]:
    """Reflect points into [0, 1]. Clipping would leave flat land outside to get lost on."""
    return np.abs(points - 2 * np.rint(points / 2)).astype(np.float32)
