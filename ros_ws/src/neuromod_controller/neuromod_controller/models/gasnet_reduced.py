"""Buckley's reduced GasNet, and the same network without gas."""

import numpy as np
from pydantic import Field

from neuromod_core.lanes import (
    Axis,
    Value,
    choice,
    clip,
    derived,
    exp,
    gene,
    stack,
    state,
    tanh,
    where,
)
from neuromod_core.model import Model, NetworkSettings, Portrait

LOWERS, RAISES = 0, 2  # values of gas_type; 1 emits nothing


def sides(neurons: Axis, mirrored: bool) -> Value | float:
    """Return -1 for each neuron that is the mirror image of the one before it, else 1."""
    return where(np.arange(len(neurons)) % 2 == 1, -1, 1) if mirrored else 1.0


class NoGasSettings(NetworkSettings):
    input_limit: float = Field(4, gt=0, le=1000)
    """Input weights lie within ± this."""


class NoGas(Model):
    """The reduced GasNet without gas: a discrete-time recurrent network (Buckley 2008, §8.2.1).

        y_i' = tanh(k0_i sum_j w_ij y_j + bias_i + I_i)

    The source has no sensors; I = w_in x is our choice.
    """

    name = "nogas"
    settings: NoGasSettings

    def declare(self) -> None:
        self.neurons = neurons = self.network(self.settings.neurons)
        limit = self.settings.input_limit
        self.w = gene(neurons, neurons, span=(-1, 1))
        self.w_in = gene(neurons, self.inputs, span=(-limit, limit))
        self.bias = gene(neurons, span=(-4, 4))
        self.k0 = gene(neurons, span=(-4, 4))
        self.y = state(neurons)

    def step(self, x: Value) -> Value:
        return self._fire(self.k0, x)

    def _fire(self, gain: Value, x: Value) -> Value:
        self.y = tanh(gain * (self.w @ self.y) + self.bias + self.w_in @ x)
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        return Portrait(self.y, self.w)


class ReducedGasNetSettings(NoGasSettings):
    output_threshold: float = 0.1
    """A neuron emits while its output is above this."""
    gas_threshold: float = 1
    """It also emits while the gas that reaches it is above this."""


class ReducedGasNet(NoGas):
    """A fully connected GasNet of fixed size with a continuous gain (Buckley 2008, §8.1-8.2).

        a_ij = exp(-(dist_ij / radius_j)²) within radius_j, else 0;    a_ii = 0
        up_i, down_i = sum_j a_ij S_j over the neurons whose gas raises, and lowers, gain
        k_i  = clip(k0_i + up_i (4 - k0_i) - down_i (k0_i + 4), -4, 4)
        S_i' = clip(S_i + (1/rise_i if y_i > 0.1 or up_i + down_i > 1, else -1/fall_i), 0, 1)
        y_i' = tanh(k_i sum_j w_ij y_j + bias_i + I_i)

    Departures from the printed equations, to follow their prose: gas falls with distance and is
    cut off at the radius; a neuron ignores its own gas; rise and fall are times, not rates; S and
    k are clipped.
    """

    name = "gasnet-reduced"
    settings: ReducedGasNetSettings

    def declare(self) -> None:
        super().declare()
        neurons = self.neurons
        self.place_x, self.place_y = gene(neurons, span=(0, 1)), gene(neurons, span=(0, 1))
        self.radius = gene(neurons, span=(0, 1))
        self.rise, self.fall = gene(neurons, span=(1, 20)), gene(neurons, span=(1, 20))
        self.gas_type = choice(neurons, options=3)
        self.raises, self.lowers = derived(neurons, neurons), derived(neurons, neurons)
        self.rise_rate, self.fall_rate = derived(neurons), derived(neurons)
        self.gas = state(neurons)

    def _across(self) -> Value:
        return (self.place_x - 0.5) * sides(self.neurons, self.settings.mirrored)

    def decode(self) -> None:
        x, y = self._across(), self.place_y
        square = ((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2) / self.radius**2
        reach = where((square < 1) & ~np.eye(len(x), dtype=bool), exp(-square), 0)
        self.raises = where(self.gas_type == RAISES, reach, 0)
        self.lowers = where(self.gas_type == LOWERS, reach, 0)
        self.rise_rate, self.fall_rate = 1 / self.rise, -1 / self.fall

    def step(self, x: Value) -> Value:
        up, down = self.raises @ self.gas, self.lowers @ self.gas
        gain = clip(self.k0 + up * (4 - self.k0) - down * (self.k0 + 4), -4, 4)
        emits = (self.y > self.settings.output_threshold) | (
            up + down > self.settings.gas_threshold
        )
        self.gas = clip(self.gas + where(emits, self.rise_rate, self.fall_rate), 0, 1)
        return self._fire(gain, x)

    def portrait(self) -> Portrait:
        gas = stack([self.gas * (self.gas_type == kind) for kind in (RAISES, LOWERS)])
        return Portrait(self.y, self.w, self._across() + 0.5, self.place_y, gas, self.radius)
