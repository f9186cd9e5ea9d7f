"""A real Dask scheduler and workers, each a process of its own, on loopback."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from neuromod_core.files import to_yaml
from neuromod_evolution import cluster
from neuromod_evolution.cluster import ClusterEngine
from neuromod_evolution.experiment import load_experiment
from neuromod_evolution.study import load_study
from neuromod_evolution.study_runs import run_study

pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
MODEL = """
from neuromod_core.lanes import gene, tanh
from neuromod_core.model import Model, ModelSettings

class Mine(Model):
    settings: ModelSettings

    def declare(self):
        self.w = gene(self.outputs, self.inputs, span=(-2, 2))

    def step(self, x):
        return tanh(self.w @ x)
"""


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        while not (address := self.announced()):
            assert self.processes[0].poll() is None
            time.sleep(0.05)
        self.address = address

    def announced(self):
        try:
            return json.loads((self.folder / "address.json").read_text())["address"]
        except (OSError, ValueError):
            return None

    def start(self, role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments]
        own_disk = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=own_disk, **quiet))

    def add_worker(self):
        self.start("worker", self.address, "--no-nanny", "--nthreads", "2")

    def replace_worker(self):
        self.processes[-1].kill()
        self.add_worker()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    running = Dask(tmp_path_factory.mktemp("dask"))
    running.add_worker()
    yield running
    for process in running.processes:
        process.kill()
        process.wait()


def test_a_study_survives_a_killed_worker_and_takes_the_users_model_along(dask, tmp_path):
    (tmp_path / "mine.py").write_text(MODEL)
    search = {"population": 12, "episodes": 4, "generations": 20, "validation_episodes": 16}
    experiment = {"task": "tmaze-light", "controller": "./mine.py:Mine", "search": search}
    data = {"experiment": experiment, "arms": {"only": {}}, "seeds": 5}
    (tmp_path / "study.yaml").write_text(to_yaml(data))
    study = load_study(tmp_path / "study.yaml")
    (tmp_path / "mine.py").unlink()

    def sabotage(status):
        if status.done == 1:
            dask.replace_worker()

    far = run_study(study, tmp_path / "far", scheduler=dask.address, watcher=sabotage)["only"]
    near = run_study(study, tmp_path / "near", workers=1)["only"]
    for one, other in zip(far, near, strict=True):
        for name in ("champion.json", "history.csv"):
            assert (one.folder / name).read_bytes() == (other.folder / name).read_bytes()


def test_pybullet_batches_give_the_local_outcomes(dask):
    pytest.importorskip("pybullet")
    experiment = load_experiment("tmaze-light-ctrnn", ["engine=pybullet"])
    problem = experiment.problem()
    space = problem.blueprint.space()
    genomes, seeds = (
        space.random(np.random.default_rng(0), 3),
        np.arange(6, dtype="u4").reshape(3, 2),
    )
    with (
        ClusterEngine(experiment, space, dask.address) as far,
        experiment.open_engine(problem, space, 1) as near,
    ):
        np.testing.assert_equal(far.evaluate(genomes, seeds), near.evaluate(genomes, seeds))


def test_evolve_gives_the_same_files_through_a_scheduler(cli, dask, tmp_path):
    evolve = ("evolve", "tmaze-light-ctrnn", "--set", "search={generations: 3, population: 20}")
    assert cli(*evolve, "--out", "far", "--scheduler", dask.address).status == 0
    assert cli(*evolve, "--out", "near", "--workers", 1).status == 0
    for name in ("champion.json", "history.csv"):
        assert (tmp_path / "far" / name).read_bytes() == (tmp_path / "near" / name).read_bytes()


def test_maps_travel_with_the_job(dask, tmp_path):
    (tmp_path / "maps").mkdir()
    room = np.pad(np.full((60, 60), 254, np.uint8), 2)
    (tmp_path / "maps" / "room.pgm").write_bytes(b"P5 64 64 255\n" + room.tobytes())
    described = {"image": "room.pgm", "resolution": 0.05, "origin": [0, 0, 0]}
    (tmp_path / "maps" / "room.yaml").write_text(to_yaml(described))
    task = {"name": "navigate", "maps": "maps/*.yaml"}
    data = {"task": task, "robot": "turtlebot3-burger", "controller": "feedforward"}
    (tmp_path / "mine.yaml").write_text(to_yaml(data))
    experiment = load_experiment(tmp_path / "mine.yaml")
    problem = experiment.problem()
    space = problem.blueprint.space()
    genomes, seeds = space.random(np.random.default_rng(0), 2), np.arange(3, dtype="u4")
    with experiment.open_engine(problem, space, 1) as near:
        expected = near.evaluate(genomes, seeds)
    with ClusterEngine(experiment, space, dask.address) as far:
        far._cluster._parcel((experiment,))  # packed now, so that no worker can find the folder
        (tmp_path / "maps").rename(tmp_path / "hidden")
        np.testing.assert_equal(far.evaluate(genomes, seeds), expected)


def test_a_scheduler_that_has_gone_gives_one_line(cli, dask, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    dask.processes[0].kill()
    dask.processes[0].wait()
    for address in (dask.address, "tcp://127.0.0.1:no-port"):
        cli("evolve", "tmaze-light-ctrnn", "--scheduler", address).refused("--scheduler", address)
    assert not (tmp_path / "runs").exists()
