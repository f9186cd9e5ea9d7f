"""The classic GasNet: neurons in a plane, wired by arcs and modulated by two diffusing gases."""

from typing import ClassVar

import numpy as np

from neuromod_controller.models.nogas_classic import ClassicNoGas
from neuromod_core.lanes import (
    Value,
    choice,
    choose,
    clip,
    derived,
    exp,
    gene,
    hypot,
    stack,
    state,
    tanh,
    where,
)
from neuromod_core.model import Portrait

NEVER, ELECTRICAL, GAS_1, GAS_2 = range(4)  # values of trigger


class GasNet(ClassicNoGas):
    """The classic spatial GasNet (Husbands, Smith, Jakobi and O'Shea 1998), of evolved size.

    Neuron j links to each neuron in its positive arc with weight +1, and in its negative arc
    with -1. Each neuron reads at most one input.

        C_i  = sum over j != i of exp(-2 dist_ij / radius_j) S_j, within radius_j, per gas
        k_i  = gains[floor(q0_i + C1_i (n - q0_i) - C2_i q0_i)],    n = len(gains)
        y_i' = tanh(k_i (sum_j w_ij y_j + I_i) + bias_i)
        S_i' = clip(S_i ± 1 / ramp_i, 0, 1): up while its trigger holds
               (y_i > 0.5, C1_i > 0.1, C2_i > 0.1, or never), else down

    The equations are from later accounts and re-implementations, not from the paper itself. Our
    choices: real-valued loci in place of integers 0-99; a sensor channel in place of a camera
    pixel; one neuron per motor; and a ramp S that resumes from where it was.
    """

    name = "gasnet"
    modulatory_state: tuple[str, ...] = ("gas",)
    gases: ClassVar[int] = 2

    def _declare_gas(self) -> None:
        neurons = self.neurons
        self.trigger = choice(neurons, options=GAS_1 + self.gases)
        if self.gases > 1:
            self.gas_type = choice(neurons, options=self.gases)
        self.ramp = gene(neurons, span=(1, 11))
        self._declare_cloud()
        self.reach, self.ramp_rate = derived(self.gases, neurons, neurons), derived(neurons)
        self.gas = state(neurons)

    def _declare_cloud(self) -> None:
        self.radius = gene(self.neurons, span=(0.1, 0.6))

    def _cloud(self) -> Value:
        """Return the concentration [at, from] of each neuron's gas at its full strength."""
        distance = hypot(*self._offsets(self.place_x, self.place_y))
        return where(distance < self.radius, exp(-2 * distance / self.radius), 0)

    def _by_gas(self, amounts: Value) -> Value:
        """Split amounts, whose last axis is the emitter, along a new first axis of gases."""
        if self.gases == 1:
            return amounts[None]
        return stack([amounts * (self.gas_type == gas) for gas in range(self.gases)])

    def decode(self) -> None:
        super().decode()
        itself = np.eye(len(self.neurons), dtype=bool)
        self.reach = self._by_gas(where(itself, 0, self._cloud()) * self.present)
        self.ramp_rate = 1 / self.ramp

    def _diffuse(self) -> Value:
        """Return the concentrations [gas, neuron], and move each neuron's emission on."""
        levels, trigger = self.reach @ self.gas, self.trigger
        triggers = [self.y > 0.5, *(level > 0.1 for level in levels)]
        emits = (trigger > NEVER) & choose(trigger - 1, triggers)
        self.gas = clip(self.gas + where(emits, self.ramp_rate, -self.ramp_rate), 0, 1)
        return levels

    def _gain(self, raising: Value, lowering: Value) -> Value:
        gains = self.settings.gains
        return choose(self.q0 + raising * (len(gains) - self.q0) - lowering * self.q0, gains)

    def step(self, x: Value) -> Value:
        self.y = tanh(self._drive(self._gain(*self._diffuse()), x))
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        return super().portrait()._replace(gas=self._by_gas(self.gas), gas_radius=self.radius)
