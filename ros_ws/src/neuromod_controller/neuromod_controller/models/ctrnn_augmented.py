"""Buckley's CTRNN with the features of a GasNet added one at a time."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.lanes import Value, concatenate, derived, fade, gene, state, tanh, where
from neuromod_core.model import Model, NetworkSettings, Portrait


class AugmentedSettings(NetworkSettings):
    multiplicative: bool = True
    """M: the second half of the neurons sets the gains of the first half, and no longer adds."""
    structured: bool = True
    """St: keep only the links that a GasNet's neurons and gas levels would have."""
    fast: bool = True
    """F: the first half of the neurons has a time constant of 1."""
    start_noise: float = Field(0, ge=0, le=1)
    """Each life starts from random outputs within ± this. Buckley's pattern task uses 1."""


class AugmentedCtrnn(Model):
    """A CTRNN whose second half plays the gas levels at the first (Buckley 2008, §8.5).

        tau_i dy_i/dt = -y_i + tanh(k_i sum_j w_ij y_j + bias_i + I_i)
        M:  an electrical neuron sums electrical j only, and k_i = k0_i + sum over gas j of w_ij y_j
        St: it feels its own gas level alone, which neither it nor that level itself drives
        F:  its tau is 1

    With all three off it is `ctrnn` in Buckley's form. Our choices: Euler steps of 1; tau in
    [1, 20]; k is not clipped; gas neurons keep k0 and add all their inputs; I = w_in x.
    """

    name = "ctrnn-augmented"
    settings: AugmentedSettings

    def declare(self) -> None:
        neurons, unit = self.layer(self.settings.neurons), 4 if self.settings.mirrored else 2
        self.half = len(neurons) // 2
        if len(neurons) % unit or self.half < len(self.outputs):
            raise InputError(
                f"controller.neurons: half are electrical, so give a multiple of {unit} that is "
                f"at least {2 * len(self.outputs)}"
            )
        self.w = gene(neurons, neurons, span=(-1, 1))
        self.w_in = gene(neurons, self.inputs, span=(-4, 4))
        self.bias, self.gain = gene(neurons, span=(-4, 4)), gene(neurons, span=(-4, 4))
        self.tau = gene(neurons, span=(1, 20))
        self.links, self.rate = derived(neurons, neurons), derived(neurons)
        self.y = state(neurons)

    def _structure(self) -> NDArray[np.bool_]:
        own = np.eye(self.half, dtype=bool)
        return np.block([[own | ~own, own], [~own, ~own]])

    def decode(self) -> None:
        self.links = where(self._structure(), self.w, 0) if self.settings.structured else self.w
        is_fast = self.settings.fast & (np.arange(2 * self.half) < self.half)
        self.rate = where(is_fast, 1, 1 / self.tau)

    def reset(self) -> None:
        noise = self.settings.start_noise
        self.y = self.clock.uniform("starting outputs", -noise, noise, self.y.shape)

    def derivative(self, x: Value) -> dict[str, Value]:
        e, g, links, y = slice(self.half), slice(self.half, None), self.links, self.y
        if self.settings.multiplicative:
            electrical = (self.gain[e] + links[e, g] @ y[g]) * (links[e, e] @ y[e])
            recurrent = concatenate([electrical, self.gain[g] * (links[g] @ y)])
        else:
            recurrent = self.gain * (links @ y)
        return {"y": self.rate * (tanh(recurrent + self.bias + self.w_in @ x) - y)}

    def step(self, x: Value) -> Value:
        self.y = fade(self.y + self.derivative(x)["y"])
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        return Portrait(self.y, self.links, input_weights=self.w_in)
