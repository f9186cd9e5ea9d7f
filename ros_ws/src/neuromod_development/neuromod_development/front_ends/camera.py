"""A retina as a front end."""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.interface import Edges, Interface, Pixel
from neuromod_core.settings import Settings
from neuromod_development.front_end import FrontEnd, replaced

Cell = tuple[tuple[int, ...], tuple[int, ...]]  # the pixels of its centre and of its surround


class RetinaSettings(Settings):
    columns: int = Field(8, ge=1, le=30)
    """Edges are pooled over so many upright strips of the image."""
    bands: int = Field(1, ge=1, le=30)
    """And each strip is cut into so many, from top to bottom."""
    grown: bool = True
    """If false, it is a 3 x 3 Laplacian filter, which knows nothing of dead pixels."""
    jitter: float = Field(0, ge=0, le=1)
    """Cells start up to this many pixels out of place."""
    dead: tuple[tuple[int, int], ...] = ()
    """Pixels to grow without, as in [[row, column]], beside those that the task says are dead."""
    gain: float = Field(16, gt=0, le=1000)
    """What the mean strength of a pool's edges is multiplied by."""


class GrownRetina(FrontEnd):
    """The strength of the edges in strips of a camera's image, as a grown retina finds them."""

    name = "retina"
    settings: RetinaSettings

    @classmethod
    def fitted(cls, settings: RetinaSettings, interface: Interface) -> Interface:
        pixels, least = interface.pixels, max(settings.columns, settings.bands) + 2
        size = math.isqrt(len(pixels))
        if interface.placed_pixels or size**2 != len(pixels) or size < least:
            raise InputError(f"needs a square of pixels, {least} or more a side; set task.grid")
        if not all(0 <= index < size for pixel in settings.dead for index in pixel):
            raise InputError(f"dead: rows and columns run from 0 to {size - 1}; correct them")
        dead = {row * size + column for row, column in settings.dead}
        dead |= {number for number, pixel in enumerate(pixels) if pixel.dead}
        return replaced(interface, Pixel, _pools(settings, size, tuple(sorted(dead))), pixels)


@lru_cache(maxsize=8)
def _pools(settings: RetinaSettings, size: int, dead: tuple[int, ...]) -> tuple[Edges, ...]:
    inner, last = size - 2, settings.columns - 1
    cells = _grown(size, settings.jitter, dead) if settings.grown else _laplacian(size)
    pools = []
    for band, rows in enumerate(_strips(inner, settings.bands)):
        for strip, columns in enumerate(_strips(inner, settings.columns)):
            own = (cells[row * inner + column] for row in rows for column in columns)
            whole = tuple(filter(all, own))  # with one half alone, a cell signals mere brightness
            name, twin = f"edges_{band}_{strip}", f"edges_{band}_{last - strip}"
            pools.append(Edges(name=name, twin=twin, gain=settings.gain, cells=whole))
    return tuple(pools)


def _strips(length: int, count: int) -> list[list[int]]:
    """A place on the line between two strips is in both, so that left and right stay alike."""
    return [
        [i for i in range(length) if 0 <= (2 * i + 1) * count - 2 * length * strip <= 2 * length]
        for strip in range(count)
    ]


def _grown(size: int, jitter: float, dead: tuple[int, ...]) -> list[Cell]:
    from neuromod_development.neurites.retina import grow_retina

    retina = grow_retina(size=size, jitter=jitter, dead=dead)
    cells: list[Cell] = [((), ()) for _ in range((size - 2) ** 2)]
    synapses = zip(retina.pixel.tolist(), retina.output, retina.is_centre, strict=True)
    for pixel, output, is_centre in sorted(synapses):
        centre, surround = cells[output]
        cells[output] = ((*centre, pixel), surround) if is_centre else (centre, (*surround, pixel))
    return cells


def _laplacian(size: int) -> list[Cell]:
    blocks = sliding_window_view(np.arange(size**2).reshape(size, size), (3, 3))
    return [((block[4],), tuple(block)) for block in blocks.reshape(-1, 9).tolist()]
