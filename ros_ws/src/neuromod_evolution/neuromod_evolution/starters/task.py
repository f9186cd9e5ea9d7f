"""A task to make your own. Check it, evolve a controller for it and test that with:

    neuromod check ./mine.py:Mine
    neuromod evolve tmaze-light-ctrnn --set task=./mine.py:Mine --out my-run
    neuromod evaluate my-run --plugin mine.py --engine pybullet

The methods are traced once and compiled, so write maths for one robot, as in NumPy, with the
functions of `neuromod_core.lanes`. Use `where(condition, a, b)` in place of `if`. Lengths are in
units of which the robot's radius is 2.75, so the task fits any robot.
"""

import math
from typing import ClassVar

from pydantic import Field

from neuromod_core.interface import Input, signal_pair
from neuromod_core.lanes import Value, hypot, state
from neuromod_core.model import Model, steer
from neuromod_core.virtual import Pose, nostrils, scent
from sim_world.scene import Discs, Marker, Room, Shape
from sim_world.task import Step, TaskSettings, WheeledTask

HALF_SIDE, SCENT_REACH, ARRIVED = 30, 150, 4


class FollowScent(Model):
    """A scripted policy, beside which champions are scored: turn towards the stronger smell."""

    def step(self, x: Value) -> Value:
        left, right = self.named_inputs(x, "scent_left", "scent_right")
        return steer(0.7, 8 * (left - right) / (left + right))


class MineSettings(TaskSettings):
    steps: int = Field(200, ge=1, le=100_000)
    """The longest episode. An experiment sets it as task.steps."""


class Mine(WheeledTask):
    """Drive to a source of scent in a square room.

    Fitness is 1 less the distance left in room widths, plus the share of the time to spare.
    Success is arriving.
    """

    settings: MineSettings
    baselines: ClassVar = {"follow-scent": FollowScent}

    def declare(self) -> None:
        self.source, self.distance = state(2), state()

    def inputs(self) -> list[Input]:
        return [*self.standard_sectors(), *signal_pair("scent")]

    def reset(self) -> None:
        """Lay out an episode. Every random number has a name, and follows from the seed."""
        draw, most = self.clock.uniform, HALF_SIDE - 8
        self.source = draw("source", -most, most, (2,))
        x, y = draw("start", -most, most, (2,))
        self.place(x, y, draw("heading", -math.pi, math.pi))

    def scene(self) -> list[Shape]:
        return [Room(-HALF_SIDE, -HALF_SIDE, HALF_SIDE, HALF_SIDE)]

    def sense(self, pose: Pose) -> Value:
        """Return the signals. The engine measures the sectors."""
        x, y = nostrils(pose, self.robot_radius)
        return scent((x - self.source[0]) ** 2 + (y - self.source[1]) ** 2, SCENT_REACH)

    def advance(self, step: Step) -> Value:
        """Score the step, and return whether the episode is over."""
        self.distance = hypot(step.pose.x - self.source[0], step.pose.y - self.source[1])
        return (self.distance < ARRIVED) | self.out_of_time(self.settings.steps)

    def outcomes(self) -> dict[str, Value]:
        fitness = 2 - self.distance / (2 * HALF_SIDE) - self.clock.step / self.settings.steps
        return {"fitness": fitness, "success": self.distance < ARRIVED}

    def markers(self) -> list[Marker]:
        """What `neuromod watch` draws besides the scene."""
        return [Marker("source", "#3f9b4b", Discs(self.source[:1], self.source[1:], ARRIVED))]
