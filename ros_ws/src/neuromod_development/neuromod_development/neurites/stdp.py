"""Spike-timing-dependent plasticity (Song, Miller and Abbott 2000), and their neuron.

Each pair of an arrival and a spike s ms later changes a weight w = g / g_max, within [0, 1], by

    +rise exp(-s / tau) if s > 0,    -fall exp(s / tau) if s < 0

One decaying trace per synapse and one per cell cover all pairs. The time constant and the ratio of
fall to rise agree with Brian 2's example; the other figures are recalled from the paper.
"""

from typing import Any, NamedTuple

import numpy as np

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from sim_world.compiling import compiled

# A synapse or a cell: the trace of its spikes as it was at the latest. A cell's weight is unused.
PLASTIC = np.dtype([("weight", "f8"), ("trace", "f8"), ("at_ms", "f8")])
_DT_MS, _G_MAX, _INHIBITIONS_PER_MS, _G_INHIBITORY = 0.1, 0.015, 200 * 0.01, 0.05


class Stdp(NamedTuple):
    rise: float = 0.005
    fall: float = 0.005 * 1.05
    tau_ms: float = 20.0


class Competition(NamedTuple):
    weights: Array  # at the end
    spikes_ms: Array


def compete(rate_hz: float, seconds: float, seed: int = 0, inputs: int = 1000) -> Competition:
    """Drive an integrate-and-fire neuron by Poisson inputs, whose weights start at 1.

        20 ms dV/dt = -70 - V + ge (0 - V) + gi (-70 - V);    at -54 mV it fires, and V = -60

    Conductances decay in 5 ms. There are also 200 fixed inhibitory inputs at 10 Hz.
    """
    if not (0 < rate_hz <= 1000 and 0 < seconds <= 10_000 and 1 <= inputs <= 100_000):
        raise InputError("give above 0 and up to 1,000 Hz, 10,000 seconds and 100,000 inputs")
    synapses, cells = np.zeros(inputs, PLASTIC), np.zeros(1, PLASTIC)
    synapses["weight"] = 1
    steps, rng = round(1000 * seconds / _DT_MS), np.random.default_rng(seed)
    spikes_ms = _drive(synapses, cells, inputs * rate_hz / 1000, steps, Stdp(), rng)
    return Competition(synapses["weight"], spikes_ms)


@compiled
def _trace(own: Any, now_ms: float, rule: Stdp) -> float:
    return own.trace * np.exp((own.at_ms - now_ms) / rule.tau_ms)


@compiled
def note_spike(own: Any, now_ms: float, rule: Stdp) -> None:
    own.trace, own.at_ms = _trace(own, now_ms, rule) + 1, now_ms


@compiled
def depress(synapse: Any, cell: Any, now_ms: float, rule: Stdp) -> None:
    """A spike arrives at the synapse."""
    synapse.weight = max(synapse.weight - rule.fall * _trace(cell, now_ms, rule), 0)
    note_spike(synapse, now_ms, rule)


@compiled
def potentiate(synapse: Any, now_ms: float, rule: Stdp) -> None:
    """The synapse's cell fires."""
    synapse.weight = min(synapse.weight + rule.rise * _trace(synapse, now_ms, rule), 1)


@compiled
def _drive(
    synapses: Array, cells: Array, arrivals_per_ms: float, steps: int, rule: Stdp, rng: Any
) -> Array:
    v, ge, gi = -70.0, 0.0, 0.0
    spikes_ms = []
    excitation_ms = rng.standard_exponential() / arrivals_per_ms
    inhibition_ms = rng.standard_exponential() / _INHIBITIONS_PER_MS
    for step in range(steps):
        now_ms = (step + 1) * _DT_MS
        while excitation_ms < now_ms:
            synapse = synapses[int(rng.random() * len(synapses))]
            ge += _G_MAX * synapse.weight
            depress(synapse, cells[0], excitation_ms, rule)
            excitation_ms += rng.standard_exponential() / arrivals_per_ms
        while inhibition_ms < now_ms:
            gi += _G_INHIBITORY
            inhibition_ms += rng.standard_exponential() / _INHIBITIONS_PER_MS
        v += _DT_MS / 20 * ((-70 - v) * (1 + gi) - ge * v)
        ge, gi = ge * (1 - _DT_MS / 5), gi * (1 - _DT_MS / 5)
        if v >= -54:
            v = -60.0
            spikes_ms.append(now_ms)
            note_spike(cells[0], now_ms, rule)
            for synapse in synapses:
                potentiate(synapse, now_ms, rule)
    return np.array(spikes_ms)
