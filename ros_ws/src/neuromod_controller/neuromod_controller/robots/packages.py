"""Find ROS packages without ROS: in the folders given, round a description, or installed."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from neuromod_core.errors import InputError

_MOST_FOLDERS = 20_000  # looked into under each folder of the search
_UNSEARCHED = {"build", "log", "meshes", "node_modules", "__pycache__"}


class Packages:
    """Packages go by the name in their package.xml, or else by their folder's."""

    def __init__(self, description: Path, given: Sequence[Path] = ()) -> None:
        for folder in given:
            if not folder.is_dir():
                raise InputError(f"--package-path {folder}: no such folder; check the path")
        above = description.resolve().parents
        self._searches = [(folder.resolve(), 8) for folder in given]
        self._searches += [(folder, 0) for folder in above]
        self._searches += [(folder, 4 if folder.name == "src" else 1) for folder in above]
        self._searches += [(Path(prefix, "share"), 1) for prefix in _listed("AMENT_PREFIX_PATH")]
        self._searches += [(Path(folder), 3) for folder in _listed("ROS_PACKAGE_PATH")]
        self._found: dict[str, Path | None] = {}

    def find(self, name: str) -> Path | None:
        if name not in self._found:
            folders = (f for search in self._searches for f in _folders_under(*search))
            self._found[name] = next((f for f in folders if _is_package(f, name)), None)
        return self._found[name]


def _listed(variable: str) -> list[str]:
    return [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _is_package(folder: Path, name: str) -> bool:
    if os.path.isfile(folder / "package.xml") and os.access(folder / "package.xml", os.R_OK):
        declared = re.search(rb"<name>\s*(\S+?)\s*</name>", (folder / "package.xml").read_bytes())
        return bool(declared and declared[1] == name.encode())
    holds_itself = any(os.path.isdir(folder / inner / name) for inner in ("", "share"))
    return folder.name == name and not holds_itself  # as repositories and install spaces do


def _folders_under(top: Path, depth: int) -> Iterator[Path]:
    """Yield the folder and those within it, the nearest first."""

    def walk() -> Iterator[Path]:
        pending = deque([(top, depth)])
        while pending:
            folder, levels = pending.popleft()
            yield folder
            if levels:
                names = sorted(next(os.walk(folder), ("", [], []))[1])
                wanted = (n for n in names if n not in _UNSEARCHED and not n.startswith("."))
                pending += [(folder / name, levels - 1) for name in wanted]

    return islice(walk(), _MOST_FOLDERS)
