import pytest

from neuromod_core.beams import Beams
from neuromod_evolution.evaluation import evaluate_scripted
from neuromod_evolution.experiment import parse_experiment
from sim_world.simulation import Simulation


@pytest.fixture
def scripted():
    """Return the outcomes of a task's baseline, a row per episode."""

    def outcomes(task, policy=None, episodes=1024, engine="planar", **settings):
        experiment = parse_experiment({"task": {"name": task, **settings}, "engine": engine}, task)
        return evaluate_scripted(experiment, policy, episodes, workers=1).outcomes

    return outcomes


@pytest.fixture
def simulate():
    """Return a task's simulation, to step by hand."""

    def simulation(name, **settings):
        task = parse_experiment({"task": {"name": name, **settings}}, name).problem().task()
        return Simulation(task, Beams.of(task.interface()))

    return simulation
