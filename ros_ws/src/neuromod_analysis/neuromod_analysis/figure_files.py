"""Save figures as SVG, PDF or PNG files, for papers."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from neuromod_analysis.picture import Figure, Picture
from neuromod_core.files import check_is_new, write_atomically


def save_figures(
    figures: Iterable[Figure], folder: Path, formats: Sequence[str] = ("svg", "pdf")
) -> list[Path]:
    """Write each figure in each format into a new folder, and return the files."""
    check_is_new(folder)
    folder.mkdir()
    files = []
    for name, title, picture, _ in figures:
        for suffix in formats:
            files.append(folder / f"{name}.{suffix}")
            content = (
                picture.svg(title, animated=False) if suffix == "svg" else drawn(picture, suffix)
            )
            write_atomically(files[-1], content, durable=False)
    return files


def drawn(picture: Picture, suffix: str) -> bytes:
    """Hand each mark to matplotlib, with a pixel as a point."""
    import matplotlib.figure
    from matplotlib import patches

    sheet = matplotlib.figure.Figure((picture.width / 72, picture.height / 72))
    axes = sheet.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    for order, mark in enumerate(picture.marks):
        own = mark.still(picture.poster)
        if mark.tag == "text":
            _write(axes, mark.text, own, order)
        elif mark.tag == "image":
            edges = (own["x"], own["x"] + own["width"], own["y"] + own["height"], own["y"])
            axes.imshow(
                own["href"], extent=edges, aspect="auto", interpolation="none", zorder=order
            )
        elif mark.tag == "circle":
            axes.add_artist(patches.Circle((own["cx"], own["cy"]), own["r"], **_style(own, order)))
        elif own["d"].strip():
            axes.add_artist(patches.PathPatch(_outline(own["d"]), **_style(own, order)))
    axes.set(xlim=(0, picture.width), ylim=(picture.height, 0))
    buffer = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        sheet.savefig(buffer, format=suffix, dpi=144)
    return buffer.getvalue()


def _outline(trail: str) -> Any:
    from matplotlib.path import Path as Outline

    codes = {"M": Outline.MOVETO, "L": Outline.LINETO, "Z": Outline.CLOSEPOLY}
    moves = re.findall(r"([MLZ])([^MLZ]*)", trail)
    points = [tuple(map(float, numbers.split())) or (0, 0) for _, numbers in moves]
    return Outline(points, [codes[letter] for letter, _ in moves])


def _style(own: dict[str, Any], order: int) -> dict[str, Any]:
    opacity = float(own.get("opacity", 1))
    return {
        "facecolor": (own["fill"], opacity * float(own.get("fill-opacity", 1))),
        "edgecolor": (own.get("stroke", "none"), opacity),
        "linewidth": own.get("stroke-width", 1),
        "linestyle": "--" if "stroke-dasharray" in own else "-",
        "capstyle": "round",
        "joinstyle": "round",
        "zorder": order,
    }


def _write(axes: Any, text: str, own: dict[str, Any], order: int) -> None:
    is_upright = "transform" in own
    shift = 0.35 * own["font-size"] * is_upright  # the baseline turns with the text
    axes.text(
        own["x"] + shift,
        own["y"] - shift,
        text,
        ha={"start": "left", "middle": "center", "end": "right"}[own["text-anchor"]],
        rotation=90 * is_upright,
        rotation_mode="anchor",
        fontsize=0.9 * own["font-size"],  # matplotlib's own font is the wider
        color=own["fill"],
        parse_math=False,
        zorder=order,
    )
