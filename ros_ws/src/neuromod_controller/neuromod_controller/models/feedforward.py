"""The memoryless control."""

import numpy as np
from pydantic import Field

from neuromod_core.lanes import Value, concatenate, gene, state, tanh
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait


class LayeredSettings(ModelSettings):
    neurons: int = Field(4, ge=1, le=MOST_NEURONS)
    """How many hidden neurons there are."""
    weight_limit: float = Field(5, gt=0, le=1000)
    """Weights and biases lie within ± this."""


def layered_portrait(outputs: Value, hidden: Value, w_out: Value, w_in: Value) -> Portrait:
    """Return the portrait of an output layer that is fed by a hidden one."""
    count = len(outputs) + len(hidden)
    from_hidden = concatenate([w_out, np.zeros((len(hidden), len(hidden)))])
    return Portrait(
        concatenate([outputs, hidden]),
        concatenate([np.zeros((count, len(outputs))), from_hidden], axis=1),
        input_weights=concatenate([np.zeros((len(outputs), w_in.shape[1])), w_in]),
    )


class Feedforward(Model):
    """One hidden layer and no memory: the output depends on the present input alone.

    h = tanh(w_in x + bias),    y = tanh(w_out h + bias_out)
    """

    name = "feedforward"
    settings: LayeredSettings

    def declare(self) -> None:
        hidden, limit = self.layer(self.settings.neurons), self.settings.weight_limit
        self.hidden = hidden
        self.w_in = gene(hidden, self.inputs, span=(-limit, limit))
        self.bias = gene(hidden, span=(-limit, limit))
        self.w_out = gene(self.outputs, hidden, span=(-limit, limit))
        self.bias_out = gene(self.outputs, span=(-limit, limit))
        self.h, self.y = state(hidden), state(self.outputs)  # kept only to be looked at

    def step(self, x: Value) -> Value:
        self.h = tanh(self.w_in @ x + self.bias)
        self.y = tanh(self.w_out @ self.h + self.bias_out)
        return self.y

    def portrait(self) -> Portrait:
        return layered_portrait(self.y, self.h, self.w_out, self.w_in)
