"""Pictures of competing synapses and of grown features. `save_figures` writes them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from neuromod_analysis.charts import Series, curves, legend
from neuromod_analysis.picture import (
    BLUE,
    FAINT,
    GRID,
    INK,
    ORANGE,
    PALETTE,
    Figure,
    Picture,
    blend,
    signed_colours,
    trail,
)
from neuromod_core.interface import Rule, Sector
from neuromod_development.features.network import FeatureNetwork
from neuromod_development.synapses.blockade import Receptors
from neuromod_development.synapses.competition import Contest

WIDTH, MOST_FIBRES, MOST_TILES = 560, 80, 96
_RULE_PX = 92


def contest_figure(contest: Contest, times: Sequence[float] = (0, 5, 8, 100)) -> Figure:
    """Show which neuron has a terminal on which of the first fibres, at each of these times."""
    neurons = len(contest.lost_at)
    colours = blend(PALETTE, np.arange(neurons) % len(PALETTE) / (len(PALETTE) - 1))
    picture = Picture(WIDTH, 30 + 58 * len(times))
    top = legend(picture, {}, "terminals: a row for each neuron, and a column for each fibre")
    for number, time in enumerate(times):
        present = contest.at(time)[:, :MOST_FIBRES, None]
        pixels = np.where(present, colours[:, None], signed_colours(0)).astype(np.uint8)
        picture.raster(pixels, 64, top + 58 * number, WIDTH - 68, 48)
        picture.text(56, top + 58 * number + 24, f"time {time:g}", "end")
    return Figure("contest", "Competition for muscle fibres", picture)


def blockade_figure(runs: Mapping[str, Receptors]) -> Figure:
    series = [Series(label, run.time, run.bound) for label, run in runs.items()]
    return Figure("blockade", "Focal blockade", curves(series, "time", "bound receptors"))


def features_figure(network: FeatureNetwork) -> Figure:
    """Show each primary node as a map of its weights, with a dot on its own input."""
    (rows, columns), layer = network.shape, network.layers[0]
    cell = min(12, (WIDTH - 8) / columns)
    width, height = cell * columns + 8, cell * rows + 8
    across, count = int(WIDTH / width + 1e-9), min(network.nodes, MOST_TILES)
    picture = Picture(WIDTH, 30 + math.ceil(count / across) * height)
    top = legend(picture, {"on": ORANGE, "off": BLUE}, "each node looks for inputs that are")
    for node in range(count):
        x, y = 4 + node % across * width, top + node // across * height
        colours = signed_colours(layer.weights[node].reshape(rows, columns))
        picture.raster(colours, x, y, cell * columns, cell * rows)
        picture.box(x, y, x + cell * columns, y + cell * rows, stroke=FAINT)
        row, column = divmod(layer.places[node], columns)
        picture.circle(x + (column + 0.5) * cell, y + (row + 0.5) * cell, cell / 5, fill=INK)
    return Figure("features", "Grown features", picture)


def rules_figure(rules: Sequence[Rule], sectors: Sequence[Sector]) -> Figure:
    """Show each rule from above, with the robot facing up. One twin stands for both."""
    order, by_name = [rule.name for rule in rules], {sector.name: sector for sector in sectors}
    shown = [rule for n, rule in enumerate(rules) if rule.twin not in order[:n]][:MOST_TILES]
    farthest_m = max(0.01, *(gap_m for rule in rules for _, _, gap_m in rule.terms))
    across, rim, radius = WIDTH // _RULE_PX, 5, _RULE_PX / 2 - 4
    picture = Picture(WIDTH, 30 + math.ceil(len(shown) / across) * (_RULE_PX + 16))
    keys = {"holds something": ORANGE, "is clear": BLUE}
    top = legend(picture, keys, f"the circle is at {farthest_m:g} m; a wedge")
    for number, rule in enumerate(shown):
        x = (number % across + 0.5) * _RULE_PX
        y = top + radius + number // across * (_RULE_PX + 16)
        picture.circle(x, y, radius, stroke=GRID)
        for name, sign, gap_m in sorted(rule.terms, key=lambda term: -term[2]):
            sector, length = by_name[name], rim + (radius - rim) * gap_m / farthest_m
            angles = np.radians(sector.bearing_deg + np.linspace(-0.5, 0.5, 5) * sector.width_deg)
            edge = x - length * np.sin(angles), y - length * np.cos(angles)
            wedge = trail([x, *edge[0]], [y, *edge[1]], closed=True)
            picture.path(wedge, fill=ORANGE if sign == "<" else BLUE, opacity=0.8)
        picture.circle(x, y, rim, fill=FAINT)
        picture.line(x, [y, y - rim], INK)
        needs = f": {rule.needs}" * (len(rule.terms) > 1)
        picture.text(x, y + radius + 10, rule.name.removeprefix("rule_") + needs, "middle", 11)
    return Figure("rules", "Rules about a lidar's sectors", picture)
