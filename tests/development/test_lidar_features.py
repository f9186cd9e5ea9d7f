"""Rules about a lidar's sectors: their growth, their file, and the controllers that read them."""

import runpy
import shutil
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from neuromod_controller.controller import Controller, load_controller
from neuromod_controller.pilot import Pilot, refitted
from neuromod_core.files import read_json, read_yaml, to_yaml
from neuromod_development.features.scans import simulated_scans
from neuromod_evolution.experiment import load_experiment, parse_experiment

FEW = "--set=front_end.scans=300"


@pytest.fixture
def fixtures(root):
    return root / "tests/fixtures/v1"


def test_grown_rules_are_balanced_mirrored_and_computed_as_they_read(cli):
    options = "--out", "rules.yaml", "--picture", "rules.png"
    assert len(cli("features", "avoid-features", *options, FEW, "--json").json["rules"]) == 24
    assert Path("rules.png").read_bytes().startswith(b"\x89PNG")
    problem = load_experiment("avoid-features", ["front_end=rules.yaml"]).problem()
    interface, space = problem.blueprint.interface, problem.blueprint.space()
    genes = {name: np.ones(loci.shape) for name, loci in space.loci.items()}
    agent = Controller(problem.blueprint, genes).agent()
    bearings, rim_m = agent.beams.bearing_deg, agent.beams.to_rim_m(interface.robot)

    def sensed(ranges):
        agent.step(ranges, [])
        return agent.memory[agent.chain.inputs].copy()

    def written(ranges):
        gaps_m = np.where(np.isnan(ranges), np.inf, ranges.clip(0.12)) - rim_m
        apart = {s.name: abs((bearings - s.bearing_deg + 180) % 360 - 180) for s in interface.raw}
        return [
            {"all": all, "any": any}[rule.needs](
                (gaps_m[apart[name] <= 5].min() < limit_m) == (sign == "<")
                for name, sign, limit_m in rule.terms
            )
            for rule in interface.inputs
        ]

    scans = list(islice(simulated_scans(problem.task(), 0), 0, 1500, 25))
    bits = np.array(list(map(sensed, scans)))
    np.testing.assert_array_equal(bits, list(map(written, scans)))
    np.testing.assert_array_equal(
        sensed(np.roll(scans[0][::-1], 1)), bits[0, interface.input_axis.twins]
    )
    assert (abs(bits.reshape(-1, 12, 2).mean(axis=(0, 2)) - 0.5) < 0.15).all()
    assert max(len(rule.terms) for rule in interface.inputs) > 1


def test_the_brake_sees_what_no_rule_does(fixtures):
    pruned = load_controller(fixtures / "pruned.json")
    flat_out = {"w": np.zeros((4, 4)), "w_in": np.zeros((4, 8)), "bias": np.full(4, 8)}
    agent = Controller(pruned.blueprint, pruned.genes | flat_out).agent()

    def driven(ahead_m):
        ranges = np.where(abs(agent.beams.bearing_deg) < 2, ahead_m, 0.7)
        agent.reset()
        for _ in range(20):
            speed, _ = agent.step(ranges, [])
        return speed, agent.memory[agent.chain.inputs].tolist()

    (free, bits), (blocked, same_bits) = driven(0.3), driven(0.135)
    assert bits == same_bits
    assert free > 0.02 > 0.001 > blocked


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_pruned_controller_on_rules_exports_bit_for_bit(root, fixtures, tmp_path):
    controller = load_controller(fixtures / "pruned.json")
    c = runpy.run_path(str(root / "tests/controller/test_export.py"))
    compared = c["assert_same_bits"](controller, c["compiled"](controller, tmp_path), 2000)
    assert len(np.unique(compared)) > 100


def test_files_of_version_1_open_and_are_found_beside_their_experiment(fixtures, tmp_path):
    stored = read_yaml(fixtures / "features.yaml")
    (tmp_path / "mine.YML").write_text(to_yaml(stored), "utf-8-sig", newline="\r\n")
    (tmp_path / "e.yaml").write_text("task: avoid\nrobot: turtlebot3-burger\nfront_end: mine.YML")
    assert load_experiment(tmp_path / "e.yaml").as_data()["front_end"] == stored
    interface = load_controller(fixtures / "pruned.json").to_data()["interface"]
    assert interface == read_json(fixtures / "pruned.json")["interface"]
    assert interface["inputs"] == stored["rules"]


def test_list_and_init_know_of_front_ends(cli):
    assert {"none", "sectors", "features", "rules"} <= {*cli("list", "--json").json["front_ends"]}
    assert cli("init", "avoid-features", FEW).status == 0
    assert read_yaml(Path("avoid-features.yaml"))["front_end"]["name"] == "features"
    cli("init", "avoid-features", "--set=robot=khepera", "--out=k.yaml").refused("lidar")
    shipped = load_experiment("avoid-features", [FEW.removeprefix("--set=")])
    assert load_experiment("avoid-features.yaml").as_data() == shipped.as_data()


def test_a_ring_of_sectors_replaces_those_of_the_task():
    data = {"task": "avoid", "robot": "jackal", "front_end": {"name": "sectors", "count": 6}}
    sectors = parse_experiment(data, "test").problem().blueprint.interface.inputs
    assert sorted(own.bearing_deg for own in sectors) == [-112.5, -67.5, -22.5, 22.5, 67.5, 112.5]


def rule(name="a", sector="near_left_5", gap_m=0.5, **more):
    return {"name": name, "terms": [[sector, "<", gap_m]], **more}


NAVIGATE = {"task": {"name": "navigate", "worlds": 1, "sectors": 36}}


@pytest.mark.parametrize(
    ("rules", "changes", "words"),
    [
        ([rule(sector="near_left_6")], {}, "did you mean 'near_left_"),
        ([rule(gap_m=40)], {}, "give metres"),
        ([rule(), rule()], {}, "also called a"),
        ([rule(twin="b"), rule("b")], {}, "twin of a"),
        ([rule()], {"robot": "khepera"}, "needs a robot with a lidar"),
        ([rule("goal_left")], NAVIGATE, "also called goal_left"),
        ([rule(gap_m=2)], NAVIGATE, "task.reach_m=2"),
        ([rule()], {"task": {"name": "navigate", "worlds": 1}}, "task.sectors=36"),
        ([rule()], NAVIGATE | {"controller": "wayfinder"}, "not rules"),
    ],
)
def test_rules_that_cannot_work_are_refused(rules, changes, words, cli):
    data = {"task": "avoid", "robot": "turtlebot3-burger", "controller": "ctrnn"} | changes
    Path("e.yaml").write_text(to_yaml(data | {"front_end": {"name": "rules", "rules": rules}}))
    cli("evolve", "e.yaml").refused("e.yaml", words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version: 2\nnew: 1", "upgrade"),
        ("rules: [{name: a, terms: [[near_left_5, <, far]]}]", "rules.0.terms.0.2"),
        ("rules: [{name: a, terms: [near_left_5, <, 1]}]", "as in [["),
        ("rules: blocked", "[brackets]"),
        ("rules: [{name: a, terms: [[near_left_5, >, 1]]}]", "in quotes"),
        ("rules: [{name: a, terms: [[near_left_4, <, 1]]}]", "no near_left_4"),
    ],
)
def test_a_slip_in_a_file_of_rules_names_that_file(text, words, cli):
    Path("mine.yaml").write_text(text)
    cli("evolve", "avoid-features", "--set=front_end=mine.yaml").refused("mine.yaml", words)


def test_a_file_of_rules_takes_no_setting_from_the_experiment(tmp_path):
    (tmp_path / "mine.yaml").write_text(to_yaml({"rules": [rule()]}))
    data = {"task": "avoid", "robot": "turtlebot3-burger"}
    data |= {"front_end": {"name": "features", "sectors": None}}
    loaded = parse_experiment(data, "test", {"front_end": tmp_path / "mine.yaml"})
    assert loaded.front_end.settings.sectors == 36


def test_a_controller_is_not_given_other_rules_of_the_same_names(fixtures, cli):
    other = read_yaml(fixtures / "features.yaml")
    other["rules"][0]["needs"] = "any"
    Path("other.yaml").write_text(to_yaml(other))
    cli("evaluate", fixtures / "pruned.json", "--set=front_end=other.yaml").refused("not this")


def test_a_setting_without_its_front_end_names_the_choices(cli):
    cli("evolve", "avoid-ctrnn", "--set=front_end.count=8").refused("front_end.name", "sectors")


def test_a_robot_on_rules_stops_on_stale_and_invalid_scans_even_without_its_brake(fixtures):
    pilot = Pilot(refitted(load_controller(fixtures / "pruned.json"), brake=False))

    def step(range_m, at_s, now_s):
        figures = {"angle_min": 0, "angle_increment": np.pi / 180, "range_min": 0.12}
        header = SimpleNamespace(frame_id="base_scan", stamp=SimpleNamespace(sec=at_s, nanosec=0))
        scan = SimpleNamespace(header=header, ranges=[range_m] * 360, range_max=3.5, **figures)
        pilot.inputs.receive("scan", scan, at_s)
        return pilot.step(now_s)

    moving, invalid, stale = step(2.0, 1, 1), step(np.nan, 2, 2), step(2.0, 3, 30)
    assert moving.command.any()
    assert "no valid beam" in invalid.problem
    assert "scan" in stale.problem
    assert not invalid.command.any()
    assert not stale.command.any()


def test_slips_of_the_command_are_refused_and_nothing_is_written(cli):
    grow = "features", "avoid-features", "--out", "rules.yaml", FEW
    cli(*grow, "--bag", "nowhere").refused("nowhere", "no such bag")
    cli(*grow[:2], "--out", "rules.txt").refused("--out", ".yaml")
    cli(*grow, "--picture", "rules.gif").refused("--picture")
    cli(*grow, "--set=front_end.gaps_m=[0.001]").refused("gaps_m")
    cli(*grow[:4], "--set=front_end=none").refused("front_end")
    assert not list(Path().iterdir())
    Path("rules.yaml").write_text("mine")
    cli(*grow).refused("already exists")
