"""The classic GasNet's electrical network, on which its variants with gas build."""

import math

import numpy as np
from pydantic import Field

from neuromod_core.lanes import (
    Value,
    atan2,
    choice,
    choose,
    derived,
    floor,
    gene,
    hypot,
    minimum,
    one_hot,
    state,
    tanh,
    where,
)
from neuromod_core.model import MOST_NEURONS, Model, NetworkSettings, Portrait

GAINS = (-4, -2, -1, -0.5, -0.25, -0.125, 0, 0.125, 0.25, 0.5, 1, 2, 4)


class GasNetSettings(NetworkSettings):
    neurons: int = Field(14, ge=1, le=MOST_NEURONS)
    """How many neurons there are at first. The first ones are the outputs."""
    most_neurons: int = Field(50, ge=1, le=MOST_NEURONS)
    """Evolution adds and deletes neurons up to this number, or up to `neurons` if that is more."""
    gains: tuple[float, ...] = Field(GAINS, min_length=2, max_length=64)
    """The table from which a neuron takes its gain, and through which gas moves it."""
    input_gain: float = Field(1, gt=0, le=1000)
    """The weight of a neuron's sensor."""


class ClassicNoGas(Model):
    """The classic GasNet without gas: neurons in a plane, wired by arcs, of evolved number.

    Neuron j links to each neuron in its positive arc with weight +1, and in its negative arc
    with -1. Each neuron reads at most one input.

        y_i' = tanh(gains[q0_i] (sum_j w_ij y_j + I_i) + bias_i)

    It is the control of Husbands, Smith, Jakobi and O'Shea (1998); see `gasnet` for our choices.
    """

    name = "nogas-classic"
    settings: GasNetSettings

    def declare(self) -> None:
        settings = self.settings
        self.neurons = neurons = self.network(settings.neurons, settings.most_neurons)
        self.place_x, self.place_y = gene(neurons, span=(0, 1)), gene(neurons, span=(0, 1))
        self.arc_radius = gene(neurons, 2, span=(0, 0.5))  # the positive arc, then the negative
        self.arc_width = gene(neurons, 2, span=(0, math.tau))
        self.arc_start = gene(neurons, 2, span=(0, math.tau))
        self.self_link = choice(neurons, options=3)  # -1, 0, +1
        self._declare_gas()
        self.resting = gene(neurons, span=(0, len(settings.gains)))  # rounded down, it is q0
        self.bias = gene(neurons, span=(-1, 1))
        self.sensor = choice(neurons, options=len(self.inputs) + 1)  # the last option is none
        self.w, self.w_in = derived(neurons, neurons), derived(neurons, self.inputs)
        self.q0, self.resting_gain = derived(neurons), derived(neurons)
        self.y = state(neurons)

    def _declare_gas(self) -> None:
        """This network has none."""

    def _across(self, x: Value) -> Value:
        """Return each x from the midline, with right-hand twins flipped."""
        return (x - 0.5) * self.sides(self.neurons)

    def _offsets(self, x: Value, y: Value) -> tuple[Value, Value]:
        """Return the way [to, from] from these points to the neurons, as their owners see it."""
        dx = self._across(self.place_x)[:, None] - self._across(x)
        return dx * self.sides(self.neurons), self.place_y[:, None] - y

    def decode(self) -> None:
        count = len(self.neurons)
        dx, dy = self._offsets(self.place_x, self.place_y)
        distance, bearing = hypot(dx, dy), atan2(dy, dx)
        positive, negative = (
            (distance <= self.arc_radius[:, arc])
            & ((bearing - self.arc_start[:, arc]) % math.tau <= self.arc_width[:, arc])
            for arc in range(2)
        )
        itself = np.eye(count, dtype=bool)
        self.w = where(itself, self.self_link - 1, positive - negative) * self.present
        reads = one_hot(self.sensor, len(self.inputs)) * self.settings.input_gain
        if self.settings.mirrored:
            reads = where(np.arange(count)[:, None] % 2 == 1, reads[:, self.inputs.twins], reads)
        self.w_in = reads
        self.q0 = minimum(floor(self.resting), len(self.settings.gains) - 1)
        self.resting_gain = choose(self.q0, self.settings.gains)

    def _drive(self, gain: Value, x: Value) -> Value:
        return gain * (self.w @ self.y + self.w_in @ x) + self.bias

    def step(self, x: Value) -> Value:
        self.y = tanh(self._drive(self.resting_gain, x))
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        x = self._across(self.place_x) + 0.5
        return Portrait(self.y, self.w, x, self.place_y, input_weights=self.w_in)
