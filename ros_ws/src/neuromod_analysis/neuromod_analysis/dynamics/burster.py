"""A FitzHugh-Nagumo neuron that two modulators make burst (Buckley 2008, §9.1-9.3).

    dv/dt = v (a - v)(v - 1) - w + drive,    dw/dt = (b v - gamma w) / tau

Spiking builds up a first modulator. That triggers a second, which moves gamma, the drive or tau
until the spiking stops. The source gives no values, so all are our choice.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from neuromod_analysis.dynamics.system import Array, System

SILENCING = {"gamma": 0.25, "drive": 0.1, "tau": 2.0}  # each parameter under full modulation
_DT, _NOISE, _THRESHOLD = 0.1, 1e-4, 0.5
_SPIKE_HEIGHT, _BURST_GAP = 0.6, 100


class Neuron(NamedTuple):
    gamma: float = 1
    drive: float = 0.4
    tau: float = 20
    a: float = 0.25
    b: float = 1

    def rates(self, v: Any, w: Any) -> tuple[Any, Any]:
        return v * (self.a - v) * (v - 1) - w + self.drive, (self.b * v - self.gamma * w) / self.tau

    def system(self) -> System:
        """Return the neuron without its modulators."""
        return System(lambda points: np.column_stack(self.rates(*points.T)), 2)


class Bursting(NamedTuple):
    time: Array
    v: Array
    modulators: Array  # [step, 2]

    def bursts(self) -> list[Array]:
        """Return the times of the spikes of each burst."""
        spikes = self.time[1:][(self.v[:-1] <= _SPIKE_HEIGHT) & (self.v[1:] > _SPIKE_HEIGHT)]
        groups = np.split(spikes, np.flatnonzero(np.diff(spikes) > _BURST_GAP) + 1)
        return [group for group in groups if len(group)]


def burst(
    parameter: str,
    modulated: float | None = None,
    *,
    duration: float = 6000,
    rise: tuple[float, float] = (0.02, 0.004),
    fall: tuple[float, float] = (0.004, 0.004),
    seed: int = 0,
) -> Bursting:
    """Simulate with `parameter` moving from rest to `modulated` as the second modulator rises.

    `rise` and `fall` are the two modulators' rates, which set the slow rhythm.
    """
    rest = Neuron()
    resting = getattr(rest, parameter)
    change = (SILENCING[parameter] if modulated is None else modulated) - resting
    kicks = np.random.default_rng(seed).normal(0, _NOISE * math.sqrt(_DT), round(duration / _DT))
    v = w = first = second = 0.0
    rows = []
    for kick in kicks.tolist():
        dv, dw = rest._replace(**{parameter: resting + second * change}).rates(v, w)
        second = min(max(second + _DT * (rise[1] if first > _THRESHOLD else -fall[1]), 0), 1)
        first = min(max(first + _DT * (rise[0] if v > _THRESHOLD else -fall[0]), 0), 1)
        v, w = v + _DT * dv + kick, w + _DT * dw
        rows.append((v, first, second))
    recorded = np.array(rows)
    return Bursting(_DT * np.arange(1, len(rows) + 1), recorded[:, 0], recorded[:, 1:])
