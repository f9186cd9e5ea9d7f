"""Map files of Nav2 and ROS 1: a YAML file that names an image."""

import os
import warnings
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.settings import Settings, plain_key, validate
from sim_world.maps.grid import FREE, MOST_CELLS, OCCUPIED, UNKNOWN, Cells, Grid

UNKNOWN_GREY = 205  # what map savers write for unexplored space


class MapFile(Settings):
    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=10)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: float = Field(0.65, ge=0, le=1)
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Literal["trinary", "scale", "raw"] = "trinary"

    def image_path(self, folder: Path) -> Path:
        """A path into its author's home folder falls back on the same name beside the YAML."""
        named, beside = folder / self.image, folder / PureWindowsPath(self.image).name
        return beside if os.path.isfile(beside) and not os.path.isfile(named) else named

    def notes(self, path: Path) -> list[str]:
        """Return where this reading departs from the map server's."""
        notes, image = [], self.image_path(path.parent)
        if image != path.parent / self.image:
            notes.append(f"{self.image} is missing, so {image} stands in for it")
        if self._would_free_the_unknown():
            notes.append(
                f"grey {self._unknown_grey} stays unknown, although free_thresh would make it "
                f"free; paint it {'black' if self.negate else 'white'} if it is floor"
            )
        return notes

    @property
    def _unknown_grey(self) -> int:
        return 255 - UNKNOWN_GREY if self.negate else UNKNOWN_GREY

    def _would_free_the_unknown(self) -> bool:
        darkness = (255 - UNKNOWN_GREY) / 255
        if self.mode == "scale":  # the server rounds what is just past the threshold down to 0
            darkness -= 0.001
        return self.mode != "raw" and darkness <= self.free_thresh

    def cell_of_grey(self) -> Cells:
        """Return what each grey level from 0 to 255 means, by the map server's rules."""
        grey = np.arange(256)
        if self.mode == "raw":
            return np.select([grey < 100, grey == 100], [FREE, OCCUPIED], UNKNOWN).astype(np.uint8)
        darkness = (grey if self.negate else 255 - grey) / 255
        between = UNKNOWN if self.mode == "trinary" else FREE
        rules = [darkness <= self.free_thresh, darkness >= self.occupied_thresh]
        cells = np.select(rules, [FREE, OCCUPIED], between).astype(np.uint8)
        if self._would_free_the_unknown():
            cells[self._unknown_grey] = UNKNOWN
        return cells


def parse_map_file(data: dict[str, Any], path: Path) -> MapFile:
    """Other tools add keys of their own, which the map server ignores too."""
    known = {key: value for key, value in data.items() if plain_key(key) in MapFile.model_fields}
    return validate(MapFile, known, path)


def read_grid(file: MapFile, path: Path) -> Grid:
    grey, is_opaque = _pixels(file.image_path(path.parent), path)
    cells = file.cell_of_grey()[grey]
    if is_opaque is not None and file.mode != "raw":
        cells[~is_opaque] = UNKNOWN
    return Grid(np.ascontiguousarray(cells[::-1]), file.resolution, *file.origin)


def _pixels(image_path: Path, path: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    from PIL import Image

    place = f"{path}: image: {image_path}"
    too_large = f"{place} is over the limit of {MOST_CELLS:,} pixels; crop it or scale it down"
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(image_path) as image:
            if image.width * image.height > MOST_CELLS:
                raise InputError(too_large)
            is_opaque = None
            if image.has_transparency_data:
                is_opaque = np.asarray(image.convert("RGBA").getchannel("A")) == 255
            if image.mode.startswith("I"):  # 16 bits
                return (np.asarray(image) >> 8).astype(np.uint8), is_opaque
            if image.mode == "L":
                return np.asarray(image), is_opaque
            total = np.asarray(image.convert("RGB")).sum(axis=2, dtype=np.uint16)
            return ((total + 1) // 3).astype(np.uint8), is_opaque
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except FileNotFoundError:
        raise InputError(f"{place} is missing; put it there, or correct this key") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"{place} is cut off or no PGM or PNG image; save the map again") from None
