"""Evolution strategies that adapt a covariance matrix."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from threadpoolctl import ThreadpoolController

from neuromod_controller.genome import Genomes, GenomeSpace
from neuromod_core.errors import InputError
from neuromod_evolution.covariance import Gaussian, folded
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.search import DistributionSearch, DistributionSettings, Scores

MOST_CORRELATED_GENES = 3000


class CmaSettings(DistributionSettings):
    population: int = Field(64, ge=4, le=1_000_000)
    """Genomes evaluated in each generation."""
    sigma: float = Field(0.05, gt=0, le=0.5)
    """The samples' standard deviation at first, as a share of each gene's range."""


class Cma(DistributionSearch):
    """CMA-ES: learn the size and shape of a Gaussian from its best samples (Hansen 2016).

    It starts again when the Gaussian has shrunk to a point, and at `restart_every`.
    """

    name = "cma-es"
    settings: CmaSettings
    separable: ClassVar[bool] = False

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # More threads would change the sums, and take cores from the engine.
        self._blas = ThreadpoolController().select(user_api="blas")

    @classmethod
    def check(cls, settings: Any, space: GenomeSpace) -> None:
        super().check(settings, space)
        if not cls.separable and space.length > MOST_CORRELATED_GENES:
            raise InputError(
                f"search.algorithm: {space.length:,} genes are over the limit of "
                f"{MOST_CORRELATED_GENES:,} for {cls.name}; use sep-cma-es"
            )

    def ask(self, rng: np.random.Generator) -> Genomes:
        if not self.state or self._gaussian().has_collapsed:
            self._begin(self.first_mean(rng))
        gaussian, varied = self._gaussian(), self.state["varied"]
        self._noise = rng.standard_normal((self.settings.population, len(gaussian.centre)))
        with self._blas.limit(limits=1):
            self._shaped = gaussian.shaped(self._noise)
        samples = folded(gaussian.centre + gaussian.sigma * self._shaped)
        if varied.all():
            return samples
        genomes = np.tile(self.state["mean"], (len(samples), 1))
        genomes[:, varied] = samples
        return genomes

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        self._learn(np.argsort(-scores, kind="stable"))
        self.state |= {"genomes": genomes, "scores": scores}

    def _begin(self, mean: NDArray[np.float32]) -> None:
        varied = self.varied(mean)
        gaussian = Gaussian.round(mean[varied], self.settings.sigma, self.separable)
        self.state |= {"mean": mean, "varied": varied, **gaussian._asdict()}

    def _gaussian(self) -> Gaussian:
        return Gaussian(*(self.state[name] for name in Gaussian._fields))

    def _learn(self, order: NDArray[np.intp]) -> None:
        if not self._noise.size:
            return
        with self._blas.limit(limits=1):
            gaussian = self._gaussian().updated(self._noise[order], self._shaped[order])
        mean = self.state["mean"].copy()
        mean[self.state["varied"]] = folded(gaussian.centre)
        self.state |= {"mean": mean, **gaussian._asdict()}


class SeparableCma(Cma):
    """CMA-ES with one variance for each gene, and no correlations (Ros and Hansen 2008)."""

    name = "sep-cma-es"
    separable = True
