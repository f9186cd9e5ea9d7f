"""Niv's bee: one neuron that learns to predict nectar."""

from pydantic import Field

from neuromod_controller.models.plasticity import abcd
from neuromod_core.errors import blaming
from neuromod_core.lanes import Value, choice, clip, gene, stack, state, tanh, where
from neuromod_core.model import Model, ModelSettings, Portrait

SILENT = 1e-6  # an input below this counts as zero


class NivSettings(ModelSettings):
    colours: tuple[str, ...] | None = Field(None, min_length=1)
    """The inputs that the neuron sees; null means all but `reward` and `landed`."""


class NivBee(Model):
    """One linear unit on colours X and their changes, with heterosynaptic rules (Niv et al. 2002).

        P = R + sum_c W_c X_c + sum_c W'_c (X_c(t) - X_c(t-1)),    R = the input `reward`
        chance of re-orienting = 1 / (1 + exp(m P + b))
        W_c += eta (A X_c P + B X_c + C P + D), within ±1;    W' likewise, with its own A to D

    Genes say which synapses exist, and whether a group learns only while the other group, or R, is
    active. The equations are recalled from the paper. Our choices: the bee sees nothing while the
    input `landed` is on; the output is twice the chance less 1; each output has its own unit.
    """

    name = "niv"
    needs = ("reward",)
    settings: NivSettings
    modulatory_state = ("w",)

    def declare(self) -> None:
        names = self.interface.input_names
        colours = self.settings.colours or [n for n in names if n not in ("reward", "landed")]
        with blaming("controller.colours"):
            kept = set(map(self.interface.position_of, colours))
        seen, self.seen = self.inputs_except(*(n for i, n in enumerate(names) if i not in kept))
        self.w0 = gene(2, self.outputs, seen, span=(-1, 1))  # the colours, then their changes
        self.exists = choice(2, self.outputs, seen, options=2)
        self.rules, self.eta = gene(2, 4, span=(-1, 1)), gene(span=(0, 1))
        self.waits_for_other, self.waits_for_reward = choice(2, options=2), choice(2, options=2)
        self.slope, self.offset = gene(span=(5, 45)), gene(span=(0, 5))
        self.w, self.view, self.p = state(2, self.outputs, seen), state(seen), state(self.outputs)

    def reset(self) -> None:
        self.w = self.w0 * self.exists

    def reset_trial(self) -> None:
        self.view *= 0

    def step(self, x: Value) -> Value:
        reward, view = self.named_inputs(x, "reward")[0], x[self.seen]
        if "landed" in self.interface.input_names:
            view = where(self.named_inputs(x, "landed") > 0.5, 0, view)
        groups, self.view = stack([view, view - self.view]), view
        self.p = reward + self.w[0] @ groups[0] + self.w[1] @ groups[1]
        other_is_silent = abs(groups).max()[::-1] < SILENT
        waits = (self.waits_for_other > 0) & other_is_silent
        waits |= (self.waits_for_reward > 0) & (abs(reward) < SILENT)
        rates = where(waits, 0, self.eta)
        change = stack([abcd(self.rules[g], rates[g], groups[g], self.p) for g in range(2)])
        self.w = clip(self.w + self.exists * change, -1, 1)
        return -tanh(0.5 * (self.slope * self.p + self.offset))

    def portrait(self) -> Portrait:
        sensing = self.among_inputs(self.w[0] + self.w[1], self.seen)
        return Portrait(clip(self.p, -1, 1), input_weights=sensing)
