"""How the signals of channels that share a property combine with its resting value."""

from collections.abc import Sequence

from neuromod_controller.models.design_space.axes import PROPERTIES
from neuromod_controller.models.design_space.channel import LIMIT, Channel
from neuromod_core.lanes import Like, Value, as_value, choose, floor, maximum, where


def modulated(resting: Like, signals: Sequence[tuple[Channel, Value]]) -> Value:
    """Apply replacements (averaged), the largest selection, then products, then sums."""

    def having(*effects: str) -> list[tuple[Channel, Value]]:
        return [pair for pair in signals if pair[0].settings.effect in effects]

    value = as_value(resting)
    if replacing := having("replace"):
        count = sum(
            (channel.enabled * (channel.receptors != 0) for channel, _ in replacing), as_value(0)
        )
        value = where(count > 0, sum(m for _, m in replacing) / maximum(count, 1), value)
    unselected, largest = value, as_value(0)
    for channel, m in having("select"):
        value = where(abs(m) > largest, _selected(channel, m, unselected), value)
        largest = maximum(abs(m), largest)
    for channel, m in having("scale", "gate"):
        value *= 1 + m if channel.settings.effect == "scale" else where(channel.enabled > 0, m, 1)
    for channel, m in having("add", "accumulate"):
        value += m if channel.settings.effect == "add" else channel.total
    return value


def _selected(channel: Channel, m: Value, resting: Value) -> Value:
    """The list shares out the sizes that m can have, with the resting value first."""
    count = len(PROPERTIES[channel.settings.property].options)
    options: list[Like] = [*range(count)] if count else [resting, *channel.alternatives]
    return choose(floor(abs(m) * (len(options) / LIMIT)), options)
