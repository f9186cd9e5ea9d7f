"""Give the files that an experiment names their full paths, so that it works from any folder."""

import os
from pathlib import Path
from typing import Any

from neuromod_core.errors import blaming
from neuromod_core.files import is_yaml_file, located, read_yaml
from neuromod_core.settings import check_version, merged, validate
from neuromod_development.front_ends import FRONT_ENDS
from neuromod_development.front_ends.lidar import RULES_VERSION, Rules
from neuromod_evolution.experiment.sections import as_section


def full_path(name: str | Path, beside: Path) -> str:
    """Return the full path of a file or folder. What is neither may be a shipped name."""
    path = located(name, beside)
    return os.path.abspath(path) if os.path.exists(path) else str(name)


def front_end_located(given: Any, beside: Path) -> Any:
    """Return the section that a file holds, or the section with the full path of its bag."""
    if is_yaml_file(given):
        path = located(given, beside)
        given, beside = _front_end_in(path), path.parent
    section = as_section("front_end", given)
    return section | ({"bag": full_path(str(section["bag"]), beside)} if section.get("bag") else {})


def _front_end_in(path: Path) -> dict[str, Any]:
    """Check the file by itself, and fill in its defaults, so that none comes from an experiment."""
    data = merged({}, read_yaml(path))
    check_version(data, RULES_VERSION, path)
    with blaming(f"{path}: name"):
        kind = FRONT_ENDS.find(str(data.pop("name", Rules.name)))
    return {"name": kind.reference(), **validate(kind.settings_type(), data, path).as_data()}


def with_maps_located(task: dict[str, Any], beside: Path) -> dict[str, Any]:
    """Return a task's section with full paths in `maps`, which is one path or glob, or a list."""
    task = merged({}, task)
    if not task.get("maps"):
        return task
    names = task["maps"] if isinstance(task["maps"], list | tuple) else [task["maps"]]
    return task | {"maps": [os.path.abspath(located(str(n), beside)) for n in names]}
