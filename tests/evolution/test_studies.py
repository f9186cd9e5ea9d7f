import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest

import neuromod
from neuromod_core.files import to_yaml
from neuromod_evolution.comparison import Comparison
from neuromod_evolution.results import Result
from neuromod_evolution.study import STUDIES, load_study, parse_study
from neuromod_evolution.study_runs import run_study

STUDY = {
    "experiment": {
        "task": "tmaze-light",
        "controller": {"model": "ctrnn", "neurons": 4, "mirrored": True},
        "search": {"population": 12, "episodes": 4, "validation_episodes": 16},
    },
    "set": {"search.target_fitness": 60},
    "arms": {"=<b>ga": None, "cma": {"search.algorithm": "cma-es", "search.population": 8}},
    "seeds": 2,
    "steps": 1e5,
    "test_episodes": 32,
}


def written(folder, **changes):
    (folder / "study.yaml").write_text(to_yaml(STUDY | changes))
    return folder / "study.yaml"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return neuromod.compare(written(folder), folder / "out", workers=1)


def made_up(study, figures):
    """Return the comparison of runs whose fitness, and steps to solution, are given per arm."""
    results = {
        arm.label: [
            Result(Path(), 0, {"fitness": x, "success": 0}, {"steps": 99}, {"steps": x}, [])
            for x in own
        ]
        for arm, own in zip(study.arms, figures, strict=True)
    }
    return Comparison(study, results, Path())


def test_arms_get_the_same_seeds_and_budget(done):
    runs = pandas.read_csv(done.folder / "runs.csv")
    assert runs.seed.tolist() == [0, 1, 0, 1]
    assert runs.steps.between(1e5, 1.2e5).all()
    assert (runs.solved == (runs.steps_to_solution <= runs.steps)).all()


def test_each_run_is_a_folder_that_other_commands_take(done):
    run = done.results["cma"][1]
    again = neuromod.evaluate(run.folder, episodes=32, seed=1, workers=1)
    assert (again.fitness, again.success) == (run.fitness, run.success)


def test_names_stay_text_in_the_tables_and_the_page(done):
    assert pandas.read_csv(done.folder / "arms.csv").arm.tolist() == ["'=<b>ga", "cma"]
    page = (done.folder / "report.html").read_text()
    assert "=&lt;b&gt;ga" in page
    assert "<b>ga" not in page


def test_only_what_is_missing_is_computed(done, tmp_path):
    shutil.copytree(done.folder, tmp_path / "out")
    arms = {"renamed": {}, "cma": STUDY["arms"]["cma"], "new": {"search.memory": 0.5}}
    told = []
    study = parse_study(STUDY | {"arms": arms, "seeds": 3})
    results = run_study(study, tmp_path / "out", workers=1, watcher=told.append)
    assert told[0][:3] == (4, 9, 4)
    assert told[0].seconds_left > 0 == told[-1].seconds_left
    assert [status.done for status in told] == [4, 5, 6, 7, 8, 9]
    assert results["renamed"][1].spent == done.results["=<b>ga"][1].spent


def test_local_workers_give_the_same_results(done, tmp_path):
    results = run_study(done.study, tmp_path, workers=2)
    for label, runs in results.items():
        assert [(r.test, r.curve) for r in runs] == [(r.test, r.curve) for r in done.results[label]]


def test_the_command_prints_tables_json_and_estimates(cli, done):
    arguments = ("compare", done.folder.parent / "study.yaml", "--out", done.folder)
    assert "corrected p" in cli(*arguments).out
    data = cli(*arguments, "--json").json
    assert [arm["runs"] for arm in data["arms"]] == [2, 2]
    assert data["comparisons"][0]["significant"] is False
    estimate = cli(*arguments, "--estimate", "--set", "seeds=5", "--json").json
    assert (estimate["done"], estimate["runs"]) == (4, 10)


def test_a_damaged_result_gives_one_line(cli, done, tmp_path):
    shutil.copytree(done.folder, tmp_path / "out")
    next(tmp_path.glob("out/runs/*/*/result.json")).write_text('{"version": 1, "se')
    cli("compare", written(tmp_path), "--out", "out").refused("result.json", "delete")


def test_other_peoples_files_are_not_replaced(cli, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    cli("compare", written(tmp_path), "--out", ".").refused("runs.csv", "--out")
    assert (tmp_path / "runs.csv").read_text() == "mine"


def test_sweeps_make_conditions_and_the_last_is_compared_without_arms():
    sweep = {"maze": {"short": {}, "long": {"task.stem": 2}}, "search.population": [8, 16]}
    study = parse_study(STUDY | {"arms": None, "sweep": sweep}, overrides=["search.elite=0.5"])
    assert [arm.label for arm in study.arms][1:3] == [
        "short / search.population=16",
        "long / search.population=8",
    ]
    last = study.arms[-1].experiment
    assert (last.task.settings.stem, last.search.settings.elite) == (2, 0.5)
    pairs = made_up(study, [[1], [2], [3], [4]]).contrasts
    assert [pair.condition for pair in pairs] == ["short", "long"]


@pytest.mark.parametrize(
    ("changes", "winner"), [({}, "c"), ({"better": "lower"}, "a"), ({"measure": "Time"}, "a")]
)
def test_the_better_arm_comes_first_and_p_values_are_corrected(changes, winner):
    study = parse_study(STUDY | {"arms": dict.fromkeys("abc")} | changes)
    figures = [np.arange(10), np.arange(10) + 0.5, np.arange(10) + 20]
    contrasts = made_up(study, figures).contrasts
    assert [one.significant for one in contrasts] == [False, True, True]
    assert (contrasts[1].arm, contrasts[1].superiority.value) == (winner, 1)
    assert min(one.p_holm for one in contrasts) == 3 * min(one.p for one in contrasts)
    against_a = replace(study, settings=study.settings.model_copy(update={"baseline": "a"}))
    assert len(made_up(against_a, figures).contrasts) == 2


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"steps": None}, ["steps", "cma", "budget"]),
        ({"set": {"search.generations": 3}}, ["cma", "budget", "search.generations"]),
        ({"steps": None, "arms": {"plain": {}, "staged": {"stages": [{}]}}}, ["staged", "budget"]),
        ({"set": {"stages": [{"task.stem": 1}]}}, ["stage 1", "search.generations"]),
        ({"sweep": {"seed": [1, 2]}}, ["seed", "seeds"]),
        ({"arms": {}}, ["arms"]),
        ({"arms": {"big": {"controller.nerons": 9}}}, ["big", "neurons"]),
        ({"arm": {}}, ["arm", "arms"]),
        ({"baseline": "cmaa"}, ["baseline", "cma"]),
        ({"measure": "progres"}, ["measure", "progress"]),
        ({"measure": "time", "set": None}, ["measure", "target"]),
        ({"seeds": [1, 1]}, ["seeds"]),
        ({"seeds": 10**9}, ["seeds"]),
        ({"sweep": {"task.stem": 2}}, ["sweep.task.stem"]),
        ({"sweep": {key: list(range(99)) for key in "abcdef"}}, ["sweep", "split"]),
        ({"experiment": "tmaze-lihgt-ctrnn"}, ["experiment", "tmaze-light-ctrnn"]),
        ({"version": 2}, ["version"]),
        ({"task": "foraging"}, ["not a study"]),
    ],
)
def test_a_bad_study_gives_one_line_and_no_folder(cli, tmp_path, changes, words):
    cli("compare", written(tmp_path, **changes)).refused("study.yaml", *words)
    assert not (tmp_path / "studies").exists()


def test_arms_keep_names_that_yaml_takes_for_something_else(tmp_path):
    file = tmp_path / "study.yaml"
    file.write_text("experiment: tmaze-light-ctrnn\narms: {on: , off: , 8: }\nbaseline: 8")
    study = load_study(file)
    assert ([arm.name for arm in study.arms], study.settings.baseline) == (["on", "off", "8"], "8")


def test_typed_steps_hold_for_a_condition_with_a_budget_of_its_own():
    study = parse_study(STUDY | {"sweep": {"search.steps": [1e6, 2e6]}}, overrides=["steps=5"])
    assert {arm.experiment.search.settings.steps for arm in study.arms} == {5}


@pytest.mark.parametrize("name", STUDIES.names())
def test_shipped_studies_load(name):
    assert len(load_study(name).arms) > 1
