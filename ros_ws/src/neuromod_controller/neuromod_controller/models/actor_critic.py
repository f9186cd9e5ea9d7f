"""An actor-critic, in which the error of a reward prediction is the global signal."""

from pydantic import Field

from neuromod_core.lanes import Value, as_value, clip, log, maximum, state, where
from neuromod_core.model import Model, ModelSettings, Portrait

LIMIT = 1000  # on values and preferences, which features that overlap could else drive to infinity


class ActorCriticSettings(ModelSettings):
    discount: float = Field(0.9, ge=0, le=1)
    """What a reward is worth one step earlier."""
    critic_rate: float = Field(0.4, ge=0, le=1)
    """How fast values learn."""
    actor_rate: float = Field(0.3, ge=0, le=10)
    """How fast preferences learn."""


class ActorCritic(Model):
    """Temporal-difference learning at the level of rates (after Potjans et al. 2009).

        delta = r + 0.9 V(s') - V(s),    V(s) += 0.4 delta,    pref(s, a) += 0.3 delta

    r is the input `reward`, and the other inputs are the state s. The action a is drawn from the
    softmax of the preferences; its output is 1 and the others' -1. Nothing evolves. The source uses
    spiking neurons, and this form is our choice. V and pref are linear in s, with steps scaled down
    by |s|² above 1, so inputs of which one is on at a time make the usual table. A trial's last
    state has no successor.
    """

    name = "actor-critic"
    needs = ("reward",)
    settings: ActorCriticSettings
    modulatory_state = ("values", "preferences")

    def declare(self) -> None:
        features, self.seen = self.inputs_except("reward")
        self.values, self.preferences = state(features), state(self.outputs, features)
        self.s, self.action = state(features), state(self.outputs)
        self.delta, self.trial_is_new = state(), state()

    def reset_trial(self) -> None:
        self.trial_is_new += 1

    def step(self, x: Value) -> Value:
        settings, reward, s = self.settings, self.named_inputs(x, "reward")[0], x[self.seen]
        future = where(self.trial_is_new > 0, 0, settings.discount * (self.values @ s))
        self.delta = reward + future - self.values @ self.s
        credit = self.s * (self.delta / maximum(self.s @ self.s, 1))
        self.values = clip(self.values + settings.critic_rate * credit, -LIMIT, LIMIT)
        change = (settings.actor_rate * self.action)[:, None] * credit
        self.preferences = clip(self.preferences + change, -LIMIT, LIMIT)
        # The largest of the preferences plus Gumbel noise is a draw from their softmax.
        luck = self.clock.uniform("action", 0, 1, self.action.shape)
        urges = self.preferences @ s - log(-log(luck))
        self.s, self.action, self.trial_is_new = s, urges == urges.max(), as_value(0)
        return 2 * self.action - 1

    def portrait(self) -> Portrait:
        sensing, level = self.among_inputs(self.preferences, self.seen), clip(abs(self.delta), 0, 1)
        return Portrait(self.action, modulators=level[None], input_weights=sensing)
