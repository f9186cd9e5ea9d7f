"""Kill evolve and compare at random moments, fill the disk, and start two in one folder.

Whatever befalls it, the job must end with the very files of an undisturbed one, and lose nothing
finished on the way. Each command is a fork of this process, which has loaded and compiled it all.
Usage: faults.py [KILLS of each command]
"""

import csv
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from neuromod import cli
from neuromod.printing import table
from neuromod_controller.controller import load_controller
from neuromod_core.files import to_yaml
from neuromod_evolution import runs
from neuromod_evolution.results import read_result
from neuromod_evolution.run_folder import RunFolder

SEARCH = {"population": 16, "episodes": 4, "generations": 60, "validation_episodes": 16}
EXPERIMENT = {"task": "tmaze-light", "search": SEARCH}
STUDY = {"experiment": EXPERIMENT, "sweep": {"controller.neurons": [2, 4]}, "seeds": 2}
LARGEST_FILES_BYTES = [0, 4000, 12_000]  # too small for any file, the checkpoint, and some more
OUT = Path("out")


def evolve():
    if (OUT / "experiment.yaml").exists():
        return ["resume", str(OUT), "--workers=1", "--no-report"]
    return ["evolve", "experiment.yaml", f"--out={OUT}", "--workers=1", "--no-report"]


def compare():
    return ["compare", "study.yaml", f"--out={OUT}", "--workers=1"]


class Fork:
    def __init__(self, arguments, largest_file_bytes=None):
        self.messages, writing = os.pipe()
        sys.stdout.flush()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                os.dup2(writing, 2)
                if largest_file_bytes is not None:
                    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file_bytes,) * 2)
                os._exit(cli.run(arguments))
            except BaseException:
                traceback.print_exc()
                os._exit(70)
        os.close(writing)

    def ended(self):
        """Return the exit status, after checking that any failure took one line."""
        with open(self.messages) as messages:
            text = messages.read()
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        assert status in (0, 1, 2, -signal.SIGKILL), text
        assert status <= 0 or text.splitlines()[-1].startswith("neuromod: "), text
        return status


def achievements():
    """Open every file of every run. Return each run's generations, and its result if any."""
    found = {}
    for path in OUT.rglob("experiment.yaml"):
        folder = RunFolder(path.parent)
        progress = folder.progress(folder.experiment())
        if folder.champion_file.exists():
            load_controller(folder.path)
        found[folder.path] = progress.generations if progress else 0, read_result(folder.path)
    return found


def nothing_lost_since(before):
    now = achievements()
    for folder, (generations, result) in before.items():
        assert now[folder][0] >= generations, folder
        assert result in (None, now[folder][1]), folder  # its seconds would betray a second run
    return now


def take_outcome():
    """Empty the folder. Return the names of its files, with all content that holds no time."""
    files = {path: None for path in OUT.rglob("*") if path.is_file()}
    for path in files:
        if path.suffix == ".csv":
            rows = csv.DictReader(path.read_text().splitlines())
            files[path] = [{k: v for k, v in row.items() if "seconds" not in k} for row in rows]
        elif path.name in ("experiment.yaml", "champion.json"):
            files[path] = path.read_bytes()
    shutil.rmtree(OUT)
    return files


def kill_at_random(command, kills, undisturbed):
    rng, achieved, killed = random.Random(0), {}, 0
    began = time.monotonic()
    assert Fork(command()).ended() == 0
    seconds = time.monotonic() - began
    assert take_outcome() == undisturbed
    while killed < kills or OUT.exists():
        fork = Fork(command())
        if killed < kills:
            time.sleep(rng.uniform(0, seconds))
            os.kill(fork.pid, signal.SIGKILL)
        status = fork.ended()
        achieved = nothing_lost_since(achieved)
        if status == -signal.SIGKILL:
            killed += 1
        else:
            assert (status, take_outcome()) == (0, undisturbed)
            achieved = {}
    return killed


def fill_the_disk(command, undisturbed):
    achieved, failures = {}, 0
    for size in LARGEST_FILES_BYTES:
        failures += Fork(command(), size).ended() == 1
        achieved = nothing_lost_since(achieved)
    assert failures
    assert (Fork(command()).ended(), take_outcome()) == (0, undisturbed)
    return failures


def start_two(command, undisturbed):
    arguments = command()
    forks = [Fork(arguments), Fork(arguments)]
    assert sorted(fork.ended() for fork in forks) in ([0, 2], [0, 0])
    assert take_outcome() == undisturbed
    return 1


def main(kills=40):
    runs.CHECKPOINT_SECONDS = 0.005  # so that many kills fall within a write
    rows = [("command", "kills survived", "full disks survived", "double starts survived")]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("experiment.yaml").write_text(to_yaml(EXPERIMENT))
        Path("study.yaml").write_text(to_yaml(STUDY | {"test_episodes": 16}))
        for command in (evolve, compare):
            with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
                assert cli.run(command()) == 0
            undisturbed = take_outcome()
            counts = (
                kill_at_random(command, kills, undisturbed),
                fill_the_disk(command, undisturbed),
                start_two(command, undisturbed),
            )
            rows.append((command.__name__, *map(str, counts)))
    print(table(rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
