"""The files of one run: experiment.yaml, history.csv, checkpoint.npz and champion.json."""

import itertools
import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from neuromod_core.errors import InputError
from neuromod_core.files import to_yaml, write_atomically
from neuromod_evolution.experiment import Experiment, load_experiment, parse_experiment
from neuromod_evolution.progress import Generation, Progress, read_checkpoint, to_checkpoint

STOPPING_KEYS = ("generations", "steps", "target_success", "target_fitness", "stop_at_target")
_COLUMNS = Generation._fields[:-1]  # without seconds, so that repeats give the same file


class RunFolder:
    """The checkpoint alone is needed to carry on. The history and champion are copies from it."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.experiment_file = self.path / "experiment.yaml"
        self.history_file = self.path / "history.csv"
        self.checkpoint_file = self.path / "checkpoint.npz"
        self.champion_file = self.path / "champion.json"
        self.elites_file = self.path / "elites.csv"
        self._history_lines = [",".join(_COLUMNS)]

    @classmethod
    def unused(cls, name: str) -> "RunFolder":
        """Make `runs/NAME`, or else `runs/NAME-2`, and so on."""
        for number in itertools.count(1):
            path = Path("runs", name if number == 1 else f"{name}-{number}")
            if not os.path.lexists(path) and _made(path):
                break
        return cls(path)

    @contextmanager
    def created(self, experiment: Experiment) -> Iterator[None]:
        """Start a run here, and keep other processes out. Nothing is ever overwritten."""
        self._check_is_free()
        with self.locked():
            self._check_is_free()
            self.write_experiment(experiment)
            yield

    def write_experiment(self, experiment: Experiment) -> None:
        write_atomically(self.experiment_file, to_yaml(experiment.as_data()))

    def _check_is_free(self) -> None:
        own = (self.experiment_file, self.history_file, self.checkpoint_file, self.champion_file)
        for file in (*own, self.elites_file, self.path / "report.html"):
            if os.path.lexists(file):
                raise InputError(
                    f"{self.path}: already holds a run ({file.name}); choose another --out, "
                    f"or carry on with: neuromod resume {self.path}"
                )

    def locked(self) -> AbstractContextManager[None]:
        return holding(self.path)

    def experiment(self) -> Experiment:
        if not self.experiment_file.is_file():
            raise InputError(f"{self.path}: holds no experiment.yaml; give the folder of a run")
        return load_experiment(self.experiment_file)

    def progress(self, experiment: Experiment) -> Progress | None:
        """Return what the checkpoint holds, if one has been written yet."""
        if not self.checkpoint_file.exists():
            return None
        progress, data = read_checkpoint(self.checkpoint_file)
        before = _deciding(parse_experiment(data, self.checkpoint_file))
        now = _deciding(experiment)
        for key in (*before, *now):
            if before.get(key) != now.get(key):
                raise InputError(
                    f"{self.experiment_file}: {key}: was {before.get(key)!r:.40} when the run "
                    "began; change it back, or start a new run"
                )
        return progress

    def save(self, experiment: Experiment, progress: Progress) -> None:
        self.elites_file.unlink(missing_ok=True)  # its rows are those of the old checkpoint
        write_atomically(self.checkpoint_file, to_checkpoint(progress, experiment.as_data()))
        lines = self._history_lines
        lines += map(_csv_line, progress.history[len(lines) - 1 :])
        write_atomically(self.history_file, "\n".join(lines) + "\n", durable=False)


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other processes out of it."""
    _made(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{folder}: another process is running here; wait for it, or use another folder"
        ) from None
    try:
        for draft in folder.glob(".*.????????.part"):  # left by a kill during a write
            draft.unlink()
        yield
    finally:
        lock.release()


def _made(path: Path) -> bool:
    """Make a folder, and return whether it is new."""
    try:
        path.mkdir(parents=True)
    except OSError as error:
        if not os.path.isdir(path):
            raise InputError(f"{path}: {error.strerror}; choose another --out") from None
        return False
    return True


def _deciding(experiment: Experiment) -> dict[str, Any]:
    """Return the settings that decide a search's course. When it stops may change."""
    flat: dict[str, Any] = {}
    for section, content in replace(experiment, stages=()).as_data().items():
        if isinstance(content, dict):
            flat |= {f"{section}.{key}": value for key, value in content.items()}
        else:
            flat[section] = content
    for number, stage in enumerate(experiment.stages, 1):
        flat |= {f"stage {number}: {key}": value for key, value in _deciding(stage).items()}
    return {k: v for k, v in flat.items() if k.removeprefix("search.") not in STOPPING_KEYS}


def _csv_line(row: Generation) -> str:
    figures = ("" if math.isnan(figure) else f"{figure:.7g}" for figure in row[2 : len(_COLUMNS)])
    return ",".join([str(row.generation), str(row.steps), *figures])
