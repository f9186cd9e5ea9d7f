"""The five axes as settings, and the corners that cannot exist."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from neuromod_core.model import NetworkSettings
from neuromod_core.settings import Settings, problem_at


class Property(NamedTuple):
    """What a channel can change. One with `options` is discrete, and rests at the first."""

    options: tuple[str, ...] = ()
    of: Literal["neurons", "synapses", "inputs", "channel"] = "neurons"


POOLINGS = ("sum", "mean", "min", "max", "median", "quadratic", "geometric", "root sum of squares")
PROPERTIES = {
    "weight": Property(of="synapses"),
    "rate": Property(),
    "rule": Property(("as evolved", "reversed", "frozen")),
    "bias": Property(),
    "quorum": Property(("none", "one active input", "two", "three")),
    "gain": Property(),
    "shape": Property(("tanh", "step", "linear", "rectified")),
    "domain": Property(("everywhere", "within ±1", "positive", "negative")),
    "pooling": Property(POOLINGS),
    "firing": Property(("normal", "silenced", "forced", "by chance")),
    "output": Property(),
    "split": Property(("whole", "evenly", "by weight", "±0.1 by target", "step to every second")),
    "link": Property(("standard", "modulatory")),
    "sensors": Property(of="inputs"),
    "sensor-swap": Property(("its own reading", "its twin's"), "inputs"),
    "motors": Property(),
    "motor-swap": Property(("its own neuron", "the opposite motor's")),
    "wiring": Property(("kept", "removed", "a spare link added"), "synapses"),
    "subnets": Property(("joined", "split off", "exchanged")),
    "delay": Property(("none", "one step")),
    "layer-gain": Property(),
    "receptor": Property(of="channel"),
    "strength": Property(of="channel"),
    "rise": Property(of="channel"),
    "duration": Property(of="channel"),
}


class ChannelSettings(Settings):
    source: Literal["dedicated", "ordinary", "window", "receiver", "external", "network"] = "window"
    """Who emits: a neuron of its own (S1); every neuron, always (S2) or inside a window (S3); every
    neuron, above the receiver's own threshold (S4); an input (S5); or a second network (S6)."""
    signal: Literal["graded", "flag"] = "graded"
    """Whether a source emits its output, or 1 while it is active."""
    range: Literal["wired", "hops", "distance", "global", "group", "address"] = "wired"
    """Who is reached: by evolved links (R1); 1 and 0.5 along the network's links (R2); less with
    distance (R3); everyone (R4); a group (R5); or the layer that the signal's size names (R6)."""
    pool: Literal["sum", "any", "threshold"] = "sum"
    """How sources combine: their sum, 1 if any is positive, or the sum above an evolved level."""
    time: Literal["instant", "delayed", "fading", "held", "latched"] = "fading"
    """At once (C1); `delay` steps late (C2); building and fading (C3); held for 1 to 50 steps (C4);
    or kept until the next trigger (C5)."""
    property: Literal[tuple(PROPERTIES)] = "gain"  # type: ignore[valid-type]
    """What changes (P1 to P12). The last four belong to the first channel."""
    effect: Literal["add", "scale", "gate", "select", "replace", "accumulate"] = "add"
    """p + m (E1); p (1 + m) or p m (E2); one of a list (E3); m (E4); or p += m (E5)."""
    group: Literal["evolved", "hidden", "outputs"] = "evolved"
    """With `range: group`, who belongs to it."""
    delay: int = Field(3, ge=1, le=50)
    """With `time: delayed`, by how many steps."""
    input: str = "reward"
    """With `source: external`, the input that is the signal."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        target, source = PROPERTIES[self.property], self.source
        corners = [
            ("effect", bool(target.options) and self.effect != "select",
             f"{self.property} is one of a list, so arithmetic on it means nothing; use select"),
            ("effect", self.property == "layer-gain" and self.effect in ("scale", "gate"),
             "layer-gain rests at 0, so a product is always 0; use add"),
            ("signal", (source, self.signal) == ("ordinary", "flag"),
             "a flag that is always up says nothing; use graded, or source: window"),
            ("signal", (self.range, self.signal) == ("address", "flag"),
             "a flag has no size to serve as an address; use graded"),
            ("range", self.range == "hops" and source in ("dedicated", "external", "network"),
             f"source: {source} lies outside the network, so has no links to hop along; use wired"),
            ("range", self.range == "hops" and target.of == "inputs",
             "no link leads to a sensor, so hops never reach one; use wired"),
            ("range", (self.range, source) == ("distance", "external"),
             "an external signal has no place to measure distance from; use wired or global"),
            ("group", self.range == "group" and self.group != "evolved" and target.of == "inputs",
             f"no sensor belongs to the group '{self.group}'; use evolved"),
        ]  # fmt: skip
        for key, is_impossible, reason in corners:
            if is_impossible:
                raise problem_at(key, reason)
        return self


class DesignSettings(ChannelSettings, NetworkSettings):
    more_channels: tuple[ChannelSettings, ...] = Field((), max_length=7)
    """Further channels, each a section with the keys from `source` to `input`."""

    @model_validator(mode="after")
    def _has_a_channel_to_modulate(self) -> Self:
        if PROPERTIES[self.property].of == "channel":
            reason = "changes the first channel, so put it in a second one, under more_channels"
            raise problem_at("property", f"{self.property} {reason}")
        times = {"rise": ("fading",), "duration": ("fading", "held")}
        for channel in self.more_channels:
            if self.time not in (allowed := times.get(channel.property, (self.time,))):
                reason = f"{self.time} has no {channel.property} for another channel to change"
                raise problem_at("time", f"{reason}; use {' or '.join(allowed)}")
            reaches_sensors = PROPERTIES[self.property].of == "inputs"
            if reaches_sensors and PROPERTIES[channel.property].of == "channel":
                channel.model_copy(update={"property": "sensors"})._is_possible()  # type: ignore[operator]
        return self
