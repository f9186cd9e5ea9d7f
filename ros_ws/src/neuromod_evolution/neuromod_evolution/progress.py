"""All that a search has achieved so far, and its form on disk: the checkpoint."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_core.errors import InputError
from neuromod_core.settings import check_version
from neuromod_evolution.engine import Outcomes

VERSION = 1
LARGEST_CHECKPOINT_BYTES = 8_000_000_000  # unpacked


class Generation(NamedTuple):
    """One row of a run's history. The champion's figures are from validation episodes."""

    generation: int  # counted from 1
    steps: int  # so far
    best: float  # score
    mean: float
    success: float  # of the genome with the best score
    champion_fitness: float
    champion_success: float
    seconds: float  # so far; the only figure that differs between repeats


class Champion(NamedTuple):
    genome: NDArray[np.float32]
    generation: int
    fitness: float
    success: float


class Stage(NamedTuple):
    number: int = 0  # its place in the experiment's course
    after_generations: int = 0


@dataclass
class Progress:
    """With the experiment, this decides all that the search will do."""

    steps: int = 0
    seconds: float = 0.0
    history: list[Generation] = field(default_factory=list)
    search: dict[str, NDArray[Any]] = field(default_factory=dict)
    champion: Champion | None = None
    unvalidated: Generation | None = None  # trained, and waiting for its validation
    partial: Outcomes = field(default_factory=dict)  # of the first genomes of the batch under way
    stage: Stage = field(default_factory=Stage)
    origin: NDArray[np.float32] | None = None  # the genomes that this stage started from
    heat: Outcomes = field(default_factory=dict)  # of a race whose final is under way
    files_digest: str = ""  # of the users' Python files and maps that it was made with

    @property
    def generations(self) -> int:
        return len(self.history)


def to_checkpoint(progress: Progress, experiment: dict[str, Any]) -> bytes:
    champion = progress.champion
    header = {
        "version": VERSION,
        "experiment": experiment,
        "steps": progress.steps,
        "seconds": progress.seconds,
        "champion": champion and champion[1:],
        "unvalidated": progress.unvalidated,
        "stage": progress.stage,
        "files_digest": progress.files_digest,
    }
    arrays: dict[str, Any] = {
        "history": np.array(progress.history, float).reshape(-1, len(Generation._fields)),
        "champion": champion.genome if champion else np.zeros(0, np.float32),
        **({} if progress.origin is None else {"origin": progress.origin}),
        **{f"search/{name}": array for name, array in progress.search.items()},
        **{f"partial/{name}": array for name, array in progress.partial.items()},
        **{f"heat/{name}": array for name, array in progress.heat.items()},
    }
    buffer, text = io.BytesIO(), json.dumps(header | {"arrays": list(arrays)})
    np.savez(buffer, header=np.frombuffer(text.encode(), np.uint8), **arrays)
    return buffer.getvalue()


def read_checkpoint(path: Path) -> tuple[Progress, dict[str, Any]]:
    """Return the progress, and the data of the experiment that made it."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            size = sum(entry.file_size for entry in archive.zip.infolist())
            if size > LARGEST_CHECKPOINT_BYTES or archive.zip.testzip():
                raise ValueError
            arrays = dict(archive)
        header = json.loads(arrays["header"].tobytes())
        check_version(header, VERSION, path)
        if arrays.keys() < {
            "header",
            *header.get("arrays", ()),
        }:  # no checksum covers a zip's index
            raise ValueError
        return _progress(header, arrays), dict(header["experiment"])
    except InputError:
        raise
    except (
        OSError, EOFError, ValueError, TypeError, LookupError, AttributeError, RuntimeError,
        MemoryError, OverflowError, zipfile.BadZipFile, zlib.error,
    ):  # fmt: skip
        raise InputError(
            f"{path}: cut off or damaged; copy it again, or delete it to redo the whole run"
        ) from None


def _progress(header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Progress:
    def section(name: str) -> dict[str, NDArray[Any]]:
        split = ((key.partition("/"), array) for key, array in arrays.items())
        return {own: array for (first, _, own), array in split if first == name}

    return Progress(
        int(header["steps"]),
        float(header["seconds"]),
        [_generation(*row) for row in arrays["history"].tolist()],
        section("search"),
        header["champion"] and Champion(arrays["champion"], *header["champion"]),
        header["unvalidated"] and _generation(*header["unvalidated"]),
        section("partial"),
        Stage(*header.get("stage", ())),
        arrays.get("origin"),
        section("heat"),
        str(header.get("files_digest", "")),
    )


def _generation(generation: float, steps: float, *figures: float) -> Generation:
    return Generation(int(generation), int(steps), *figures)
