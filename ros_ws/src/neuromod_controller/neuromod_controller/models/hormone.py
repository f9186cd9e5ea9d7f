"""Binary neurons on which one slow signal, released by eating, has several effects."""

from neuromod_controller.models.feedforward import Feedforward
from neuromod_core.lanes import Value, choice, choose, fade, state, where
from neuromod_core.model import Portrait

RETENTION, ACTIVE_LEVEL = 0.995, 0.1
UNMOVED, SENSITISED, FORCED, INVERTED = range(4)  # values of tag


class Hormone(Feedforward):
    """One hormone with a different effect on each interneuron (French and Cañamero 2005).

        y_i = [sum_j w_ij y_j > th_i],    c' = 1 when the eating neuron fires, else 0.995 c

    While c > 0.1 each interneuron obeys its tag: no change, a threshold of th (1 - c / 2), firing
    without input, or y = 1 - y. The effects are as Lo (2012, §3.2.5) reviews them. Our choices: the
    equations; that weights, thresholds (-bias) and tags evolve, as the hand-built wiring is not
    given; and that without an output called `eat`, all outputs at rest count as eating.
    """

    name = "hormone"
    modulatory_state = ("level",)

    def declare(self) -> None:
        super().declare()
        self.tag = choice(self.hidden, options=4)
        self.level = state()

    def step(self, x: Value) -> Value:
        tag = where(self.level > ACTIVE_LEVEL, self.tag, UNMOVED)
        threshold = -self.bias * where(tag == SENSITISED, 1 - 0.5 * self.level, 1)
        fires = self.w_in @ x > threshold
        self.h = choose(tag - SENSITISED, [fires, True, ~fires])
        firing = self.w_out @ self.h > -self.bias_out
        self.y, names = where(firing, 1, -1), self.interface.outputs
        eats = firing[names.index("eat")] if "eat" in names else ~firing.any()
        self.level = where(eats, 1, fade(RETENTION * self.level))
        return self.y

    def portrait(self) -> Portrait:
        return super().portrait()._replace(modulators=self.level[None])
