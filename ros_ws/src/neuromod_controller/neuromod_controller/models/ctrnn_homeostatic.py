"""A CTRNN that pulls its saturated neurons back into their sensitive range."""

from pydantic import Field

from neuromod_controller.models.ctrnn import Ctrnn, CtrnnSettings
from neuromod_core.lanes import Value, clip, state


class HomeostaticSettings(CtrnnSettings):
    calm_band: float = Field(0.5, ge=0, lt=1)
    """No plasticity acts while a neuron's output is in this middle share of its range."""
    bias_time: float = Field(20, ge=1, le=1e9)
    """The time constant of the biases."""
    weight_time: float = Field(40, ge=1, le=1e9)
    """The time constant of the weights, which change in Beer's form only."""


def strain(activity: Value, band: float) -> Value:
    """Return 0 for an activity within ±band, rising to 1 at -1 and falling to -1 at 1."""
    return (clip(activity, -band, band) - activity) * (1 / (1 - band))


class HomeostaticCtrnn(Ctrnn):
    """A CTRNN with homeostatic plasticity (Williams and Noble 2007).

        rho_i = (0.25 - o_i) / 0.25 below o_i = 0.25,    (0.75 - o_i) / 0.25 above 0.75,    else 0
        20 dbias_i/dt = rho_i,    40 dw_ij/dt = rho_i |w_ij|,    within the genes' ranges

    The rule is from the code of Stolting, Beer and Izquierdo (2023). Every trial starts from the
    genes' values. Our choice for Buckley's form: o = (y + 1) / 2, and only the biases change, since
    the rule for weights assumes that outputs are positive.
    """

    name = "ctrnn-homeostatic"
    settings: HomeostaticSettings
    modulatory_state = ("w_now", "bias_now")

    def declare(self) -> None:
        super().declare()
        self.w_now, self.bias_now = state(self.neurons, self.neurons), state(self.neurons)

    def reset(self) -> None:
        super().reset()
        self.reset_trial()

    def reset_trial(self) -> None:
        self.w_now, self.bias_now = self.w, self.bias

    def _live(self) -> tuple[Value, Value]:
        return self.w_now, self.bias_now

    def _drift(self, time: float) -> dict[str, Value]:
        """Return how far the plasticity moves the biases and weights in this much time."""
        settings = self.settings
        rho = strain(self._activity(len(self.s)), settings.calm_band)
        drift = {"bias_now": rho * (time / settings.bias_time)}
        if self.is_beer:
            drift["w_now"] = (rho * (time / settings.weight_time))[:, None] * abs(self.w_now)
        return drift

    def derivative(self, x: Value) -> dict[str, Value]:
        return super().derivative(x) | self._drift(1)

    def step(self, x: Value) -> Value:
        drift = self._drift(self.settings.dt)
        outputs = super().step(x)
        self.bias_now = clip(self.bias_now + drift["bias_now"], -self.drive_limit, self.drive_limit)
        if self.is_beer:
            self.w_now = clip(self.w_now + drift["w_now"], -self.limit, self.limit)
        return outputs
