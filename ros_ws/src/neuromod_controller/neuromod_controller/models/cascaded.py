"""Sequential cascaded networks, in which one network writes the weights of another."""

from typing import ClassVar

from pydantic import Field

from neuromod_core.lanes import Value, concatenate, gene, state, tanh, where
from neuromod_core.model import Model, ModelSettings, Portrait, joined


class CascadedSettings(ModelSettings):
    neurons: int = Field(2, ge=1, le=32)
    """How many state units there are."""
    weight_limit: float = Field(5, gt=0, le=1000)
    """The context network's weights lie within ± this."""


class Scn(Model):
    """A function network whose weights a context network rewrites in every step (Ziemke 1999).

        (motors, s) = sigmoid(W [x; 1]),    then    W' = V [s; 1]

    Only V evolves, and W starts as its bias column. The mechanism is as Lo (2012, §3.2.3) reviews
    it; this smallest form is our choice. Outputs are 2 motors - 1.
    """

    name = "scn"
    settings: CascadedSettings
    modulatory_state = ("w",)
    deciders: ClassVar[int] = 0

    def declare(self) -> None:
        states, limit = self.layer(self.settings.neurons), self.settings.weight_limit
        units, sources = joined(self.outputs, states, self.deciders), joined(self.inputs, 1)
        self.context = gene(joined(states, 1), units, sources, span=(-limit, limit))
        self.w, self.units = state(units, sources), state(units)

    def reset(self) -> None:
        self.w = self.context[-1]

    def step(self, x: Value) -> Value:
        self.units = tanh(0.5 * (self.w @ concatenate([x, 1])))
        states = 0.5 + 0.5 * self.units[len(self.outputs) :][: self.settings.neurons]
        written = (self.context[:-1] * states[:, None, None]).sum(0) + self.context[-1]
        self.w = where(self.units[-1] > 0, written, self.w) if self.deciders else written
        return self.units[: len(self.outputs)]

    def portrait(self) -> Portrait:
        return Portrait(self.units, input_weights=self.w[:, :-1])


class Escn(Scn):
    """An SCN that keeps its weights until a decision unit fires (Ziemke and Thieme 2002).

        (motors, s, d) = sigmoid(W [x; 1]),    then    W' = V [s; 1] if d > 0.5, else W

    So it can remember for any length of time. The rest is as in `scn`.
    """

    name = "escn"
    deciders = 1
