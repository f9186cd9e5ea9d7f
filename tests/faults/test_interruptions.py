"""Kills, full disks, Ctrl-C and dying workers."""

import os
import signal
import subprocess
import sys
import threading

import pytest

import neuromod
from neuromod_evolution.engines import planar
from neuromod_evolution.evolution import Evolution

SHORT = "evolve", "tmaze-light-ctrnn", "--out=run", "--set=search.generations=2"


def test_evolve_and_compare_survive_kills_a_full_disk_and_a_double_start(root):
    script = root / "benchmarks/faults.py"
    done = subprocess.run([sys.executable, script, "2"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [line.split()[1] for line in done.stdout.splitlines()[1:]] == ["2", "2"]


def test_ctrl_c_ends_a_long_evaluation_without_finishing_it(monkeypatch):
    run, rounds, begun = planar._Batch.run, [], threading.Event()

    def interrupted(batch, thread, genomes, *more):
        if not len(genomes):
            return run(batch, thread, genomes, *more)
        begun.set()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        rounds.append(run(batch, thread, genomes, *more))
        return rounds[-1]

    monkeypatch.setattr(planar._Batch, "run", interrupted)
    episodes, steps_each = 2_000_000, 150
    with pytest.raises(KeyboardInterrupt):
        neuromod.evaluate("tmaze-light-ctrnn", episodes=episodes, workers=1)
    assert begun.is_set()
    assert sum(rounds) < episodes * steps_each


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (MemoryError(), "out of memory"),
        (OSError(28, "No space left on device", "run/history.csv"), "No space left"),
        (KeyboardInterrupt(), "stopped"),
    ],
)
def test_a_run_that_is_cut_short_says_how_to_carry_on(cli, monkeypatch, trouble, cause):
    def advance(_):
        raise trouble

    monkeypatch.setattr(Evolution, "advance", advance)
    status, _, message = cli(*SHORT)
    assert (status, message.count("\n")) == (1, 1)
    assert cause in message
    assert message.endswith("neuromod resume run\n")


def test_a_worker_that_dies_costs_one_line(cli, root, monkeypatch):
    monkeypatch.setattr("neuromod_evolution.study_runs.evolve", lambda *_: os._exit(9))
    status, _, messages = cli("compare", root / "tests/fixtures/v1/study.yaml", "--workers=2")
    assert status == 1
    assert messages.splitlines()[-1].startswith("neuromod: a worker process died")
