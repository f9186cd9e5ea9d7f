"""A network whose learning and forgetting rates come from a gene network in each neuron."""

from pydantic import Field

from neuromod_core.lanes import Value, clip, fade, gene, sigmoid, stack, state
from neuromod_core.model import MOST_NEURONS, Model, NetworkSettings, Portrait

LEARNING, FORGETTING, THRESHOLD_STEPS, FIRST_THRESHOLD = 0.1, 0.01, 20, 0.25


class RegulatedSettings(NetworkSettings):
    neurons: int = Field(4, ge=1, le=MOST_NEURONS)
    """How many neurons there are. The first ones are the outputs."""
    weight_limit: float = Field(5, gt=0, le=1000)
    """Weights, biases and the gene network's couplings lie within ± this."""


class GeneRegulated(Model):
    """BCM plasticity whose rates two interacting gene products set (after Meng et al. 2010).

        u_i = sum_j w_ij y_j + bias_i,    y_i' = sigmoid(u_i),    th_i += (y_i'² - th_i) / 20
        g_ik += r_k (sigmoid(sum_l G_kl g_il + p_k u_i + q_k th_i + z_k) - g_ik),    k = 1, 2
        w_ij += 0.1 g_i1 y_i' (y_i' - th_i) y_j - 0.01 g_i2 (w_ij - w0_ij)

    The sum covers inputs too, and outputs are 2 y - 1. The mechanism is as Lo (2012, §3.2.3)
    reviews it for spiking neurons; this rate form is our choice. Each line uses the new values of
    the lines above it.
    """

    name = "gene-regulated"
    settings: RegulatedSettings
    modulatory_state = ("w", "w_in")

    def declare(self) -> None:
        neurons, limit = self.network(self.settings.neurons), self.settings.weight_limit
        self.w0 = gene(neurons, neurons, span=(-limit, limit))
        self.w0_in = gene(neurons, self.inputs, span=(-limit, limit))
        self.bias = gene(neurons, span=(-limit, limit))
        self.regulation = gene(2, 5, span=(-limit, limit))  # per product: G, G, p, q, z
        self.turnover = gene(2, span=(0.01, 1))
        self.w, self.w_in = state(neurons, neurons), state(neurons, self.inputs)
        self.y, self.threshold, self.products = state(neurons), state(neurons), state(2, neurons)

    def reset(self) -> None:
        self.w, self.w_in = self.w0, self.w0_in
        self.threshold += FIRST_THRESHOLD

    def step(self, x: Value) -> Value:
        before = self.y
        drive = self.w @ before + self.w_in @ x + self.bias
        self.y = y = sigmoid(drive)
        self.threshold = fade(self.threshold + (y * y - self.threshold) * (1 / THRESHOLD_STEPS))
        causes = stack([*self.products, drive, self.threshold, 1])
        expressed = sigmoid((self.regulation[:, :, None] * causes).sum(1))
        self.products = fade(self.products + self.turnover[:, None] * (expressed - self.products))
        growth = (LEARNING * self.products[0] * y * (y - self.threshold))[:, None]
        decay, limit = FORGETTING * self.products[1][:, None], self.settings.weight_limit
        self.w = clip(self.w + growth * before - decay * (self.w - self.w0), -limit, limit)
        self.w_in = clip(self.w_in + growth * x - decay * (self.w_in - self.w0_in), -limit, limit)
        return 2 * y[: len(self.outputs)] - 1

    def portrait(self) -> Portrait:
        levels = clip(self.products.mean(), 0, 1)
        return Portrait(2 * self.y - 1, self.w, modulators=levels, input_weights=self.w_in)
