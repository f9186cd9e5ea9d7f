"""Show a map as the robot will meet it."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, write_new
from neuromod_core.robot import Robot
from sim_world.maps.atlas import DISTANCE_STEPS
from sim_world.maps.files import describe_map, load_map
from sim_world.maps.grid import FREE, OCCUPIED, UNKNOWN, Cells, Grid
from sim_world.maps.nav2 import MapFile

_TIGHT = 3
_LEGEND = {
    FREE: ("free", "#ffffff"),
    OCCUPIED: ("occupied", "#222222"),
    UNKNOWN: ("unknown, and so solid", "#b9bec4"),
    _TIGHT: ("too near a wall for {robot}", "#f6c9a0"),
}
_LARGEST_PICTURE = 1200  # cells a side


@dataclass(frozen=True)
class MapCheck:
    """A map that has loaded, and what its author may not expect of it."""

    path: Path
    grid: Grid
    notes: list[str]
    picture: Path | None = None

    def as_data(self) -> dict[str, Any]:
        grid = self.grid
        counts = {"occupied": OCCUPIED, "free": FREE, "unknown": UNKNOWN}
        return {
            "width": grid.cells.shape[1],
            "height": grid.cells.shape[0],
            "resolution": grid.resolution_m,
            "origin": [grid.x_m, grid.y_m, grid.yaw_rad],
            **{name: int(np.count_nonzero(grid.cells == kind)) for name, kind in counts.items()},
            "notes": self.notes,
            "picture": self.picture,
        }

    def sketch(self, columns: int = 72) -> str:
        """Return the known part in characters: # for occupied, a space for free, . for unknown."""
        grid = self.grid.cut(self.grid.bounds(self.grid.cells != UNKNOWN, 0), UNKNOWN)
        size = -(-max(grid.cells.shape) // columns)
        cells = _shrunk(grid.cells, 2 * size, size)[::-1]
        return "\n".join("".join(row).rstrip() for row in np.array(list(" #."))[cells])


def check_map(path: Path, robot: Robot, out: Path | None = None) -> MapCheck:
    """Load a map, and draw it for this robot to the new PNG file `out`."""
    if out:
        if out.suffix.lower() != ".png":
            raise InputError(f"{out}: --out should end in .png")
        check_is_new(out)
    described, grid = describe_map(path), load_map(path)
    notes = described.notes(path) if isinstance(described, MapFile) else []
    if not (grid.cells == FREE).any():
        notes.append("no cell is free; check negate, mode and free_thresh")
    if out:
        write_new(out, _picture(grid, robot, path.name))
    return MapCheck(path, grid, notes, out)


def _shrunk(cells: Cells, rows: int, columns: int) -> Cells:
    """Merge blocks of cells. One that holds any wall is occupied, so thin walls stay."""
    starts = np.arange(0, len(cells), rows), np.arange(0, cells.shape[1], columns)
    has_wall = np.logical_or.reduceat(cells == OCCUPIED, starts[0], axis=0)
    has_wall = np.logical_or.reduceat(has_wall, starts[1], axis=1)
    return np.where(has_wall, np.uint8(OCCUPIED), cells[::rows, ::columns])


def _picture(grid: Grid, robot: Robot, title: str) -> bytes:
    from matplotlib import colors, figure, patches, transforms

    from sim_world.maps.fields import fill_distances

    known = grid.cut(grid.bounds(grid.cells != UNKNOWN, 4 * grid.resolution_m), UNKNOWN)
    distances = np.empty(known.cells.shape, np.uint16)
    fill_distances(known.cells != FREE, distances)
    is_tight = distances < (robot.half_width_m / grid.resolution_m + 0.5) * DISTANCE_STEPS
    known.cells[is_tight & (known.cells == FREE)] = _TIGHT
    size = -(-max(known.cells.shape) // _LARGEST_PICTURE)
    page = figure.Figure((9, 7))
    axes = page.add_subplot(title=title.replace("$", r"\$"), xlabel="x (m)", ylabel="y (m)")
    turn = transforms.Affine2D().rotate_around(grid.x_m, grid.y_m, grid.yaw_rad)
    left, bottom, right, top = known.extent
    axes.imshow(
        _shrunk(known.cells, size, size),
        colors.ListedColormap([colour for _, colour in _LEGEND.values()]),
        colors.NoNorm(),
        interpolation_stage="rgba",
        origin="lower",
        extent=(left, right, bottom, top),
        transform=turn + axes.transData,
    )
    x, y = turn.transform([(left, bottom), (left, top), (right, bottom), (right, top)]).T
    axes.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), facecolor=_LEGEND[UNKNOWN][1])
    keys = [
        patches.Patch(facecolor=colour, edgecolor="grey", label=label.format(robot=robot.name))
        for label, colour in _LEGEND.values()
    ]
    axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    page.savefig(content := io.BytesIO(), format="png", dpi=110, bbox_inches="tight")
    return content.getvalue()
