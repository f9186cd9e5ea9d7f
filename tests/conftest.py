"""Fixtures that every test may use."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from neuromod.cli import run

ROOT = Path(__file__).parent.parent

os.environ.setdefault("NEUROMOD_NO_REPORT", "1")  # only the tests of reports wait for them
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """Check for status 2 and one line that holds all of the words."""
        assert self.status == 2, self
        assert len(self.err.splitlines()) == 1, self.err
        assert all(str(word) in self.err for word in words), self.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a `neuromod` command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ended(status, *capsys.readouterr())

    return command


@pytest.fixture(scope="session")
def slow():
    if not os.environ.get("NEUROMOD_SLOW_TESTS"):
        pytest.skip("builds or downloads for half a minute: set NEUROMOD_SLOW_TESTS=1")


@pytest.fixture(scope="session")
def root():
    """The top of the repository."""
    return ROOT


@pytest.fixture(scope="session")
def samples():
    """Real maps, robots and bags, which are not part of the project."""
    folder = Path(os.environ.get("NEUROMOD_SAMPLES") or ROOT.parent / "shared" / "samples")
    if not folder.is_dir():
        pytest.skip("no samples: set NEUROMOD_SAMPLES to their folder")
    return folder


@pytest.fixture(scope="session")
def untrained():
    """Make a controller with random genes for a task and a robot."""
    from neuromod_controller.controller import Controller
    from neuromod_controller.genome import genes_of
    from neuromod_evolution.experiment import parse_experiment

    def make(task, robot="turtlebot3-burger"):
        data = {"task": task, "robot": robot, "controller": {"model": "ctrnn"}}
        blueprint = parse_experiment(data, "test").problem().blueprint
        space = blueprint.space()
        (genome,) = space.random(np.random.default_rng(0), 1)
        return Controller(blueprint, genes_of(space, genome, blueprint.build()))

    return make
