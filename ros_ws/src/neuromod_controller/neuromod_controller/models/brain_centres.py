"""Three modulatory centres of the vertebrate brain that teach a robot what to find and flee."""

import numpy as np
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.lanes import Value, clip, concatenate, sigmoid, stack, state
from neuromod_core.model import Model, ModelSettings, Portrait

FIND, FLEE, VTA, RAPHE, FOREBRAIN = range(5)
FIRST_WEIGHT, LEARNING, POTENTIATION_LEVEL, FORGETTING, RIVALRY = 0.1, 0.05, 0.3, 0.0005, -0.5
DRIVERS = np.array([[1, -1], [-1, 1], [1, -1], [-1, 1], [1, 1]])  # from good, and from bad


class CentreSettings(ModelSettings):
    driver_weight: float = Field(4, gt=0, le=100)
    """The weight of `good` and `bad`. At 1 they cannot overrule what has been learnt."""


class BrainCentres(Model):
    """Dopamine, serotonin and acetylcholine centres that gate learning (Cox and Krichmar 2009).

        s_i' = s_i / 2 + sigmoid(8 (I_i - 0.5)) / 2,    N = s_VTA + s_raphe + s_forebrain
        w_ij += 0.05 N s_j (s_i - 0.3) + 0.0005 (0.1 - w_ij), within [0, 1]

    The input `good` excites Find and the VTA and inhibits Flee and the raphe; `bad` does the
    reverse; both excite the forebrain. Every other input is a colour with a unit of its own, whose
    links to those four learn. 1 + N scales the colours' drive on the two actions, and their mutual
    inhibition of 0.5. The outputs are 2 s - 1 of Find and Flee, and nothing evolves. The anatomy is
    as Lo (2012, §3.2.7) reviews it; the equations are our choice.
    """

    name = "brain-centres"
    needs = ("good", "bad")
    settings: CentreSettings
    modulatory_state = ("w",)

    def declare(self) -> None:
        if len(self.outputs) != 2 or self.settings.mirrored:
            raise InputError(
                "controller: brain-centres has two outputs, find and flee, not mirrored"
            )
        colours, self.seen = self.inputs_except(*self.needs)
        self.s, self.colours, self.w = state(5), state(colours), state(FOREBRAIN, colours)

    def reset(self) -> None:
        self.w += FIRST_WEIGHT

    def step(self, x: Value) -> Value:
        s, colours = self.s, self.colours
        level, learnt = s[VTA:].sum(), self.w @ colours
        actions = (1 + level) * (learnt[:VTA] + RIVALRY * s[[FLEE, FIND]])
        driven = self.settings.driver_weight * DRIVERS @ self.named_inputs(x, *self.needs)
        self.s = _relaxed(s, concatenate([actions, learnt[VTA:], 0]) + driven)
        self.colours = _relaxed(colours, x[self.seen])
        hebbian = (LEARNING * level * (s[:FOREBRAIN] - POTENTIATION_LEVEL))[:, None] * colours
        self.w = clip(self.w + hebbian + FORGETTING * (FIRST_WEIGHT - self.w), 0, 1)
        return 2 * self.s[:VTA] - 1

    def portrait(self) -> Portrait:
        sensing = self.among_inputs(stack([*self.w, 0]), self.seen)
        return Portrait(self.s, modulators=self.s[VTA:], input_weights=sensing)


def _relaxed(s: Value, drive: Value) -> Value:
    return 0.5 * s + 0.5 * sigmoid(8 * (drive - 0.5))
