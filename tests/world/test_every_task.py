"""What every registered task must do. The rules are those of `neuromod check`."""

import pytest

from neuromod_core.files import read_yaml
from neuromod_evolution.checking import check
from neuromod_evolution.experiment import EXPERIMENTS, parse_experiment
from neuromod_evolution.rules import for_tasks
from sim_world.tasks import TASKS

NAMES = TASKS.names()
CHANGES = {  # shorter lives, and the robot that a task is meant for
    "barn": {"robot": "jackal", "task.worlds": 4},
    "bee-ground": {"task.steps": 500},
    "event-stream": {"task.steps": 1000},
    "gridworld": {"task.steps": 500},
    "navigate": {"task.worlds": 4, "robot": "turtlebot3-burger"},
    "xor": {"task.epochs": 2, "task.pattern_steps": 20},
}


@pytest.mark.parametrize("name", NAMES)
def test_it_keeps_every_rule(name):
    done = check(name, CHANGES.get(name, ()))
    assert done.problems == []
    assert len(done.rulings) == len(for_tasks.FIRST + for_tasks.OTHERS)


@pytest.mark.parametrize("name", ["peg", "zone"])
def test_a_lidar_sees_loose_things(name):
    problem = parse_experiment({"task": name, "robot": "turtlebot3-burger"}, name).problem()
    episodes = for_tasks.Subject(problem).episodes
    assert max(episode.outcomes["fitness"] for episode in episodes) > 0.9


def test_the_manual_has_an_entry_for_every_task(root):
    page = (root / "docs/reference/tasks.md").read_text()
    assert [name for name in NAMES if f"| [`{name}`](" not in page] == []


def test_every_task_has_a_shipped_experiment():
    tasks = (read_yaml(EXPERIMENTS.find(name))["task"] for name in EXPERIMENTS.names())
    shipped = {task if isinstance(task, str) else task["name"] for task in tasks}
    assert set(NAMES) - shipped == set()
