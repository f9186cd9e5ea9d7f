"""list, init, evolve, evaluate and watch, as users call them."""

import codecs
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import neuromod
from neuromod_controller.controller import CHAMPIONS
from neuromod_evolution.experiment import load_experiment

SHORT = "--set", "search.generations=3"
CLEAN = """\
task: {name: tmaze-light, stem: 2}
robot: khepera
controller:
  model: ctrnn
  mirrored: true
search:
  mutation_rate: 0.001
  generations: 3000
"""


def test_help_loads_nothing_heavy():
    program = "import sys, neuromod.cli as c; c.run(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "evolve" in words
    assert not {"numpy", "pydantic", "rich", "yaml"} & set(words)


def test_list_names_everything_by_kind(cli):
    names = cli("list", "--json").json
    kinds = "models", "tasks", "robots", "searches", "experiments", "controllers", "claims"
    assert all(names[kind] for kind in kinds)
    assert {"gasnet", "ctrnn", "drnn"} <= set(names["models"])


@pytest.mark.parametrize("name", ["tmaze-strict-gasnet", "tmaze-reward-double-modulatory"])
def test_init_writes_the_same_experiment_and_overwrites_nothing(cli, name):
    assert cli("init", name).status == 0
    assert load_experiment(f"{name}.yaml").as_data() == load_experiment(name).as_data()
    cli("init", name).refused("already exists")


def test_evolve_reports_what_evaluate_then_finds(cli):
    run = cli("evolve", "tmaze-light-ctrnn", "--json", *SHORT).json
    assert run["generations"] == 3
    assert run["steps"] >= 3 * 100 * 16 * 150
    again = cli("evaluate", run["champion"], "--json").json
    assert again["fitness"] == run["test"]["fitness"]
    assert again["fitness_interval"][0] < again["fitness"] < again["fitness_interval"][1]
    assert again["baseline"]["success"] > again["success"]


def test_pybullet_can_drive_a_whole_search(cli):
    sizes = {"population": 4, "episodes": 1, "generations": 2, "validation_episodes": 2}
    settings = {"engine": "pybullet", "search": sizes}
    run = neuromod.evolve("tmaze-light-ctrnn", overrides=settings, workers=1)
    assert (run.steps, run.test.engine) == ((2 * 4 + 2 * 2) * 150, "pybullet")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", " \r\n\r\n").encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("0.001", "1e-3").replace("3000", "3e3").encode(),
        CLEAN.replace("mutation_rate", "mutation-rate").replace("true", "yes").encode(),
        CLEAN.encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    (tmp_path / "clean.yaml").write_text(CLEAN)
    (tmp_path / "saved.yaml").write_bytes(saved)
    clean, other = (load_experiment(tmp_path / f"{name}.yaml") for name in ("clean", "saved"))
    assert other.as_data() == clean.as_data()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("mutation_rate", "mutation_rat", ["search.mutation_rat", "did you mean 'mutation_rate'"]),
        ("ctrnn", "ctrn", ["controller.model", "did you mean 'ctrnn'"]),
        ("khepera", "kepera", ["robot", "did you mean 'khepera'"]),
        ("3000", "many", ["search.generations", "many"]),
        ("3000", "0", ["search.generations"]),
        ("mirrored: true", "neurons: 1", ["controller.neurons", "at least 2"]),
        ("mirrored: true", "neurons: 100000", ["controller.neurons", "256"]),
        ("robot: khepera", "robot: khepera\nrobot: epuck2", ["line 3", "twice"]),
        ("stem: 2}", "stem: 2", ["line"]),
        (CLEAN, "", ["no settings"]),
    ],
)
def test_a_bad_experiment_gets_one_line_and_makes_no_folder(cli, old, new, words):
    Path("mine.yaml").write_text(CLEAN.replace(old, new))
    cli("evolve", "mine.yaml", "--out", "run").refused("mine.yaml", *words)
    assert not Path("run").exists()


def test_a_cut_off_or_edited_controller_is_refused(cli):
    text = CHAMPIONS.find("tmaze-light-ctrnn").read_text()
    Path("cut.json").write_text(text[: len(text) // 2])
    cli("evaluate", "cut.json").refused("cut.json", "cut off")
    data = json.loads(text)
    data["genes"]["bias"] = [-bias for bias in data["genes"]["bias"]]
    Path("edited.json").write_text(json.dumps(data))
    cli("evaluate", "edited.json").refused("edited.json", "changed")


def test_a_task_without_a_body_is_refused_by_pybullet(cli):
    cli("evolve", "tmaze-reward-ctrnn", "--set", "engine=pybullet").refused("no body", "planar")


def test_watch_draws_a_moving_picture_and_overwrites_nothing(cli):
    assert cli("watch", "tmaze-strict-gasnet", "--out", "a.gif").status == 0
    with Image.open("a.gif") as gif:
        first = np.array(gif.convert("RGB"))
        gif.seek(gif.n_frames - 1)
        assert gif.n_frames > 100
        assert (np.array(gif.convert("RGB")) != first).mean() > 0.05
    cli("watch", "tmaze-strict-gasnet", "--out", "a.gif").refused("already exists")
    cli("watch", "tmaze-strict-gasnet", "--out", "a.mp4").refused(".gif or .png")
