"""The dual constraint model of the motor neurons that compete for muscle fibres.

A terminal of neuron n on fibre m has size C and holds an amount A of its neuron's resource. It
grows by binding that to the fibre's free resource B (Bennett and Robinson 1989; Joseph 1998, §4.3):

    dC/dt = alpha A B_m C^p - beta C         B_m = B0 - sum_n C
    dA/dt = gamma A_n / nu_n - delta A / C   A_n = A0 - sum_m A - sum_m C

Here nu_n counts the neuron's terminals, and p = 1. In the extended model (§4.4), A is a catalyst,
so that A_n = A0 - sum_m A, and p falls from 1 to 1/3 as activity does from 1 to 0.

Our choices: a terminal below theta is deleted for good; A takes an implicit step and C an explicit
one; p is linear in activity; and the starts and protocols below.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from sim_world.compiling import compiled

DT, FIRST_SIZE = 0.01, 0.05


class Constants(NamedTuple):
    """For mouse lumbrical muscle, from Sterratt et al. (2011, Fig. 10.17)."""

    a0: float = 80.0
    b0: float = 1.0
    alpha: float = 45.0
    beta: float = 0.4
    gamma: float = 3.0
    delta: float = 2.0
    theta: float = 0.01


LUMBRICAL = Constants()


@dataclass(frozen=True)
class Muscle:
    """The terminals at one moment, as [neuron, fibre]. A size of 0 is no terminal."""

    sizes: Array
    resource: Array

    @classmethod
    def of(cls, sizes: ArrayLike) -> "Muscle":
        """Return terminals of these sizes, which hold no resource yet."""
        given = np.array(sizes, float)
        if given.ndim != 2 or not ((given >= 0) & (given < np.inf)).all():
            raise InputError("sizes: give a row for each neuron, of numbers that are 0 or more")
        return cls(given, np.zeros(given.shape))

    @classmethod
    def newborn(
        cls, seed: int = 0, neurons: int = 6, fibres: int = 240, reach: float | None = None
    ) -> "Muscle":
        """Each neuron contacts a share `reach` of the fibres: by default, from 0.1 to 0.8."""
        rng = np.random.default_rng(seed)
        shares = np.linspace(0.1, 0.8, neurons) if reach is None else np.full(neurons, reach)
        touches = rng.random((neurons, fibres)) < shares[:, None]
        bare = np.flatnonzero(~touches.any(axis=0))
        touches[rng.integers(neurons, size=len(bare)), bare] = True
        sizes = touches * FIRST_SIZE * rng.uniform(0.8, 1.2, touches.shape)
        if sizes.sum(axis=0).max() >= LUMBRICAL.b0:
            raise InputError("neurons: so many overfill a fibre; lower their number or reach")
        return cls.of(sizes)

    def invaded(self, seed: int = 0, neurons: int = 2, reach: float = 0.2) -> "Muscle":
        """Return the muscle with the small terminals of another nerve, whose neurons come last."""
        rng, shape = np.random.default_rng([seed, 1]), (neurons, self.sizes.shape[1])
        new = (rng.random(shape) < reach) * FIRST_SIZE * rng.uniform(0.8, 1.2, shape)
        return Muscle(np.vstack([self.sizes, new]), np.vstack([self.resource, 0 * new]))

    @property
    def unit_sizes(self) -> Array:
        """How many fibres each neuron holds."""
        return np.count_nonzero(self.sizes, axis=1)

    @property
    def innervation(self) -> Array:
        """How many terminals each fibre has."""
        return np.count_nonzero(self.sizes, axis=0)


@dataclass(frozen=True)
class Contest:
    """A run of the model."""

    start: Muscle
    end: Muscle
    lost_at: Array  # [neuron, fibre]: when the terminal went; infinite if it stayed

    def at(self, time: float) -> Array:
        """Return which terminals there were at this time, as [neuron, fibre]."""
        return (self.start.sizes > 0) & (self.lost_at > time)

    def shared(self, time: float) -> float:
        """Return the share of the fibres that had several terminals at this time."""
        return float(np.mean(self.at(time).sum(axis=0) > 1))


def compete(
    muscle: Muscle,
    duration: float = 100,
    activity: ArrayLike | None = None,
    constants: Constants = LUMBRICAL,
) -> Contest:
    """Run the original model or, given an `activity` from 0 to 1, the extended one.

    Activity is one number, or [neuron, fibre] as NumPy broadcasts it.
    """
    try:
        levels = np.broadcast_to(1.0 if activity is None else activity, muscle.sizes.shape)
    except ValueError:
        raise InputError("activity: give one number, or a row for each neuron") from None
    if not ((levels >= 0) & (levels <= 1)).all():
        raise InputError("activity: should be from 0 (paralysed) to 1")
    if not 0 <= duration < np.inf:
        raise InputError(f"duration: should be 0 or more, got {duration}")
    terminals = np.nonzero(muscle.sizes)
    sizes, resource = muscle.sizes[terminals], muscle.resource[terminals]
    powers, figures = (1 + 2 * levels[terminals]) / 3, Constants(*map(float, constants))
    (neuron, fibre), steps = np.array(terminals), round(duration / DT)
    times = _integrate(neuron, fibre, sizes, resource, powers, activity is None, figures, steps)
    end = Muscle(muscle.sizes.copy(), muscle.resource.copy())
    lost_at = np.zeros(muscle.sizes.shape)
    end.sizes[terminals], end.resource[terminals], lost_at[terminals] = sizes, resource, times
    return Contest(muscle, end, lost_at)


def reinnervate(seed: int = 0, *, paralysed: bool) -> dict[str, float]:
    """Let a nerve grow back into a muscle that another has taken over (§4.2.2).

    Return the shares of the fibres that end with the old nerve, with both and with the new one.
    """
    taken = compete(Muscle.newborn(seed, neurons=4, reach=0.8), 60, activity=1).end
    sizes = compete(taken.invaded(seed), 60, activity=float(not paralysed)).end.sizes
    old, new = sizes[:4].any(axis=0), sizes[4:].any(axis=0)
    held = {"old": old & ~new, "both": old & new, "new": new & ~old}
    return {name: float(fibres.mean()) for name, fibres in held.items()}


@compiled
def _integrate(
    neuron: Array,
    fibre: Array,
    size: Array,
    resource: Array,
    power: Array,
    is_used_up: bool,
    k: Constants,
    steps: int,
) -> Array:
    """Change the terminals in place, and return when each was lost."""
    lost_at = np.full(len(size), np.inf)
    if not len(size):
        return lost_at
    free_a, count = np.empty(neuron.max() + 1), np.empty(neuron.max() + 1)
    free_b = np.empty(fibre.max() + 1)
    for step in range(steps + 1):
        free_a.fill(k.a0)
        free_b.fill(k.b0)
        count.fill(0)
        for i in range(len(size)):
            if size[i] >= k.theta:
                count[neuron[i]] += 1
                free_a[neuron[i]] -= resource[i] + is_used_up * size[i]
                free_b[fibre[i]] -= size[i]
            elif lost_at[i] == np.inf:
                size[i], resource[i], lost_at[i] = 0, 0, step * DT
        for i in range(len(size) if step < steps else 0):
            if size[i] > 0:
                supply = k.gamma * max(free_a[neuron[i]], 0) / count[neuron[i]]
                resource[i] = (resource[i] + DT * supply) / (1 + DT * k.delta / size[i])
                feedback = size[i] if power[i] == 1 else size[i] ** power[i]
                binding = k.alpha * resource[i] * max(free_b[fibre[i]], 0) * feedback
                size[i] += DT * (binding - k.beta * size[i])
    return lost_at
