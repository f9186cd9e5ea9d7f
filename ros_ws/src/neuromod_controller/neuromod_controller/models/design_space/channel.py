"""One modulatory channel: from its sources, over its range and through time, to its receivers."""

import numpy as np

from neuromod_controller.models.design_space.axes import PROPERTIES, ChannelSettings
from neuromod_controller.models.drnn import in_window
from neuromod_core.errors import InputError, blaming
from neuromod_core.lanes import (
    Axis,
    Like,
    Part,
    Value,
    as_value,
    choice,
    clip,
    concatenate,
    derived,
    fade,
    gene,
    hypot,
    maximum,
    state,
    tanh,
    where,
)
from neuromod_core.model import Model, joined

LIMIT = 4  # on weights, biases and receptors
MOST_ACCUMULATED, TRIGGER, LEAST_LINK = 16, 0.25, 2
INPUTS, HIDDEN, OUTPUTS = range(3)  # the layers of receivers
ADDRESSES = (0.5, 0.9)  # a signal of at least this size is for the next layer


class Channel(Part):
    """`level` is c at each receiver, and `signal()` is m = receptor c, in the property's shape."""

    def __init__(
        self, settings: ChannelSettings, model: Model, neurons: Axis, to_sensors: bool
    ) -> None:
        self.settings, self.model, self.neurons = settings, model, neurons
        if to_sensors and not len(model.inputs):
            raise InputError("controller.property: this task has no sensors; choose another")
        self.receivers = receivers = model.inputs if to_sensors else neurons
        is_output = np.arange(len(receivers)) < len(model.outputs)
        self.layers = np.where(is_output, OUTPUTS, HIDDEN) * (not to_sensors)
        self.enabled = choice(options=2)
        self._declare_source()
        self._declare_range()
        self._declare_time()
        target = PROPERTIES[settings.property]
        shape = [receivers, joined(neurons, model.inputs)][: 2 if target.of == "synapses" else 1]
        self.receptors = gene(*shape, span=(-LIMIT, LIMIT))
        if settings.effect == "select" and not target.options:
            self.alternatives = gene(2, *shape, span=(-LIMIT, LIMIT))
        if settings.effect == "accumulate":
            self.total = state(*shape)

    def _declare_source(self) -> None:
        source, model = self.settings.source, self.model
        self.senders = self.neurons
        if source in ("dedicated", "network"):
            self.senders = model.layer(2 if model.settings.mirrored or source == "network" else 1)
            heard = self.neurons if source == "dedicated" else self.senders
            self.w = gene(self.senders, joined(heard, model.inputs, 1), span=(-LIMIT, LIMIT))
            self.y = state(self.senders)
        elif source == "external":
            with blaming("controller.input"):
                self.senders, self.heard = Axis(1), model.interface.position_of(self.settings.input)
        elif source == "window":
            self.window = gene(self.senders, 2, span=(-1, 1))
        elif source == "receiver":
            self.own_threshold = gene(self.receivers, span=(-1, 1))

    def _declare_range(self) -> None:
        settings, senders, receivers = self.settings, self.senders, self.receivers
        if settings.range == "wired":
            self.links = gene(receivers, senders, span=(-1, 1))
        elif settings.range == "distance":
            self.places, self.radius = gene(senders, 2, span=(0, 1)), gene(senders, span=(0.01, 1))
            if receivers is not senders:
                self.their_places = gene(receivers, 2, span=(0, 1))
        elif (settings.range, settings.group) == ("group", "evolved"):
            self.belongs = choice(receivers, options=2)
        if settings.pool == "threshold":
            self.least = gene(span=(0, 1))
        self.reach = derived(receivers, senders)

    def _declare_time(self) -> None:
        time = self.settings.time
        self.level = state(self.receivers)
        if time == "delayed":
            self.on_its_way = state(self.settings.delay, self.receivers)
        elif time == "fading":
            self.rise, self.duration = (gene(span=(1, 100), log=True) for _ in range(2))
        elif time == "held":
            self.duration, self.steps_left = gene(span=(1, 50)), state(self.receivers)

    def decode(self, w: Value) -> None:
        """Work out K, given the weights between the base network's neurons."""
        settings = self.settings
        reach: Like = 1
        if settings.range == "wired":
            reach = self.links
        elif settings.range == "hops":
            linked = abs(w) > LEAST_LINK
            reach = where(linked, 1, 0.5 * (linked[:, :, None] & linked).any(1))
        elif settings.range == "distance":
            theirs = self.places if self.receivers is self.senders else self.their_places
            x, y = self._placed(self.places, self.senders)
            to_x, to_y = self._placed(theirs, self.receivers)
            reach = maximum(1 - hypot(to_x[:, None] - x, to_y[:, None] - y) / self.radius, 0)
        elif settings.range == "group":
            layer = OUTPUTS if settings.group == "outputs" else HIDDEN
            reach = (self.belongs if settings.group == "evolved" else self.layers == layer)[:, None]
        self.reach = as_value(reach)

    def _placed(self, places: Value, axis: Axis) -> tuple[Value, Value]:
        """Return x from the midline, and y. Mirror twins lie on opposite sides."""
        return (places[:, 0] - 0.5) * self.model.sides(axis), places[:, 1]

    def _emitted(self, x: Value, y: Value) -> Value:
        """Return e, per sender or [receiver, sender]."""
        source = self.settings.source
        if source in ("dedicated", "network"):
            self.y = y = tanh(self.w @ concatenate([y if source == "dedicated" else self.y, x, 1]))
        elif source == "external":
            y = x[[self.heard]]
        if source == "window":
            is_active = in_window(y, self.window)
        elif source == "receiver":
            is_active = y > self.own_threshold[:, None]
        elif self.settings.signal == "graded":
            return y
        else:
            is_active = y > TRIGGER
        return where(is_active, y if self.settings.signal == "graded" else 1, 0)

    def _pooled(self, emitted: Value) -> Value:
        arriving = self.reach * emitted
        if self.settings.range == "address":
            address = sum((abs(emitted) >= size for size in ADDRESSES), as_value(0))
            arriving *= address == self.layers[:, None]
        if self.settings.pool == "any":
            return 1 * (arriving > 0).any()
        total = arriving.sum()
        return maximum(total - self.least, 0) if self.settings.pool == "threshold" else total

    def advance(self, x: Value, y: Value, changed: dict[str, Value]) -> None:
        """Move on by one step. `changed` holds what other channels make of this one's figures."""

        def steps(name: str) -> Value:
            return maximum(changed.get(name, getattr(self, name)), 1)

        time, q = self.settings.time, self._pooled(self._emitted(x, y))
        if "strength" in changed:
            q *= changed["strength"]
        triggered = abs(q) > TRIGGER
        if time == "instant":
            self.level = q
        elif time == "delayed":
            self.level = self.on_its_way[0]
            self.on_its_way = concatenate([self.on_its_way[1:], q[None]])
        elif time == "fading":
            tau = where(abs(q) > abs(self.level), steps("rise"), steps("duration"))
            self.level = fade(self.level + (q - self.level) / tau)
        elif time == "held":
            self.steps_left = where(triggered, steps("duration"), maximum(self.steps_left - 1, 0))
            self.level = where(triggered, q, where(self.steps_left >= 1, self.level, 0))
        else:
            self.level = where(triggered, q, self.level)
        if self.settings.effect == "accumulate":
            self.total = clip(
                self.total + self.signal(changed), -MOST_ACCUMULATED, MOST_ACCUMULATED
            )

    def signal(self, changed: dict[str, Value]) -> Value:
        level = self.level * self.enabled
        if "receptor" in changed:
            level *= changed["receptor"]
        return (self.receptors.T * level).T
