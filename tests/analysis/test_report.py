"""`report`, `analyze`, and the report with which a run ends."""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import neuromod
from neuromod_analysis.inspection.anatomy import Anatomy
from neuromod_analysis.reporting import report as reporting
from neuromod_controller.controller import load_controller
from neuromod_core import errors

TINY = ("tmaze-strict-gasnet", "--set", "search.generations=1", "--workers", 1)


@pytest.fixture
def run(reported_run, cli):
    return Path(shutil.copytree(reported_run.folder, "run"))


def test_a_run_ends_with_a_page_that_gives_its_verdict_first(reported_run):
    page = reported_run.report.read_text()
    sections = re.findall(r'<section id="([a-z]+)', page)
    assert list(dict.fromkeys(sections)) == [
        "verdict",
        "replay",
        "learning",
        "paths",
        "findings",
        "repeat",
    ]
    assert f"{100 * reported_run.test.success:.3g}% of 1,024 unseen episodes" in page
    assert re.search(r'id="paths".*?<h3>(\w+)', page, re.DOTALL)[1] == "Failure"


def test_a_second_core_changes_nothing_on_the_page(reported_run, tmp_path):
    program = Path(sys.executable).with_name("neuromod")  # a process without other threads
    arguments = ["report", reported_run.folder, "--workers", "2", "--out", tmp_path / "two.html"]
    subprocess.run([program, *arguments], check=True)
    assert (tmp_path / "two.html").read_text() == reported_run.report.read_text()


def test_the_page_of_a_very_long_run_stays_small(run, cli):
    rows = np.random.default_rng(0).random((100_000, 7))
    rows[:, 0] = np.arange(1, len(rows) + 1)
    header = (run / "history.csv").read_text().partition("\n")[0]
    np.savetxt(run / "history.csv", rows, "%.6g", ",", header=header, comments="")
    assert cli("report", run, "--workers", 1, "--json").json["report"] == "run/report.html"
    page = (run / "report.html").read_text()
    assert "100,000" in page
    assert "neuromod evolve run/experiment.yaml" in page
    assert len(page) < 1_000_000


def test_without_pybullet_the_page_says_what_to_install(run, cli, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    assert cli("report", run, "--workers", 1, "--traces", "t.csv").status == 0
    assert (
        "There is no PyBullet replay: pybullet is not installed"
        in (run / "report.html").read_text()
    )
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert [int(row["step"]) for row in rows] == 2 * list(range(150))
    assert {"x_m", "input.light_left", "output.left", "activity[0]", "state.gas[1]"} <= rows[
        0
    ].keys()
    assert all(row["output.left"] == row["state.y[0]"] for row in rows)


def test_a_failing_report_costs_the_run_one_line(cli, monkeypatch):
    monkeypatch.delenv("NEUROMOD_NO_REPORT")
    monkeypatch.setattr(reporting, "analyze_surveyed", lambda *_, **__: 1 / 0)
    ended = cli("evolve", *TINY, "--out", "run", "--json")
    assert (ended.json["report"], Path(ended.json["champion"]).exists()) == (None, True)
    assert "not its report (division by zero); try again with: neuromod report run" in ended.err
    assert "report" not in cli("resume", "run", "--no-report").err


def test_a_bodiless_plastic_controller_gets_a_page_figures_and_traces(unevolved, cli):
    unevolved({"name": "tmaze-reward", "trials": 6}, "drnn")[1].save(Path("mine.json"))
    report = neuromod.report("mine.json", traces="t.npz", workers=1)
    assert (report.path, report.paths, report.replays[0].worlds) == (
        Path("mine-report.html"),
        [],
        [],
    )
    links = [mark for mark in report.replays[0].views[0].picture.marks if "link" in mark.tip]
    assert any(len(set(link.attributes["stroke-width"])) > 1 for link in links)
    with np.load("t.npz") as traces:
        assert traces["state.w_in"].shape == (len(traces["step"]), 4, 5)
        assert (traces["version"], "x_m" in traces) == (1, False)


@pytest.mark.parametrize(
    ("task", "model", "sections"),
    [
        ("navigate", "feedforward", {"robot": "turtlebot3-burger"}),
        ({"name": "gymnasium", "id": "CartPole-v1"}, "nogas", {}),
    ],
    ids=["map", "gymnasium"],
)
def test_other_kinds_of_world_get_a_replay_and_answers(task, model, sections, unevolved, cli):
    pytest.importorskip("gymnasium")
    unevolved(task, model, **sections)[1].save(Path("mine.json"))
    report = neuromod.report("mine.json", workers=1)
    assert (report.notes, bool(report.replays), bool(report.analysis.damages)) == ([], True, True)
    assert report.path.stat().st_size < 2_000_000


def test_a_shaped_score_is_not_drawn_as_fitness(reported_run, cli):
    assert "Shaped score" not in reported_run.report.read_text()
    changes = {"search.generations": 1, "search.population": 8}
    neuromod.evolve("tmaze-two-junctions-ctrnn", "run", overrides=changes, workers=1, report=False)
    titles = [figure.title for figure in neuromod.report("run", workers=1).learning]
    assert titles == ["Shaped score", "Fitness", "Success"]


def test_gas_without_emitters_is_not_called_plasticity():
    assert Anatomy(load_controller("barn-jackal")).modulation == "gas"


def test_analyze_answers_in_words_and_saves_its_figures(run, cli):
    arguments = ("analyze", run, "--effort", 0.05, "--workers", 1)
    data = cli(
        *arguments, "--episodes", 16, "--hold", "light_left=1", "--figures", "f", "--json"
    ).json
    assert list(data["answers"]) == ["What matters", "Modulation", "Memory", "Dynamics"]
    assert (data["page"], data["episodes"], data["held_inputs"]["light_left"]) == (
        "run/analysis.html",
        16,
        1,
    )
    assert all(one["fitness"]["low"] <= one["fitness"]["high"] for one in data["lesions"])
    drawings = list(Path("f").glob("*.svg"))
    assert Path("f/network.svg") in drawings
    for drawing in drawings:
        assert ElementTree.parse(drawing).getroot().tag.endswith("svg")
        assert drawing.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert cli(*arguments).out.endswith("Pictures: run/analysis.html\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["report", "."], ["holds no champion.json"]),
        (["report", "nowhere"], ["nowhere", "no such"]),
        (["report", "run", "--out", "run/history.csv"], ["history.csv", "not one of our pages"]),
        (["report", "run", "--traces", "t.xls"], [".csv or .npz"]),
        (["report", "run", "--traces", "run/history.csv"], ["already exists"]),
        (["report", "run", "--figures", "run"], ["already exists"]),
        (["analyze", "run", "--out", "no/page.html"], ["no such folder"]),
        (["analyze", "run", "--hold", "light_left"], ["INPUT=NUMBER"]),
        (["analyze", "run", "--hold", "light_lft=1"], ["did you mean 'light_left'"]),
        (["analyze", "run", "--episodes", 1], ["--episodes"]),
        (["analyze", "run", "--effort", "nan"], ["--effort"]),
        (["analyze", "run", "--set", "engine=pybullet"], ["engine"]),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(arguments, words, run, cli):
    before = {path: path.read_bytes() for path in run.iterdir()}
    cli(*arguments).refused(*words)
    assert {path: path.read_bytes() for path in run.iterdir()} == before


def test_a_damaged_history_is_named(run, cli):
    (run / "history.csv").write_text("a,b\n1,2\n")
    cli("report", run).refused("history.csv", "neuromod resume")
