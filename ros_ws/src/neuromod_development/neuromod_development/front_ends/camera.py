"""A retina as a front end."""

import math
from functools import lru_cache

import numpy as np
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.interface import Edges, Interface, Pixel
from neuromod_core.settings import Settings
from neuromod_development.front_end import FrontEnd, replaced


class RetinaSettings(Settings):
    columns: int = Field(8, ge=1, le=30)
    """Edges are pooled over so many upright strips of the image."""
    bands: int = Field(1, ge=1, le=30)
    """And each strip is cut into so many, from top to bottom."""
    grown: bool = True
    """If false, it is a 3 x 3 Laplacian filter, which knows nothing of dead pixels."""
    jitter: float = Field(0, ge=0, le=1)
    """Cells start up to this many pixels out of place."""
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
        dead = tuple(number for number, pixel in enumerate(pixels) if pixel.dead)
        return replaced(interface, Pixel, _pools(settings, size, dead), pixels)


@lru_cache(maxsize=8)
def _pools(settings: RetinaSettings, size: int, dead: tuple[int, ...]) -> list[Edges]:
    from neuromod_development.neurites.retina import grow_retina

    inner, columns, bands = size - 2, settings.columns, settings.bands
    cells: list[tuple[list[int], list[int]]] = [([], []) for _ in range(inner**2)]
    if settings.grown:
        retina = grow_retina(size=size, jitter=settings.jitter, dead=dead)
        for pixel, output, is_centre in zip(
            retina.pixel, retina.output, retina.is_centre, strict=True
        ):
            cells[output][not is_centre].append(int(pixel))
    else:
        blocks = np.lib.stride_tricks.sliding_window_view(
            np.arange(size**2).reshape(size, -1), (3, 3)
        )
        cells = [([block[4]], block) for block in blocks.reshape(-1, 9).tolist()]
    pools: dict[tuple[int, int], list[tuple[tuple[int, ...], tuple[int, ...]]]] = {
        (band, column): [] for band in range(bands) for column in range(columns)
    }
    for number, (centre, surround) in enumerate(cells):
        row, column = np.add(divmod(number, inner), 0.5) / inner
        if centre and surround:  # with one half alone, a cell would signal mere brightness
            pools[int(row * bands), int(column * columns)].append((tuple(centre), tuple(surround)))
    return [
        Edges(
            name=f"edges_{b}_{c}",
            twin=f"edges_{b}_{columns - 1 - c}",
            gain=settings.gain,
            cells=tuple(own),
        )
        for (b, c), own in pools.items()
    ]
