"""The navigate and barn tasks, on both bodies."""

import json

import numpy as np
import pytest

from neuromod_controller.controller import load_controller
from neuromod_core.beams import Beams
from neuromod_core.guidance import Navigator
from neuromod_core.lanes.plain import Plain
from neuromod_evolution.evaluation import evaluate_in
from neuromod_evolution.experiment import load_experiment, parse_experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.seeds import Purpose, episode_seeds
from sim_world.bullet import BulletBody
from sim_world.maps import atlas
from sim_world.simulation import Simulation

PLAN = """
size_m: [7, 5]
walls: [[[3.5, 0], [3.5, 3.5]]]
boxes: [[1.5, 2.2, 2.2, 3]]
discs: [[2.2, 0.6, 0.2], [5, 3, 0.3]]
"""
ENDS = {"start": [1, 1, 0], "goal": [6, 1], "obstacles": 0}
TEST_SEED = int(episode_seeds(Purpose.TEST, 1, 0)[0])
EXACT = {"motor_lag_s": 0, "latency_s": 0, "wheel_gain": 1, "wheel_noise_mps": 0}
JACKAL = {"base": "jackal", "lidar": {"noise_m": 0}, **EXACT}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "plan.yaml"
    path.write_text(PLAN)
    return str(path)


def task_of(name="navigate", robot=JACKAL, **settings):
    experiment = parse_experiment({"task": {"name": name, **settings}, "robot": robot}, "test")
    return experiment.problem().task()


def simulation_of(task, *, sparse=False, bullet=False):
    beams = Beams.of(task.interface(), sparse=sparse)
    return Simulation(task, beams, BulletBody(task, beams, 40) if bullet else None, Plain)


def test_marched_beams_agree_with_pybullets(plan):
    task = task_of(maps=plan, **ENDS)
    marched, cast = (simulation_of(task, bullet=b).reset(TEST_SEED).ranges for b in (False, True))
    assert np.quantile(abs(marched - cast), 0.9) < 0.03


@pytest.mark.parametrize(("most_ranges", "error_m"), [(10**8, 0.03), (0, 0.06)])
def test_a_wedge_is_the_least_of_its_beams(plan, monkeypatch, most_ranges, error_m):
    monkeypatch.setattr(atlas, "MOST_RANGES_PER_MAP", most_ranges)
    task = task_of(maps=plan, **ENDS | {"start": [1.42, 1.31, 0.3 + error_m]}, reach_m=2.7)
    dense, sparse = simulation_of(task, bullet=True), simulation_of(task, sparse=True)
    sectors = sorted(task.interface().sectors, key=lambda sector: sector.bearing_deg)
    least = dense.reset(TEST_SEED).ranges[dense.beams.members(sectors)].min(axis=1)
    errors = (sparse.reset(TEST_SEED).ranges - least)[least < 2.7]
    assert np.median(abs(errors)) < error_m
    assert np.quantile(errors, 0.8) < 0.1  # but an edge may fall in the next wedge


@pytest.mark.parametrize("bullet", [False, True])
def test_a_rectangle_fits_where_its_disc_would_not_until_it_turns(tmp_path, bullet):
    (tmp_path / "lane.yaml").write_text("size_m: [6, 0.55]")
    ends = {"start": [1, 0.275, 0], "goal": [5, 0.275], "obstacles": 0}
    simulation = simulation_of(task_of(maps=str(tmp_path / "lane.yaml"), **ends), bullet=bullet)
    simulation.reset(TEST_SEED)
    for _ in range(5):
        simulation.step([0.5, 0])
    assert not simulation.over
    for _ in range(8):
        simulation.over or simulation.step([0, 1])
    assert simulation.outcomes()["collision"] == 1


@pytest.mark.parametrize("bullet", [False, True])
def test_skid_steer_turns_at_the_commanded_rate(plan, bullet):
    simulation = simulation_of(task_of(maps=plan, **ENDS), bullet=bullet)
    simulation.reset(TEST_SEED)
    for _ in range(10):
        simulation.step([0, 1])
    assert simulation.pose == pytest.approx([1, 1, 1], abs=0.03)


def test_unknown_space_is_solid(tmp_path):
    (tmp_path / "m.pgm").write_bytes(b"P5 60 20 255\n" + (b"\xfe" * 40 + b"\xcd" * 20) * 20)
    (tmp_path / "m.yaml").write_text(
        "image: m.pgm\nresolution: 0.1\norigin: [0, 0, 0]\nfree_thresh: 0.25"
    )
    ends = {"start": [3.5, 1, 0], "goal": [1, 1], "obstacles": 0}
    simulation = simulation_of(task_of(maps=str(tmp_path / "m.yaml"), **ends), sparse=True)
    simulation.reset(TEST_SEED)
    while not simulation.over:
        simulation.step([0.5, 0])
    assert simulation.outcomes()["collision"] == 1
    assert simulation.pose[0] == pytest.approx(4 - 0.229, abs=0.06)


def test_a_path_goes_round_walls_and_the_node_reads_it_as_the_task_does(plan):
    task = task_of(maps=plan, drift=0, **ENDS)
    simulation, path = simulation_of(task, sparse=True), task.route(TEST_SEED)
    assert path[[0, -1]].tolist() == [[1, 1], [6, 1]]
    assert path[abs(path[:, 0] - 3.5).argmin(), 1] > 3.5 + 0.31
    navigator, observation = Navigator(task.guidance, path), simulation.reset(TEST_SEED)
    for _ in range(15):
        assert navigator.step(simulation.pose) == pytest.approx(observation.signals, abs=1e-3)
        observation = simulation.step([0.5, 0.4])


def test_odometry_drifts_until_a_fix(plan):
    task = task_of(maps=plan, drift=0.2, fix_every_s=1, **ENDS)
    simulation, errors = simulation_of(task, sparse=True), []
    simulation.reset(TEST_SEED)
    for _ in range(10):
        simulation.step([0.5, 1])
        errors.append(abs(simulation.memory[task.odometry.error]).max())
    assert errors[8] > 0.03 > errors[9]


def test_unmapped_obstacles_stand_on_the_path():
    task = task_of(robot="turtlebot3-burger", worlds=4, generators=["rooms"], obstacles=3)
    simulation, placed = simulation_of(task, bullet=True), 0
    for seed in range(8):
        simulation.reset(seed)
        for x, y, radius in zip(*simulation.scene()[1], strict=True):
            if x < 100:
                placed += 1
                assert np.hypot(*(task.route(seed) - [x, y]).T).min() <= radius + 0.01
    assert placed >= 8


def test_training_validation_and_tests_have_worlds_of_their_own():
    courses = task_of("barn", worlds=4).courses
    drawn = [set(courses.prepare(episode_seeds(purpose, 4, 0))) for purpose in Purpose]
    assert len(set.union(*drawn)) == 12


@pytest.mark.parametrize(
    ("speed", "score"), [(2, 0.5), (0.5, 5.5 / 17.9), (0.15, 0.125), (0.08, 0)]
)
def test_barn_scores_by_its_rules(tmp_path, speed, score):
    (tmp_path / "world_007.yaml").write_text("size_m: [3, 12]")
    (tmp_path / "worlds.csv").write_text(
        "\ufeffIndex,start_x,start_y,start_yaw,goal_x,goal_y,optimal_path_length\r\n\r\n"
        "7,1.5,1,1.5707963,1.5,11,11\r\n"
    )
    task = task_of("barn", maps=str(tmp_path))
    simulation = Simulation(task, Beams.of(task.interface(), sparse=True))
    simulation.reset(TEST_SEED)
    for _ in range(50):  # the clock has not started
        simulation.step([0, 0])
    while not simulation.over:
        simulation.step([speed, 0])
    assert simulation.outcomes()["fitness"] == pytest.approx(score, abs=0.003)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("task.start=[1.8, 2.5, 0]", ["plan.yaml", "start is inside a wall"]),
        ("task.goal=[30, 1]", ["plan.yaml", "goal is inside a wall"]),
        ("task.maps=*.yml", ["task.maps", "matches no map"]),
        ("robot.radius_m=2.5", ["plan.yaml", "no room"]),
    ],
)
def test_a_course_that_cannot_work_is_one_line(cli, plan, change, words):
    maps = ("--set", f"task.maps={plan}")
    cli("evolve", "navigate-turtlebot3", *maps, "--set", change).refused(*words)


def test_a_goal_behind_a_wall_is_one_line(cli, tmp_path):
    (tmp_path / "shut.yaml").write_text("size_m: [4, 2]\nwalls: [[[2, 0], [2, 2]]]")
    task = "task={maps: shut.yaml, start: [1, 1, 0], goal: [3, 1]}"
    cli("evaluate", "navigate-turtlebot3", "--set", task).refused("shut.yaml", "no way")


def test_maps_are_found_from_the_experiment_and_a_run_works_from_anywhere(
    cli, tmp_path, monkeypatch
):
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/plan.yaml").write_text(PLAN)
    (tmp_path / "lab/mine.yaml").write_text(
        "task: {name: barn, maps: plan*.yaml, start: [1, 1, 0], goal: [6, 1]}\nrobot: jackal\n"
        "controller: wayfinder\nsearch: {population: 4, generations: 1, validation_episodes: 4}"
    )
    champion = cli("evolve", "lab/mine.yaml", "--out", "run", "--workers", 1, "--json").json[
        "champion"
    ]
    stored = json.loads((tmp_path / champion).read_text())["experiment"]["task"]["maps"]
    assert stored == [str(tmp_path / "lab/plan*.yaml")]
    monkeypatch.chdir(tmp_path / "run")
    assert cli("evaluate", ".", "--episodes", 2, "--json").json["episodes"] == 2


def scored(name, episodes, engine="planar", **changes):
    controller = load_controller(name)
    changes = {f"task.{key}": value for key, value in changes.items()}
    return evaluate_in(experiment_of(controller, name, changes, engine), controller, episodes, 0, 1)


def test_the_barn_champion_and_the_baseline_cross_the_hardest_real_worlds(samples):
    evaluation = scored("barn-jackal", 512, maps=f"{samples}/barn/world_2[4-9]*.yaml")
    assert evaluation.success > 0.95
    assert evaluation.fitness > 0.46
    assert evaluation.baseline.success > 0.6


def test_the_navigation_champion_reaches_goals_in_unseen_worlds():
    evaluation = scored("navigate-turtlebot3", 64)
    assert evaluation.success > 0.95
    assert not evaluation.outcomes["collision"].any()
    assert evaluation.baseline.success > 0.6


@pytest.mark.parametrize("name", ["barn-jackal", "navigate-turtlebot3"])
def test_champions_work_in_pybullet(name):
    assert scored(name, 2, "pybullet").success == 1


@pytest.mark.parametrize("shipped", ["barn-jackal", "navigate-turtlebot3"])
def test_the_task_alone_brings_a_robot_a_model_and_a_search_that_suit_it(shipped):
    task = {"name": shipped.partition("-")[0], "worlds": 2}
    usual = load_experiment(shipped, {"task.worlds": 2, "search.generations": 3})
    bare = parse_experiment({"task": task}, "bare", {"search.generations": 3})
    assert (bare.robot, bare.controller, bare.search) == (
        usual.robot,
        usual.controller,
        usual.search,
    )
    own = parse_experiment({"task": task, "controller": "gasnet"}, "own")
    assert (own.robot, own.search.kind.name) == (usual.robot, "ga")
