"""Ordinary slips on the command line and in files."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from neuromod_controller.controller import CHAMPIONS
from neuromod_core.errors import InputError
from neuromod_core.files import parse_yaml
from neuromod_core.robot import load_robot
from neuromod_evolution.experiment import EXPERIMENTS, load_experiment, parse_experiment
from neuromod_evolution.progress import read_checkpoint

NAME = "tmaze-light-ctrnn"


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
    ],
    ids=["two spellings", "deep aliases", "endless"],
)
def test_yaml_that_has_no_one_plain_meaning_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_yaml(text, "mine.yaml")


def test_an_input_whose_twin_is_missing_is_refused(cli):
    data = json.loads(CHAMPIONS.find(NAME).read_text())
    data["interface"]["inputs"][0]["twin"] = "nobody"
    Path("mine.json").write_text(json.dumps(data))
    cli("evaluate", "mine.json").refused("interface.inputs", "nobody")


def test_a_checkpoint_whose_index_hides_its_last_arrays_is_refused(root, tmp_path):
    content = bytearray((root / "tests/fixtures/v1/run/checkpoint.npz").read_bytes())
    entry = content.rindex(b"PK\1\2", 0, content.rindex(b"PK\1\2"))
    content[entry + 33] ^= 1  # its comment is now 256 bytes long, and swallows the next entry
    (tmp_path / "checkpoint.npz").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_checkpoint(tmp_path / "checkpoint.npz")


def test_the_version_is_that_of_the_distribution(cli, root):
    version = tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version") == (0, f"neuromod {version}\n", "")
