"""A model to make your own. Check it, evolve it and test the champion with:

    neuromod check ./mine.py:Mine
    neuromod evolve tmaze-light-ctrnn --set controller.model=./mine.py:Mine --out my-run
    neuromod evaluate my-run --plugin mine.py

The methods are traced once and compiled, so write maths for one robot, as in NumPy, with the
functions of `neuromod_core.lanes`. Use `where(condition, a, b)` in place of `if`.
"""

from pydantic import Field

from neuromod_core.lanes import Value, fade, gene, sigmoid, state, tanh
from neuromod_core.model import Model, NetworkSettings, Portrait


class MineSettings(NetworkSettings):
    weight_limit: float = Field(4, gt=0, le=1000)
    """Weights lie within ± this. An experiment sets it as controller.weight_limit."""


class Mine(Model):
    """A recurrent network in which one slow hormone scales the gain of every neuron.

    y' = tanh((1 + receptor h) (w y + w_in x) + bias)
    h' = h + (sigmoid(secretion . y) - h) / tau
    """

    settings: MineSettings

    def declare(self) -> None:
        neurons, limit = self.network(self.settings.neurons), self.settings.weight_limit
        # Genes evolve, and are constant in life.
        self.w = gene(neurons, neurons, span=(-limit, limit))
        self.w_in = gene(neurons, self.inputs, span=(-limit, limit))
        self.bias = gene(neurons, span=(-limit, limit))
        self.secretion = gene(neurons, span=(-limit, limit))
        self.receptor = gene(neurons, span=(-1, 1))
        self.tau = gene(span=(1, 100), log=True)
        # State changes in life. It starts at zero, unless you set it in a reset() method.
        self.y, self.hormone = state(neurons), state()

    def step(self, x: Value) -> Value:
        gain = 1 + self.receptor * self.hormone
        change = (sigmoid(self.secretion @ self.y) - self.hormone) / self.tau
        self.hormone = fade(self.hormone + change)
        self.y = tanh(gain * (self.w @ self.y + self.w_in @ x) + self.bias)
        return self.y[: len(self.outputs)]  # each in [-1, 1]

    def portrait(self) -> Portrait:
        """What `neuromod watch` and reports draw."""
        return Portrait(self.y, self.w, modulators=self.hormone[None], input_weights=self.w_in)
