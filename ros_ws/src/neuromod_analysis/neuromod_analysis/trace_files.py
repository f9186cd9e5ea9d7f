"""Save recorded episodes as one table, with a row per step: CSV, or NumPy's .npz."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from neuromod_analysis.dynamics.system import Array
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, write_new
from neuromod_evolution.recording import Recording

VERSION = 1


def check_trace_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".npz"):
        raise InputError(f"{path}: traces are saved as .csv or .npz; change the ending")
    check_is_new(path)


def save_traces(recordings: Iterable[Recording], path: Path) -> None:
    """Write a new file. In a CSV, each element of an array has a column, such as `state.y[3]`."""
    check_trace_path(path)
    tables = list(map(trace_table, recordings))
    table = {name: np.concatenate([own[name] for own in tables]) for name in tables[0]}
    write_new(path, _as_csv(table) if path.suffix.lower() == ".csv" else _as_npz(table))


def trace_table(recording: Recording) -> dict[str, Array]:
    """Return the arrays of one episode by name, each with a row per frame."""
    frames, task = recording.frames, recording.task
    interface, steps = task.interface(), np.array([frame.step for frame in frames])
    table = {
        "seed": np.full(len(steps), recording.seed),
        "step": steps,
        "time_s": np.round(steps * task.period_s, 6),
    }
    if interface.drive:
        x, y, heading = recording.poses[steps].T
        table |= {"x_m": x * task.unit_m, "y_m": y * task.unit_m, "heading_rad": heading}
    for kind, names, rows in (
        ("input", interface.input_names, [frame.inputs for frame in frames]),
        ("output", interface.outputs, [frame.outputs for frame in frames]),
    ):
        table |= {
            f"{kind}.{name}": own for name, own in zip(names, np.transpose(rows), strict=True)
        }
    table["activity"] = np.array([frame.portrait.activity for frame in frames])
    return table | {f"state.{k}": np.array([f.state[k] for f in frames]) for k in frames[0].state}


def _as_npz(table: dict[str, Array]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, version=VERSION, **table)
    return buffer.getvalue()


def _as_csv(table: dict[str, Array]) -> str:
    columns = {
        name + "".join(f"[{i}]" for i in index): array[:, *index].astype(str).tolist()
        for name, array in table.items()
        for index in np.ndindex(array.shape[1:])
    }
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()
