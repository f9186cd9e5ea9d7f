"""The dynamically rearranging neural network: modulators switch each synapse's learning rule."""

from typing import Literal

from pydantic import Field

from neuromod_controller.models.feedforward import LayeredSettings, layered_portrait
from neuromod_core.lanes import (
    Axis,
    Value,
    choice,
    clip,
    derived,
    gene,
    maximum,
    minimum,
    stack,
    state,
    tanh,
    where,
)
from neuromod_core.model import Model, Portrait


class DrnnSettings(LayeredSettings):
    evolve_w0: bool = False
    """Make the starting weights genes. Otherwise each life draws them from ±0.1."""
    reach: Literal["global", "presynaptic"] = "global"
    """Whose modulators a synapse feels: every neuron's, or those of the layer that feeds it."""
    tables: Literal["synapse", "neuron"] = "synapse"
    """Whether each synapse has its own table of rules, or shares its target neuron's."""
    fastest_rate: float = Field(0.5, gt=0, le=100)
    """The largest learning rate eta."""


def in_window(activity: Value, window: Value) -> Value:
    """Return whether each activity lies between the two ends of its window, in either order."""
    low, high = minimum(window[:, 0], window[:, 1]), maximum(window[:, 0], window[:, 1])
    return (low <= activity) & (activity <= high)


def releases(activity: Value, modulator: Value, window: Value) -> Value:
    """Return whether some neuron of a layer releases modulator 1, and modulator 2."""
    released = where(in_window(activity, window), modulator, 0)
    return stack([(released == kind).any() for kind in (1, 2)])


class Drnn(Model):
    """Three feedforward layers whose synapses two modulators rearrange (Kondo et al. 1999).

        a_i  = tanh(sum_j w_ij a_j + bias_i);    the first layer is the inputs
        c_k  = [some neuron of modulator k has its activity inside its window],    k = 1, 2
        R_ij = table_ij[c_1 + 2 c_2]:  +1 Hebbian, -1 anti-Hebbian, 0 frozen
        w_ij' = clip(w_ij + eta R_ij a_i a_j, -5, 5)

    The mechanism is as Lo (2012, §3.2.2) reviews it. That gives no equations, so these are our
    choice: the simplest that fit. Its only memory is in its weights.
    """

    name = "drnn"
    settings: DrnnSettings
    modulatory_state = ("w_in", "w_out")

    def declare(self) -> None:
        settings, inputs, outputs = self.settings, self.inputs, self.outputs
        hidden, span = self.layer(settings.neurons), (-settings.weight_limit, settings.weight_limit)
        self.modulator_in, self.window_in = _secretion_genes(inputs)
        self.modulator, self.window = _secretion_genes(hidden)
        self.modulator_out, self.window_out = _secretion_genes(outputs)
        self.bias, self.bias_out = gene(hidden, span=span), gene(outputs, span=span)
        own = settings.tables == "synapse"
        self.table_in = choice(4, hidden, inputs if own else 1, options=3)  # -1, 0, +1
        self.table_out = choice(4, outputs, hidden if own else 1, options=3)
        self.eta = gene(span=(0, settings.fastest_rate))
        if settings.evolve_w0:
            self.w0_in, self.w0_out = (
                gene(hidden, inputs, span=span),
                gene(outputs, hidden, span=span),
            )
        self.rates_in, self.rates_out = (
            derived(*self.table_in.shape),
            derived(*self.table_out.shape),
        )
        self.w_in, self.w_out = state(hidden, inputs), state(outputs, hidden)
        self.h, self.y, self.modulators = state(hidden), state(outputs), state(2)

    def decode(self) -> None:
        self.rates_in = self.eta * (self.table_in - 1)
        self.rates_out = self.eta * (self.table_out - 1)

    def reset(self) -> None:
        if self.settings.evolve_w0:
            self.w_in, self.w_out = self.w0_in, self.w0_out
        else:
            self.w_in = self.clock.uniform("starting input weights", -0.1, 0.1, self.w_in.shape)
            self.w_out = self.clock.uniform("starting output weights", -0.1, 0.1, self.w_out.shape)

    def step(self, x: Value) -> Value:
        self.h = tanh(self.w_in @ x + self.bias)
        self.y = tanh(self.w_out @ self.h + self.bias_out)
        at_hidden = releases(x, self.modulator_in, self.window_in)
        at_output = releases(self.h, self.modulator, self.window)
        anywhere = at_hidden | at_output | releases(self.y, self.modulator_out, self.window_out)
        self.modulators = anywhere
        if self.settings.reach == "global":
            at_hidden = at_output = anywhere
        self.w_in = self._rearranged(self.w_in, self.rates_in, at_hidden, x, self.h)
        self.w_out = self._rearranged(self.w_out, self.rates_out, at_output, self.h, self.y)
        return self.y

    def _rearranged(self, w: Value, rates: Value, present: Value, pre: Value, post: Value) -> Value:
        first, second = present
        rate = where(second, where(first, rates[3], rates[2]), where(first, rates[1], rates[0]))
        limit = self.settings.weight_limit
        return clip(w + rate * post[:, None] * pre, -limit, limit)

    def portrait(self) -> Portrait:
        portrait = layered_portrait(self.y, self.h, self.w_out, self.w_in)
        return portrait._replace(modulators=self.modulators)


def _secretion_genes(layer: Axis) -> tuple[Value, Value]:
    """Each neuron's modulator (none, 1 or 2), and the two ends of its window."""
    return choice(layer, options=3), gene(layer, 2, span=(-1, 1))
