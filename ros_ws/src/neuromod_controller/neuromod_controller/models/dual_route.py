"""Heerebout and Phaf's foragers: a fast direct route, a slow indirect one, and a context loop."""

import numpy as np
from pydantic import Field

from neuromod_controller.models.feedforward import layered_portrait
from neuromod_core.lanes import Like, Value, concatenate, fade, gene, maximum, state
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait

SPAN = (-10, 10)


def firing(drive: Value) -> Value:
    """u / (1 + u) above 0, and silence below."""
    drive = maximum(drive, 0)
    return drive / (1 + drive)


class DualRouteSettings(ModelSettings):
    neurons: int = Field(4, ge=1, le=MOST_NEURONS)
    """How many hidden neurons there are. The source's networks also have `mirrored: true`."""


class DualRoute(Model):
    """Inputs reach the motors directly, and a step later by a hidden layer (den Dulk et al. 2003).

        o(t) = f(w_direct x(t) + w_out h(t-1) + bias_out)
        h(t) = f(w_in x(t) + bias),    f(u) = u / (1 + u) above 0, else 0

    Outputs are 2 o - 1, and weights lie in ±10. The layout is Heerebout and Phaf's; f and the
    number of hidden neurons are our choice. Mirrored on `foraging`, it has 19 genes.
    """

    name = "dual-route"
    settings: DualRouteSettings

    def declare(self) -> None:
        self.hidden = hidden = self.layer(self.settings.neurons)
        self.w_direct = gene(self.outputs, self.inputs, span=SPAN)
        self.w_out = gene(self.outputs, hidden, span=SPAN)
        self.bias_out = gene(self.outputs, span=SPAN)
        self.w_in, self.bias = gene(hidden, self.inputs, span=SPAN), gene(hidden, span=SPAN)
        self.h, self.o = state(hidden), state(self.outputs)

    def _hidden(self, drive: Value) -> None:
        self.h = firing(drive)

    def step(self, x: Value) -> Value:
        self.o = firing(self.w_direct @ x + self.w_out @ self.h + self.bias_out)
        self._hidden(self.w_in @ x + self.bias)
        return 2 * self.o - 1

    def portrait(self) -> Portrait:
        portrait = layered_portrait(self.o, self.h, self.w_out, self.w_in)
        return portrait._replace(input_weights=concatenate([self.w_direct, self.w_in]))


class ContextSettings(DualRouteSettings):
    loop_delay: int = Field(1, ge=1, le=2)
    """Steps round the context loop. Negative feedback oscillates with twice this period."""


class DualRouteContext(DualRoute):
    """The dual route with a context layer, which lets it oscillate (Heerebout and Phaf 2010).

        h(t) = f(w_in x(t) + w_back c(t-1) + bias)
        c(t) = f(w_context h(t) + bias_context)

    The rest is `dual-route`. Our choice: the loop takes one step, so that negative feedback gives
    the published period of 2. Mirrored on `foraging`, it has 37 genes.
    """

    name = "dual-route-context"
    settings: ContextSettings
    modulatory_state = ("c",)

    def declare(self) -> None:
        super().declare()
        hidden = self.hidden
        self.w_back = gene(hidden, hidden, span=SPAN)
        self.w_context = gene(hidden, hidden, span=SPAN)
        self.bias_context = gene(hidden, span=SPAN)
        self.c = state(hidden)

    def _hidden(self, drive: Value) -> None:
        before, self.h = self.h, fade(firing(drive + self.w_back @ self.c))
        heard = self.h if self.settings.loop_delay == 1 else before
        self.c = firing(self.w_context @ heard + self.bias_context)

    def portrait(self) -> Portrait:
        motors, count = len(self.o), len(self.h)
        rows: list[list[Like]] = [
            [np.zeros((motors, motors)), self.w_out, np.zeros((motors, count))],
            [np.zeros((count, motors + count)), self.w_back],
            [np.zeros((count, motors)), self.w_context, np.zeros((count, count))],
        ]
        return Portrait(
            concatenate([self.o, self.h, self.c]),
            concatenate([concatenate(row, axis=1) for row in rows]),
            input_weights=concatenate([self.w_direct, self.w_in, np.zeros(self.w_in.shape)]),
        )
