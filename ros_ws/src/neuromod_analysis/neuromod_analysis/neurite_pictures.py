"""Grown cells, seen from above and aside: as a GIF of their growth, or a PNG of its end."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from neuromod_analysis.canvas import INK, PAPER, Canvas, encoded, gif_of, label
from neuromod_analysis.picture import PALETTE
from neuromod_development.arrays import Array
from neuromod_development.neurites.growth import Tissue
from sim_world.scene import Box

_WIDTH_PX, _HEIGHT_PX, _TITLE_PX = 640, 400, 30
_TURN, _TILT = np.radians(20), np.radians(24)
_ACROSS = np.array([np.cos(_TURN), -np.sin(_TURN), 0])
_UP = np.array([*np.sin(_TILT) * np.array([np.sin(_TURN), np.cos(_TURN)]), np.cos(_TILT)])


def gif(tissue: Tissue) -> bytes:
    """Each frame is a step. The last shows what pruning leaves."""
    view = _View(tissue, slice(None))
    return gif_of([*view.growing(), view.finished()], pause_ms=150, colours=64)


def png(tissue: Tissue) -> bytes:
    return encoded(_View(tissue, tissue.kept).finished(), "png", optimize=True)


class _View:
    def __init__(self, tissue: Tissue, shown: Array | slice) -> None:
        self.tissue, flat = tissue, np.transpose([_ACROSS, _UP])
        self.nodes, self.somas = tissue.nodes["at"] @ flat, tissue.cells["at"] @ flat
        points = np.vstack([self.nodes[shown], self.somas])
        span = max(np.ptp(points, axis=0).max(), 1)
        self.box = Box(*points.min(axis=0) - 0.03 * span, *points.max(axis=0) + 0.03 * span)
        self.radius = min(0.1, span / 90)
        self.colours = [PALETTE[kind % len(PALETTE)] for kind in tissue.cells["type"].tolist()]

    def growing(self) -> Iterator[Image.Image]:
        steps, synapses = self.tissue.nodes["step"], self.tissue.formed
        canvas, formed_at = Canvas(self.box, _WIDTH_PX, _HEIGHT_PX), steps[synapses["dendrite"]]
        for step in np.unique(steps).tolist():
            self._add(canvas, steps == step)
            somas = np.ones(len(self.somas), bool)
            yield self._page(canvas, somas, synapses[formed_at <= step], f"step {step + 1}")

    def finished(self) -> Image.Image:
        tissue, canvas = self.tissue, Canvas(self.box, _WIDTH_PX, _HEIGHT_PX)
        self._add(canvas, tissue.kept)
        status = f"{len(tissue.synapses):,} synapses" if len(self.somas) > 1 else ""
        living = np.isin(np.arange(len(self.somas)), tissue.nodes["cell"][tissue.kept])
        return self._page(canvas, living, tissue.synapses, status)

    def _add(self, canvas: Canvas, chosen: Array) -> None:
        nodes = self.tissue.nodes
        for node in np.flatnonzero(chosen & (nodes["parent"] >= 0)).tolist():
            ends, colour = [nodes["parent"][node], node], self.colours[nodes["cell"][node]]
            canvas.line(self.nodes[ends], colour, 1.5 if len(self.somas) < 200 else 0.5)

    def _page(self, neurites: Canvas, somas: Array, synapses: Array, status: str) -> Image.Image:
        canvas = neurites.copy()
        for cell in np.flatnonzero(somas).tolist():
            canvas.disc(self.somas[cell, 0], self.somas[cell, 1], self.radius, self.colours[cell])
        for x, y in self.nodes[synapses["dendrite"]].tolist():
            canvas.disc(x, y, self.radius / 3, INK)
        drawn = canvas.finished()
        page = Image.new("RGB", (_WIDTH_PX, _TITLE_PX + drawn.height), PAPER)
        page.paste(drawn, ((_WIDTH_PX - drawn.width) // 2, _TITLE_PX))
        for number, own in enumerate(self.tissue.types[:6]):
            label(page, (10 + 88 * number, 7), own.name, size=15, fill=PALETTE[number])
        label(page, (_WIDTH_PX - 10, 7), status, size=15, anchor="ra")
        return page
