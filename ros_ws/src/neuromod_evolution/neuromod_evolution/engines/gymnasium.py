"""The engine of `task: {name: gymnasium}`, which chooses it by itself."""

from collections.abc import Callable
from typing import Any

from neuromod_core.beams import Beams
from neuromod_core.errors import InputError
from neuromod_evolution.engine import EngineSettings
from neuromod_evolution.gym.foreign import GymSimulation, GymTask
from neuromod_evolution.stepped import SteppedEngine
from sim_world.task import Task


class GymEngine(SteppedEngine):
    """Other people's Gymnasium environments, stepped in Python."""

    name = "gymnasium"
    settings: EngineSettings
    usual_episodes = 32

    @classmethod
    def check(cls, task: Task) -> None:
        if not isinstance(task, GymTask):
            raise InputError("engine: gymnasium runs only the task of that name; choose planar")

    @classmethod
    def open_world(cls, settings: Any, task: Any, beams: Beams) -> tuple[Any, Callable[[], None]]:
        simulation = GymSimulation(task)
        return simulation, simulation.close
