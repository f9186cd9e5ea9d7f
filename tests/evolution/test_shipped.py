"""The shipped experiments learn, and the shipped champions hold up on unseen episodes."""

import pytest

import neuromod
from neuromod_controller.controller import CHAMPIONS, load_controller
from neuromod_evolution.experiment import EXPERIMENTS, load_experiment


@pytest.mark.parametrize("name", EXPERIMENTS.names())
def test_an_experiment_loads_and_is_named_for_its_task(name):
    assert name.startswith(load_experiment(name, settle=False).task.kind.name)


@pytest.mark.parametrize("name", CHAMPIONS.names())
def test_a_champion_was_made_by_the_experiment_of_its_name(name):
    made, shipped = load_controller(name).experiment, load_experiment(name).as_data()
    assert made["task"]["name"] == shipped["task"]["name"]
    assert made["controller"]["model"] == shipped["controller"]["model"]
    assert made["robot"]["name"] == shipped["robot"]["name"]


def test_the_strict_maze_is_learnt_with_memory_and_not_without(cli):
    assert neuromod.evolve("tmaze-strict-ctrnn").test.success >= 0.98
    control = neuromod.evolve("tmaze-strict-feedforward", overrides={"search.generations": 60})
    assert 0.45 <= control.test.success <= 0.55


@pytest.mark.parametrize("name", ["tmaze-strict-gasnet", "tmaze-light-ctrnn", "foraging-gasnet"])
def test_a_champion_keeps_nine_tenths_in_pybullet(name):
    planar, bullet = (
        neuromod.evaluate(name, engine, 32, workers=1, baseline=False)
        for engine in ("planar", "pybullet")
    )
    assert bullet.fitness >= 0.9 * planar.fitness > 0
    assert bullet.success >= 0.9 * planar.success > 0
