"""A plain recurrent network, of the kind that gradient-estimating searches suit."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_core.lanes import Value, concatenate, fade, gene, state, tanh
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait

INPUT_GAIN, INPUT_MIDDLE = 2, 0.25


class ElmanSettings(ModelSettings):
    neurons: int = Field(16, ge=1, le=MOST_NEURONS)
    """How many hidden neurons there are."""
    weight_limit: float = Field(4, gt=0, le=1000)
    """Weights and biases lie within ± this."""
    slow: int = Field(0, ge=0, le=MOST_NEURONS)
    """How many of the neurons are leaky integrators, with time constants from 4 to 40 steps."""


class Elman(Model):
    """A recurrent tanh layer with a layer of outputs (Elman 1990).

        h <- h + (tanh(w h + w_in 2 (x - 1/4) + bias) - h) / tau,    y = tanh(w_out h + bias_out)

    Our choices: tanh for the logistic function; centred inputs, since proximities are mostly
    small; and slow neurons, which give a search memory from its first generation. All others have
    tau = 1.
    """

    name = "elman"
    settings: ElmanSettings

    def declare(self) -> None:
        hidden, limit = self.layer(self.settings.neurons), self.settings.weight_limit
        self.w = gene(hidden, hidden, span=(-limit, limit))
        self.w_in = gene(hidden, self.inputs, span=(-limit, limit))
        self.bias = gene(hidden, span=(-limit, limit))
        self.w_out = gene(self.outputs, hidden, span=(-limit, limit))
        self.bias_out = gene(self.outputs, span=(-limit, limit))
        self.h, self.y = state(hidden), state(self.outputs)  # y is kept only to be looked at

    def step(self, x: Value) -> Value:
        sensed = self.w_in @ (INPUT_GAIN * (x - INPUT_MIDDLE))
        self.h = fade(
            self.h + self._rates() * (tanh(self.w @ self.h + sensed + self.bias) - self.h)
        )
        self.y = tanh(self.w_out @ self.h + self.bias_out)
        return self.y

    def _rates(self) -> NDArray[np.float64]:
        """Return 1 / tau. Neighbours share one, as they are twins if the network is mirrored."""
        pairs = np.arange(self.settings.neurons) // 2
        slow_pairs = -(-self.settings.slow // 2)
        return np.append(np.geomspace(1 / 40, 1 / 4, slow_pairs), 1)[np.minimum(pairs, slow_pairs)]

    def portrait(self) -> Portrait:
        into = concatenate([self.w_out, self.w])
        activity = concatenate([self.y, self.h])
        return Portrait(activity, concatenate([0 * activity[:, None] * self.y, into], axis=1))
