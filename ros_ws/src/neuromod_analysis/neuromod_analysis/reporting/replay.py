"""One episode in several views, which the page's slider moves together."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from neuromod_analysis.charts import heat_rows
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.picture import (
    INK,
    TEAL,
    VIOLET,
    Figure,
    Frames,
    Picture,
    blend,
    signed_colours,
    trails,
)
from neuromod_analysis.reporting.network import (
    GAS_COLOURS,
    motor_neurons,
    network_picture,
    over_time,
    scaled,
)
from neuromod_analysis.reporting.world import WorldPicture, framing
from neuromod_core.interface import Interface
from neuromod_evolution.recording import Frame, Recording

WIDTH, HEIGHT, WORLD_HEIGHT = 340, 440, 182
BODY_COLOURS = {"Planar": TEAL, "PyBullet": VIOLET}
_MOST_ROWS = 16  # of one group in the chart of traces, but twice as many neurons
_POSTER = 0.4  # how far through the episode the slider starts


class Replay(NamedTuple):
    name: str
    label: str
    frames: int
    stride: int  # steps from one frame to the next
    poster: int
    cut_short: dict[str, int]  # the steps recorded on each body that did not reach the end
    worlds: list[Figure]
    views: list[Figure]


def replay(
    name: str, label: str, recordings: Mapping[str, Recording], interface: Interface
) -> Replay:
    """Draw the same episode on each body. The network is shown as it was on the first."""
    stride = max(own.frames[min(len(own.frames) - 1, 1)].step for own in recordings.values()) or 1
    frames = {b: [f for f in own.frames if f.step % stride == 0] for b, own in recordings.items()}
    first, worlds = next(iter(frames.values())), []
    if interface.drive:
        height = WORLD_HEIGHT if len(recordings) > 1 else HEIGHT
        view = framing(list(recordings.values()), WIDTH, height)
        for body, recording in recordings.items():
            world = WorldPicture(recording, view, WIDTH, height)
            world.draw_markers(frames[body])
            world.draw_path(BODY_COLOURS[body], opacity=0.45)
            world.draw_robot(frames[body], BODY_COLOURS[body], rays=bool(interface.sectors))
            worlds.append(Figure(f"{name}-{body.lower()}", body, world))
    portraits, inputs = [f.portrait for f in first], np.array([f.inputs for f in first])
    views = [Figure(f"{name}-traces", "Senses, neurons and outputs", _traces(first, interface))]
    if len(portraits[0].activity):
        activity = np.array([portrait.activity for portrait in portraits])
        motors = motor_neurons(activity, np.array([f.outputs for f in first]), interface)
        network = network_picture(portraits, inputs, interface, motors, WIDTH, HEIGHT)
        views.insert(0, Figure(f"{name}-network", "Network", network))
    poster = int(_POSTER * len(first))
    for figure in worlds + views:
        figure.picture.poster = poster
    count = max(map(len, frames.values()))
    cut_short = {body: len(own.events) for body, own in recordings.items() if own.cut_short}
    return Replay(name, label, count, stride, poster, cut_short, worlds, views)


def _traces(frames: list[Frame], interface: Interface) -> Picture:
    portraits = [frame.portrait for frame in frames]

    def signed(names: list[str], series: Array, most: int = _MOST_ROWS) -> dict[str, Array]:
        """Keep the rows that change most, in their order."""
        kept = np.sort(np.argsort(-np.nan_to_num(series).std(0), kind="stable")[:most])
        return {names[row]: signed_colours(scaled(series[:, row])) for row in kept}

    activity = np.array([portrait.activity for portrait in portraits])
    released = {}
    if (gas := over_time(portraits, "gas")) is not None:
        for kind, source in np.argwhere(gas.max(0) > 0)[:_MOST_ROWS]:
            released[f"gas of neuron {source}"] = _shades(kind, gas[:, kind, source])
    if (levels := over_time(portraits, "modulators")) is not None:
        for kind, level in enumerate(levels.T[:_MOST_ROWS]):
            released[f"modulator {kind + 1}"] = _shades(kind, level)
    learnt: dict[str, Array] = {}
    for part, sources in (("input_weights", interface.input_names), ("weights", None)):
        if (weights := over_time(portraits, part)) is not None:
            moving = np.argwhere(np.ptp(weights, axis=0) > 0)
            names = [f"{sources[j] if sources else j} → {i}" for i, j in moving]
            learnt |= signed(names, weights[:, *moving.T], _MOST_ROWS // 2)
    groups = [
        signed(interface.input_names, np.array([frame.inputs for frame in frames])),
        signed([f"neuron {n}" for n in range(activity.shape[1])], activity, 2 * _MOST_ROWS),
        released,
        learnt,
        signed(
            [f"out: {name}" for name in interface.outputs], np.array([f.outputs for f in frames])
        ),
    ]
    row_height = min((HEIGHT - 36 - 6 * sum(map(bool, groups))) / sum(map(len, groups)), 22)
    steps = [frame.step for frame in frames]
    picture, places = heat_rows(groups, steps, WIDTH, max(row_height, 8))
    cursor = Frames(trails([[[x, 0], [x, picture.height - 40]]]) for x in places)
    picture.path(cursor, stroke=INK, stroke_width=1.5)
    return picture


def _shades(kind: int, levels: Array) -> Array:
    return blend(("#f6f6f4", GAS_COLOURS[kind % len(GAS_COLOURS)]), levels)
