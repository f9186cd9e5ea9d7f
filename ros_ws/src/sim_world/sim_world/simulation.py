"""One episode at a time, stepped from outside, on the planar body or on another."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from neuromod_core.beams import Beams
from neuromod_core.camera import gaze_of_image
from neuromod_core.chain import Ports
from neuromod_core.lanes import Program, as_value, trace
from neuromod_core.lanes.native import Native
from neuromod_core.lanes.plain import Machine
from sim_world.scene import Marker, Shape
from sim_world.task import PushingTask, Task
from sim_world.world import World

IMAGE_SHAPE = (120, 160)


class Observation(NamedTuple):
    """The arguments of `Agent.step`."""

    ranges: NDArray[np.float32]
    signals: NDArray[np.float32]
    event: int


class Build(NamedTuple):
    """The figures drawn for one episode's robot."""

    track_m: Any
    mass_kg: Any
    friction: Any


class Body(Protocol):
    """Physics in place of the planar body's. Poses are (metres, metres, radians)."""

    def build(self, scene: list[Shape], robot: Build) -> None:
        """Start afresh, with a scene that is in the task's units."""

    def place(self, pose: NDArray[np.float32]) -> None: ...

    def measure(self) -> NDArray[np.floating[Any]]:
        """Return the true distance along every beam."""

    def move(self, wheels_mps: NDArray[np.float32]) -> tuple[tuple[float, float, float], bool]:
        """Run for one control period. Return the pose, and whether the robot touches anything."""

    def add_peg(self, place: NDArray[np.float32], task: PushingTask) -> None:
        """After `build`, add the task's peg. Its place is in the task's units."""

    def peg(self) -> tuple[float, float]:
        """Return where that peg is."""


class Simulation:
    """Call `reset`, then `step` until `over`, then read the `outcomes`."""

    def __init__(
        self,
        task: Task,
        beams: Beams,
        body: Body | None = None,
        machine: Callable[[list[Program]], Machine] = Native,
        *,
        planar_rays: bool = False,
    ) -> None:
        """With `planar_rays`, another body only moves the robot, and the planar one measures."""
        self.task, self.beams, self.body = task, beams, body
        self.ports = Ports(task.interface(), beams)
        self.world = world = World(task, beams, self.ports)
        self._reset, self._outcomes = trace(world.reset), trace(world.outcomes)
        self._scene, self._markers = trace(task.scene), trace(task.markers)
        self._ranger = None if planar_rays else body
        measure = world.measure_loose_things if self._ranger else world.measure
        self._observe = trace(measure, world.observe)
        if body is None:
            self._drive, self._advance = trace(world.drive, world.move), trace(world.advance)
        else:
            self._drive, self._advance = trace(world.drive), trace(world.advance)
        stages = [self._reset, self._observe, self._drive, self._advance]
        self.memory = machine([*stages, self._outcomes, self._scene, self._markers])

    def reset(self, seed: int) -> Observation:
        memory, motors = self.memory, self.world.motors
        self.task.prepare([seed])
        memory[self.task.clock.seed] = seed
        memory.run(self._reset)
        if self.body and motors:
            figures = (motors.track_m, motors.mass_kg, motors.friction)
            self.body.build(self.scene(), Build(*(float(memory[figure]) for figure in figures)))
            self.body.place(self.pose)
            if isinstance(task := self.task, PushingTask):
                self.body.add_peg(memory[task.peg], task)
        return self._observation()

    def step(self, command: Any) -> Observation:
        memory, world = self.memory, self.world
        memory[self.ports.command] = command
        memory.run(self._drive)
        if self.body:
            memory[world.pose], memory[world.touching] = self.body.move(memory[world.wheels_mps])
            if isinstance(self.task, PushingTask):
                memory[self.task.peg] = self.body.peg()
        memory.run(self._advance)
        if self.body and memory[self.ports.event]:
            self.body.place(self.pose)
        return self._observation()

    def _observation(self) -> Observation:
        memory, ports = self.memory, self.ports
        if self._ranger:
            memory[self.world.distances_m] = self._ranger.measure()
        memory.run(self._observe)
        return Observation(
            memory[ports.ranges].copy(), memory[ports.signals].copy(), int(memory[ports.event])
        )

    @property
    def over(self) -> bool:
        return bool(self.memory[self.world.over])

    @property
    def pose(self) -> NDArray[np.float32]:
        return self.memory[self.world.pose].copy()

    def outcomes(self) -> dict[str, NDArray[np.float32]]:
        outcomes: dict[str, NDArray[np.float32]] = self.memory.result(self._outcomes)
        return outcomes

    def scene(self) -> list[Shape]:
        """Return the solid shapes, holding plain numbers in the task's units."""
        return list(self.memory.result(self._scene))

    def image(self) -> NDArray[np.uint8]:
        """Return what the robot's camera shows, in grey, if the task has pixels."""
        return np.rint(255 * self.probe(*self._camera)).astype(np.uint8)

    def probe(self, program: Program, machine: Machine) -> Any:
        """Return the result of a further program, run by `machine` on a copy of the world."""
        for field in program.reads:
            machine[field] = self.memory[field]
        return machine.result(program)

    @cached_property
    def _camera(self) -> tuple[Program, Machine]:
        gaze = as_value(gaze_of_image(self.task.robot.camera, *IMAGE_SHAPE))
        program = trace(lambda: self.world.photograph(gaze))
        return program, Native([program])

    def markers(self) -> list[Marker]:
        return list(self.memory.result(self._markers))
