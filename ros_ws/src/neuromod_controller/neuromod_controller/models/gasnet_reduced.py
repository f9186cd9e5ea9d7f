"""Buckley's reduced GasNet, and the same network without gas."""

import numpy as np
from pydantic import Field

from neuromod_core.lanes import (
    Value,
    as_value,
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


class NoGasSettings(NetworkSettings):
    input_limit: float = Field(4, gt=0, le=1000)
    """Input weights lie within ± this."""
    start_noise: float = Field(0, ge=0, le=1)
    """Each life starts from random outputs within ± this. Buckley's pattern task uses 1."""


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

    def reset(self) -> None:
        noise = self.settings.start_noise
        self.y = self.clock.uniform("starting outputs", -noise, noise, self.y.shape)

    def step(self, x: Value) -> Value:
        return self._fire(self.k0, self.bias, x)

    def _fire(self, gain: Value, bias: Value, x: Value) -> Value:
        self.y = tanh(gain * (self.w @ self.y) + bias + self.w_in @ x)
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        return Portrait(self.y, self.w, input_weights=self.w_in)


class ReducedGasNetSettings(NoGasSettings):
    output_threshold: float = 0.1
    """A neuron emits while its output is above this."""
    gas_threshold: float = 1
    """It also emits while the gas that reaches it is above this."""
    multiplicative: bool = True
    """Gas sets a neuron's gain. If false, the same figure is added to its bias instead."""
    spatial: bool = True
    """Gas falls with distance. If false, its reach between each two neurons is a gene."""
    slow: bool = True
    """Gas builds up and fades over 1 to 20 steps. If false, it does both at once."""


class ReducedGasNet(NoGas):
    """A fully connected GasNet of fixed size with a continuous gain (Buckley 2008, §8.1-8.2).

        a_ij = exp(-(dist_ij / radius_j)²) within radius_j, else 0;    a_ii = 0
        up_i, down_i = sum_j a_ij S_j over the neurons whose gas raises, and lowers, gain
        k_i  = clip(k0_i + up_i (4 - k0_i) - down_i (k0_i + 4), -4, 4)
        S_i' = clip(S_i + (1/rise_i if y_i > 0.1 or up_i + down_i > 1, else -1/fall_i), 0, 1)
        y_i' = tanh(k_i sum_j w_ij y_j + bias_i + I_i)

    Departures from the printed equations, to follow their prose: gas falls with distance and is
    cut off at the radius; a neuron ignores its own gas; rise and fall are times, not rates; S and
    k are clipped. Three settings are the ablations of §8.4. With `multiplicative` off, as printed:

        y_i' = tanh(k_i + k0_i sum_j w_ij y_j + bias_i + I_i)
    """

    name = "gasnet-reduced"
    settings: ReducedGasNetSettings
    modulatory_state = ("gas",)

    def declare(self) -> None:
        super().declare()
        settings, neurons = self.settings, self.neurons
        if settings.spatial:
            self.place_x, self.place_y = gene(neurons, span=(0, 1)), gene(neurons, span=(0, 1))
            self.radius = gene(neurons, span=(0, 1))
        else:
            self.coupling = gene(neurons, neurons, span=(0, 1))
        if settings.slow:
            self.rise, self.fall = gene(neurons, span=(1, 20)), gene(neurons, span=(1, 20))
        self.gas_type = choice(neurons, options=3)
        self.raises, self.lowers = derived(neurons, neurons), derived(neurons, neurons)
        self.rise_rate, self.fall_rate = derived(neurons), derived(neurons)
        self.gas = state(neurons)

    def _across(self) -> Value:
        return (self.place_x - 0.5) * self.sides(self.neurons)

    def _reach(self) -> Value:
        if not self.settings.spatial:
            return self.coupling
        x, y = self._across(), self.place_y
        square = ((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2) / self.radius**2
        return where(square < 1, exp(-square), 0)

    def decode(self) -> None:
        reach = where(np.eye(len(self.neurons), dtype=bool), 0, self._reach())
        self.raises = where(self.gas_type == RAISES, reach, 0)
        self.lowers = where(self.gas_type == LOWERS, reach, 0)
        rise, fall = (self.rise, self.fall) if self.settings.slow else (as_value(1), as_value(1))
        self.rise_rate, self.fall_rate = 1 / rise, -1 / fall

    def step(self, x: Value) -> Value:
        up, down = self.raises @ self.gas, self.lowers @ self.gas
        gain = clip(self.k0 + up * (4 - self.k0) - down * (self.k0 + 4), -4, 4)
        emits = (self.y > self.settings.output_threshold) | (
            up + down > self.settings.gas_threshold
        )
        self.gas = clip(self.gas + where(emits, self.rise_rate, self.fall_rate), 0, 1)
        if self.settings.multiplicative:
            return self._fire(gain, self.bias, x)
        return self._fire(self.k0, self.bias + gain, x)

    def portrait(self) -> Portrait:
        gas = stack([self.gas * (self.gas_type == kind) for kind in (RAISES, LOWERS)])
        portrait = super().portrait()._replace(gas=gas)
        if not self.settings.spatial:
            return portrait
        return portrait._replace(x=self._across() + 0.5, y=self.place_y, gas_radius=self.radius)
