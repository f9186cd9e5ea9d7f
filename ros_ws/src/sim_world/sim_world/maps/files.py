"""Find and read users' map files."""

import glob
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from neuromod_core.errors import InputError
from neuromod_core.files import read_yaml
from neuromod_core.settings import check_version, merged, validate
from sim_world.maps.floor_plan import FloorPlan
from sim_world.maps.grid import Grid
from sim_world.maps.nav2 import MapFile, parse_map_file, read_grid

MOST_MAPS = 10_000


def find_maps(patterns: Iterable[str]) -> list[Path]:
    """Return the YAML files that these files, folders and globs stand for."""
    found: dict[Path, None] = {}
    for pattern in patterns:
        if os.path.isfile(pattern):
            found[Path(pattern)] = None
            continue
        wanted = Path(pattern, "*") if os.path.isdir(pattern) else Path(pattern)
        folder = next(filter(os.path.isdir, wanted.parents))  # whose name may look like a glob
        names = sorted(glob.glob(str(wanted.relative_to(folder)), root_dir=folder, recursive=True))
        paths = [folder / name for name in names if name.lower().endswith((".yaml", ".yml"))]
        if not paths:
            raise InputError(f"task.maps: {pattern} matches no map's YAML file; check the path")
        found |= dict.fromkeys(paths)
    if len(found) > MOST_MAPS:
        raise InputError(f"task.maps: over the limit of {MOST_MAPS:,} maps; give fewer")
    return list(found)


def describe_map(path: Path) -> MapFile | FloorPlan:
    return _described(path.absolute(), path, path.exists() and path.stat().st_mtime_ns)


@lru_cache(maxsize=MOST_MAPS)
def _described(full_path: Path, path: Path, changed_ns: int) -> MapFile | FloorPlan:
    """Hundreds of files are asked for whenever a task is made, and YAML is slow to parse."""
    if path.suffix.lower() in (".pgm", ".png"):
        raise InputError(f"{path}: this is a map's image; give the YAML file that names it")
    data = merged({}, read_yaml(path))
    if data.keys() & {"image", "origin"}:
        return parse_map_file(data, path)
    if not data.keys() & FloorPlan.model_fields.keys() - {"version"}:
        raise InputError(f"{path}: no map; a map has the key image, or size_m if it is a plan")
    check_version(data, 1, path)
    return validate(FloorPlan, data, path)


def load_map(path: Path) -> Grid:
    """Read a Nav2 or ROS 1 map, or a floor plan."""
    described = describe_map(path)
    return read_grid(described, path) if isinstance(described, MapFile) else described.grid()


def files_of_map(path: Path) -> list[Path]:
    described = describe_map(path)
    return [path, described.image_path(path.parent)] if isinstance(described, MapFile) else [path]
