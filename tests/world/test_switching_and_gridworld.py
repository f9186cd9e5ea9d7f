"""The home tasks of the six-node circuit and of the actor-critic."""

import numpy as np
import pytest

from neuromod_core.beams import Beams
from neuromod_core.chain import Event
from neuromod_core.lanes import Clock
from neuromod_core.robot import load_robot
from sim_world.simulation import Simulation
from sim_world.tasks import TASKS


def simulation_of(name, **settings):
    kind = TASKS.find(name)
    task = kind(kind.settings_type()(**settings), load_robot("khepera"), Clock())
    return Simulation(task, Beams.of(task.interface()))


@pytest.mark.parametrize(("lag", "success"), [(0, 1), (6, 1), (7, 0)])
def test_switching_measures_how_late_the_outputs_follow(lag, success):
    simulation = simulation_of("switching")
    seen = [simulation.reset(3).signals]
    while not simulation.over:
        seen.append(simulation.step(seen[max(len(seen) - 1 - lag, 0)]).signals)
    assert np.array(seen[:31]) == pytest.approx(np.array([[t / 31, 0] for t in range(1, 32)]))
    assert np.array(seen[31:71]).tolist() == [[0, 1]] * 40
    outcomes = simulation.outcomes()
    assert [outcomes[name] for name in ("latency", "fitness", "success")] == [
        lag,
        40 - lag,
        success,
    ]


def test_switching_gives_nothing_for_ignoring_the_first_stimulus():
    simulation = simulation_of("switching")
    simulation.reset(0)
    while not simulation.over:
        simulation.step([0, 1])
    assert simulation.outcomes()["fitness"] == simulation.outcomes()["success"] == 0


def test_the_shortest_ways_on_the_grid_average_ten_thirds():
    simulation, rewards, goals = simulation_of("gridworld", steps=100), 0, 0
    for seed in range(60):
        signals = simulation.reset(seed).signals
        goal = np.array(divmod(int(simulation.memory[simulation.task.goal]), 5))
        while not simulation.over:
            east, north = goal - divmod(signals[:25].argmax(), 5)
            _, signals, event = simulation.step([east, north, -east, -north])
            assert (event == Event.NEW_TRIAL) == (signals[25] == 10)
            rewards += signals[25]
        goals += simulation.outcomes()["fitness"]
    assert rewards == 10 * goals
    assert 6000 / goals == pytest.approx(10 / 3, abs=0.2)
