"""Damage each kind of file at random: it then works, or is refused in one line that names it.

NEUROMOD_FUZZ sets how many damaged copies of each are tried.
"""

import copy
import json
import os
import random
import resource
import shutil
import tracemalloc
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import yaml

from neuromod_controller.arena import load_arena
from neuromod_controller.controller import load_controller
from neuromod_core.beams import Beams
from neuromod_core.errors import InputError
from neuromod_core.files import read_json, read_yaml
from neuromod_core.lanes.plain import Plain
from neuromod_evolution.episodes import play
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import load_experiment, parse_experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.progress import read_checkpoint, to_checkpoint
from neuromod_evolution.results import read_result, times_to_solution
from neuromod_evolution.study import load_study
from sim_world.maps.files import load_map
from sim_world.simulation import Simulation

COPIES = int(os.environ.get("NEUROMOD_FUZZ", 40))
SPARE_BYTES = 2 * 2**30
ODD_VALUES = [
    None, True, 0, -1, 1, 2, 3, 0.5, 255, 4096, 10**6, 2**63, 10**400, 1e-320, 1e-9, 1e39, 1e308,
    float("nan"), float("inf"), "", " ", "x", "1,5", "a\nb", "~\0", ".", "/", "é" * 5000, "a.py:B",
    [], [[]], [0], [2, 1], [None, None], ["x"], [{}], [0] * 3000, {}, {"x": 1}, {1: 2}, {"": None},
]  # fmt: skip
ODD_BYTES = [bytes([byte]) for byte in b"\0\t\n \"#&'*,-.09:?[]{}\xff"] + [b"!!", b"<<: ", b"---\n"]


@pytest.fixture
def memory_cap():
    """Let the process grow by so much and no more."""
    if not os.path.exists("/proc/self/statm"):
        pytest.skip("only Linux enforces a cap on memory")
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_BYTES, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def with_damaged_bytes(content, rng):
    place, length = rng.randrange(len(content)), rng.choice([0, 1, 1, 1, 2, 20, len(content)])
    flipped = bytes([content[place] ^ 1 << rng.randrange(8)])
    new = rng.choice([b"", flipped, flipped, rng.choice(ODD_BYTES), content[place:][:40] * 2])
    return content[:place] + new + content[place + length :]


def with_an_odd_value(data, rng):
    """Replace or drop one value, at any depth."""
    if not isinstance(data, dict | list) or not data or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    data, key = copy.copy(data), rng.choice(range(len(data)) if type(data) is list else [*data])
    data[key] = with_an_odd_value(data[key], rng)
    if rng.random() < 0.05:
        del data[key]
    return data


def damaged_copies(path):
    rng, content = random.Random(0), path.read_bytes()
    forms = {".yaml": (read_yaml, yaml.safe_dump), ".json": (read_json, json.dumps)}
    read, write = forms.get(path.suffix, (None, None))
    data = read and read(path)
    for number in range(COPIES):
        if data and number % 4:
            yield write(with_an_odd_value(data, rng)).encode()
        else:
            yield with_damaged_bytes(content, rng)


def take_two_steps(experiment, controller=None):
    problem = experiment.problem()
    genome = problem.blueprint.space().random(np.random.default_rng(0), 1)[0]
    agent = (controller or controller_of(experiment, genome, {})).agent()
    world = Simulation(problem.task(), Beams.of(problem.blueprint.interface), machine=Plain)
    if len(world.beams) == len(agent.beams):
        list(islice(play(world, agent, 0), 2))
    assert np.isfinite(agent.memory[agent.ports.command]).all()


def use_controller(path):
    controller = load_controller(path)
    take_two_steps(experiment_of(controller, path), controller)


def use_robot(path):
    take_two_steps(parse_experiment({"task": "tmaze-light", "robot": path}, path))


def use_result(path):
    result = read_result(path.parent)
    assert all(isinstance(figure, int | float) for figure in (result.fitness, result.success))
    assert {len(point) for point in result.curve} <= {3}
    times_to_solution([result])


USES = {
    "experiment.yaml": lambda path: take_two_steps(load_experiment(path)),
    "run/experiment.yaml": lambda path: take_two_steps(load_experiment(path)),
    "run/champion.json": use_controller,
    "robot.yaml": use_robot,
    "study.yaml": load_study,
    "study/runs/*/seed-5/result.json": use_result,
    "world.yaml": load_map,
    "map.yaml": load_map,
    "map.pgm": lambda path: load_map(path.with_suffix(".yaml")),
    "arena.yaml": lambda path: load_arena(path, load_controller("tmaze-light-ctrnn").interface),
}


@pytest.mark.parametrize("name", USES)
def test_a_damaged_file_works_or_is_refused_by_name(root, tmp_path, memory_cap, name):
    folder = shutil.copytree(root / "tests/fixtures/v1", tmp_path / "v1")
    path, refusals = min(folder.glob(name)), []
    USES[name](path)
    for content in damaged_copies(path):
        path.write_bytes(content)  # after a failure, the file at fault is still there
        try:
            USES[name](path)
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert [message for message in refusals if not message.startswith(str(folder))] == []


def test_a_wall_across_a_large_floor_plan_takes_little_memory(tmp_path):
    path = tmp_path / "hall.yaml"
    path.write_text("{size_m: [50, 50], walls: [[[0, 0], [50, 50]]]}")
    tracemalloc.start()
    cells = load_map(path).cells
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert cells.diagonal().all()
    assert peak_bytes < 12 * cells.size


def test_a_damaged_checkpoint_is_refused_or_means_what_it_did(root, tmp_path, memory_cap):
    whole, path = root / "tests/fixtures/v1/run/checkpoint.npz", tmp_path / "checkpoint.npz"
    meaning, refusals = to_checkpoint(*read_checkpoint(whole)), []
    for content in damaged_copies(whole):
        path.write_bytes(content)
        try:
            assert to_checkpoint(*read_checkpoint(path)) == meaning
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all(message.startswith(f"{path}: cut off or damaged") for message in refusals)
