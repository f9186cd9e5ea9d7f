"""`evaluate --robustness`."""

from dataclasses import replace

import numpy as np
import pytest

from neuromod_controller.controller import load_controller
from neuromod_core.beams import Beams
from neuromod_core.robot import load_robot
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.robustness import Robustness, Sweep, Trial, factors
from sim_world.bullet import BulletBody
from sim_world.simulation import Simulation

pytest.importorskip("pybullet")


def test_the_sweep_finds_where_a_champion_breaks(cli):
    short = ("--episodes", 2, "--workers", 1, "--set", "task.steps=60")
    result = cli("evaluate", "avoid-turtlebot3", "--robustness", *short, "--json").json
    sweeps = result["robustness"]
    assert " ".join(sweeps) == "latency wheel_gain friction noise dropout mounting_error"
    assert (result["engine"], result["success"]) == ("pybullet", 1)
    assert sweeps["dropout"]["holds_at"] < sweeps["dropout"]["breaks_at"]  # the brake crawls
    for sweep in sweeps.values():
        assert len({trial["fitness"] for trial in sweep["trials"]} | {result["fitness"]}) > 1


def test_another_engine_is_refused(cli):
    cli("evaluate", "avoid-turtlebot3", "--robustness", "--engine", "planar").refused("PyBullet")


@pytest.mark.parametrize(("factor", "within", "beyond"), [(0, 0.15, 0.2), (2, 0.7, 0.5)])
def test_a_break_within_the_robots_own_range_is_the_verdict(factor, within, beyond):
    factor = list(factors(load_robot("turtlebot3-burger")))[factor]

    def verdict(level):
        return Robustness(None, "success", [Sweep(factor, [Trial(level, 0, 0, True)])]).verdict

    assert verdict(within).startswith(f"not ready: it breaks at a {factor.name}")
    assert "not ready" not in verdict(beyond)


@pytest.mark.parametrize("planar_rays", [True, False])
def test_a_mounting_error_turns_the_scan_whoever_casts_the_rays(planar_rays):
    problem = experiment_of(load_controller("avoid-turtlebot3"), "champion").problem()

    def scan(error_deg, planar_rays):
        robot = problem.robot.model_copy(update={"mounting_error_deg": error_deg})
        task = replace(problem, robot=robot).task()
        body = BulletBody(task, Beams.of(task.interface()), 40)
        simulation = Simulation(task, body.beams, body, planar_rays=planar_rays)
        simulation.reset(3)
        body.close()
        return np.minimum(simulation.memory[simulation.world.distances_m], 3.5)

    differences_m = abs(scan(20, planar_rays) - np.roll(scan(0, False), -20))
    assert np.quantile(differences_m, 0.97) < 0.005
