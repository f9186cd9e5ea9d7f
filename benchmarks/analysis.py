"""How long `analyze` and `report` take for each shipped champion, and how large the page grows."""

import tempfile
import time
from pathlib import Path

import numpy as np
from commands import measured

import neuromod
from neuromod.printing import table
from neuromod_controller.controller import CHAMPIONS

CHAMPION, GENERATIONS, MOST_CHAMPIONS = "tmaze-strict-gasnet", 100_000, 6


def commands():
    """Time each command from outside, with its kernels cached by a first report."""
    rows = [("", "report (s)", "target", "analyze (s)", "target")]
    by_task = {name.split("-")[0]: name for name in CHAMPIONS.names()} | {"tmaze": CHAMPION}
    for name in list(by_task.values())[-MOST_CHAMPIONS:]:
        report = min(measured("report", name).seconds for _ in range(2))
        rows.append((name, f"{report:.2f}", "3", f"{measured('analyze', name).seconds:.2f}", "10"))
    return rows


def long_run():
    """Give a short run the history of a very long one."""
    with tempfile.TemporaryDirectory() as folder:
        changes = {"search.generations": 2}
        run = neuromod.evolve(CHAMPION, Path(folder, "run"), overrides=changes, report=False)
        history = run.folder / "history.csv"
        header = history.read_text().partition("\n")[0]
        rows = np.random.default_rng(0).random((GENERATIONS, header.count(",") + 1))
        rows[:, 0] = np.arange(1, GENERATIONS + 1)
        np.savetxt(history, rows, "%.7g", ",", header=header, comments="")
        begin = time.perf_counter()
        megabytes = neuromod.report(run.folder).path.stat().st_size / 1e6
        seconds = time.perf_counter() - begin
    row = (f"{GENERATIONS:,} generations", f"{megabytes:.2f}", "5", f"{seconds:.2f}")
    return [("", "page (MB)", "target", "from Python (s)"), row]


def main():
    print(table(commands()), flush=True)
    print(table(long_run()))


if __name__ == "__main__":
    main()
