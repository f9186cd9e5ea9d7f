"""A reactive layer, biased by a second layer that runs on events and not on steps."""

import numpy as np
from pydantic import Field

from neuromod_controller.models.feedforward import layered_portrait
from neuromod_core.lanes import Value, concatenate, gene, one_hot, sigmoid, sqrt, state, tanh, where
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait

WINDOW, MOST_PROTOTYPES, SPAN, FAR = 5, 8, (-5, 5), 1e30


class EchelonSettings(ModelSettings):
    neurons: int = Field(4, ge=1, le=MOST_NEURONS)
    """How many neurons the second echelon has."""
    steadiness: float = Field(0.2, gt=0)
    """The last 5 inputs may become a prototype if on average they lie this near their mean."""
    novelty: float = Field(0.6, gt=0)
    """They do if that mean is also further than this from every prototype so far."""


class Echelons(Model):
    """Two echelons, joined by a classifier and a gate (Bergfeldt and Linåker 2002).

    The classifier keeps the mean of the last 5 inputs as a prototype (up to 8) when they are steady
    and unlike any before. An event is a change of the prototype p nearest to that mean.

        on an event:  h' = sigmoid(w_event p + w h + bias)
        motors = sigmoid(w_in x + bias_out + [gate x + gate_bias > 0] w_out h)

    Outputs are 2 motors - 1. The mechanism is as Lo (2012, §3.2.3) reviews it; the equations are
    our choice. Prototypes form anew in each life, so the second echelon hears the prototype itself,
    which means the same in every life, and not its number.
    """

    name = "echelons"
    settings: EchelonSettings
    modulatory_state = ("h",)

    def declare(self) -> None:
        inputs, outputs, upper = self.inputs, self.outputs, self.layer(self.settings.neurons)
        self.w_in, self.bias_out = gene(outputs, inputs, span=SPAN), gene(outputs, span=SPAN)
        self.w_event, self.w = gene(upper, inputs, span=SPAN), gene(upper, upper, span=SPAN)
        self.bias, self.w_out = gene(upper, span=SPAN), gene(outputs, upper, span=SPAN)
        self.gate, self.gate_bias = gene(inputs, span=SPAN), gene(span=SPAN)
        self.recent, self.prototypes = state(WINDOW, inputs), state(MOST_PROTOTYPES, inputs)
        self.known, self.current = state(), state(MOST_PROTOTYPES)
        self.h, self.y = state(upper), state(outputs)

    def _classify(self, x: Value) -> Value:
        """Learn from the input, and return a mask: there is an event."""
        settings, before = self.settings, self.current
        self.recent = concatenate([self.recent[1:], x[None]])
        mean = self.recent.mean(0)
        is_steady = sqrt(((self.recent - mean) ** 2).sum()).mean() < settings.steadiness
        is_known = np.arange(MOST_PROTOTYPES) < self.known
        squares = where(is_known, ((self.prototypes - mean) ** 2).sum(), FAR)
        is_novel = squares.min() > settings.novelty**2
        added = one_hot(self.known, MOST_PROTOTYPES) & is_steady & is_novel
        self.prototypes = where(added[:, None], mean, self.prototypes)
        self.known += added.any()
        self.current = where(added.any(), added, is_known & (squares == squares.min()))
        return (self.current > before).any()

    def step(self, x: Value) -> Value:
        is_event = self._classify(x)
        heard = self.w_event @ (self.prototypes.T @ self.current)
        self.h = where(is_event, sigmoid(heard + self.w @ self.h + self.bias), self.h)
        advice = where(self.gate @ x + self.gate_bias > 0, self.w_out @ self.h, 0)
        self.y = tanh(0.5 * (self.w_in @ x + self.bias_out + advice))
        return self.y

    def portrait(self) -> Portrait:
        portrait = layered_portrait(self.y, self.h, self.w_out, self.w_event)
        into_upper = concatenate([np.zeros(self.w_out.T.shape), self.w], axis=1)
        assert portrait.weights is not None
        return portrait._replace(
            weights=concatenate([portrait.weights[: len(self.y)], into_upper]),
            input_weights=concatenate([self.w_in, self.w_event]),
        )
