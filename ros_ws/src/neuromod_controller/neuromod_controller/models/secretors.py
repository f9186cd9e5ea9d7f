"""Spiking layers in which secretor neurons raise a global signal that receptors respond to."""

from typing import Literal

from pydantic import Field

from neuromod_controller.models.feedforward import layered_portrait
from neuromod_controller.models.plasticity import spike_trace, timing
from neuromod_core.lanes import (
    Value,
    choice,
    clip,
    concatenate,
    fade,
    gene,
    stack,
    state,
    tanh,
    where,
)
from neuromod_core.model import MOST_NEURONS, Model, ModelSettings, Portrait

LAYERS, TRACE_RETENTION, MOST_MODULATION = ("input", "middle", "output"), 0.8, 4
Layer = Literal["input", "middle", "output"]


class SecretorSettings(ModelSettings):
    neurons: int = Field(8, ge=1, le=MOST_NEURONS)
    """How many neurons the middle layer has."""
    modulators: tuple[tuple[Layer, Literal["middle", "output"]], ...] = Field(
        (("middle", "output"),), max_length=6
    )
    """For each modulator, the layer that secretes it and the layer that has its receptors."""
    ticks: int = Field(10, ge=1, le=20)
    """How many steps of the network make one action."""


class Secretors(Model):
    """Three leaky integrate-and-fire layers with global modulators (Parussel and Cañamero 2005).

        c_k' = (1 - d_k) c_k + s_k (share of k's secretors that fired)
        M    = clip(1 + sum_k r_k c_k, 0, 4), over the modulators that a layer has receptors for
        v_i' = leak v_i + G sum_j w_ij f_j;    above th it fires with chance p, and v_i' = 0
        G = M and p = p0 with sensitivity receptors;    G = 1 and p = p0 M with probability ones
        w_ij' = clip(w_ij + alpha (f_j post_i - f_i pre_j), 0, 1), with spike traces pre and post

    The mechanism is as Lo (2012, §3.2.5) reviews it; the equations are our choice. An input fires
    with a chance equal to its value, weights start uniform in [0, 1], and each layer reads the
    last tick's spikes. An output is its rate of firing over the ticks, scaled to [-1, 1].
    """

    name = "secretors"
    settings: SecretorSettings
    modulatory_state = ("levels",)

    def declare(self) -> None:
        inputs, middle, outputs = self.inputs, self.layer(self.settings.neurons), self.outputs
        count = len(self.settings.modulators)
        self.leak, self.p0 = gene(2, span=(0, 1)), gene(2, span=(0, 1))  # middle, then output
        self.threshold, self.acts_on_chance = gene(2, span=(0.1, 4)), choice(2, options=2)
        self.decay, self.secretion = gene(count, span=(0, 1)), gene(count, span=(0, 1))
        self.receptor, self.alpha = gene(count, span=(-1, 1)), gene(span=(0, 0.1))
        first = len(inputs) + len(middle)
        self.spans = (slice(len(inputs)), slice(len(inputs), first), slice(first, None))
        self.w_in, self.w_out = state(middle, inputs), state(outputs, middle)
        self.v_middle, self.v_out = state(middle), state(outputs)
        self.fired, self.traces = state(first + len(outputs)), state(first + len(outputs))
        self.levels = state(count)

    def reset(self) -> None:
        self.w_in = self.clock.uniform("starting input weights", 0, 1, self.w_in.shape)
        self.w_out = self.clock.uniform("starting output weights", 0, 1, self.w_out.shape)

    def step(self, x: Value) -> Value:
        ticks, spikes = self.settings.ticks, []
        for luck in self.clock.uniform("firing", 0, 1, (ticks, len(self.fired))):
            self._tick(x, [luck[span] for span in self.spans])
            spikes.append(self.fired[self.spans[2]])
        return 2 * stack(spikes).mean(0) - 1

    def _tick(self, x: Value, luck: list[Value]) -> None:
        inputs, middle, _ = (self.fired[span] for span in self.spans)
        self.v_middle, middle = self._integrate(0, self.v_middle, self.w_in @ inputs, luck[1])
        drive = self.w_out @ self.fired[self.spans[1]]
        self.v_out, outputs = self._integrate(1, self.v_out, drive, luck[2])
        self.fired = concatenate([luck[0] < x, middle, outputs])
        self.traces = spike_trace(self.traces, self.fired, TRACE_RETENTION)
        self.w_in, self.w_out = self._learnt(self.w_in, 0), self._learnt(self.w_out, 1)
        secreting = (self.spans[LAYERS.index(layer)] for layer, _ in self.settings.modulators)
        shares = concatenate([self.fired[span].mean() for span in secreting])
        self.levels = fade((1 - self.decay) * self.levels) + self.secretion * shares

    def _integrate(self, layer: int, v: Value, drive: Value, luck: Value) -> tuple[Value, Value]:
        """Return the potentials and the spikes of the middle layer (0) or the output layer (1)."""
        felt = [target == LAYERS[layer + 1] for _, target in self.settings.modulators]
        modulation = clip(1 + (self.receptor * self.levels)[felt].sum(), 0, MOST_MODULATION)
        by_chance = self.acts_on_chance[layer] > 0
        v = fade(self.leak[layer] * v) + where(by_chance, 1, modulation) * drive
        is_ready = v > self.threshold[layer]
        fires = is_ready & (luck < self.p0[layer] * where(by_chance, modulation, 1))
        return where(is_ready, 0, v), fires

    def _learnt(self, w: Value, layer: int) -> Value:
        pre, post = self.spans[layer : layer + 2]
        fired, traces = self.fired, self.traces
        unlearnt = timing(
            fired[pre], traces[pre], self.alpha * fired[post], self.alpha * traces[post]
        )
        return clip(w - unlearnt, 0, 1)

    def portrait(self) -> Portrait:
        _, middle, outputs = (self.fired[span] for span in self.spans)
        portrait = layered_portrait(outputs, middle, self.w_out, self.w_in)
        return portrait._replace(modulators=tanh(self.levels))
