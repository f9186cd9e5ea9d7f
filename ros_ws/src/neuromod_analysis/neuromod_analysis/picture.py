"""Vector pictures made of paths, circles, text and rasters. Pages hold them as SVG.

Coordinates are CSS pixels from the top left. An attribute given as `Frames` takes one value per
frame of a replay, and a still picture shows its `poster` frame.
"""

import base64
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike, NDArray

INK, MUTED, FAINT, GRID, PAPER = "#1b2430", "#5d6878", "#aab2bf", "#e7eaef", "#ffffff"
TEAL, ORANGE, BLUE, VIOLET, RED = "#0e8077", "#e2691b", "#2f66d0", "#8b4fd1", "#cf3a3a"
PALETTE = (TEAL, ORANGE, BLUE, VIOLET, "#b58a00", "#cf3a7e", "#5c8f1e", MUTED)
FONT = "Inter, 'Helvetica Neue', Helvetica, Arial, sans-serif"
CHARACTER_WIDTH = 0.56  # of the font size, on average


class Frames(list[Any]):
    """The values that an attribute takes as a replay goes on."""


class Mark(NamedTuple):
    """One SVG element. `tip` shows when the pointer rests on it."""

    tag: str
    attributes: dict[str, Any]
    text: str = ""
    tip: str = ""

    def still(self, frame: int) -> dict[str, Any]:
        return {
            key: value[min(frame, len(value) - 1)] if isinstance(value, Frames) else value
            for key, value in self.attributes.items()
        }


@dataclass
class Picture:
    """Keyword arguments of the drawing methods are SVG attributes, with _ in place of -."""

    width: float
    height: float
    marks: list[Mark] = field(default_factory=list)
    poster: int = 0

    def path(self, outline: str | Frames, tip: str = "", **style: Any) -> None:
        """Draw what `trail` returns."""
        self._add("path", {"d": outline, "fill": "none", **style}, tip=tip)

    def line(self, x: ArrayLike, y: ArrayLike, stroke: str, **style: Any) -> None:
        self.path(trail(x, y), stroke=stroke, **style)

    def box(self, left: float, top: float, right: float, bottom: float, **style: Any) -> None:
        self.path(rectangle(left, top, right, bottom), **style)

    def circle(self, x: Any, y: Any, radius: Any, tip: str = "", **style: Any) -> None:
        self._add("circle", {"cx": x, "cy": y, "r": radius, "fill": "none", **style}, tip=tip)

    def text(
        self, x: float, y: float, text: str, anchor: str = "start", size: float = 12, **style: Any
    ) -> None:
        """Write one line, centred on the height `y`."""
        place = {"x": x, "y": y + 0.35 * size, "text_anchor": anchor, "font_size": size}
        self._add("text", {**place, "fill": MUTED, **style}, text)

    def raster(
        self, rgb: NDArray[np.uint8], x: float, y: float, width: float, height: float
    ) -> None:
        """Stretch an array [row, column, 3] over a rectangle, without smoothing."""
        self._add("image", {"x": x, "y": y, "width": width, "height": height, "href": rgb})

    def upright_text(self, x: float, y: float, text: str, size: float) -> None:
        """Write one line upwards, ending at this point."""
        self.text(x, y, text, "end", size, transform=f"rotate(-90 {x:.1f} {y:.1f})")

    def _add(self, tag: str, attributes: dict[str, Any], text: str = "", tip: str = "") -> None:
        named = {key.replace("_", "-"): value for key, value in attributes.items()}
        self.marks.append(Mark(tag, named, text, tip))

    def svg(self, label: str = "", *, animated: bool = True) -> Markup:
        """Return a whole SVG document, fit for a page or a file."""
        head = {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {self.width:g} {self.height:g}",
            "role": "img",
            "aria-label": label,
            "font-family": FONT,
            "stroke-linecap": "round",
            "stroke-linejoin": "round",
        }
        body = "".join(_element(mark, self.poster, animated) for mark in self.marks)
        return Markup(f"<svg{_attributes(head)}>{body}</svg>")


class Figure(NamedTuple):
    """A picture with its words. `name` is the stem of its file."""

    name: str
    title: str
    picture: Picture
    caption: str = ""


def trail(x: ArrayLike, y: ArrayLike, *, closed: bool = False) -> str:
    """Return the path through these points, broken at any that is not finite.

    Paths are joined with +.
    """
    points = np.round(np.stack(np.broadcast_arrays(x, y), -1).astype(float), 1).reshape(-1, 2)
    finite = np.isfinite(points).all(-1)
    follows = np.concatenate([[False], finite[:-1]])[: len(points)]
    steps = zip(points[finite].tolist(), follows[finite].tolist(), strict=True)
    return "".join(f"{'ML'[joined]}{x:g} {y:g}" for (x, y), joined in steps) + "Z" * closed


def trails(points: ArrayLike, *, closed: bool = False) -> str:
    """Return separate paths through finite points [path, point, (x, y)], quickly."""
    rounded = np.round(np.asarray(points, float), 1)
    one = "M%g %g" + "L%g %g" * (rounded.shape[1] - 1) + "Z" * closed
    return one * len(rounded) % tuple(rounded.ravel().tolist())


def rectangle(left: float, top: float, right: float, bottom: float) -> str:
    return trail([left, right, right, left], [top, top, bottom, bottom], closed=True)


def blend(stops: Iterable[str], position: ArrayLike) -> NDArray[np.uint8]:
    """Return the colours [..., 3] at these positions, 0 to 1, along evenly spaced stops."""
    rgb = np.array([list(bytes.fromhex(stop[1:])) for stop in stops])
    at, known = np.nan_to_num(np.asarray(position, float)), np.linspace(0, 1, len(rgb))
    return np.stack([np.interp(at, known, channel) for channel in rgb.T], -1).astype(np.uint8)


def signed_colours(levels: ArrayLike) -> NDArray[np.uint8]:
    """Return blue for -1, nearly white for 0 and orange for 1."""
    return blend((BLUE, "#f6f6f4", ORANGE), np.add(levels, 1) / 2)


def hexes(rgb: NDArray[np.uint8]) -> Frames:
    return Frames(f"#{colour.tobytes().hex()}" for colour in rgb)


def text_width(text: str, size: float = 12) -> float:
    return len(text) * size * CHARACTER_WIDTH


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _element(mark: Mark, poster: int, animated: bool) -> str:
    attributes = mark.still(poster)
    if mark.tag == "image":
        stretch = {"preserveAspectRatio": "none", "style": "image-rendering:pixelated"}
        attributes |= {"href": _png(attributes["href"]), **stretch}
    if animated and (moving := dict(_moving(mark))):
        attributes["data-frames"] = json.dumps(moving, separators=(",", ":"))
    tip = f"<title>{escape(mark.tip)}</title>" if mark.tip else ""
    return f"<{mark.tag}{_attributes(attributes)}>{escape(mark.text)}{tip}</{mark.tag}>"


def _moving(mark: Mark) -> Iterator[tuple[str, str]]:
    """Yield each attribute that changes, with its values joined by ; and repeats left empty."""
    for key, frames in mark.attributes.items():
        if isinstance(frames, Frames) and len(set(texts := list(map(_text, frames)))) > 1:
            pairs = zip(texts, [None, *texts], strict=False)
            yield key, ";".join("" if text == before else text or " " for text, before in pairs)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else f"{round(float(value), 2):g}"


def _attributes(attributes: dict[str, Any]) -> str:
    return "".join(f' {key}="{escape(_text(value))}"' for key, value in attributes.items())


def _png(rgb: NDArray[np.uint8]) -> str:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "PNG")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
