"""Evolution strategies that estimate a gradient from mirrored pairs of samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.genome import Genomes
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.search import DistributionSearch, DistributionSettings, Scores

MOMENTUM, VARIANCE_MEMORY = 0.9, 0.999  # Adam's betas


class OpenEsSettings(DistributionSettings):
    population: int = Field(256, ge=2, le=1_000_000, multiple_of=2)
    """Genomes evaluated in each generation, in mirrored pairs."""
    candidates: int = Field(1, ge=1, le=1000)
    """How many genomes each validation tries: the mean, and then the best samples."""
    sigma: float = Field(0.025, gt=0, le=1)
    """The standard deviation of the samples, as a share of each gene's range."""
    learning_rate: float = Field(0.005, gt=0, le=1)
    """Adam's step at first, as a share of each gene's range."""
    final_rate_share: float = Field(0.1, gt=0, le=1)
    """The learning rate falls smoothly to this share of its first value."""
    annealing: int = Field(400, ge=1)
    """How many generations that fall takes."""
    weight_decay: float = Field(0.003, ge=0, le=1000)
    """How strongly genes are pulled to the middle of their range."""
    own_episodes: bool = True
    """Each pair faces its own episodes, so that a generation sees many more of them."""


class OpenEs(DistributionSearch):
    """OpenAI-ES: follow a gradient estimated from mirrored samples (Salimans et al. 2017).

    With centred ranks u in [-1/2, 1/2] and genes x scaled to [-1, 1], Adam climbs

        g = mean_i(u_i eps_i) / sigma - weight_decay x,    sample i = x + sigma eps_i
    """

    name = "openai-es"
    settings: OpenEsSettings

    @property
    def episode_sharers(self) -> int:
        return 2 if self.settings.own_episodes else self.settings.population

    def ask(self, rng: np.random.Generator) -> Genomes:
        if not self.state:
            mean = self.first_mean(rng)
            self.state = {
                "mean": mean,
                "sigma": np.float32(self.settings.sigma) * self.varied(mean),
                "momentum": np.zeros_like(mean),
                "variance": np.zeros_like(mean),
                "updates": np.array(0),
            }
        mean = self.state["mean"]
        self._noise = rng.standard_normal((self.settings.population // 2, len(mean)), np.float32)
        offsets = self._noise * self.state["sigma"]
        genomes = np.empty((self.settings.population, len(mean)), np.float32)
        np.add(mean, offsets, out=genomes[::2])
        np.subtract(mean, offsets, out=genomes[1::2])
        return genomes.clip(0, 1, out=genomes)

    def tell(
        self, genomes: Genomes, scores: Scores, outcomes: Outcomes, rng: np.random.Generator
    ) -> None:
        settings, state, ranks = self.settings, self.state, centred_ranks(scores)
        slope = _weighted_mean((ranks[::2] - ranks[1::2]) / 2, self._noise) / (2 * settings.sigma)
        slope -= settings.weight_decay * (2 * state["mean"] - 1)
        slope *= state["sigma"] > 0
        updates = int(state["updates"]) + 1
        momentum = MOMENTUM * state["momentum"] + (1 - MOMENTUM) * slope
        variance = VARIANCE_MEMORY * state["variance"] + (1 - VARIANCE_MEMORY) * slope**2
        rate = settings.learning_rate * settings.final_rate_share ** min(
            (updates - 1) / settings.annealing, 1
        )
        rate *= (1 - VARIANCE_MEMORY**updates) ** 0.5 / (1 - MOMENTUM**updates)
        self.state = {
            "mean": np.clip(state["mean"] + rate * momentum / (np.sqrt(variance) + 1e-8), 0, 1),
            "sigma": self._next_sigma(ranks),
            "momentum": momentum,
            "variance": variance,
            "updates": np.array(updates),
            "genomes": genomes,
            "scores": scores,
        }

    def _next_sigma(self, ranks: NDArray[np.float32]) -> NDArray[np.float32]:
        return self.state["sigma"]


class PgpeSettings(OpenEsSettings):
    own_episodes: bool = False
    """Each pair faces its own episodes, so that a generation sees many more of them."""
    sigma_rate: float = Field(0.2, ge=0, le=10)
    """How fast each gene's sigma adapts."""


class Pgpe(OpenEs):
    """PGPE: like OpenAI-ES, but each gene's sigma is learnt too (Sehnke et al. 2010).

        sigma <- sigma (1 + sigma_rate mean_pairs((u+ + u-) / 2 (eps² - 1)))

    Departures: centred ranks u in place of rewards, Adam for the mean, and at most 20% of change
    to a sigma in one generation.
    """

    name = "pgpe"
    settings: PgpeSettings

    def _next_sigma(self, ranks: NDArray[np.float32]) -> NDArray[np.float32]:
        slope = _weighted_mean((ranks[::2] + ranks[1::2]) / 2, self._noise**2 - 1)
        change = np.clip(self.settings.sigma_rate * slope, -0.2, 0.2)
        return np.minimum(self.state["sigma"] * (1 + change), 1)


def centred_ranks(scores: Scores) -> NDArray[np.float32]:
    """Return ranks from -1/2 to 1/2. Equal scores share one, so that they push nowhere."""
    ordered = np.sort(scores)
    twice = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right") - 1
    return (twice / (2 * (len(scores) - 1)) - 0.5).astype(np.float32)


def _weighted_mean(weights: NDArray[Any], rows: NDArray[Any]) -> NDArray[Any]:
    # Not `@`: the sums of BLAS depend on its threads, which also take cores from the engine.
    return np.einsum("i,ij->j", weights, rows) / len(rows)
