"""The DRNN for legged robots, in which the concentrations of modulators move weights directly."""

from typing import Literal

from pydantic import Field

from neuromod_controller.models.drnn import in_window
from neuromod_controller.models.feedforward import Feedforward, LayeredSettings, layered_portrait
from neuromod_core.lanes import (
    Value,
    choice,
    clip,
    concatenate,
    derived,
    gene,
    one_hot,
    state,
    tanh,
)
from neuromod_core.model import Portrait, joined

MODULATORS = 4


class ConcentrationSettings(LayeredSettings):
    emission: Literal["activity", "evolved"] = "activity"
    """How much a neuron releases inside its window: the size of its activity, or a gene."""
    fastest_rate: float = Field(0.5, gt=0, le=100)
    """The largest learning rate eta."""


class ConcentrationDrnn(Feedforward):
    """Three layers whose synapses have receptors for four modulators (Fujii et al. 2001).

        a_i  = tanh(sum_j w_ij a_j + bias_i);    the first layer is the inputs
        c_k  = sum of |a_n| over the neurons of modulator k whose activity is inside their window
        w_ij' = clip(w_ij + eta sum_k r_ijk c_k, -5, 5),    r in {-1, 0, +1}

    The mechanism is as Lo (2012, §3.2.2) reviews it; the equations are our choice. So is that the
    starting weights evolve.
    """

    name = "drnn-concentration"
    settings: ConcentrationSettings
    modulatory_state = ("now_in", "now_out")

    def declare(self) -> None:
        super().declare()
        inputs, hidden, outputs = self.inputs, self.hidden, self.outputs
        everyone = joined(inputs, hidden, outputs)
        self.modulator = choice(everyone, options=MODULATORS + 1)  # the last option is none
        self.window = gene(everyone, 2, span=(-1, 1))
        if self.settings.emission == "evolved":
            self.dose = gene(everyone, span=(0, 1))
        self.receptors_in = choice(hidden, inputs, MODULATORS, options=3)  # -1, 0, +1
        self.receptors_out = choice(outputs, hidden, MODULATORS, options=3)
        self.eta = gene(span=(0, self.settings.fastest_rate))
        self.emits = derived(MODULATORS, everyone)
        self.rates_in = derived(hidden, inputs, MODULATORS)
        self.rates_out = derived(outputs, hidden, MODULATORS)
        self.now_in, self.now_out = state(hidden, inputs), state(outputs, hidden)
        self.levels = state(MODULATORS)

    def decode(self) -> None:
        self.emits = one_hot(self.modulator, MODULATORS).T
        self.rates_in = self.eta * (self.receptors_in - 1)
        self.rates_out = self.eta * (self.receptors_out - 1)

    def reset(self) -> None:
        self.now_in, self.now_out = self.w_in, self.w_out

    def step(self, x: Value) -> Value:
        self.h = tanh(self.now_in @ x + self.bias)
        self.y = tanh(self.now_out @ self.h + self.bias_out)
        activity, limit = concatenate([x, self.h, self.y]), self.settings.weight_limit
        dose = self.dose if self.settings.emission == "evolved" else abs(activity)
        self.levels = self.emits @ (dose * in_window(activity, self.window))
        self.now_in = clip(self.now_in + self.rates_in @ self.levels, -limit, limit)
        self.now_out = clip(self.now_out + self.rates_out @ self.levels, -limit, limit)
        return self.y

    def portrait(self) -> Portrait:
        portrait = layered_portrait(self.y, self.h, self.now_out, self.now_in)
        return portrait._replace(modulators=tanh(self.levels))
