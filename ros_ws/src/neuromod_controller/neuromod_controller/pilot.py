"""A controller at work on a robot's messages: all of the node that needs no ROS."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.arena import Arena
from neuromod_controller.controller import Controller
from neuromod_controller.feed import Idle, NoInput
from neuromod_controller.genome import Genes
from neuromod_controller.inputs import Inputs
from neuromod_core.agent import Agent
from neuromod_core.chain import Event
from neuromod_core.errors import InputError
from neuromod_core.lanes import Role
from neuromod_core.lanes.quickest import quickest_machine
from neuromod_core.robot import Robot


class Decision(NamedTuple):
    command: NDArray[np.float32]  # m/s, rad/s, then any other outputs
    problem: str | None = None  # why the robot must stand still
    braking_mps: float = 0.0
    idle: bool = False  # the problem is only that it has nowhere to go


def refitted(controller: Controller, **changes: object) -> Controller:
    """Return the controller with other settings in its interface, such as another robot."""
    interface = controller.interface.model_copy(update=changes)
    return replace(controller, blueprint=replace(controller.blueprint, interface=interface))


class Pilot:
    """Give messages to `inputs`, and call `step` once per control period."""

    def __init__(
        self,
        controller: Controller,
        robot: Robot | None = None,
        arena: Arena | None = None,
    ) -> None:
        if controller.interface.drive is None:
            raise InputError(
                "interface.drive: its task has no wheels; choose a controller of a wheeled task"
            )
        self.controller = refitted(controller, robot=robot) if robot else controller
        self.interface = self.controller.interface
        self.inputs = Inputs(self.interface, arena)
        self._agents: dict[int | None, Agent] = {}  # by size, since each takes a while to trace
        self.load(controller.genes)
        self.reset()

    def load(self, genes: Genes) -> None:
        """Take other genes for the same blueprint. A `reset` must follow."""
        self.controller = replace(self.controller, genes=genes)
        size = self.controller.size
        if size not in self._agents:
            self._agents[size] = Agent(self.controller.model(), None, machine=quickest_machine)
        self.agent = self._agents[size]
        self.agent.load(genes)
        fields = (self.agent.chain.outputs, *self.agent.model.fields_of(Role.STATE).values())
        self._watched = [self.agent.memory[field] for field in fields]  # live views

    def reset(self, seed: int = 0) -> None:
        """Begin a life."""
        self.agent.reset(seed)
        self.inputs.reset()
        if self.inputs.eye:
            self.inputs.eye.gaze = self.agent.gaze()
        self._event = Event.NOTHING

    def notify(self, event: Event) -> None:
        """Pass an event to the next step. After PLACED, the wheels speed up from rest."""
        self._event = max(self._event, event)

    def step(self, now_s: float) -> Decision:
        """Step the network, unless its input is lacking. Then it waits, and the robot stops."""
        agent = self.agent
        try:
            reading = self.inputs.read(now_s)
        except NoInput as problem:
            return self._stop(str(problem))._replace(idle=isinstance(problem, Idle))
        agent.memory[agent.chain.overdue_s] = reading.overdue_s
        command = agent.step(reading.ranges, reading.signals, self._event)
        if not self._is_sound(command):
            return self._stop("the network's state is not finite; reset it")
        self._event = Event.NOTHING
        return Decision(command, None, float(agent.memory[agent.chain.braking_mps]))

    def _is_sound(self, command: NDArray[np.float32]) -> bool:
        """The chain would turn NaN into some command, so look behind it too."""
        return (
            math.isfinite(command.sum()) and not np.isnan(np.concatenate(self._watched, None)).any()
        )

    def _stop(self, problem: str) -> Decision:
        self.notify(Event.PLACED)
        return Decision(np.zeros(self.agent.ports.command.shape, np.float32), problem)

    def figures(self) -> dict[str, str]:
        """Return what a person would check first, as text."""
        chain, interface = self.agent.chain, self.interface
        braking = f"takes {self.agent.memory[chain.braking_mps]:.3f} m/s away"
        return {
            "robot": interface.robot.name,
            "control period": f"{interface.period_s:.3g} s",
            "brake": braking if interface.brake and self.inputs.ranger else "off",
        } | {topic: feed.summary() for topic, feed in self.inputs.feeds.items()}

    @property
    def scaled_inputs(self) -> NDArray[np.float32]:
        """What the network was given at its latest step."""
        return self.agent.memory[self.agent.chain.inputs].copy()
