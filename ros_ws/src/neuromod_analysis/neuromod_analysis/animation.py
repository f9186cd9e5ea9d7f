"""An episode as a GIF, or its last moment as a PNG: the world, the network and their signals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from neuromod_analysis import drawing
from neuromod_analysis.canvas import INK, PAPER, Canvas, encoded, gif_of, label, stacked
from neuromod_evolution.recording import Frame, Recording
from sim_world.outlines import neuron_places, solids
from sim_world.scene import Box
from sim_world.task import WheeledTask

MOST_FRAMES = 300
_WORLD_PX, _NETWORK_PX, _TRACES_PX, _GAP_PX, _TITLE_PX = (600, 360), 240, 44, 12, 34
_WALL, _PATH, _RAY, _ROBOT = "#d5d9de", "#1f6feb", "#e8590c50", "#f6f8fa"
_POSITIVE, _NEGATIVE, _GASES = (214, 64, 48), (40, 104, 200), ("#2fa05a", "#9a4fd0")
_MOST_LINKS, _MOST_RAYS = 150, 90


def gif(recording: Recording, title: str) -> bytes:
    return gif_of(list(_pictures(recording, title)))


def png(recording: Recording, title: str) -> bytes:
    return encoded(next(_pictures(recording, title, len(recording.frames) - 1)), "png")


def _pictures(recording: Recording, title: str, start: int = 0) -> Iterator[Image.Image]:
    frames = recording.frames
    world = _World(recording) if isinstance(recording.task, WheeledTask) else None
    traces = _traces(frames, _WORLD_PX[0] + _NETWORK_PX + _GAP_PX if world else _WORLD_PX[0])
    for number, frame in enumerate(frames[start:], start):
        is_last, network = number == len(frames) - 1, _network(frame.portrait)
        shown = traces.copy()
        shown.paste(PAPER, (traces.width * (number + 1) // len(frames), 0, *traces.size))
        top = world.picture(frame, is_last) if world else shown
        height = max(top.height, network.height)
        below = shown.height + _GAP_PX if world else 0
        size = (_WORLD_PX[0] + _NETWORK_PX + 3 * _GAP_PX, _TITLE_PX + height + _GAP_PX + below)
        page = Image.new("RGB", size, PAPER)
        corner = (_GAP_PX + (_WORLD_PX[0] - top.width) // 2, _TITLE_PX + (height - top.height) // 2)
        page.paste(top, corner)
        page.paste(network, (_WORLD_PX[0] + 2 * _GAP_PX, _TITLE_PX + (height - _NETWORK_PX) // 2))
        if world:
            page.paste(shown, (_GAP_PX, _TITLE_PX + height + _GAP_PX))
        label(page, (_GAP_PX, 9), title, size=15)
        status = _verdict(recording) if is_last else f"{frame.step * recording.task.period_s:.1f} s"
        label(page, (page.width - _GAP_PX, 9), status, size=15, anchor="ra")
        yield page


def _verdict(recording: Recording) -> str:
    ending = "success" if recording.outcomes["success"] else "failure"
    return f"{ending}, fitness {float(recording.outcomes['fitness']):.5g}"


class _World:
    """The scene from above. The path grows on a background that is drawn once."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.view = recording, drawing.view_of(recording)
        self.places, self.breaks = drawing.places(recording), set(drawing.path_breaks(recording))
        self.background, self.path_steps = Canvas(self.view, *_WORLD_PX), 0
        self._fill(self.background, recording.scene, _WALL)
        left, bottom, right, top = self.view
        self.background.line(
            [left, top, right, top, right, bottom, left, bottom, left, top], _WALL, 2
        )

    def _fill(self, canvas: Canvas, shapes: list[Any], colour: str) -> None:
        boxes, discs = solids(shapes, self.view)
        for left, bottom, right, top in boxes.tolist():
            canvas.box(left, bottom, right, top, colour)
        for x, y, radius in discs.tolist():
            canvas.disc(x, y, radius, colour)

    def picture(self, frame: Frame, is_last: bool) -> Image.Image:
        step = len(self.places) - 1 if is_last else frame.step
        for end in range(self.path_steps + 1, step + 1):
            if end not in self.breaks:
                self.background.line(self.places[end - 1 : end + 1], _PATH, 1.5)
        self.path_steps, canvas = step, self.background.copy()
        for marker in frame.markers:
            self._fill(canvas, [marker.shape], marker.colour)
        starts, ends = drawing.rays(self.recording, frame, self.places[frame.step])
        for ray in list(zip(starts, ends, strict=True))[:: len(starts) // _MOST_RAYS + 1]:
            canvas.line(ray, _RAY, 1 if len(self.recording.beams) > _MOST_RAYS else 2)
        outline = drawing.footprint(self.recording, frame, self.places[frame.step])
        canvas.polygon(outline, _ROBOT, INK)
        canvas.line([self.places[frame.step], outline[0]], INK, 1.5)
        return canvas.finished()


def _colours(levels: NDArray[Any]) -> NDArray[np.uint8]:
    """Return blue for -1, white for 0 and red for +1."""
    levels = np.clip(np.nan_to_num(levels), -1, 1)[..., None]
    ends = np.where(levels > 0, _POSITIVE, _NEGATIVE)
    return (255 + abs(levels) * (ends - 255)).astype(np.uint8)


def _network(portrait: Any) -> Image.Image:
    canvas = Canvas(Box(-0.08, -0.08, 1.08, 1.08), _NETWORK_PX, _NETWORK_PX)
    places = neuron_places(portrait)
    if portrait.gas is not None:
        radii = np.broadcast_to(
            0.15 if portrait.gas_radius is None else portrait.gas_radius, len(places)
        )
        x, y = places.T if portrait.gas_x is None else (portrait.gas_x, portrait.gas_y)
        for gas, neuron in zip(*np.nonzero(portrait.gas > 0.01), strict=True):
            opacity = round(50 * min(portrait.gas[gas, neuron], 1))
            canvas.disc(x[neuron], y[neuron], radii[neuron], f"{_GASES[gas % 2]}{opacity:02x}")
    if portrait.weights is not None:
        weights = np.nan_to_num(portrait.weights) / max(np.nanmax(abs(portrait.weights)), 1e-9)
        for link in np.argsort(abs(weights), axis=None)[-_MOST_LINKS:]:
            if weight := weights.flat[link]:
                colour = bytes(
                    [*(_POSITIVE if weight > 0 else _NEGATIVE), round(110 * abs(weight))]
                )
                canvas.line(places[list(divmod(link, weights.shape[1]))], f"#{colour.hex()}")
    radius = min(0.045, 1.2 / max(len(places), 1))
    for (x, y), colour in zip(places.tolist(), _colours(portrait.activity).tolist(), strict=True):
        canvas.disc(x, y, radius, tuple(colour), INK)
    for number, level in enumerate(
        np.ravel(() if portrait.modulators is None else portrait.modulators)
    ):
        low = -0.08 + 0.025 * number
        canvas.box(0, low, float(np.clip(level, 0, 1)), low + 0.02, _GASES[number % 2])
    return canvas.finished()


def _traces(frames: list[Frame], width_px: int) -> Image.Image:
    """Return a band each for inputs, neurons, gas and outputs, with time running to the right."""
    portraits: list[Any] = [frame.portrait for frame in frames]
    series = {
        "inputs": [frame.inputs for frame in frames],
        "neurons": [portrait.activity for portrait in portraits],
        "gas": [p.gas.sum(axis=0) for p in portraits if p.gas is not None],
        "modulators": [np.ravel(p.modulators) for p in portraits if p.modulators is not None],
        "outputs": [frame.outputs for frame in frames],
    }
    bands = []
    for name, rows in series.items():
        if np.size(rows):
            height_px = min(_TRACES_PX, 8 * len(rows[0]))
            band = Image.new("RGB", (width_px, height_px + 18), PAPER)
            cells = Image.fromarray(_colours(np.transpose(rows)))
            band.paste(cells.resize((width_px, height_px), Image.Resampling.BOX), (0, 16))
            label(band, (0, 1), name, fill="#6a737d")
            bands.append(band)
    return stacked(bands)
