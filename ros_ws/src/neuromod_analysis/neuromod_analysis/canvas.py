"""Smooth shapes on a Pillow image, in the coordinates of the thing drawn."""

import io
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sim_world.scene import Box

FINENESS = 2  # drawn this many times larger and then reduced, as Pillow does not smooth edges
INK, PAPER = "#22272e", "#ffffff"


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def label(image: Image.Image, at: tuple[float, float], text: str, **style: Any) -> None:
    """Write on a finished image. `at` is in pixels, and `style` is that of `ImageDraw.text`."""
    font = _font(style.pop("size", 12))
    ImageDraw.Draw(image).text(at, text, font=font, **{"fill": INK, **style})


def stacked(images: list[Image.Image]) -> Image.Image:
    return Image.fromarray(np.vstack([np.asarray(image) for image in images]))


def encoded(image: Image.Image, form: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


def gif_of(frames: list[Image.Image], pause_ms: int = 60, colours: int = 128) -> bytes:
    """Return an endless animation that rests on its last frame."""
    sample = stacked(frames[:: -max(len(frames) // 4, 1)])
    palette = sample.quantize(colours, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    pauses_ms = [pause_ms] * len(rest) + [1500]
    return encoded(first, "gif", save_all=True, append_images=rest, duration=pauses_ms, loop=0)


class Canvas:
    """Shows `view` as large as fits, with y upwards. Colours may end in an opacity."""

    def __init__(self, view: Box, width_px: int, height_px: int) -> None:
        across, up = view.right - view.left, view.top - view.bottom
        fit = min(width_px / across, height_px / up)
        size = [FINENESS * max(round(side * fit), 1) for side in (across, up)]
        self._corner, self._scale = np.array([view.left, view.top]), FINENESS * fit
        self._start_from(Image.new("RGB", (size[0], size[1]), PAPER))

    def _start_from(self, image: Image.Image) -> None:
        self._image, self._pen = image, ImageDraw.Draw(image, "RGBA")

    def copy(self) -> "Canvas":
        other = object.__new__(Canvas)
        other._corner, other._scale = self._corner, self._scale
        other._start_from(self._image.copy())
        return other

    def finished(self) -> Image.Image:
        return self._image.reduce(FINENESS)

    def _pixels(self, points: Any) -> list[float]:
        offsets = np.reshape(points, (-1, 2)) - self._corner
        return (offsets * [self._scale, -self._scale]).ravel().tolist()

    def line(self, points: Any, colour: str, width_px: float = 1) -> None:
        self._pen.line(self._pixels(points), colour, max(round(FINENESS * width_px), 1))

    def polygon(self, points: Any, colour: str, outline: str | None = None) -> None:
        self._pen.polygon(self._pixels(points), colour, outline, FINENESS)

    def box(self, left: float, bottom: float, right: float, top: float, colour: str) -> None:
        if left < right and bottom < top:
            self._pen.rectangle(self._pixels([left, top, right, bottom]), colour)

    def disc(self, x: float, y: float, radius: float, colour: Any, outline: Any = None) -> None:
        corners = self._pixels([x - radius, y + radius, x + radius, y - radius])
        self._pen.ellipse(corners, colour, outline, FINENESS)
