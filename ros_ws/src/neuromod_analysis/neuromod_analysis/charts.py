"""The charts of all pages: curves with bands, intervals side by side, and columns of points."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuromod_analysis.picture import (
    FAINT,
    GRID,
    INK,
    PALETTE,
    PAPER,
    TEAL,
    Picture,
    shortened,
    text_width,
    trail,
    trails,
)

WIDTH, HEIGHT = 440, 270  # legible across a phone, and two abreast on a desktop
MOST_POINTS = 400  # of a curve; longer ones are averaged in even groups
_ROW, _RIGHT, _BELOW = 20, 18, 42
_STROKES: dict[str, dict[str, Any]] = {
    "line": {"stroke_width": 1.8},
    "dashed": {"stroke_width": 1.8, "stroke_dasharray": "4 4"},
    "faint": {"stroke_width": 1, "opacity": 0.55},
}


class Series(NamedTuple):
    """A curve, with a band from `low` to `high`. Without a label it stays out of the legend."""

    label: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    colour: str | None = None
    style: Literal["line", "dashed", "faint", "dots", "rings"] = "line"


class Estimate(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    colour: str = TEAL


class Scale:
    """Maps numbers to pixels from `start` to `end`, out to round ticks unless it is `snug`."""

    def __init__(
        self,
        values: Iterable[ArrayLike],
        start: float,
        end: float,
        percent: bool = False,
        *,
        snug: bool = False,
    ) -> None:
        known = np.concatenate([np.zeros(0), *(np.ravel(v).astype(float) for v in values)])
        known = known[np.isfinite(known)]
        low, high = (known.min(), known.max()) if known.size else (0, 1)
        if high - low <= 1e-9 * abs(high):
            low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
        rough = (high - low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * k for k in (1, 2, 2.5, 5, 10) if power * k >= rough * (1 - 1e-9))
        ticks = step * np.arange(math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6) + 1)
        self.low, self.high = (low, high) if snug else (ticks[0], ticks[-1])
        self.ticks = ticks[abs(ticks - np.clip(ticks, self.low, self.high)) < step / 1000]
        self.start, self.end, self.percent = start, end, percent

    def __call__(self, values: ArrayLike) -> Any:
        share = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def labelled(self) -> list[tuple[float, str]]:
        if self.percent:
            return [(self(tick), f"{round(100 * tick, 6):g}%") for tick in self.ticks]
        units = ((1e9, "G"), (1e6, "M"), (1e4, "k"), (0, ""))
        suffix = next(suffix for least, suffix in units if abs(self.ticks).max() >= least)
        unit = {"G": 1e9, "M": 1e6, "k": 1e3, "": 1}[suffix]
        return [(self(t), f"{t / unit:.6g}{suffix}" if t else "0") for t in self.ticks]


def curves(
    series: Sequence[Series], x_label: str, y_label: str, *, percent: bool = False
) -> Picture:
    """Draw curves over shared axes. With `percent`, y is a share from 0 to 1."""
    colours = zip(series, itertools.cycle(PALETTE), strict=False)
    series = [_thinned(one._replace(colour=one.colour or usual)) for one, usual in colours]
    picture = Picture(WIDTH, HEIGHT)
    top = legend(picture, {one.label: str(one.colour) for one in series if one.label}, y_label)
    picture.height += top - 30
    heights = [part for one in series for part in (one.y, one.low, one.high) if part is not None]
    y = _upright(picture, [*heights, [0, 1] * percent], top, percent)
    x = Scale([one.x for one in series], 46, WIDTH - _RIGHT, snug=True)
    _across(picture, x, x_label)
    for one in series:
        if one.low is not None and one.high is not None:
            known = np.isfinite(one.low) & np.isfinite(one.high)
            along, low, high = x(one.x)[known], y(one.low)[known], y(one.high)[known]
            band = trail(
                np.r_[along, along[::-1]], np.r_[low, high[::-1]], closed=bool(known.any())
            )
            picture.path(band, fill=one.colour, opacity=0.16)
    for one in series:
        if one.style == "rings":
            _dots(picture, x(one.x), y(one.y), 6, stroke=one.colour, stroke_width=2.5)
        elif one.style == "dots" or np.isfinite(one.y).sum() == 1:
            _dots(picture, x(one.x), y(one.y), 3, fill=one.colour, opacity=0.75)
        else:
            picture.line(x(one.x), y(one.y), str(one.colour), **_STROKES[one.style])
    return picture


def intervals(
    rows: Sequence[Estimate], label: str, reference: float | None = None, *, percent: bool = False
) -> Picture:
    """Draw a dot and its interval on each row, and a dashed line at `reference`."""
    picture = Picture(WIDTH, len(rows) * _ROW + _BELOW + 6)
    names = [shortened(row.label, 28) for row in rows]
    left = max(map(text_width, names), default=0) + 18
    ends = [row[1:4] for row in rows] + [[] if reference is None else [reference]]
    x = Scale(ends, left, WIDTH - _RIGHT, percent)
    for tick in x(x.ticks):
        picture.line(tick, [2, picture.height - _BELOW], GRID)
    _across(picture, x, label)
    if reference is not None:
        picture.line(x(reference), [2, picture.height - _BELOW], INK, stroke_dasharray="3 4")
    for number, (row, name) in enumerate(zip(rows, names, strict=True)):
        y = (number + 0.6) * _ROW
        picture.text(left - 12, y, name, "end", fill=INK)
        picture.line(x([row.low, row.high]), y, row.colour, stroke_width=5, opacity=0.35)
        if math.isfinite(row.value):
            shown = [f"{v:.1%}" if percent else f"{v:.4g}" for v in row[1:4]]
            tip = "{}: {} ({} to {})".format(row.label, *shown)
            picture.circle(x(row.value), y, 4, tip, fill=row.colour)
    return picture


def columns(samples: Mapping[str, ArrayLike], y_label: str, *, percent: bool = False) -> Picture:
    """Draw each sample as a column of points, with a bar at its median."""
    picture = Picture(WIDTH, HEIGHT)
    top = legend(picture, {}, y_label)
    y = _upright(picture, [*samples.values(), [0, 1] * percent], top, percent)
    room = (WIDTH - _RIGHT - 46) / max(len(samples), 1)
    for number, (name, sample) in enumerate(samples.items()):
        values, middle = np.ravel(sample).astype(float), 46 + (number + 0.5) * room
        values, half = values[np.isfinite(values)], min(room * 0.3, 24)
        shown = values[:: max(len(values) // MOST_POINTS, 1)]
        spread = (np.arange(len(shown)) * 0.618 + 0.5) % 1 * 2 - 1  # even, in any order
        colour = PALETTE[number % len(PALETTE)]
        _dots(picture, middle + half * spread, y(shown), 3, fill=colour, opacity=0.75)
        if values.size:
            picture.line([middle - half, middle + half], y(np.median(values)), INK, stroke_width=2)
        staggered = len(samples) > 1 and max(map(text_width, samples)) > room
        name = shortened(name, max(int(room * (1 + staggered) / text_width("x")), 2))
        picture.text(middle, y.start + 14 + 15 * (staggered and number % 2), name, "middle")
    return picture


def heat_rows(
    groups: Sequence[Mapping[str, NDArray[np.uint8]]],
    steps: ArrayLike,
    width: float = WIDTH,
    row_height: float = 12,
) -> tuple[Picture, Any]:
    """Draw named rows of colours [step, 3], with gaps between groups. Also return each step's x."""
    groups, steps = [group for group in groups if group], np.asarray(steps)
    size = min(row_height - 1, 11)
    names = [shortened(name, 20) for group in groups for name in group]
    left = max((text_width(name, size) for name in names), default=0) + 8
    picture, top = Picture(width, len(names) * row_height + 6 * len(groups) + _BELOW - 6), 0.0
    x = Scale([steps], left, width - 12, snug=True)
    for group in groups:
        height = len(group) * row_height
        picture.raster(np.array(list(group.values())), left, top, x.end - left, height)
        for row, name in enumerate(group if size >= 6 else ()):
            picture.text(left - 5, top + (row + 0.5) * row_height, shortened(name, 20), "end", size)
        rules = [[[left, y], [x.end, y]] for y in top + row_height * np.arange(len(group))]
        picture.path(trails(rules), stroke=PAPER)
        top += height + 6
    _across(picture, x, "step")
    return picture, left + (np.arange(len(steps)) + 0.5) / len(steps) * (x.end - left)


def legend(picture: Picture, colours: Mapping[str, str], heading: str = "") -> float:
    """Write the heading and a key to the colours along the top. Return the height left free."""
    picture.text(2, 10, heading, fill=INK)
    x, y = text_width(heading) + (24 if heading else 2), 10.0
    for label, colour in colours.items():
        label = shortened(label, 50)
        if x + text_width(label) + 14 > picture.width:
            x, y = 2, y + 17
        picture.circle(x + 4, y, 4, fill=colour)
        picture.text(x + 12, y, label)
        x += text_width(label) + 26
    return y + 20


def _upright(picture: Picture, values: list[ArrayLike], top: float, percent: bool) -> Scale:
    y = Scale(values, picture.height - _BELOW, top, percent)
    for height, text in y.labelled():
        picture.line([46, WIDTH - _RIGHT], height, GRID)
        picture.text(40, height, text, "end", 11)
    return y


def _across(picture: Picture, x: Scale, label: str) -> None:
    base = picture.height - _BELOW
    picture.line([x.start, x.end], base, FAINT)
    for along, text in x.labelled():
        picture.text(along, base + 13, text, "middle", 11)
    middle = min((x.start + x.end) / 2, picture.width - text_width(label) / 2)
    picture.text(middle, base + 32, label, "middle", fill=INK)


def _dots(picture: Picture, x: NDArray[Any], y: NDArray[Any], radius: float, **style: Any) -> None:
    for along, height in zip(x, y, strict=True):
        if np.isfinite(along + height):
            picture.circle(along, height, radius, **style)


def _thinned(series: Series) -> Series:
    count = np.size(series.x)
    if count <= MOST_POINTS:
        return series
    # The first and the last point are groups of their own, so that the ends stay true.
    starts = np.unique(np.r_[0, np.linspace(1, count - 1, MOST_POINTS - 1).astype(int)])

    def means(values: ArrayLike | None) -> Any:
        if values is None:
            return None
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            total = np.add.reduceat(np.where(known, values, 0.0), starts)
            return total / np.add.reduceat(known.astype(int), starts)

    x, y, low, high = map(means, series[1:5])
    return series._replace(x=x, y=y, low=low, high=high)
