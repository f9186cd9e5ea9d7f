"""Episodes and searches over topics, against the same in one process."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from neuromod_controller.ros.controller import ControllerNode
from neuromod_core.errors import InputError
from neuromod_core.plugins import load_mentioned
from neuromod_core.ros import qos
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.ros.domain import PRIVATE_DOMAINS, isolated, reserved_domain
from sim_world.ros.episodes import Report
from sim_world.ros.world_node import WorldNode

PLANAR = {"name": "planar", "every_beam": True}
SEARCH = {"population": 4, "generations": 2, "episodes": 2, "validation_episodes": 2}
BRIEF = {"task": {"name": "avoid", "steps": 8}, "robot": "turtlebot3-burger", "search": SEARCH}


@pytest.fixture
def robot(ros):
    """Run a controller node and a world in threads, and return them."""

    def start(namespace, lockstep=True, **world):
        options = {"context": ros.context, "namespace": namespace}
        given = {"lockstep": lockstep, "body": "planar", "loop": False} | world
        controller = ControllerNode(given={"lockstep": lockstep}, **options)
        return ros.run(controller), ros.run(WorldNode(given=given, **options))

    return start


def outcomes(data, engine, genomes=2, seeds=(3, 4)):
    experiment = parse_experiment(data | {"engine": engine}, "test")
    problem = experiment.problem()
    space = problem.blueprint.space()
    with experiment.open_engine(problem, space, workers=1) as opened:
        population = space.random(np.random.default_rng(1), genomes)
        return opened.evaluate(population, np.array(seeds, np.uint32))


def running(*namespaces, **settings):
    return {"name": "ros", "robots": list(namespaces), **settings}


def children(pid):
    """Return the nodes that the process has started, by role."""
    found = {}
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        words = Path(f"/proc/{child}/cmdline").read_text().split("\0")
        found |= {role: int(child) for role in ("world", "controller") if role in words}
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    "data",
    [
        {"task": "tmaze-strict", "controller": {"model": "gasnet"}},  # ranges, signals and events
        {"task": "triangle"},  # a gaze in each command
        {"task": {"name": "navigate", "worlds": 4}, "robot": "jackal"},
    ],
    ids=["tmaze-strict", "triangle", "navigate"],
)
def test_episodes_in_lockstep_equal_those_in_one_process(robot, data):
    robot("/a", body="pybullet" if data["task"] == "tmaze-strict" else "planar")
    direct = "pybullet" if data["task"] == "tmaze-strict" else PLANAR
    expected = outcomes(data, direct, 1, [3])
    np.testing.assert_equal(outcomes(data, running("a"), 1, [3]), expected)


def test_a_search_on_two_robots_finds_the_same_champion(cli, robot):
    worlds = [robot(namespace)[1] for namespace in ("/a", "/b")]
    Path("brief.yaml").write_text(json.dumps(BRIEF | {"task": {"name": "avoid", "steps": 3}}))
    engines = {"direct": PLANAR, "topics": running("a", "b")}
    for name, engine in engines.items():
        ended = cli("evolve", "brief.yaml", "--out", name, "--set", f"engine={json.dumps(engine)}")
        assert ended.status == 0, ended.err
    assert ended.err.startswith("Up to 20 episodes over ROS on 2 robots: about 0:0")
    direct, topics = (json.loads(Path(name, "champion.json").read_text()) for name in engines)
    assert topics["genes"] == direct["genes"]
    assert Path("topics/history.csv").read_text() == Path("direct/history.csv").read_text()
    assert all(world.stage.task.settings.steps == 3 for world in worlds)


def test_own_nodes_take_a_users_classes_keep_to_themselves_and_outlive_a_death(cli, ros, capsys):
    assert cli("new", "model", "mine.py").status == cli("new", "task", "maze.py").status == 0
    robot = {"base": "khepera", "command_topic": "/cmd_vel"}
    data = {"task": "./maze.py:Maze", "controller": {"model": "./mine.py:Mine"}, "robot": robot}
    data = load_mentioned(data)
    experiment = parse_experiment(data | {"engine": {"name": "ros", "body": "planar"}}, "test")
    space, seeds = experiment.problem().blueprint.space(), np.array([3], np.uint32)
    genomes, expected = space.random(np.random.default_rng(1), 1), outcomes(data, PLANAR, 1, seeds)
    with experiment.open_engine(experiment.problem(), space) as engine:
        np.testing.assert_equal(engine.evaluate(genomes, seeds), expected)
        first = children(os.getpid())
        environment = Path(f"/proc/{first['controller']}/environ").read_text().split("\0")
        assert any(f"ROS_DOMAIN_ID={domain}" in environment for domain in PRIVATE_DOMAINS)
        assert not any("cmd_vel" in topic for topic, _ in ros.node.get_topic_names_and_types())
        assert "/cmd_vel" not in dict(engine._fleet._node.get_topic_names_and_types())
        os.kill(first["world"], signal.SIGKILL)
        np.testing.assert_equal(engine.evaluate(genomes, seeds), expected)
        second = children(os.getpid())
    assert "the world node ended with status -9; trying again" in capsys.readouterr().err
    assert not any(map(is_alive, [*first.values(), *second.values()]))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_own_nodes_end_with_the_command(ros, how):
    command = ros.start(
        "neuromod", "evaluate", "avoid-turtlebot3", "--engine", "ros", "--workers", 1
    )
    nodes = ros.until(lambda: len(children(command.pid)) == 2 and children(command.pid))
    status = command.end(how)
    ros.until(lambda: not any(map(is_alive, nodes.values())))
    assert how == signal.SIGKILL or (status, command.output) == (1, "neuromod: stopped\n")


def test_an_episode_goes_to_another_robot_when_its_controller_dies(ros, robot, capsys):
    data = BRIEF | {"task": {"name": "avoid", "steps": 60}}
    (controller, _), _ = robot("/a", paused=True), robot("/b")
    reports = ros.listen(String, "/a/episode/report")
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(outcomes, data, running("a", "b", timeout_s=3), 1)
        ros.until(lambda: result.done() or (reports and Report.from_json(reports[-1].data).id))
        ros.stop(controller)
        ros.call(SetBool, "/a/world/pause", data=False)
        np.testing.assert_equal(result.result(), outcomes(data, PLANAR, 1))
    assert "/a: the episode is making no progress; trying again" in capsys.readouterr().err


def test_a_real_robot_moves_only_between_the_go_and_the_end(ros, capsys):
    options = {"context": ros.context, "namespace": "/real"}
    hardware = {"task": "{name: avoid, steps: 100000}", "body": "planar"}
    apart = [f"{name}:=hardware/{name}" for name in ("episode/request", "episode/report", "tick")]
    remaps = [word for rule in ["__node:=hardware", *apart] for word in ("-r", rule)]
    ros.run(WorldNode(given=hardware, cli_args=["--ros-args", *remaps], **options))
    ros.run(WorldNode(given={"body": "outside", "loop": False}, **options))
    controller = ros.run(ControllerNode(**options))
    commands = ros.listen(TwistStamped, "/real/cmd_vel")
    reports = ros.listen(String, "/real/episode/report")

    def go():
        ros.until(lambda: reports and Report.from_json(reports[-1].data).id)
        ros.until(lambda: Report.from_json(reports[-1].data).state == "waiting")
        assert not controller.get_parameter("armed").value
        ros.until(lambda: ros.call(Trigger, "/real/world/go").success)
        ros.until(lambda: controller.get_parameter("armed").value)

    with ThreadPoolExecutor(1) as thread:
        engine = running("real", lockstep=False)
        result = thread.submit(outcomes, BRIEF, engine, 1, [3])
        go()
        ros.call(SetBool, "/real/controller/arm", data=False)  # the operator steps in
        ros.until(lambda: Report.from_json(reports[-1].data).state != "running")
        go()
        ros.until(result.done)
    assert result.result()["steps"] == 8
    assert any(command.twist != TwistStamped().twist for command in commands)
    assert not controller.get_parameter("armed").value
    said = capsys.readouterr().err
    assert said.count("/real: put the robot at x") == 2
    assert "disarmed or restarted on the way; trying again" in said


def test_a_world_of_ones_own_needs_two_topics(ros, root):
    page = (root / "docs/reference/ros-engine.md").read_text()
    source = page.partition('```python title="my_world.py"\n')[2].partition("```")[0]
    ros.run(ControllerNode(context=ros.context))
    ros.start("python", "-c", source.replace("EPISODE_S = 20", "EPISODE_S = 0.3"))
    result = outcomes(BRIEF, running("/", lockstep=False), 1, [3])
    assert (result["fitness"], result["success"], set(result)) == (
        0,
        0,
        {"fitness", "success", "steps"},
    )


def test_a_robot_that_someone_disarms_is_not_armed_again_without_a_go(ros, robot):
    controller, _ = robot("/a", lockstep=False)
    data, engine = BRIEF | {"task": "avoid"}, running("a", lockstep=False)
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(outcomes, data, engine, 1, [3])
        ros.until(lambda: controller.get_parameter("armed").value)
        ros.call(SetBool, "/a/controller/arm", data=False)
        ros.until(lambda: controller.get_parameter("armed").value or result.done())
        assert not controller.get_parameter("armed").value
    with pytest.raises(ConnectionError, match="only an operator's go may arm it again"):
        result.result()


def test_running_nodes_that_do_not_fit_are_refused(robot):
    robot("/a", lockstep=False)
    with pytest.raises(
        InputError, match=r"engine.lockstep: /a/controller runs with lockstep:=false"
    ):
        outcomes(BRIEF, running("a"))
    with pytest.raises(InputError, match=r"engine.robots: /b/controller is not running"):
        outcomes(BRIEF, running("b", timeout_s=0.5))
    with pytest.raises(InputError, match=r"engine.robots.0"):
        outcomes(BRIEF, running("my robot"))
    with pytest.raises(InputError, match="xor has no robot"):
        outcomes({"task": "xor"}, "ros")


def test_the_evolution_node_reports_pauses_stops_and_resumes(ros, robot, tmp_path):
    robot("/a")
    search = SEARCH | {"generations": 10_000, "validate_every": 1}
    (tmp_path / "brief.yaml").write_text(json.dumps(BRIEF | {"search": search}))
    parameters = ["-p", "experiment:=brief.yaml", "-p", "out:=run", "-p", "robots:=[.]"]
    module = "neuromod_evolution.ros.evolution_node"
    node = ros.start("python", "-m", module, "--ros-args", "-r", "__ns:=/a", *parameters)
    progress = ros.listen(String, "/a/evolution/progress", qos.LATCHED)
    champions = ros.listen(String, "/a/evolution/champion", qos.LATCHED)

    def latest():
        return json.loads(progress[-1].data)

    ros.until(lambda: progress and latest()["generation"] and champions)
    assert json.loads(champions[0].data)["format"] == "neuromod-controller"
    ros.call(Trigger, "/a/evolution/pause")
    paused_at = ros.until(lambda: latest()["state"] == "paused" and latest()["generation"])
    ros.spin(0.5)
    assert (latest()["state"], latest()["generation"]) == ("paused", paused_at)
    ros.call(Trigger, "/a/evolution/resume")
    ros.until(lambda: latest()["generation"] > paused_at)
    assert ros.call(Trigger, "/a/evolution/stop").success
    ros.until(lambda: latest()["state"] == "stopped")
    assert node.wait(30) == 0
    assert "carry on with: neuromod resume run" in node.output


def test_a_private_domain_is_neither_the_users_nor_another_runs(monkeypatch):
    with reserved_domain() as free:
        pass
    monkeypatch.setenv("ROS_DOMAIN_ID", str(free))
    with reserved_domain() as first, reserved_domain() as second:
        assert len({free, first, second}) == 3
    outward = {"ROS_STATIC_PEERS": "robot", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "A": "b"}
    kept = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_DOMAIN_ID": "215", "A": "b"}
    assert isolated(outward, 215) == kept
