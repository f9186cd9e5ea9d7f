"""A network for finding a way without a map: a ring that picks a gap, and gas for when stuck."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.lanes import (
    Axis,
    Value,
    concatenate,
    fade,
    gene,
    maximum,
    sqrt,
    stack,
    state,
    tanh,
    where,
)
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait

WEIGHTS = (-4, 4)
INPUT_GAIN, INPUT_MIDDLE, GAS_GAIN = 2, 0.25, 3
GAS_STEPS = np.array([5, 30])  # how long the quick and the slow gas last, times `lasting`
_CUES = Axis(7, (0, 2, 1, 4, 3, 6, 5))  # the choice's ahead, left and right; two gases a side
_SIDES = Axis(2, (1, 0))


class WayfinderSettings(ModelSettings):
    neurons: int = Field(8, ge=1, le=MOST_NEURONS)
    """How many hidden neurons there are."""
    ring: bool = True
    """Whether the ring that chooses a direction is connected."""
    gas: bool = True
    """Whether being stuck releases gas."""
    chance: float = Field(0, ge=0, le=0.5)
    """How often gas goes to the other side; doses fall by up to twice this. It breaks loops."""


class Wayfinder(Model):
    """A recurrent network for navigation, with a ring that picks a gap and gas for when stuck.

    It is our own design. The ring has a neuron for each sector, at bearing a_i. Nearness spreads
    along it at two rates, which widens obstacles by about the robot's size. The neurons that like
    their direction best fire, and their mean direction is the choice c:

        b_ki = max_j (near_j - falloff_k |i - j|)
        liking_i = wish . (cos a_i, sin a_i) - aversion_1 b_1i - aversion_2 sqrt(b_2i)
        firing_i = max(liking_i - max_j liking_j + 1/2, 0)
        wish = pull (1 - forget s) goal + veer (s_left - s_right) goal' + habit c + w_back h

    Here goal is the unit vector to the goal, goal' is that turned left, and s is the slow gas.
    Frustration rises by 1 - headway / content at each step, where headway is the last speed
    towards the goal. Past `patience`, it sets a quick and a slow gas to 1 on the side of the
    choice, and they decay. With `chance`, side and dose vary at random. The cues, c and the
    gases, reach a recurrent layer and the wheels:

        h <- tanh(w h + w_in 2 (x - 1/4) + w_cue cues + bias)
        y = tanh(w_out h + w_direct cues + bias_out)

    The middle of each span is a sensible value, so it suits searches that start there.
    """

    name = "wayfinder"
    settings: WayfinderSettings
    needs = ("goal_ahead", "goal_left", "goal_right", "last_left", "last_right")
    modulatory_state = ("gas",)

    def declare(self) -> None:
        if not self.interface.sectors:
            raise InputError("controller.model: wayfinder needs distance sensors; choose another")
        if not {sector.name for sector in self.interface.sectors} <= {*self.interface.input_names}:
            raise InputError("controller.model: wayfinder reads sectors, not rules; choose another")
        self.sectors = sorted(self.interface.sectors, key=lambda sector: sector.bearing_deg)
        hidden = self.layer(self.settings.neurons)
        self.w, self.w_in, self.w_cue = (
            gene(hidden, source, span=WEIGHTS) for source in (hidden, self.inputs, _CUES)
        )
        self.w_out, self.w_direct = (gene(self.outputs, s, span=WEIGHTS) for s in (hidden, _CUES))
        self.bias, self.bias_out = gene(hidden, span=WEIGHTS), gene(self.outputs, span=WEIGHTS)
        self.w_back = gene(_SIDES, hidden, span=WEIGHTS)
        self.falloff = gene(2, span=(0.001, 10), log=True)
        self.aversion = gene(2, span=(0.03, 300), log=True)
        self.pull, self.habit = gene(span=(0.01, 100), log=True), gene(span=(0.003, 30), log=True)
        self.veer, self.forget = gene(span=(-10, 12)), gene(span=(-5, 6))
        self.lasting = gene(2, span=(0.01, 100), log=True)
        self.patience = gene(span=(0.2, 500), log=True)
        self.content = gene(span=(0.001, 5), log=True)
        self.h, self.y = state(hidden), state(self.outputs)  # y is kept only to be looked at
        self.choice = state(2)  # ahead and to the left
        self.gas, self.frustration = state(2, _SIDES), state()

    def step(self, x: Value) -> Value:
        ahead, left, right, last_left, last_right = self.named_inputs(x, *self.needs)
        if self.settings.ring:
            near = self.named_inputs(x, *(sector.name for sector in self.sectors))
            self._choose(self._blocked(near), self._wish(ahead, left - right))
        if self.settings.gas:
            leaning = self.choice[1] if self.settings.ring else left - right
            self._release((last_left + last_right) * 0.5 * ahead, leaning)
        cues = concatenate([self.choice, -self.choice[1], GAS_GAIN * self.gas.reshape(4)])
        sensed = self.w_in @ (INPUT_GAIN * (x - INPUT_MIDDLE)) + self.w_cue @ cues
        self.h = tanh(self.w @ self.h + sensed + self.bias)
        self.y = tanh(self.w_out @ self.h + self.w_direct @ cues + self.bias_out)
        return self.y

    def _blocked(self, near: Value) -> Value:
        """Spread nearness up the ring and then down it. The result is [rate, sector]."""

        def spread(levels: Iterable[Value]) -> list[Value]:
            return list(accumulate(levels, lambda last, own: maximum(last - self.falloff, own)))

        return stack(spread(spread(maximum(near, 0))[::-1])[::-1]).T

    def _wish(self, ahead: Value, left: Value) -> Value:
        (gas_left, gas_right), (back_left, back_right) = self.gas[1], self.w_back @ self.h
        pull = self.pull * (1 - self.forget * (gas_left + gas_right))
        veer = self.veer * (gas_left - gas_right)
        forward = pull * ahead - veer * left + (back_left + back_right)
        sideways = pull * left + veer * ahead + (back_left - back_right)
        return stack([forward, sideways]) + self.habit * self.choice

    def _choose(self, blocked: Value, wish: Value) -> None:
        bearings = np.radians([sector.bearing_deg for sector in self.sectors])
        ways = np.array([np.cos(bearings), np.sin(bearings)])
        liking = wish[0] * ways[0] + wish[1] * ways[1]
        liking -= self.aversion[0] * blocked[0] + self.aversion[1] * sqrt(blocked[1])
        firing = maximum(liking - liking.max() + 0.5, 0)
        self.choice = (ways @ firing) / firing.sum()

    def _release(self, headway: Value, leaning: Value) -> None:
        """While the slow gas lingers, the next release takes up to four times as long."""
        frustration = maximum(self.frustration + 1 - maximum(headway, 0) / self.content, 0)
        is_released = frustration > self.patience * (1 + 3 * self.gas[1].sum())
        self.frustration = where(is_released, 0, frustration)
        kept = 1 - 1 / (1 + self.lasting * GAS_STEPS)
        chance, draw = self.settings.chance, self.clock.uniform
        side = where(draw("gas side", 0, 1) < chance, -leaning, leaning) * np.array([1, -1]) > 0
        dose = draw("gas dose", 1 - 2 * chance, 1, (2, 1))
        self.gas = where(is_released, side * dose, fade(self.gas * kept[:, None]))

    def portrait(self) -> Portrait:
        activity, into = concatenate([self.y, self.h]), concatenate([self.w_out, self.w])
        weights = concatenate([np.zeros((len(activity), len(self.y))), into], axis=1)
        sensed = concatenate([np.zeros((len(self.y), len(self.inputs))), INPUT_GAIN * self.w_in])
        return Portrait(activity, weights, modulators=self.gas.sum(), input_weights=sensed)
