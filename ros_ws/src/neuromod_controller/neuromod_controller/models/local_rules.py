"""Plasticity without modulation: each synapse follows its own evolved Hebbian rule."""

from pydantic import Field

from neuromod_core.lanes import (
    Like,
    Value,
    choice,
    choose,
    clip,
    concatenate,
    derived,
    fade,
    sigmoid,
    state,
    tanh,
    where,
)
from neuromod_core.model import MOST_NEURONS, Model, NetworkSettings, Portrait, joined

RATE_STEP, FIRST_WEIGHTS, CALM = 0.3, 0.1, (0.2, 0.8)


class LocalSettings(NetworkSettings):
    neurons: int = Field(4, ge=1, le=MOST_NEURONS)
    """How many neurons there are. The first ones are the outputs."""
    gain: float = Field(12, gt=0, le=1000)
    """The slope of the sigmoid, and so how far a weight of at most 1 can move a neuron."""


class LocalRules(Model):
    """Each synapse evolves its sign, its rate and one of four rules (Floreano and Mondada 1996).

        y_i' = sigmoid(gain sum_j sign_ij w_ij x_j),    w_ij += rate_ij rule_ij,    w in [0, 1]
        Hebbian: (1 - w) x y               postsynaptic: (1 - w) x y + w (x - 1) y
        presynaptic: (1 - w) x y + w x (y - 1)
        covariance: F (1 - w) if F > 0, else F w,    F = tanh(2 - 4 |x - y|)

    The rate is 0, 0.3, 0.6 or 0.9, and each life draws the weights from [0, 0.1]. The rules are
    recalled from the paper. Our choices: x is the neurons, the inputs clipped to [0, 1] and a
    constant 1; the gain; y is the new output; outputs are 2 y - 1.
    """

    name = "local-rules"
    settings: LocalSettings
    modulatory_state = ("w",)

    def declare(self) -> None:
        neurons = self.network(self.settings.neurons)
        synapses = neurons, joined(neurons, self.inputs, 1)
        self.excites = choice(*synapses, options=2)
        self.speed, self.rule = choice(*synapses, options=4), choice(*synapses, options=4)
        self.sign, self.rate = derived(*synapses), derived(*synapses)
        self.w, self.y = state(*synapses), state(neurons)

    def decode(self) -> None:
        self.sign, self.rate = 2 * self.excites - 1, RATE_STEP * self.speed

    def reset(self) -> None:
        self.w = self.clock.uniform("starting weights", 0, FIRST_WEIGHTS, self.w.shape)

    def _urgency(self) -> Like:
        """Return what multiplies the learning of each neuron's synapses."""
        return 1

    def step(self, x: Value) -> Value:
        w, pre = self.w, concatenate([self.y, clip(x, 0, 1), 1])
        self.y = sigmoid(self.settings.gain * ((self.sign * w) @ pre))
        post = self.y[:, None]
        both, alike = pre * post, tanh(2 - 4 * abs(pre - post))
        # The first three rules all reduce to x y - w z.
        change = both - w * choose(self.rule, [both, post, pre])
        change = where(self.rule == 3, alike * where(alike > 0, 1 - w, w), change)
        self.w = fade(clip(w + self.rate * self._urgency() * change, 0, 1))
        return 2 * self.y[: len(self.outputs)] - 1

    def portrait(self) -> Portrait:
        weights, count = self.sign * self.w, len(self.y)
        return Portrait(2 * self.y - 1, weights[:, :count], input_weights=weights[:, count:-1])


class LocalHomeostatic(LocalRules):
    """Local rules that act only while their neuron fires too much or too little (Di Paolo 2000).

    The idea is as Lo (2012, §3.3) reviews it. Our choice: the rules of `local-rules`, multiplied by
    how far y lies outside [0.2, 0.8].
    """

    name = "local-homeostatic"

    def _urgency(self) -> Like:
        return abs(self.y - clip(self.y, *CALM))[:, None]
