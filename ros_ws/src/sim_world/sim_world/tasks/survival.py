"""Survival on food that does not regrow."""

import math
from typing import ClassVar

from pydantic import Field

from neuromod_core.interface import Input, Signal, signal_pair
from neuromod_core.lanes import Value, as_value, concatenate, minimum, state, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose, sightings
from sim_world.policies import Roaming
from sim_world.scene import Discs, Marker, Room, Shape
from sim_world.task import Step, TaskSettings, WheeledTask

HALF_SIDE, FOOD_RADIUS, SIGHT, CLEAR_OF_WALLS = 50, 2, 30, 6
FULL, MEAL = 500, 150  # energy, counted in the steps that it lasts
GONE = 1000  # where eaten food is put


class EatAtOnce(Roaming):
    """Make for any food in sight, and eat it at once."""

    def is_hungry(self, energy: Value) -> Value:
        return as_value(True)

    def step(self, x: Value) -> Value:
        names = ("food_left", "food_right", "food_contact", "energy")
        left, right, contact, energy = self.named_inputs(x, *names)
        wheels = self.roam_clear(x, 0.4 * (left - right) / (left + right + 1e-6))
        return concatenate([wheels * (1 - contact), 2 * self.is_hungry(energy) - 1])


class EatWhenHungry(EatAtOnce):
    """Make for any food in sight, and wait beside it until none of it would be wasted."""

    def is_hungry(self, energy: Value) -> Value:
        return energy <= 1 - MEAL / FULL


class NeverEat(Model):
    """Stand still."""

    def step(self, x: Value) -> Value:
        return as_value([0, 0, -1])


class SurvivalSettings(TaskSettings):
    food: int = Field(6, ge=1, le=200)
    """How many items there are. The source compares little, some and much: 2, 6 and 18."""


class Survival(WheeledTask):
    """Find food and eat it before the energy runs out (French and Cañamero 2005).

    The room is 100 square. Energy starts at its cap of 1 and lasts 500 steps. A positive `eat`
    output eats any item that the robot touches, for 0.3. Fitness is the steps survived: 500 without
    eating, and 150 more for each item at best. Success is gaining half of that. The numbers are our
    choice.
    """

    name = "survival"
    settings: SurvivalSettings
    outputs = ("left", "right", "eat")
    baselines: ClassVar = {"when-hungry": EatWhenHungry, "at-once": EatAtOnce, "never": NeverEat}

    def declare(self) -> None:
        self.food, self.energy = state(2, self.settings.food), state()

    def inputs(self) -> list[Input]:
        own = (Signal(name="food_contact"), Signal(name="energy"))
        return [*self.standard_sectors(), *signal_pair("food"), *own]

    def reset(self) -> None:
        draw, most = self.clock.uniform, HALF_SIDE - CLEAR_OF_WALLS
        self.food, self.energy = draw("food", -most, most, self.food.shape), as_value(FULL)
        x, y = draw("start", -most, most, (2,))
        self.place(x, y, draw("heading", -math.pi, math.pi))

    def scene(self) -> list[Shape]:
        return [Room(-HALF_SIDE, -HALF_SIDE, HALF_SIDE, HALF_SIDE)]

    def _touched(self, pose: Pose) -> Value:
        return self.touches(pose, self.food, FOOD_RADIUS)

    def sense(self, pose: Pose) -> Value:
        seen = sightings(pose, self.food[0], self.food[1], FOOD_RADIUS, SIGHT)
        return concatenate([seen, self._touched(pose).any(), self.energy * (1 / FULL)])

    def advance(self, step: Step) -> Value:
        eaten = self._touched(step.pose) & (step.command[2] > 0)
        self.food = where(eaten, GONE, self.food)
        self.energy = minimum(self.energy - 1 + MEAL * eaten.sum(), FULL)
        return self.energy <= 0

    def outcomes(self) -> dict[str, Value]:
        steps, enough = self.clock.step, FULL + MEAL * self.settings.food / 2
        return {"fitness": steps, "success": steps >= enough, "eaten": (self.food[0] == GONE).sum()}

    def markers(self) -> list[Marker]:
        return [Marker("food", "#3f9b4b", Discs(self.food[0], self.food[1], FOOD_RADIUS))]
