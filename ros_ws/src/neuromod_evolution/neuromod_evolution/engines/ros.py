"""The ROS engine: every episode runs over topics, between a controller node and a world."""

import json
import math
import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from neuromod_controller.controller import Controller
from neuromod_controller.genome import Genes, Genomes, genes_of
from neuromod_core.beams import Beams
from neuromod_core.errors import InputError, require_extra
from neuromod_core.wording import counted
from neuromod_evolution.engine import Engine, Outcomes
from neuromod_evolution.engines.pybullet import Bullet, BulletSettings
from neuromod_evolution.seeds import Seeds
from sim_world.simulation import Simulation
from sim_world.task import Task

if TYPE_CHECKING:
    from neuromod_evolution.ros.fleet import Fleet

MOST_OWN_ROBOTS = 12  # discovery on loopback finds only 32 processes
_EPISODES_PER_START = 8  # fewer do not repay the starting of another pair of nodes
_REAL_TIME_EPISODES = 4
_MOST_FORECAST_STEPS = 100_000
Namespace = Annotated[str, Field(pattern=r"^/$|^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*/?$", max_length=200)]


class RosSettings(BulletSettings):
    robots: tuple[Namespace, ...] = Field((), max_length=256)
    """Namespaces, such as / or robot1, in each of which a controller node and a world are running.
    If there is none, the engine starts its own nodes, in a private domain."""
    lockstep: bool = True
    """The world waits for each command, so results are exact. Real robots need false."""
    body: Literal["pybullet", "planar"] = "pybullet"
    """Of the worlds that the engine starts."""
    timeout_s: float = Field(30, ge=0.5, le=3600)
    """A node that is silent for this long is taken for dead, and its episode is repeated."""

    @field_validator("robots", mode="before")
    @classmethod
    def _listed(cls, robots: Any) -> Any:
        return [robots] if isinstance(robots, str) else robots

    @field_validator("robots")
    @classmethod
    def _distinct(cls, robots: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys("/" + name.strip("/") for name in robots))


class Ros(Engine):
    """Episodes over ROS 2 topics: on our world node, another simulator or real robots."""

    name = "ros"
    settings: RosSettings
    usual_episodes = Bullet.usual_episodes  # so that both pick the same champion
    runs_baselines = False

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._opened = ExitStack()
        self._fleet: Fleet | None = None

    @classmethod
    def check(cls, task: Task) -> None:
        if "wheels" not in task.body_needs:
            raise InputError(f"engine: {task.name} has no robot to drive over ROS; use planar")
        require_extra("rclpy", "ros")

    @classmethod
    def judging_episodes(cls, settings: RosSettings) -> int:
        return cls.usual_episodes if settings.lockstep else _REAL_TIME_EPISODES

    def _genes(self, genome: Genomes) -> Genes:
        size = self.encoding.sizes(genome[None])[0]
        return genes_of(self.encoding, genome, self.problem.blueprint.build(size))

    def _ready_fleet(self, episodes: int, genome: Genomes) -> "Fleet":
        """Return the fleet, with as many robots as so many episodes are worth."""
        from neuromod_evolution.ros.fleet import open_fleet

        with self.setting_up():
            if self._fleet is None:
                example = Controller(self.problem.blueprint, self._genes(genome)).to_data()
                fleet = open_fleet(self.settings, self.problem, json.dumps(example))
                self._fleet = self._opened.enter_context(fleet)
            self._fleet.muster(self._robot_count(episodes))
        return self._fleet

    def _robot_count(self, episodes: int) -> int:
        worth = math.ceil(episodes / _EPISODES_PER_START)
        return len(self.settings.robots) or min(self.workers, worth, MOST_OWN_ROBOTS)

    def evaluate(self, genomes: Genomes, seeds: Seeds) -> Outcomes:
        seeds = np.broadcast_to(seeds, (len(genomes), np.shape(seeds)[-1]))
        fleet = self._ready_fleet(seeds.size, genomes[0])
        episodes = fleet.play(
            (genes, seed)
            for genes, row in zip(map(self._genes, genomes), seeds.tolist(), strict=True)
            for seed in row
        )
        shapes = [{name: item.shape for name, item in episode.items()} for episode in episodes]
        if any(own != shapes[0] for own in shapes):
            raise InputError("engine.robots: the worlds report different outcomes; make them alike")
        return {
            name: np.reshape([episode[name] for episode in episodes], seeds.shape + shape)
            for name, shape in shapes[0].items()
        }

    def forecast(self, episodes: int) -> None:
        robots = self._robot_count(episodes)
        seconds = episodes / robots * self._episode_seconds(episodes)
        minutes, second = divmod(math.ceil(seconds), 60)
        print(
            f"Up to {episodes:,} episodes over ROS on {counted(robots, 'robot')}: "
            f"about {minutes // 60}:{minutes % 60:02}:{second:02}.",
            file=sys.stderr,
        )

    def _episode_seconds(self, episodes: int) -> float:
        """Time a robot that does little. One that may be real is not touched."""
        if self.settings.lockstep:
            genomes = np.full((1, self.encoding.length), 0.5, np.float32)
            self._ready_fleet(episodes, genomes[0])
            with self.setting_up():
                begin = time.perf_counter()
                self.evaluate(genomes, np.arange(self._robot_count(episodes), dtype=np.uint32))
                return time.perf_counter() - begin
        task = self.problem.task()
        simulation, steps = Simulation(task, Beams.of(task.interface(), sparse=True)), 0
        simulation.reset(0)
        while not simulation.over and steps < _MOST_FORECAST_STEPS:
            simulation.step(0)
            steps += 1
        return steps * task.period_s

    def close(self) -> None:
        self._fleet = None
        self._opened.close()
