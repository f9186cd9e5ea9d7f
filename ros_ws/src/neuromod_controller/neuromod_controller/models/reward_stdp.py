"""Spiking neurons whose timing-dependent plasticity a global reward multiplies. Nothing evolves."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from neuromod_controller.models.feedforward import layered_portrait
from neuromod_controller.models.plasticity import spike_trace, timing
from neuromod_core.lanes import Value, clip, fade, state, where
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait

RETENTION, THRESHOLD_MV, MOST_WEIGHT_MV = math.exp(-1 / 20), 16, 5  # a step is 1 ms
ELIGIBLE_STEPS, TOP_FIRING_CHANCE, AVERAGING = 25, 0.04, 0.01
RATES = {"mstdp": 0.1, "mstdpet": 0.625}


class StdpSettings(ModelSettings):
    neurons: int = Field(60, ge=1, le=MOST_NEURONS)
    """How many hidden neurons there are."""
    fan_out: int = Field(30, ge=1, le=64)
    """Each input drives this many spiking neurons, of which every second one inhibits."""
    rule: Literal["mstdp", "mstdpet"] = "mstdp"
    """mstdp: the reward multiplies the last step's timing. mstdpet: an eligibility trace of it."""
    relative: bool = False
    """Subtract the reward's running mean from it, as Farries and Fairhall (2007) do."""


class RewardStdp(Model):
    """Reward-modulated STDP in two layers of integrate-and-fire neurons (Florian 2007).

        u_i' = k u_i + sum_j w_ij f_j,    f_i' = [u_i' > 16 mV], after which u_i' = 0
        P_i' = k P_i + f_i',    xi_ij = P_j f_i - P_i f_j,    k = exp(-1/20)
        mstdp:    w_ij += 0.1 r xi_ij
        mstdpet:  z_ij' = exp(-1/25) z_ij + 0.625 xi_ij / 25,    w_ij += r z_ij

    r is the input `reward`, which answers the last step's spikes. Weights start uniform in, and
    stay in, [0, 5] mV, or [-5, 0] from inhibitory neurons. An input of 1 makes its neurons fire at
    40 Hz, and an output is 1 for a spike, else -1. The equations are recalled from the paper.
    """

    name = "reward-stdp"
    needs = ("reward",)
    settings: StdpSettings
    modulatory_state = ("w_in", "w_out")

    def declare(self) -> None:
        settings, outputs = self.settings, self.outputs
        _, seen = self.inputs_except("reward")
        self.driver = np.repeat(seen, settings.fan_out).astype(int)
        self.least = -MOST_WEIGHT_MV * np.tile(np.arange(settings.fan_out) % 2, len(seen))
        senders, hidden = len(self.driver), self.layer(settings.neurons)
        self.w_in, self.w_out = state(hidden, senders), state(outputs, hidden)
        if settings.rule == "mstdpet":
            self.z_in, self.z_out = state(hidden, senders), state(outputs, hidden)
        self.f_in, self.f, self.f_out = state(senders), state(hidden), state(outputs)
        self.p_in, self.p, self.p_out = state(senders), state(hidden), state(outputs)
        self.u, self.u_out, self.usual_reward = state(hidden), state(outputs), state()

    def reset(self) -> None:
        w_in = self.clock.uniform("starting input weights", 0, MOST_WEIGHT_MV, self.w_in.shape)
        self.w_in = w_in + self.least
        self.w_out = self.clock.uniform(
            "starting output weights", 0, MOST_WEIGHT_MV, self.w_out.shape
        )

    def step(self, x: Value) -> Value:
        to_hidden, to_outputs = self.w_in @ self.f_in, self.w_out @ self.f
        self._learn(self.named_inputs(x, "reward")[0])
        self.u, self.f = _integrated(self.u, to_hidden)
        self.u_out, self.f_out = _integrated(self.u_out, to_outputs)
        luck = self.clock.uniform("input spikes", 0, 1 / TOP_FIRING_CHANCE, self.f_in.shape)
        self.f_in = luck < x[self.driver]
        self.p_in = spike_trace(self.p_in, self.f_in, RETENTION)
        self.p = spike_trace(self.p, self.f, RETENTION)
        self.p_out = spike_trace(self.p_out, self.f_out, RETENTION)
        return 2 * self.f_out - 1

    def _learn(self, reward: Value) -> None:
        if self.settings.relative:
            reward -= self.usual_reward
            self.usual_reward = fade(self.usual_reward + AVERAGING * reward)
        rate, is_traced = RATES[self.settings.rule], self.settings.rule == "mstdpet"
        scale = 1 / ELIGIBLE_STEPS if is_traced else reward
        # Scaling the vectors, and not the matrices, also lets the weights change in place.
        early = timing(rate * self.f_in, rate * self.p_in, scale * self.f, scale * self.p)
        late = timing(rate * self.f, rate * self.p, scale * self.f_out, scale * self.p_out)
        if is_traced:
            self.z_in = fade(math.exp(-1 / ELIGIBLE_STEPS) * self.z_in + early)
            self.z_out = fade(math.exp(-1 / ELIGIBLE_STEPS) * self.z_out + late)
            early, late = reward * self.z_in, reward * self.z_out
        self.w_in = clip(self.w_in + early, self.least, self.least + MOST_WEIGHT_MV)
        self.w_out = clip(self.w_out + late, 0, MOST_WEIGHT_MV)

    def portrait(self) -> Portrait:
        drives = self.driver == np.arange(len(self.inputs))[:, None]
        sensing = (self.w_in[:, None] * drives).sum() * (1 / self.settings.fan_out)
        return layered_portrait(self.f_out, self.f, self.w_out, sensing)


def _integrated(u: Value, drive: Value) -> tuple[Value, Value]:
    """Return the potentials after one step, and which neurons fired."""
    u = fade(RETENTION * u) + drive
    return where(u > THRESHOLD_MV, 0, u), u > THRESHOLD_MV
