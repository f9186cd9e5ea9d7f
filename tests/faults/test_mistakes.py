"""Ordinary slips on the command line and in files."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from neuromod_controller.controller import CHAMPIONS, load_controller
from neuromod_core.errors import InputError
from neuromod_core.files import parse_yaml
from neuromod_core.robot import load_robot
from neuromod_evolution.experiment import EXPERIMENTS, load_experiment, parse_experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.progress import read_checkpoint

NAME = "tmaze-light-ctrnn"
SHORT = "--out=run", "--set=search.generations=1"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["evolve", "tmaze-strict"], ["tmaze-strict-ctrnn", "tmaze-strict-gasnet"]),
        (["evolve", "."], ["a folder"]),
        (["evolve", NAME, "--set=population=50"], ["did you mean 'search.population'?"]),
        (["evolve", NAME, "--set=model=drnn"], ["did you mean 'controller.model'?"]),
        (["evolve", NAME, "--set=robot=5"], ["robot"]),
        (["evolve", NAME, "--set=robot=[a]"], ["robot"]),
        (["evaluate", EXPERIMENTS.find(NAME)], ["not a controller", "champion.json"]),
        (["watch", NAME, "--engine=ros"], ["planar or pybullet"]),
    ],
)
def test_a_slip_gets_one_line_with_its_remedy(cli, arguments, words):
    cli(*arguments).refused(*words)
    assert not list(Path().iterdir())


def test_a_run_without_a_champion_is_not_taken_for_the_shipped_one_of_its_name(cli):
    Path(NAME).mkdir()
    shutil.copy(EXPERIMENTS.find(NAME), Path(NAME, "experiment.yaml"))
    cli("evaluate", NAME).refused("no champion yet", "resume")


def test_a_seed_does_not_put_the_blame_on_set(cli):
    Path("mine.yaml").write_text("task: tmaze-lite")
    cli("evolve", "mine.yaml", "--seed=1").refused("mine.yaml: task.name")


def test_a_section_that_is_set_twice_keeps_both_changes():
    search = load_experiment(NAME, ["search={episodes: 2}", "search={population: 4}"]).search
    assert (search.settings.episodes, search.settings.population) == (2, 4)


def test_a_new_base_replaces_a_robot_that_is_written_out_in_full():
    written_out = load_experiment(NAME).as_data()
    assert parse_experiment(written_out, NAME, ["robot.base=epuck2"]).robot == load_robot("epuck2")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{mutation-rate: 0.1, mutation_rate: 0.5}", "given twice"),
        ("- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(500)), "too deeply"),
        ("&a [*a]", "too deeply"),
        ("task:\n\tname: avoid", "line 2: a tab"),
        ("# 5\xa0m\ntask:\xa0avoid\nseed: 1".encode(), "line 2: a no-break space"),
    ],
    ids=["two spellings", "deep aliases", "endless", "tab", "no-break space"],
)
def test_yaml_that_has_no_one_plain_meaning_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_yaml(text, "mine.yaml")


def test_quoted_numbers_are_numbers_and_an_empty_value_is_called_so():
    assert parse_experiment({"version": "1", "seed": "7", "task": "avoid"}, "mine").seed == 7
    with pytest.raises(InputError, match="mine: seed: is empty"):
        parse_experiment({"seed": None, "task": "avoid"}, "mine")


def test_an_interface_that_does_not_hang_together_is_refused(cli):
    data = json.loads(CHAMPIONS.find(NAME).read_text())
    data["interface"]["inputs"][0]["twin"] = "nobody"
    Path("mine.json").write_text(json.dumps(data))
    cli("evaluate", "mine.json").refused("interface.inputs", "nobody")
    data = json.loads(CHAMPIONS.find(NAME).read_text())
    data["interface"]["drive"] = None
    Path("mine.json").write_text(json.dumps(data))
    cli("evaluate", "mine.json").refused("interface.drive")


def test_a_checkpoint_whose_index_hides_its_last_arrays_is_refused(root, tmp_path):
    content = bytearray((root / "tests/fixtures/v1/run/checkpoint.npz").read_bytes())
    entry = content.rindex(b"PK\1\2", 0, content.rindex(b"PK\1\2"))
    content[entry + 33] ^= 1  # its comment is now 256 bytes long, and swallows the next entry
    (tmp_path / "checkpoint.npz").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_checkpoint(tmp_path / "checkpoint.npz")


def test_a_run_does_not_carry_on_with_an_edited_model(cli):
    assert cli("new", "model", "mine.py").status == 0
    assert cli("evolve", NAME, *SHORT, "--set=controller=./mine.py:Mine").status == 0
    Path("mine.py").write_text(Path("mine.py").read_text().replace("(1, 100)", "(1, 50)"))
    cli("resume", "run").refused("mine.py has changed", "start=run")


def test_a_champion_is_scored_as_its_run_did_and_without_its_stages(cli):
    changes = "engine.every_beam=true", "stages=[{engine.every_beam: false}]"
    assert cli("evolve", NAME, *SHORT, *(f"--set={change}" for change in changes)).status == 0
    champion = load_controller("run")
    assert experiment_of(champion, "run").engine.settings.every_beam
    assert cli("evaluate", "run", "--engine=pybullet", "--episodes=1", "--workers=1").status == 0


def test_the_version_is_that_of_the_distribution(cli, root):
    version = tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version") == (0, f"neuromod {version}\n", "")
