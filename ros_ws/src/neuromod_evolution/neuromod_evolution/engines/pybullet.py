"""The PyBullet engine: rigid-body physics and every beam, in one process per core."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from neuromod_core.beams import Beams
from neuromod_evolution.engine import EngineSettings
from neuromod_evolution.stepped import SteppedEngine
from sim_world.bullet import BulletBody, check_can_run
from sim_world.simulation import Simulation
from sim_world.task import Task


class BulletSettings(EngineSettings):
    physics_hz: float = Field(40, ge=10, le=2000)
    """At least this many physics steps a second. PyBullet's own default is 240."""
    planar_rays: bool = False
    """Cast every beam with the planar engine's geometry, which is far faster for a lidar."""


class Bullet(SteppedEngine):
    """Rigid bodies, friction, contacts and every sensor beam: the judge of champions."""

    name = "pybullet"
    settings: BulletSettings
    usual_episodes = 128

    @classmethod
    def check(cls, task: Task) -> None:
        check_can_run(task)

    @classmethod
    def open_world(cls, settings: Any, task: Task, beams: Beams) -> tuple[Any, Callable[[], None]]:
        body = BulletBody(task, beams, settings.physics_hz)
        return Simulation(task, beams, body, planar_rays=settings.planar_rays), body.close
