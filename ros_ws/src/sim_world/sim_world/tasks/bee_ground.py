"""The bee's problem for a wheeled robot."""

import math
from typing import ClassVar

from pydantic import Field

from neuromod_core.interface import Input, Signal, signal_pair
from neuromod_core.lanes import Value, as_value, concatenate, stack, state, when, where, wrap
from neuromod_core.virtual import Pose, sightings
from sim_world.nectar import NectarPolicy, NectarSettings, NectarTask
from sim_world.policies import Roaming
from sim_world.scene import Discs, Marker, Room, Shape
from sim_world.task import Step, WheeledTask

HALF_SIDE, FLOWER_RADIUS, EACH_COLOUR, SIGHT = 50, 4, 10, 30
SPREAD = HALF_SIDE - 6  # flowers lie within ± this
FREE = 10  # and never appear nearer to the robot than this


class LearningForager(NectarPolicy, Roaming):
    """Steer towards the colour that has paid best of late, and away from the other."""

    def declare(self) -> None:
        NectarPolicy.declare(self)
        Roaming.declare(self)

    def step(self, x: Value) -> Value:
        view = self.named_inputs(x, "blue_left", "blue_right", "yellow_left", "yellow_right")
        view = view.reshape(2, 2)
        wanted, other = where(self.prefers_yellow(x, view[:, 0]), view[::-1], view)
        pull = wanted - 0.5 * other * other
        return self.roam_clear(x, pull[0] - pull[1])


class BlueForager(LearningForager):
    """Steer towards blue, whatever it pays."""

    def prefers_yellow(self, x: Value, colour: Value) -> Value:
        return as_value(False)


class GroundBeeSettings(NectarSettings):
    steps: int = Field(15_000, ge=1, le=1_000_000)
    """The longest life."""


class GroundBee(NectarTask, WheeledTask):
    """Drive over the floor discs whose colour holds more nectar, as that changes.

    The room is 100 square, with ten blue and ten yellow discs. Two eyes give the share of each
    colour in 45° to the left and to the right. A disc that is touched pays, fills the view for
    three steps and moves. A life is 300 visits or 15,000 steps; the nectar is that of `bee`.
    Fitness is its total. Success is 200 visits to the better colour. The form is our own.
    """

    name = "bee-ground"
    settings: GroundBeeSettings
    baselines: ClassVar = {"learning": LearningForager, "non-learning": BlueForager}

    def declare(self) -> None:
        super().declare()
        self.flowers = state(2, 2, EACH_COLOUR)  # [x or y, blue or yellow, flower]

    def inputs(self) -> list[Input]:
        own = (Signal(name=name) for name in ("landed", "reward", "bias"))
        return [*self.standard_sectors(), *signal_pair("blue"), *signal_pair("yellow"), *own]

    def reset(self) -> None:
        super().reset()
        start = self.clock.uniform("start", -SPREAD, SPREAD, (2,))
        self.flowers = self._scatter("flowers", start[:, None, None], self.flowers.shape)
        self.place(start[0], start[1], self.clock.uniform("heading", -math.pi, math.pi))

    def _scatter(self, stream: str, robot: Value, shape: tuple[int, ...]) -> Value:
        places = self.clock.uniform(stream, -SPREAD, SPREAD, shape)
        too_near = ((places - robot) ** 2).sum(0) < FREE**2
        return where(too_near, wrap(places + SPREAD, 2 * SPREAD), places)

    def scene(self) -> list[Shape]:
        return [Room(-HALF_SIDE, -HALF_SIDE, HALF_SIDE, HALF_SIDE)]

    def sense(self, pose: Pose) -> Value:
        landed, (x, y) = self.is_tasting, self.flowers
        view = where(landed, self.tasted[:, None], sightings(pose, x, y, FLOWER_RADIUS, SIGHT).T)
        return concatenate([*view, landed, landed * self.nectar, 1])

    def advance(self, step: Step) -> Value:
        was_tasting, leaves, robot = self.is_tasting, self.taste(), stack(step.pose[:2])
        squares = ((self.flowers - robot[:, None, None]) ** 2).sum(0)
        nearest = squares.min()  # of each colour
        is_yellow, least = nearest[1] < nearest[0], nearest.min()
        arrives = ~was_tasting & (least < (self.robot_radius + FLOWER_RADIUS) ** 2)
        when(arrives, lambda: self.visit(stack([~is_yellow, is_yellow])))
        regrown = self._scatter("regrowth", robot, (2,))[:, None, None]
        self.flowers = where(arrives & (squares == least), regrown, self.flowers)
        return leaves & (self.visits == self.lifetime) | self.out_of_time(self.settings.steps)

    def markers(self) -> list[Marker]:
        return [
            Marker(label, colour, Discs(self.flowers[0, row], self.flowers[1, row], FLOWER_RADIUS))
            for row, (label, colour) in enumerate((("blue", "#3b74d1"), ("yellow", "#f2c905")))
        ]
