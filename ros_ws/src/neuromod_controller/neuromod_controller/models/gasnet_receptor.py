"""The receptor GasNet, in which each neuron decides what the one gas does to it."""

from typing import Literal

from pydantic import Field

from neuromod_controller.models.gasnet import GasNet
from neuromod_controller.models.nogas_classic import GasNetSettings
from neuromod_core.lanes import Value, as_value, choice, maximum, minimum, sign, state, tanh, where

MOST_RETAINED, SWITCH_LEVEL, SWITCH_STEPS = 0.95, 0.5, 20


class ReceptorSettings(GasNetSettings):
    receptors: tuple[Literal["raise", "lower", "retain", "switch"], ...] = Field(
        ("raise",), min_length=1, max_length=4
    )
    """What gas can do: raise or lower the gain, retain activity, or switch tanh for a step."""


class ReceptorGasNet(GasNet):
    """A GasNet with one gas, felt through evolved receptors (Philippides et al. 2005).

    A neuron has none, half or all of each receptor m, and so feels M_im = C_i R_im:

        raise, lower:  k_i = gains[floor(q0_i + M_raise (n - q0_i) - M_lower q0_i)]
        retain:        y_i' = r y_i + (1 - r) tanh(...),    r = min(M_retain, 0.95)
        switch:        sign in place of tanh, for 20 steps after M_switch > 0.5

    The four actions are from later accounts; their formulas are our choice. The rest is `gasnet`.
    """

    name = "gasnet-receptor"
    settings: ReceptorSettings
    gases = 1

    def _declare_gas(self) -> None:
        super()._declare_gas()
        self.actions = sorted(set(self.settings.receptors))
        self.receptors = choice(len(self.actions), self.neurons, options=3)  # in halves
        if "switch" in self.actions:
            self.switched_for = state(self.neurons)

    def step(self, x: Value) -> Value:
        amounts = 0.5 * self._diffuse()[0] * self.receptors
        felt: dict[str, Value] = dict(zip(self.actions, amounts, strict=True))
        drive = self._drive(self._gain(*(felt.get(a, as_value(0)) for a in ("raise", "lower"))), x)
        y = tanh(drive)
        if "switch" in felt:
            left = maximum(self.switched_for - 1, 0)
            self.switched_for = where(felt["switch"] > SWITCH_LEVEL, SWITCH_STEPS, left)
            y = where(self.switched_for > 0, sign(drive), y)
        if "retain" in felt:
            y += minimum(felt["retain"], MOST_RETAINED) * (self.y - y)
        self.y = y
        return y[: len(self.outputs)]
