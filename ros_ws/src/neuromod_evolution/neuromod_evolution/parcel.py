"""The files that an experiment reads, packed for a machine that does not have them."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from neuromod_evolution.experiment import Chosen, Experiment


@dataclass(frozen=True)
class Parcel:
    files: dict[str, bytes]  # by full path
    digest: str

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Parcel":
        files, digest = (
            {os.path.abspath(path): path.read_bytes() for path in paths},
            hashlib.sha256(),
        )
        for path, content in files.items():
            digest.update(os.fsencode(path) + hashlib.sha256(content).digest())
        return cls(files, digest.hexdigest())

    def unpack(self, folder: Path) -> Path:
        """Write the files once, laid out as they were. Return what stands for their root."""
        root = folder / self.digest[:16]
        if not root.exists():
            draft = root.with_suffix(".part")
            for path, content in self.files.items():
                _under(draft, path).parent.mkdir(parents=True, exist_ok=True)
                _under(draft, path).write_bytes(content)
            draft.rename(root)
        return root


def fingerprint(experiment: Experiment) -> bytes:
    """Return bytes that change with any Python file or map that the experiment reads."""
    sources = (plugin.source for plugin in experiment.plugins())
    return b"".join([*sources, Parcel.of(experiment.files()).digest.encode()])


def moved(experiment: Experiment, root: Path) -> Experiment:
    """Return the experiment with the full paths in its task's settings put under `root`."""

    def relocated(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(relocated, value))
        is_path = isinstance(value, str | Path) and os.path.isabs(value)
        return type(value)(_under(root, value)) if is_path else value

    settings = experiment.task.settings
    settings = settings.model_copy(update={key: relocated(value) for key, value in settings})
    stages = tuple(moved(stage, root) for stage in experiment.stages)
    return replace(experiment, task=Chosen(experiment.task.kind, settings), stages=stages)


def _under(root: Path, path: str | Path) -> Path:
    return root.joinpath(*Path(os.path.normpath(path)).parts[1:])
