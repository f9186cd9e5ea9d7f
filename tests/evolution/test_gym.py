import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import neuromod.gym
from neuromod_core.errors import InputError
from neuromod_core.lanes import trace
from neuromod_core.plugins import load_plugin
from neuromod_evolution.evaluation import evaluate_in
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.fitness import Fitness
from neuromod_evolution.runs import start_run
from sim_world.tasks import TASKS

OWN_ENVIRONMENT = """
import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv

class Mine(CartPoleEnv):
    is_mine = True

gymnasium.register("Mine-v0", Mine)
"""


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("task", TASKS.names())
def test_every_task_passes_the_checker(task):
    check_env(gymnasium.make(f"neuromod/{task}-v0").unwrapped)


def test_a_task_has_the_robot_that_an_experiment_would_give_it():
    environment = gymnasium.make("neuromod/tmaze-strict-v0", render_mode=None).unwrapped
    interface = parse_experiment({"task": "tmaze-strict"}, "plain").problem().blueprint.interface
    assert environment.observation_names == interface.input_names


def test_rewards_sum_to_the_fitness_that_the_engine_gives():
    controller = {"model": "ctrnn", "neurons": 4, "mirrored": True}
    experiment = parse_experiment({"task": "tmaze-light", "controller": controller}, "small")
    with Fitness(experiment, 1) as fitness:
        champion = fitness.controller(np.random.default_rng(3).random(fitness.length))
    test = evaluate_in(experiment, champion, 1, workers=1, baseline=False)
    environment = gymnasium.make("neuromod/tmaze-light-v0")
    observation, _ = environment.reset(options={"episode": test.seeds[0]})
    agent, total, truncated = champion.agent(), 0, False
    step = trace_of_model(agent)
    while not truncated:
        observation, reward, terminated, truncated, info = environment.step(step(observation))
        total += reward
        assert not terminated
    assert total == pytest.approx(test.fitness, abs=1e-9)
    assert info["steps"] == 150


def trace_of_model(agent):
    """Return the agent's network alone, as a function from inputs to outputs."""
    program = trace(lambda: agent.model.step(agent.chain.inputs))

    def step(inputs):
        agent.memory[agent.chain.inputs] = inputs
        return agent.memory.result(program)

    return step


def test_a_vector_environment_matches_single_ones_and_restarts_at_the_next_step():
    vector = gymnasium.make_vec("neuromod/tmaze-reward-v0", 20, overrides={"task.trials": 2})
    single = neuromod.gym.TaskEnv("tmaze-reward", {"task.trials": 2})
    vector.reset(seed=0, options={"episode": np.arange(20)})
    single.reset(options={"episode": 18})
    actions, terminated = np.linspace(-1, 0, 20)[:, None], False
    while not terminated:
        observations, rewards, ends, truncations, _ = vector.step(actions)
        observation, reward, terminated, _, _ = single.step(actions[18])
        np.testing.assert_array_equal(observations[18], observation)
        assert (rewards[18], ends[18], truncations[18]) == (reward, terminated, False)
    _, rewards, ends, _, info = vector.step(actions)
    assert (rewards[18], ends[18], info["steps"][18]) == (0, False, 0)


def foreign(name, **task):
    search = {"algorithm": "cma-es", "population": 16, "episodes": 1, "generations": 20}
    data = {"task": {"name": "gymnasium", "id": name, **task}, "controller": {"neurons": 4}}
    return parse_experiment(data | {"search": search | {"validation_episodes": 4}}, "foreign")


def test_a_controller_evolves_to_balance_a_pole(cli):
    run = start_run(foreign("CartPole-v1", steps=100, success_at=100), "run", workers=1)
    assert run.test.success > 0.8
    assert cli("evaluate", "run", "--workers", 1, "--json").json["fitness"] == run.test.fitness
    assert cli("report", "run", "--workers", 1).status == 0


def test_a_users_environment_travels_with_its_source(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_ENVIRONMENT)
    module = load_plugin(tmp_path / "mine.py")
    packed = pickle.dumps(foreign("Mine-v0"))
    del sys.modules[module.__name__], gymnasium.registry["Mine-v0"]  # as on a worker
    assert pickle.loads(packed).task.settings.made().unwrapped.is_mine


@pytest.mark.parametrize("name", ["Pendulum-v1", "Blackjack-v1"])
def test_other_kinds_of_space_run_and_repeat(name):
    with Fitness(foreign(name, steps=20), 1) as fitness:
        genomes = np.random.default_rng(0).random((6, fitness.length))
        scores = fitness(genomes, generation=1)
        assert np.array_equal(scores, fitness(genomes, generation=1))
    assert np.ptp(scores) > 0


@pytest.mark.parametrize(
    ("task", "key"),
    [({"name": "Nothing-v0"}, "id"), ({"name": "json:CartPole-v1"}, "id"),
     ({"name": "CartPole-v1", "options": {"colour": 1}}, "options")],
)  # fmt: skip
def test_a_bad_environment_is_refused(task, key):
    with pytest.raises(InputError, match=f"task.{key}"):
        foreign(**task)
