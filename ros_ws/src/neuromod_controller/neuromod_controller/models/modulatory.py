"""Modulatory neurons, which gate the learning of the neurons that they reach."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from neuromod_controller.models.plasticity import abcd
from neuromod_core.lanes import (
    Axis,
    Like,
    Value,
    choice,
    clip,
    concatenate,
    derived,
    gene,
    state,
    tanh,
    where,
)
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait, joined

WEIGHT_LIMIT, LEAST_WEIGHT = 10, 0.1


class GatedSettings(ModelSettings):
    plasticity: Literal["modulated", "plastic", "fixed"] = "modulated"
    """The controls replace the gate by 1 (plastic) or by 0 (fixed)."""
    noise: float = Field(0.01, ge=0, le=1)
    """Every neuron's output gets up to ± this."""


def cubed_weights(genes: Value) -> Value:
    """Decode genes in [-1, 1]. Cubing favours weak links, and the weakest are absent."""
    weights = WEIGHT_LIMIT * genes**3
    return where(abs(weights) < LEAST_WEIGHT, 0, weights)


class GatedNetwork(Model):
    """The dynamics that all forms of `modulatory` share. Each form has its own way to `_wire`."""

    settings: GatedSettings
    modulatory_state = ("w", "w_in")
    unseen: ClassVar[tuple[str, ...]] = ()  # inputs that this form does without

    def _declare_dynamics(self, neurons: Axis) -> None:
        seen, self.seen = self.inputs_except(*self.unseen)
        self.constants = [] if "bias" in self.interface.input_names else [1]
        self.neurons, self.sources = neurons, joined(seen, len(self.constants))
        self.rule, self.eta = gene(4, span=(-1, 1)), gene(span=(-100, 100))
        self.terms, self.rate = derived(4), derived(neurons)
        self.w0, self.w0_in = derived(neurons, neurons), derived(neurons, self.sources)
        self.exists, self.exists_in = derived(neurons, neurons), derived(neurons, self.sources)
        self.w_gate = derived(neurons, neurons)
        self.w, self.w_in = state(neurons, neurons), state(neurons, self.sources)
        self.o = state(neurons)

    def _wire(self, w: Value, w_in: Value, modulatory: Like, learns: Like = 1) -> None:
        """Decode the starting weights, given which neurons are modulatory and which may learn."""
        self.w0, self.w0_in, self.w_gate = where(modulatory, 0, w), w_in, where(modulatory, w, 0)
        self.exists, self.exists_in = self.w0 != 0, w_in != 0
        self.terms, self.rate = self.rule**3, self.eta * learns

    def reset(self) -> None:
        self.w, self.w_in = self.w0, self.w0_in

    def step(self, x: Value) -> Value:
        sensed = concatenate([x[self.seen], *self.constants])
        before = self.o
        noise = self.settings.noise
        self.o = tanh(0.5 * (self.w @ before + self.w_in @ sensed))
        self.o += self.clock.uniform("output noise", -noise, noise, self.o.shape)
        if self.settings.plasticity != "fixed":
            is_gated = self.settings.plasticity == "modulated"
            rate = self.rate * tanh(0.5 * (self.w_gate @ before)) if is_gated else self.rate
            self.w = self._learnt(self.w, self.exists, rate, before)
            self.w_in = self._learnt(self.w_in, self.exists_in, rate, sensed)
        return clip(self.o[: len(self.outputs)], -1, 1)

    def _learnt(self, w: Value, exists: Value, rate: Value, pre: Value) -> Value:
        return clip(w + exists * abcd(self.terms, rate, pre, self.o), -WEIGHT_LIMIT, WEIGHT_LIMIT)

    def portrait(self) -> Portrait:
        sensing = self.among_inputs(self.w_in, self.seen)
        return Portrait(clip(self.o, -1, 1), self.w + self.w_gate, input_weights=sensing)


class ModulatorySettings(GatedSettings):
    neurons: int | None = Field(None, ge=1, le=MOST_NEURONS)
    """How many neurons there are at first, of which the last is modulatory; null means the outputs
    and that one."""
    most_neurons: int = Field(16, ge=1, le=MOST_NEURONS)
    """Evolution adds and deletes neurons up to this number, or up to `neurons` if that is more."""


class Modulatory(GatedNetwork):
    """Standard and modulatory neurons of evolved number and wiring (Soltoggio et al. 2008).

        o_i' = tanh(a_i / 2),    a_i = sum over standard j and inputs of w_ij o_j
        m_i  = sum over modulatory j of w_ij o_j
        w_ij' = clip(w_ij + tanh(m_i / 2) eta (A o_j o_i' + B o_j + C o_i' + D), -10, 10)

    Only existing links from standard neurons and inputs learn. A weight is 10 g³ for its gene g,
    and A to D are cubes too. The equations are recalled from the paper and agree with a third
    party's code. Our choices: outputs are standard; every output gets noise; and a task without a
    `bias` input gets a constant one.
    """

    name = "modulatory"
    settings: ModulatorySettings

    def declare(self) -> None:
        count = self.settings.neurons or len(self.outputs) + 1 + self.settings.mirrored
        self._declare_dynamics(self.network(count, self.settings.most_neurons))
        self.links = gene(self.neurons, self.neurons, span=(-1, 1))
        self.links_in = gene(self.neurons, self.sources, span=(-1, 1))
        self.is_modulatory = choice(self.neurons, options=2)

    def initialise(self) -> None:
        assert self.growth
        last = np.arange(len(self.neurons)) >= self.growth.start - self.growth.unit
        self.is_modulatory = where(last, 1, self.is_modulatory)

    def decode(self) -> None:
        modulatory = (self.is_modulatory > 0) & (np.arange(len(self.neurons)) >= len(self.outputs))
        self._wire(
            cubed_weights(self.links) * self.present, cubed_weights(self.links_in), modulatory
        )
