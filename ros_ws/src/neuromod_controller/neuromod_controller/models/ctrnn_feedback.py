"""A CTRNN with a feedback unit on each neuron, which widens the range of stable weights."""

from pydantic import Field

from neuromod_core.lanes import Value, fade, gene, state, tanh
from neuromod_core.model import Model, NetworkSettings, Portrait


class FeedbackSettings(NetworkSettings):
    feedback: float = Field(1, ge=0, le=100)
    """The weight wh between a neuron and its feedback unit. The source's study uses 4."""
    weight_limit: float = Field(4, gt=0, le=1000)
    """Weights and biases lie within ± this."""
    dt: float = Field(0.5, gt=0, le=1)
    """The Euler step per control period. Above 2 / (1 + feedback²) the loop rings by itself."""


class FeedbackCtrnn(Model):
    """A tanh CTRNN whose neurons are each held back by a homeostatic unit (Buckley 2008, §11.2).

        dy_i/dt = -y_i + tanh(sum_j w_ij y_j + bias_i + I_i - wh h_i)
        dh_i/dt = -h_i + tanh(-0.1 h_i + wh y_i)

    Our choices: I = w_in x; and wh = 1 by default, which allows an Euler step of 0.5.
    """

    name = "ctrnn-feedback"
    settings: FeedbackSettings
    modulatory_state = ("h",)

    def declare(self) -> None:
        neurons, limit = self.network(self.settings.neurons), self.settings.weight_limit
        self.w = gene(neurons, neurons, span=(-limit, limit))
        self.w_in = gene(neurons, self.inputs, span=(-limit, limit))
        self.bias = gene(neurons, span=(-limit, limit))
        self.y, self.h = state(neurons), state(neurons)

    def derivative(self, x: Value) -> dict[str, Value]:
        y, h, feedback = self.y, self.h, self.settings.feedback
        return {
            "y": tanh(self.w @ y + self.bias + self.w_in @ x - feedback * h) - y,
            "h": tanh(feedback * y - 0.1 * h) - h,
        }

    def step(self, x: Value) -> Value:
        rates, dt = self.derivative(x), self.settings.dt
        self.y, self.h = fade(self.y + dt * rates["y"]), fade(self.h + dt * rates["h"])
        return self.y[: len(self.outputs)]

    def portrait(self) -> Portrait:
        return Portrait(self.y, self.w, input_weights=self.w_in)
