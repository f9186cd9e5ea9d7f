"""Orders in which to cut a network's connections, the most dispensable first."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neuromod_development.arrays import Array

FIBRES = 3  # per target neuron, and so the most inputs that one keeps to the end


class Synapses(NamedTuple):
    """A row for each connection. Sources are numbered over neurons and inputs together."""

    source: Array
    target: Array
    weight: Array
    spread: Array  # the standard deviation of the source's signal, in recorded episodes

    @property
    def saliency(self) -> Array:
        return np.abs(self.weight) * self.spread


def by_magnitude(synapses: Synapses, rng: np.random.Generator) -> Array:
    return _ascending(np.abs(synapses.weight), rng)


def by_saliency(synapses: Synapses, rng: np.random.Generator) -> Array:
    return _ascending(synapses.saliency, rng)


def by_chance(synapses: Synapses, rng: np.random.Generator) -> Array:
    return rng.permutation(len(synapses.source))


def by_competition(synapses: Synapses, rng: np.random.Generator) -> Array:
    """Connections go in the order in which they lose their last fibre, and survivors by size."""
    lasted, size = fates(synapses, rng)
    return np.lexsort((synapses.saliency, size, lasted))


def fates(synapses: Synapses, rng: np.random.Generator) -> tuple[Array, Array]:
    """Let sources compete as motor neurons for each target's fibres, starting by saliency.

    Return when each connection lost its last fibre, if ever, and the size of its final terminals.
    """
    from neuromod_development.synapses.competition import Constants, Muscle, compete

    source, target = (np.unique(end, return_inverse=True)[1] for end in synapses[:2])
    terminals = source[:, None], target[:, None] * FIBRES + np.arange(FIBRES)
    sizes = np.zeros((source.max() + 1, (target.max() + 1) * FIBRES))
    head_start = synapses.saliency / (synapses.saliency.max() or 1)
    jitter = rng.uniform(0.8, 1.2, (len(source), FIBRES))
    sizes[terminals] = (0.02 + 0.06 * head_start[:, None]) * jitter
    sizes *= 0.8 / np.maximum(sizes.sum(axis=0), 0.8)
    contest = compete(Muscle.of(sizes), constants=Constants(a0=2 * sizes.shape[1] / len(sizes)))
    return contest.lost_at[terminals].max(axis=1), contest.end.sizes[terminals].sum(axis=1)


def _ascending(worth: Array, rng: np.random.Generator) -> Array:
    return np.lexsort((rng.random(len(worth)), worth))


RANKINGS: dict[str, Callable[[Synapses, np.random.Generator], Array]] = {
    "saliency": by_saliency,
    "competition": by_competition,
    "magnitude": by_magnitude,
    "random": by_chance,
}
