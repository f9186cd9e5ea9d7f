"""The base network, with every place at which a channel may act on it."""

from collections.abc import Sequence

import numpy as np

from neuromod_controller.models.design_space.axes import PROPERTIES, DesignSettings
from neuromod_controller.models.design_space.channel import LIMIT, Channel
from neuromod_controller.models.design_space.effects import modulated
from neuromod_controller.models.plasticity import abcd
from neuromod_core.errors import InputError
from neuromod_core.lanes import (
    Like,
    Role,
    Value,
    choose,
    clip,
    concatenate,
    exp,
    gene,
    log,
    maximum,
    sign,
    sqrt,
    state,
    tanh,
    where,
)
from neuromod_core.model import Model, Portrait, joined


class DesignSpace(Model):
    """Any mechanism in Lo's design space (2012, ch. 4), acting on a recurrent tanh network.

        y_i' = tanh(gain_i sum_j w_ij s_j + bias_i),    s = the neurons, then the inputs
        q_i  = pool over sources of K_is e_s;    c_i = the time course of q_i;    m_i = r_i c_i
        property_i = effect(resting value, m_i), from the next step on

    A channel takes one option on each axis: source, range, time, property and effect. Each has a
    gene that switches it off, and with all off the outputs are exactly the base network's. That
    learns by an evolved ABCD rule if a channel acts on `rate` or `rule`. The options are Lo's; the
    axes, the formulas and the base network are our choice.
    """

    name = "design-space"
    settings: DesignSettings

    def declare(self) -> None:
        settings, neurons = self.settings, self.network(self.settings.neurons)
        sources, designs = joined(neurons, self.inputs), [settings, *settings.more_channels]
        self.acted_on = {design.property for design in designs}
        self.learns = bool(self.acted_on & {"rate", "rule"})
        self.w = gene(neurons, sources, span=(-LIMIT, LIMIT))
        self.bias, self.y = gene(neurons, span=(-LIMIT, LIMIT)), state(neurons)
        if self.learns:
            self.terms, self.eta = gene(4, span=(-1, 1)), gene(span=(0, 1))
            self.learnt = state(neurons, sources)
        if "wiring" in self.acted_on:
            self.spare = gene(neurons, sources, span=(-LIMIT, LIMIT))
        if "delay" in self.acted_on:
            self.heard = state(sources)
        unit = 4 if settings.mirrored else 2
        if "subnets" in self.acted_on and len(neurons) % unit:
            raise InputError(f"controller.neurons: two subnets need a multiple of {unit}")
        self.channels = []
        for number, design in enumerate(designs, 1):
            reached = settings if PROPERTIES[design.property].of == "channel" else design
            channel = Channel(design, self, neurons, PROPERTIES[reached.property].of == "inputs")
            self.channels.append(channel)
            for name, field in channel.fields.items():
                field.name = f"{name}_{number}"
                self.fields[field.name] = field
        self.modulatory_state = tuple(
            field.name for c in self.channels for field in c.fields_of(Role.STATE).values()
        )

    def initialise(self) -> None:
        for channel in self.channels:
            channel.enabled = 1  # type: ignore[assignment]

    def decode(self) -> None:
        for channel in self.channels:
            channel.decode(self.w[:, : len(self.y)])

    def reset(self) -> None:
        if self.learns:
            self.learnt = self.w

    def _first_channels_figures(self) -> dict[str, Value]:
        first = self.channels[0]
        names = self.acted_on & {"receptor", "strength", "rise", "duration"}
        return {name: self._now(name, getattr(first, name, 1)) for name in sorted(names)}

    def _now(self, name: str, resting: Like) -> Value:
        """Return a property's present value."""
        own = [channel for channel in self.channels if channel.settings.property == name]
        changed = self._first_channels_figures() if self.channels[0] in own else {}
        signals = [(c, c.signal(changed if c is self.channels[0] else {})) for c in own]
        return modulated(resting, signals)

    def _one_of(
        self, name: str, resting: Value, others: Sequence[Like], *, by_row: bool = False
    ) -> Value:
        """Return the option that a discrete property selects. Unused ones are never computed."""
        if name not in self.acted_on:
            return resting
        index = self._now(name, 0)
        return choose(index[:, None] if by_row else index, [resting, *others])

    def _scaled(self, name: str, value: Value) -> Value:
        return value * self._now(name, 1)[..., : len(value)] if name in self.acted_on else value

    def step(self, x: Value) -> Value:
        sensed = self._one_of("sensor-swap", x, [x[list(self.inputs.twins or ())]])
        sources = concatenate([self._scaled("output", self.y), self._scaled("sensors", sensed)])
        y = self._fired(self._weights(), sources)
        if self.learns:
            rate = self._now("rate", self.eta)
            rate = self._one_of("rule", rate, [-rate, 0])
            self.learnt = clip(self.learnt + abcd(self.terms, rate, sources, y), -LIMIT, LIMIT)
        sides = self.outputs.twins or range(len(self.outputs))[::-1]
        opposite = [*sides, *range(len(sides), len(y))]
        motors = self._one_of("motor-swap", y, [y[opposite]])[: len(self.outputs)]
        outputs = clip(self._scaled("motors", motors), -1, 1)
        changed = self._first_channels_figures()
        self.y = y
        for channel in self.channels:
            channel.advance(x, self.y, changed if channel is self.channels[0] else {})
        return outputs

    def _weights(self) -> Value:
        w, count = self._now("weight", self.learnt if self.learns else self.w), len(self.y)
        if "wiring" in self.acted_on:
            w = self._one_of("wiring", w, [0, w + self.spare])
        half = np.arange(count) >= count // 2
        apart = np.pad(half[:, None] != half, ((0, 0), (0, len(self.inputs))))
        counterparts = np.roll(np.arange(count), count // 2)
        rewired = [where(apart, 0, w), w[counterparts]]
        return self._one_of("subnets", w, rewired, by_row=True)

    def _arriving(self, w: Value, sources: Value) -> Value:
        """Return what each neuron gets from each source, before the weights."""
        count, now = len(self.y), sources
        if "delay" in self.acted_on:
            sources = self._one_of("delay", sources, [self.heard], by_row=True)
            self.heard = now
        sources = sources.broadcast_to(w.shape)
        sent, size = sources[:, :count], abs(w[:, :count])
        second = (np.arange(count) // 2 % 2 == 1)[:, None]  # twins are treated alike
        by_weight = sent * size / maximum(size.sum(0), 1e-6)
        varied = sent + np.where(second, 0.1, -0.1)
        splits = [sent * (1 / count), by_weight, varied, where(second, sign(sent), sent)]
        return concatenate([self._one_of("split", sent, splits), sources[:, count:]], axis=1)

    def _fired(self, w: Value, sources: Value) -> Value:
        count = len(self.y)
        terms = w * (self._arriving(w, sources) if self.acted_on & {"delay", "split"} else sources)
        gain = self._now("gain", 1)
        if "link" in self.acted_on:
            modulates = concatenate([self._now("link", 0), np.zeros(len(self.inputs))]) > 0
            gain, terms = gain + where(modulates, terms, 0).sum(), where(modulates, 0, terms)
        if "layer-gain" in self.acted_on:
            gain *= 1 + self._now("layer-gain", 0) * (1 + (np.arange(count) < len(self.outputs)))
        poolings = _poolings(terms) if "pooling" in self.acted_on else []
        u = gain * self._one_of("pooling", terms.sum(), poolings)
        u += self._now("bias", self.bias)
        y = self._one_of("shape", tanh(u), [sign(u), clip(u, -1, 1), clip(u, 0, 1)])
        y = self._one_of("domain", y, [y * (abs(u) <= 1), y * (u > 0), y * (u < 0)])
        y = self._one_of("quorum", y, [y * ((terms > 0).sum() >= k) for k in (1, 2, 3)])
        luck = self.clock.uniform("firing", -1, 1, y.shape)
        return self._one_of("firing", y, [0, 1, y * (luck > 0)])

    def portrait(self) -> Portrait:
        w, count = self._weights(), len(self.y)
        levels = concatenate(
            [abs(channel.level).mean() * channel.enabled for channel in self.channels]
        )
        return Portrait(self.y, w[:, :count], modulators=tanh(levels), input_weights=w[:, count:])


def _poolings(terms: Value) -> list[Like]:
    """Return the poolings of each row, after the sum. The geometric mean is that of the sizes."""
    count, squares = terms.shape[1], (terms * terms).sum()
    ranks = (terms[:, None] <= terms[:, :, None]).sum()  # how many are no larger
    middles = (
        where(ranks > place, terms, np.inf).min() for place in ((count - 1) // 2, count // 2)
    )
    median, geometric = 0.5 * sum(middles), exp(log(abs(terms)).mean())
    plain = [terms.mean(), terms.min(), terms.max(), median]
    return [*plain, sqrt(squares * (1 / count)), geometric, sqrt(squares)]
