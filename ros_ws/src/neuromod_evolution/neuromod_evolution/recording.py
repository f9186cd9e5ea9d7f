"""Record episodes of a controller step by step, for pictures and analysis."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.controller import Controller
from neuromod_core.agent import Agent
from neuromod_core.beams import Beams
from neuromod_core.errors import InputError
from neuromod_core.lanes.native import Native
from neuromod_core.model import Portrait
from neuromod_evolution.engines.pybullet import BulletSettings
from neuromod_evolution.episodes import play
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.gym.foreign import GymSimulation, GymTask
from neuromod_evolution.pairing import problem_for
from sim_world.bullet import BulletBody
from sim_world.scene import Marker, Shape
from sim_world.simulation import Simulation
from sim_world.task import Task

Numbers = NDArray[np.float32]


class Frame(NamedTuple):
    """One step, after the controller has answered and before the robot moves."""

    step: int
    ranges_m: Numbers  # one per beam
    inputs: Numbers
    outputs: Numbers
    command: Numbers
    state: dict[str, NDArray[Any]]
    portrait: Portrait  # holding arrays
    markers: list[Marker]


@dataclass(frozen=True)
class Recording:
    """One episode. Shapes and `poses` are in the task's units, of `task.unit_m` metres."""

    task: Task
    beams: Beams
    seed: int
    scene: list[Shape]
    poses: Numbers  # [step, (x, y, heading)], with one more for the end
    events: NDArray[np.int8]  # per step, the `Event` that led to its pose
    frames: list[Frame]  # evenly spaced
    outcomes: dict[str, Numbers]
    cut_short: bool = False


class Recorder:
    """A controller in the world of an experiment, on the planar or the PyBullet body."""

    def __init__(
        self, experiment: Experiment, controller: Controller, body: type[BulletBody] = BulletBody
    ) -> None:
        problem, engine = problem_for(controller, experiment), experiment.engine
        self.task, interface = problem.task(), problem.blueprint.interface
        self._body: BulletBody | None = None
        if isinstance(engine.settings, BulletSettings):
            self.beams = Beams.of(interface)
            self._body = body(self.task, self.beams, engine.settings.physics_hz)
        elif engine.kind.name == "planar":
            self.beams = Beams.of(interface, sparse=not engine.settings.every_beam)
        elif isinstance(self.task, GymTask):
            self.beams = Beams.of(interface)
        else:
            raise InputError("--engine: episodes are recorded on planar or pybullet")
        self.simulation: Any = (
            GymSimulation(self.task)
            if isinstance(self.task, GymTask)
            else Simulation(self.task, self.beams, self._body)
        )
        model = problem.blueprint.build(controller.size)
        self.agent = Agent(model, controller.genes, self.beams, Native)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._body:
            self._body.close()

    def record(
        self, seed: int, most_frames: int = 2000, most_steps: int | None = None
    ) -> Recording:
        """Run the episode of this seed. A long one keeps every second frame, or every fourth...

        One that is cut short at `most_steps` has the outcomes of that moment.
        """
        simulation, poses, events, stride = self.simulation, [], [], 1
        frames: list[Frame] = []
        for step, observation in enumerate(islice(play(simulation, self.agent, seed), most_steps)):
            poses.append(simulation.pose)
            events.append(observation.event)
            if step % stride == 0:
                frames.append(self._frame(step, observation.ranges))
            if len(frames) > most_frames:
                frames, stride = frames[::2], stride * 2
        # A task may end by moving the robot to a trial that never begins.
        was_moved = isinstance(simulation, Simulation) and simulation.memory[simulation.ports.event]
        units = np.array([self.task.unit_m, self.task.unit_m, 1], np.float32)
        return Recording(
            self.task,
            self.beams,
            seed,
            simulation.scene(),
            np.array([*poses, poses[-1] if was_moved else simulation.pose]) / units,
            np.array(events, np.int8),
            frames,
            simulation.outcomes(),
            not simulation.over,
        )

    def _frame(self, step: int, ranges_m: Numbers) -> Frame:
        agent = self.agent
        fields = (agent.chain.inputs, agent.chain.outputs, agent.ports.command)
        inputs, outputs, command = (agent.memory[field].copy() for field in fields)
        markers = self.simulation.markers()
        return Frame(
            step, ranges_m, inputs, outputs, command, agent.state(), agent.portrait(), markers
        )
