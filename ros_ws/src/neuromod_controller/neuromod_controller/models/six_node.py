"""Two rival circuits of three neurons, in which oscillation lets a new winner take over."""

import numpy as np

from neuromod_controller.models.dual_route import firing
from neuromod_core.errors import InputError
from neuromod_core.lanes import Like, Value, as_value, derived, fade, gene, stack, state
from neuromod_core.model import Model, ModelSettings, Portrait

# Input to N1, N2 to N1, N5 to N1, N1 to N2, N3 to N2 and N2 to N3. The other side mirrors them.
NOMINAL = np.array([2, 2, -8, 4, -10, 8])


class SixNodeSettings(ModelSettings):
    oscillates: bool = True
    """If false, the inhibitory neurons N3 and N6 are left out: the control that stays locked."""


class SixNode(Model):
    """Heerebout and Phaf's competitive circuit (2010), with each weight evolved within ±20%.

        N1 = f(2 Ia + 2 N2 - 8 N5)    N2 = f(4 N1 - 10 N3)    N3 = f(8 N2)
        N4 = f(2 Ib + 2 N5 - 8 N2)    N5 = f(4 N4 - 10 N6)    N6 = f(8 N5)

    All six update at once, with the f of `dual-route`. Ia and Ib are the first two inputs. The
    first output is the larger of N1 and N2, and the second that of N4 and N5. The wiring is the
    source's; it gives no weights, so those are our choice.
    """

    name = "six-node"
    settings: SixNodeSettings

    def declare(self) -> None:
        if len(self.inputs) < 2 or len(self.outputs) != 2:
            raise InputError("controller.model: six-node needs two inputs and two outputs")
        self.scales = gene(len(NOMINAL), span=(0.8, 1.2))
        self.strengths = derived(len(NOMINAL))
        self.n = state(3, 2)  # [N1, N4], [N2, N5], [N3, N6]

    def decode(self) -> None:
        self.strengths = self.scales * NOMINAL * (self.settings.oscillates | (np.arange(6) < 5))

    def step(self, x: Value) -> Value:
        self.n = fade(firing(self._drives(x[:2], self.n)))
        return self.n[:2].max(0)

    def _drives(self, x: Like, n: Like) -> Value:
        sense, support, rivalry, relay, damping, trigger = self.strengths
        first, second, third = as_value(n)
        contest = sense * x + support * second + rivalry * second[::-1]
        return stack([contest, relay * first + damping * third, trigger * second])

    def portrait(self) -> Portrait:
        weights = stack([self._drives(0, one).reshape(6) for one in np.eye(6).reshape(6, 3, 2)]).T
        sensing = self.strengths[0] * np.eye(6, len(self.inputs)) * (np.arange(6) < 2)[:, None]
        return Portrait(self.n.reshape(6), weights, input_weights=sensing)
