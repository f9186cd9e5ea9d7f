"""Files of version 1 of each format, which every later release must open. Never rewrite them."""

import shutil
from pathlib import Path

import pytest

import neuromod
from neuromod_controller.arena import load_arena
from neuromod_controller.controller import load_controller
from neuromod_core.files import read_json, read_yaml
from neuromod_core.robot import load_robot
from neuromod_evolution.experiment import load_experiment
from neuromod_evolution.results import read_result
from neuromod_evolution.run_folder import RunFolder
from neuromod_evolution.study import load_study
from sim_world.maps.files import load_map
from sim_world.maps.grid import FREE, OCCUPIED, UNKNOWN


@pytest.fixture(autouse=True)
def _among_copies(root, tmp_path, monkeypatch):
    shutil.copytree(root / "tests/fixtures/v1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def holds(now, then):
    """Return whether every value that was stored is still there. Keys may have been added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_robot_opens():
    assert holds(load_robot("robot.yaml").as_data(), read_yaml(Path("robot.yaml")))


def test_an_experiment_opens_as_what_its_run_wrote_out():
    written_out = read_yaml(Path("run/experiment.yaml"))
    assert holds(load_experiment("run/experiment.yaml").as_data(), written_out)
    assert holds(load_experiment("experiment.yaml").as_data(), written_out)


def test_a_controller_opens_and_scores_as_it_did():
    stored = read_json(Path("run/champion.json"))
    assert holds(load_controller("run").to_data(), stored)
    fitness = neuromod.evaluate("run", baseline=False, workers=1).fitness
    assert fitness == pytest.approx(stored["origin"]["test"]["fitness"], rel=0.05)


def test_a_run_carries_on_from_its_checkpoint():
    history, experiment = Path("run/history.csv").read_text(), Path("run/experiment.yaml")
    experiment.write_text(experiment.read_text().replace("generations: 4", "generations: 6"))
    assert neuromod.resume("run", workers=1, report=False).generations == 8
    assert Path("run/history.csv").read_text().startswith(history)


def test_a_study_opens_and_so_does_each_of_its_runs():
    study = load_study("study.yaml")
    assert [arm.label for arm in study.arms] == ["task.stem=1 / free", "task.stem=1 / tied"]
    folders = [RunFolder(path) for path in Path("study").glob("runs/*/seed-*")]
    assert len(folders) == 2
    for folder in folders:
        result, experiment = read_result(folder.path), folder.experiment()
        assert experiment.as_data() in [own.as_data() for own in study.experiments()]
        assert result.spent["steps"] == folder.progress(experiment).steps
        assert result.fitness == load_controller(folder.path).origin["test"]["fitness"]
    assert neuromod.compare("study.yaml", "study", workers=1).folder == Path("study")


def test_a_floor_plan_and_a_map_open():
    plan, saved = load_map(Path("world.yaml")), load_map(Path("map.yaml"))
    places = [(1, 1), (2, 1), (0.7, 2.2), (3, 2), (4.05, 1)]
    assert [plan.cells[plan.cell_at(*place)] for place in places] == [FREE] + [OCCUPIED] * 4
    places = [(1, -1), (-0.9, -1), (-0.5, 0.5)]
    assert [saved.cells[saved.cell_at(*place)] for place in places] == [FREE, OCCUPIED, UNKNOWN]


def test_an_arena_opens():
    arena = load_arena(Path("arena.yaml"), load_controller("run").interface)
    assert holds(arena.as_data(), read_yaml(Path("arena.yaml")))


def test_no_file_names_a_place_on_a_machine():
    contents = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert not [text for text in contents if b'"/' in text or b": /" in text]
