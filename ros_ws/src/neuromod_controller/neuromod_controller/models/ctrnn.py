"""Continuous-time recurrent neural networks."""

from typing import Literal

from pydantic import Field

from neuromod_core.lanes import Value, derived, fade, gene, sigmoid, state, tanh
from neuromod_core.model import Model, NetworkSettings, Portrait


class CtrnnSettings(NetworkSettings):
    form: Literal["beer", "buckley"] = "beer"
    """beer: sigmoid outputs of leaky states. buckley: leaky outputs of a tanh."""
    weight_limit: float | None = Field(None, gt=0, le=1000)
    """Weights lie within ± this; null means 16 in Beer's form and 1 in Buckley's."""
    slowest: float | None = Field(None, ge=1, le=1e5)
    """The longest time constant in steps; null means 50 in Beer's form and 20 in Buckley's."""
    dt: float = Field(1, gt=0, le=1)
    """The Euler step per control period. The shortest time constant is 1."""
    start_noise: float = Field(0, ge=0, le=1)
    """Each life starts from random states within ± this. Buckley's pattern task uses 1."""
    centre_crossing: bool = False
    """Give the first generation the biases that put every neuron at its steepest point."""
    mean_input: float = Field(0, ge=-1000, le=1000)
    """The usual size of an input, which centre-crossing biases also cancel."""


class Ctrnn(Model):
    """A fully connected CTRNN, in Beer's form or in Buckley's.

    Beer (1995), with outputs 2 o - 1:

        tau_i ds_i/dt = -s_i + sum_j w_ij o_j + I_i,    o_j = sigmoid(s_j + bias_j)

    Buckley (2008, Eq. 8.11), with outputs y:

        tau_i dy_i/dt = -y_i + tanh(gain_i sum_j w_ij y_j + bias_i + I_i)

    Our choices: I = w_in x, with weights in ±4 in Buckley's form; one forward Euler step per
    control period; the evolved gain, which makes tau = 1 equal `nogas`; and time constants searched
    on a logarithmic scale in Beer's form. Centre-crossing biases (Mathayomchan and Beer 2002) are
    -sum_j w_ij / 2 in Beer's form and 0 in Buckley's, clipped to the range of biases.
    """

    name = "ctrnn"
    settings: CtrnnSettings

    def declare(self) -> None:
        settings, neurons = self.settings, self.network(self.settings.neurons)
        self.is_beer = settings.form == "beer"
        limit = settings.weight_limit or (16 if self.is_beer else 1)
        drive_limit = limit if self.is_beer else 4 * limit
        self.neurons, self.limit, self.drive_limit = neurons, limit, drive_limit
        self.w = gene(neurons, neurons, span=(-limit, limit))
        self.w_in = gene(neurons, self.inputs, span=(-drive_limit, drive_limit))
        self.bias = gene(neurons, span=(-drive_limit, drive_limit))
        slowest = settings.slowest or (50 if self.is_beer else 20)
        self.tau = gene(neurons, span=(1, slowest), log=self.is_beer)
        if not self.is_beer:
            self.gain = gene(neurons, span=(-4, 4))
        self.rate = derived(neurons)
        self.s = state(neurons)

    def initialise(self) -> None:
        if self.settings.centre_crossing:
            sensed = self.settings.mean_input * self.w_in.sum()
            self.bias = -sensed - (self.w.sum() / 2 if self.is_beer else 0)

    def decode(self) -> None:
        self.rate = self.settings.dt / self.tau

    def reset(self) -> None:
        noise = self.settings.start_noise
        self.s = self.clock.uniform("starting outputs", -noise, noise, self.s.shape)

    def _live(self) -> tuple[Value, Value]:
        """Return the weights and biases in force, which plasticity may have changed."""
        return self.w, self.bias

    def _pull(self, x: Value) -> Value:
        """Return tau ds/dt."""
        (w, bias), sensed = self._live(), self.w_in @ x
        if self.is_beer:
            return w @ sigmoid(self.s + bias) + sensed - self.s
        return tanh(self.gain * (w @ self.s) + bias + sensed) - self.s

    def derivative(self, x: Value) -> dict[str, Value]:
        return {"s": self._pull(x) / self.tau}

    def step(self, x: Value) -> Value:
        self.s = fade(self.s + self.rate * self._pull(x))
        return self._activity(len(self.outputs))

    def _activity(self, count: int) -> Value:
        _, bias = self._live()
        return tanh(0.5 * (self.s[:count] + bias[:count])) if self.is_beer else self.s[:count]

    def portrait(self) -> Portrait:
        return Portrait(self._activity(len(self.s)), self._live()[0], input_weights=self.w_in)
