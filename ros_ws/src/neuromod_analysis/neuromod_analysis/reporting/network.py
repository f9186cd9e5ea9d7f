"""The picture of a network: still, or through the frames of a replay."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from neuromod_analysis.dynamics.information import coupling
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.picture import (
    BLUE,
    FAINT,
    INK,
    ORANGE,
    TEAL,
    VIOLET,
    Frames,
    Picture,
    hexes,
    shortened,
    signed_colours,
    text_width,
    trails,
)
from neuromod_core.interface import Interface
from sim_world.outlines import neuron_places

GAS_COLOURS = (TEAL, VIOLET, "#b58a00", "#cf3a7e")
MOST_LINKS, MOST_INPUTS = 90, 32
_LABEL_SIZE = 9.5


def over_time(portraits: Sequence[Any], part: str) -> Array | None:
    """Return one part of the portraits as [frame, ...], if the model has it."""
    if getattr(portraits[0], part) is None:
        return None
    return np.nan_to_num([getattr(portrait, part) for portrait in portraits])


def scaled(series: Array) -> Array:
    """Bring each element of [frame, element] within ±1, if it is not already."""
    series = np.nan_to_num(series)
    return series / np.maximum(abs(series).max(0), 1)


def motor_neurons(activity: Array, outputs: Array, interface: Interface) -> dict[int, str]:
    """Name those of the first neurons that are seen to be outputs. Arrays are [moment, element]."""
    pairs = enumerate(zip(activity.T, outputs.T, interface.outputs, strict=False))
    return {n: name for n, (own, output, name) in pairs if coupling(own, output).correlation > 0.99}


def network_picture(
    portraits: Sequence[Any],
    inputs: Array,
    interface: Interface,
    motors: Mapping[int, str],
    width: float,
    height: float,
    is_vital: Callable[[str], bool] | None = None,
) -> Picture:
    """Draw neurons above a row of inputs [frame, input], with their links, gases and modulators.

    `motors` names the neurons that are outputs. `is_vital` picks, by the labels that lesions
    have, the parts that stand out.
    """
    picture, first = Picture(width, height), portraits[0]
    names = interface.input_names if len(interface.inputs) <= MOST_INPUTS else []
    foot = max((text_width(shortened(name, 17), _LABEL_SIZE) + 14 for name in names), default=0)
    radius = float(np.clip(75 / np.sqrt(len(first.activity) + 30), 4, 11))
    span = np.array([width - 4 * radius, height - foot - 8 * radius])

    def pixels(places: Array) -> Array:
        return (radius * np.array([2, 3]) + span * (places * [1, -1] + [0, 1])) @ [1, 1j]

    neurons = _apart(pixels(neuron_places(first)), 2.5 * radius, span @ [1, 1j] + (3 + 4j) * radius)
    sensors = np.linspace(0, width, len(names) + 2)[1:-1] + 1j * (height - foot)
    if (gas := over_time(portraits, "gas")) is not None and first.gas_radius is not None:
        has_own = first.gas_x is not None
        middles = pixels(np.column_stack([first.gas_x, first.gas_y])) if has_own else neurons
        for kind, source in np.argwhere(gas.max(0) > 0):
            at, reach = middles[source], first.gas_radius[source] * span.min()
            strength = Frames(0.15 * gas[:, kind, source])
            picture.circle(at.real, at.imag, reach, fill=GAS_COLOURS[kind % 4], opacity=strength)
    is_vital = is_vital or (lambda _: True)
    for part, starts, sources, most in (
        ("input_weights", sensors, names, MOST_LINKS // 3),
        ("weights", neurons, range(len(neurons)), MOST_LINKS),
    ):
        if len(starts) and (weights := over_time(portraits, part)) is not None:
            _links(picture, weights, starts, neurons, radius, sources, most, is_vital)
    activity = over_time(portraits, "activity")
    for number, at in enumerate(neurons):
        assert activity is not None
        vital, fill = (
            is_vital(f"neuron {number}"),
            hexes(signed_colours(0.65 * activity[:, number])),
        )
        rim = {
            "stroke": INK if vital else FAINT,
            "stroke_width": 1.4,
            "opacity": 1 if vital else 0.6,
        }
        picture.circle(at.real, at.imag, radius, f"neuron {number}", fill=fill, **rim)
        if radius > 7:
            picture.text(at.real, at.imag, str(number), "middle", radius, fill=INK)
        if number in motors:
            name = shortened(motors[number], 10)
            picture.text(at.real, at.imag - radius - 7, name, "middle", _LABEL_SIZE, fill=INK)
    for name, at, levels in zip(names, sensors, scaled(inputs).T, strict=False):
        rim = {"stroke": INK if is_vital(name) else FAINT}
        picture.circle(at.real, at.imag, 5, name, fill=hexes(signed_colours(levels)), **rim)
        picture.upright_text(at.real, at.imag + 10, shortened(name, 17), _LABEL_SIZE)
    if (levels := over_time(portraits, "modulators")) is not None:
        for number, level in enumerate(levels.T[:8]):
            style = {"stroke": GAS_COLOURS[number % 4], "fill": GAS_COLOURS[number % 4]}
            tip, strength = f"modulator {number + 1}", Frames(np.clip(level, 0, 1))
            picture.circle(8 + 15 * number, 8, 6, tip, fill_opacity=strength, **style)
        picture.text(5 + 15 * len(levels.T[:8]), 8, "modulators", size=_LABEL_SIZE)
    return picture


def _links(
    picture: Picture,
    weights: Array,
    starts: Array,
    ends: Array,
    radius: float,
    sources: Sequence[object],
    most: int,
    is_vital: Callable[[str], bool],
) -> None:
    """Draw the strongest links as arrows: orange if positive, blue if negative."""
    peaks = abs(weights).max(0)
    for flat in np.argsort(peaks, axis=None, kind="stable")[-most:]:
        to, source = divmod(int(flat), peaks.shape[1])
        if peaks[to, source] == 0:
            continue
        own, label = weights[:, to, source], f"link {sources[source]} → {to}"
        own = own if np.ptp(own) else own[:1]
        picture.path(
            _arrow(starts[source], ends[to], radius),
            f"{label}: {own[0]:.3g}" if len(own) == 1 else label,
            stroke=Frames(np.where(own < 0, BLUE, ORANGE).tolist()),
            stroke_width=Frames((0.2 + 1.6 * abs(own) / peaks.max()).round(1)),
            opacity=0.6 if is_vital(label) else 0.1,
        )


def _arrow(start: complex, end: complex, radius: float) -> str:
    """Return a bowed arrow, so that the two directions part, or a loop if the ends are one."""
    if abs(end - start) < 1e-6:
        line = start + radius * (1 - 1j) * (0.8 + 0.5 * np.exp(1j * np.linspace(4.2, -2.1, 12)))
    else:
        along = np.linspace(0, 1 - min((radius + 1.5) / abs(end - start), 0.9), 9)
        line = start + (end - start) * (along + 0.2j * along * (1 - along))
    back = (line[-2] - line[-1]) / abs(line[-2] - line[-1])
    head = line[-1] + 5 * back * np.array([np.exp(0.5j), 0, np.exp(-0.5j)])
    return "".join(trails(np.stack([part.real, part.imag], -1)[None]) for part in (line, head))


def _apart(places: Array, least: float, corner: complex) -> Array:
    """Push neurons apart until they hardly overlap. Places are complex numbers."""
    places = places + 1e-3 * np.exp(2.4j * np.arange(len(places)))
    for _ in range(20):
        offsets = places[:, None] - places
        gaps = np.maximum(abs(offsets), 1e-9)
        places = places + 0.4 * (offsets / gaps * np.maximum(least - gaps, 0)).sum(1)
        x = np.clip(places.real, least / 2, corner.real)
        places = x + 1j * np.clip(places.imag, least / 2, corner.imag)
    return places
