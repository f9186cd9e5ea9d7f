"""A task, a robot and a kind of controller: all that an engine needs to run episodes."""

from dataclasses import dataclass, replace

from neuromod_controller.blueprint import Blueprint
from neuromod_core.errors import InputError, suggest
from neuromod_core.lanes import Clock
from neuromod_core.model import Model, ModelSettings
from neuromod_core.robot import Robot
from sim_world.task import Task, TaskSettings


@dataclass(frozen=True)
class Problem:
    """`robot` is the one simulated; the controller believes in the one in its interface."""

    task_type: type[Task]
    task_settings: TaskSettings
    robot: Robot
    blueprint: Blueprint

    def task(self, clock: Clock | None = None) -> Task:
        return self.task_type(self.task_settings, self.robot, clock or Clock())

    def scripted(self, name: str | None = None) -> "Problem":
        """Return the problem with one of the task's baselines as its controller."""
        baselines = self.task_type.baselines
        name = name or next(iter(baselines))
        if name not in baselines:
            raise InputError(f"unknown baseline '{name}'; {suggest(name, baselines)}")
        return self.played_by(baselines[name])

    def played_by(self, policy: type[Model]) -> "Problem":
        """Return the problem with a model that has no genes as its controller."""
        interface = self.blueprint.interface
        plain = self.task().interface(brake=interface.brake)
        if plain.input_names != interface.input_names:  # a policy knows nothing of front ends
            interface = plain
        return replace(self, blueprint=Blueprint(policy, ModelSettings(), interface))
