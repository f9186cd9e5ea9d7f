"""The classic GasNet: neurons in a plane, wired by arcs and modulated by two diffusing gases."""

import math

import numpy as np
from pydantic import Field

from neuromod_controller.models.gasnet_reduced import sides
from neuromod_core.lanes import (
    Value,
    atan2,
    choice,
    choose,
    clip,
    derived,
    exp,
    floor,
    gene,
    hypot,
    minimum,
    one_hot,
    stack,
    state,
    tanh,
    where,
)
from neuromod_core.model import MOST_NEURONS, Model, NetworkSettings, Portrait

GAINS = (-4, -2, -1, -0.5, -0.25, -0.125, 0, 0.125, 0.25, 0.5, 1, 2, 4)
NEVER, ELECTRICAL, GAS_1, GAS_2 = range(4)  # values of trigger


class GasNetSettings(NetworkSettings):
    neurons: int = Field(14, ge=1, le=MOST_NEURONS)
    """How many neurons there are at first. The first ones are the outputs."""
    most_neurons: int = Field(50, ge=1, le=MOST_NEURONS)
    """Evolution adds and deletes neurons up to this number, or up to `neurons` if that is more."""
    gains: tuple[float, ...] = Field(GAINS, min_length=2, max_length=64)
    """The table of gains through which gas moves a neuron."""
    input_gain: float = Field(1, gt=0, le=1000)
    """The weight of a neuron's sensor."""


class GasNet(Model):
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
    settings: GasNetSettings

    def declare(self) -> None:
        settings = self.settings
        self.neurons = neurons = self.network(settings.neurons, settings.most_neurons)
        self.place_x, self.place_y = gene(neurons, span=(0, 1)), gene(neurons, span=(0, 1))
        self.arc_radius = gene(neurons, 2, span=(0, 0.5))  # the positive arc, then the negative
        self.arc_width = gene(neurons, 2, span=(0, math.tau))
        self.arc_start = gene(neurons, 2, span=(0, math.tau))
        self.self_link = choice(neurons, options=3)  # -1, 0, +1
        self.trigger = choice(neurons, options=4)
        self.gas_type = choice(neurons, options=2)
        self.ramp = gene(neurons, span=(1, 11))
        self.radius = gene(neurons, span=(0.1, 0.6))
        self.resting = gene(neurons, span=(0, len(settings.gains)))  # rounded down, it is q0
        self.bias = gene(neurons, span=(-1, 1))
        self.sensor = choice(neurons, options=len(self.inputs) + 1)  # the last option is none
        self.w, self.w_in = derived(neurons, neurons), derived(neurons, self.inputs)
        self.reach = derived(2, neurons, neurons)
        self.q0, self.ramp_rate = derived(neurons), derived(neurons)
        self.y, self.gas = state(neurons), state(neurons)

    def _across(self) -> Value:
        return (self.place_x - 0.5) * sides(self.neurons, self.settings.mirrored)

    def decode(self) -> None:
        count, side = len(self.neurons), sides(self.neurons, self.settings.mirrored)
        x, y, itself = self._across(), self.place_y, np.eye(count, dtype=bool)
        dx, dy = (x[:, None] - x) * side, y[:, None] - y  # [to, from], as the sender sees it
        distance, bearing = hypot(dx, dy), atan2(dy, dx)
        positive, negative = (
            (distance <= self.arc_radius[:, arc])
            & ((bearing - self.arc_start[:, arc]) % math.tau <= self.arc_width[:, arc])
            for arc in range(2)
        )
        self.w = where(itself, self.self_link - 1, positive - negative) * self.present
        in_cloud = (distance < self.radius) & ~itself
        cloud = where(in_cloud, exp(-2 * distance / self.radius), 0) * self.present
        self.reach = stack([cloud * (self.gas_type == gas) for gas in range(2)])
        reads = one_hot(self.sensor, len(self.inputs)) * self.settings.input_gain
        if self.settings.mirrored:
            reads = where(np.arange(count)[:, None] % 2 == 1, reads[:, self.inputs.twins], reads)
        self.w_in = reads
        self.q0 = minimum(floor(self.resting), len(self.settings.gains) - 1)
        self.ramp_rate = 1 / self.ramp

    def step(self, x: Value) -> Value:
        gains, trigger = self.settings.gains, self.trigger
        gas_1, gas_2 = self.reach @ self.gas
        gain = choose(self.q0 + gas_1 * (len(gains) - self.q0) - gas_2 * self.q0, gains)
        emits = (trigger > NEVER) & choose(trigger - 1, [self.y > 0.5, gas_1 > 0.1, gas_2 > 0.1])
        self.gas = clip(self.gas + where(emits, self.ramp_rate, -self.ramp_rate), 0, 1)
        self.y = tanh(gain * (self.w @ self.y + self.w_in @ x) + self.bias)
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        gas = stack([self.gas * (self.gas_type == kind) for kind in range(2)])
        return Portrait(self.y, self.w, self._across() + 0.5, self.place_y, gas, self.radius)
