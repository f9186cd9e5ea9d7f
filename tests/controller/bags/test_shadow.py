"""`shadow`, and the reading of bags."""

import csv
import math
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from neuromod_controller.bag import Bag
from neuromod_controller.blueprint import Blueprint
from neuromod_controller.controller import Controller, load_controller
from neuromod_controller.pilot import Pilot
from neuromod_controller.shadow.replay import replay
from neuromod_core.guidance import GOAL_INPUTS
from neuromod_core.interface import Drive, Guidance, Interface, Signal, sector_pair
from neuromod_core.lanes import stack
from neuromod_core.model import Model, ModelSettings
from neuromod_core.robot import load_robot

OPEN = np.full(360, 2.0)
WALL_AHEAD = np.where(abs((np.arange(360) + 180) % 360 - 180) < 20, 0.14, 2.0)


class FullAhead(Model):
    def step(self, x):
        return stack([1, 1])


def pilot(*signals, robot="turtlebot3-burger", **more):
    inputs, drive = (*sector_pair(15, 30, 0.5), *signals), Drive(speed_mps=0.1, turn_radps=1)
    interface = Interface(period_s=0.1, inputs=inputs, drive=drive, robot=load_robot(robot), **more)
    return Pilot(Controller(Blueprint(FullAhead, ModelSettings(), interface), {}))


def scanning(bag, ranges=OPEN, seconds=4, start_s=0, **options):
    for tick in range(10 * seconds + 1):
        bag.scan(start_s + tick / 10, ranges, **options)
    return bag


def shadowed(recording, own=None, name="bag", **options):
    with Bag(recording.write(name)) as bag:
        return replay(own or pilot(), bag, **options)


@pytest.mark.parametrize("form", ["mcap", "db3", "ros1"])
def test_every_format_gives_its_scans_and_transforms(recorder, form):
    bag = scanning(recorder(form), WALL_AHEAD)
    blocked = shadowed(bag)
    assert (blocked.scans, blocked.commands, blocked.braked) == (41, 40, 40)
    assert blocked.max_linear < 1e-6
    bag.mount(math.pi)  # so the wall is behind
    free = shadowed(bag, name="turned")
    assert (free.braked, free.max_linear) == (0, pytest.approx(0.1))


@pytest.mark.parametrize("form", ["mcap", "db3", "ros1"])
def test_range_sensors_in_a_namespace_with_or_without_a_variance(recorder, form):
    bag = recorder(form)
    for tick in range(10):
        for n in range(8):
            fields = {"range": 0.025, "max_range": 0.025}
            bag.add(f"/puck/ps{n}", tick / 10, "sensor_msgs/msg/Range", "x" * n, **fields)
    result = shadowed(bag, pilot(robot="epuck2"))
    assert (result.commands, result.stopped) == (9, {})


def test_silence_stops_the_robot_and_a_jump_of_years_takes_no_time(recorder):
    result = shadowed(scanning(scanning(recorder()), start_s=1e8))
    assert result.commands == pytest.approx(1e9 + 40, abs=1)
    assert result.commands - result.stopped["scan has gone silent"] in range(80, 86)


def test_inputs_beyond_those_of_evolution_are_named(recorder):
    bag = scanning(scanning(recorder()), np.roll(WALL_AHEAD, 21), start_s=4.1)
    (stray,) = shadowed(bag, known=np.array([[0, 0], [0.5, 0.5]])).strays
    assert (stray.name, stray.share) == ("near_left_15", pytest.approx(0.5, abs=0.02))


def test_a_missing_signal_is_zero_and_said_to_be(recorder):
    result = shadowed(scanning(recorder()), pilot(Signal(name="light")))
    assert not result.stopped
    assert "signals/light" in result.notes[0]


def test_a_navigator_takes_the_recorded_goal_or_else_the_way_that_was_driven(recorder):
    bag = scanning(recorder())
    for tick in range(41):
        bag.odometry(tick / 10, tick / 20, 0, 0)
    assert not shadowed(bag, pilot(*GOAL_INPUTS, guidance=Guidance())).stopped
    goal = {"position": {"x": 1.8}}
    bag.add("/goal_pose", 1, "geometry_msgs/msg/PoseStamped", "odom", pose=goal)
    stopped = shadowed(bag, pilot(*GOAL_INPUTS, guidance=Guidance()), "goal").stopped
    assert list(stopped) == ["waiting for a goal or a path", "at the goal"]


@pytest.mark.parametrize("form", ["mcap", "db3", "ros1"])
def test_memory_does_not_grow_with_the_bag(recorder, form):
    def peak_bytes(seconds):
        with Bag(scanning(recorder(form), np.ones(3600), seconds).write(f"b{seconds}")) as bag:
            tracemalloc.start()
            count = sum(1 for _ in bag.read(["/scan"], "sensor_msgs/msg/LaserScan"))
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        assert count == 10 * seconds + 1
        return peak

    assert peak_bytes(100) < peak_bytes(25) + 200_000  # the larger has 11 MB more


@pytest.mark.parametrize(
    ("name", "scans", "seconds"),
    [("tb3_burger_jazzy_drive", 549, 62.8), ("neato_drive_square", 185, 41.3)],
)
def test_every_scan_of_the_sample_bags_is_read(cli, samples, name, scans, seconds):
    result = cli("shadow", "avoid-turtlebot3", samples / "bags" / name, "--out", "a.csv", "--json")
    period_s, result = load_controller("avoid-turtlebot3").interface.period_s, result.json
    assert (result["scans"], result["compared"]) == (scans, True)
    assert result["commands"] == pytest.approx(seconds / period_s, abs=1.5)
    assert 0 < result["max_linear"] <= 0.2201
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert len(rows) == result["commands"]
    turns = [abs(float(row["angular_radps"])) for row in rows]
    assert max(turns) == pytest.approx(result["max_angular"], rel=1e-4)


def test_several_scan_topics_are_listed_unless_one_is_scan(cli, recorder):
    bag = scanning(scanning(recorder(), topic="/front"), seconds=1, topic="/rear")
    cli("shadow", "avoid-turtlebot3", bag.write()).refused("/front, /rear", "--scan-topic")
    cli("shadow", "avoid-turtlebot3", "bag", "--scan-topic", "top").refused("top", "/front, /rear")
    assert (
        "11 scans on /rear" in cli("shadow", "avoid-turtlebot3", "bag", "--scan-topic", "rear").out
    )
    assert shadowed(scanning(bag, seconds=2), name="third").scans == 21


def test_lone_files_and_folders_without_metadata_are_bags(recorder):
    path = scanning(recorder()).write()
    (path / "metadata.yaml").unlink()
    for given in (path, next(path.iterdir())):
        with Bag(given) as bag:
            assert bag.topics("sensor_msgs/msg/LaserScan") == ["/scan"]


def test_what_is_no_usable_bag_gets_one_line(cli, recorder):
    bag = recorder()
    bag.odometry(0, 0, 0, 0)
    cli("shadow", "avoid-turtlebot3", bag.write("blind"), "--out", "a.csv").refused("no LaserScan")
    cli("shadow", "avoid-turtlebot3", "absent").refused("absent", "check the path")
    cli("shadow", "avoid-turtlebot3", ".").refused("not a bag")
    shutil.copy(next(Path("blind").glob("*.mcap")), "cut.mcap")
    Path("cut.mcap").write_bytes(Path("cut.mcap").read_bytes()[:-50])
    cli("shadow", "avoid-turtlebot3", "cut.mcap").refused("cut.mcap", "mcap recover")
    assert not list(Path().glob("*a.csv*"))
