"""Foraging among predators whose scent is much like that of the plants."""

import math
from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from neuromod_core.interface import Drive, Input, signal_pair
from neuromod_core.lanes import (
    Value,
    clip,
    concatenate,
    cos,
    hypot,
    maximum,
    sin,
    stack,
    state,
    where,
    wrap,
)
from neuromod_core.model import Model
from neuromod_core.virtual import Pose, nostrils, scent
from sim_world.scene import Box, Discs, Marker
from sim_world.task import Step, TaskSettings, WheeledTask

SIDE, RADIUS, SCENT_REACH = 400, 10, 100
PLANT_DISTANCE, PREDATOR_DISTANCE = 40, 100  # the least from the robot at which they appear


class Predators(NamedTuple):
    speed: float
    sight: float
    turn: float


def _motors(towards_left: Value) -> Value:
    drive = maximum(1.5 + stack([-towards_left, towards_left]), 0)
    return 2 * drive / (1 + drive) - 1


class Unmix(Model):
    """Separate the two scents into plant and predator; approach one and flee the other."""

    def step(self, x: Value) -> Value:
        a, b = x[0] - x[1], x[2] - x[3]
        return _motors(10 * (2 * b - a) / 1.5 - 30 * (2 * a - b) / 1.5)


class ApproachAny(Model):
    """Turn towards the stronger smell, whatever it is."""

    def step(self, x: Value) -> Value:
        return _motors(10 * (x[0] - x[1] + x[2] - x[3]))


class Straight(Model):
    """Drive straight on at half speed."""

    def step(self, x: Value) -> Value:
        return 0 * x[:2]


class ForagingSettings(TaskSettings):
    scents: Literal["mixed", "pure"] = "mixed"
    """mixed: plants emit 0.5 a + b, and predators a + 0.5 b. pure: plants b, predators a."""
    pursuit: Literal["fast", "slow"] = "fast"
    """Predators' speed, sight and turn: 1.5, 80 and 0.1 if fast; 1, 60 and 0.05 if slow."""
    plants: int = Field(10, ge=1, le=200)
    """How many plants there are; an eaten one regrows elsewhere at once."""
    predators: int = Field(6, ge=0, le=200)
    """How many predators there are."""
    steps: int = Field(2000, ge=1, le=1_000_000)
    """The longest life."""


class Foraging(WheeledTask):
    """Eat plants and keep away from predators, by smell (Heerebout and Phaf 2010).

    The world is a torus of 400 x 400 units, and every body has radius 10. Energy starts at 1, falls
    by 0.001 a step at rest and 0.003 at full speed, and rises by 0.25 a plant. Life ends on capture
    or at no energy. Fitness is plants eaten times steps lived; success is living to the end with
    at least one plant eaten per 100 steps. The source gives no dimensions: all are our choice.
    """

    name = "foraging"
    settings: ForagingSettings
    baselines: ClassVar = {"unmix": Unmix, "approach-any": ApproachAny, "straight": Straight}
    robot_radius = RADIUS
    top_speed = 4
    torus = True

    def declare(self) -> None:
        settings = self.settings
        self.hunt = (
            Predators(1.5, 80, 0.1) if settings.pursuit == "fast" else Predators(1, 60, 0.05)
        )
        self.plants = state(2, settings.plants)  # x, then y
        self.predators, self.headings = state(2, settings.predators), state(2, settings.predators)
        self.energy, self.eaten, self.caught = state(), state(), state()

    def inputs(self) -> list[Input]:
        return [*signal_pair("scent_a"), *signal_pair("scent_b")]

    def drive(self) -> Drive:
        return Drive(speed_mps=self.speed_mps, turn_radps=0.4 / self.period_s, reverses=False)

    def view(self) -> Box:
        return Box(-SIDE / 2, -SIDE / 2, SIDE / 2, SIDE / 2)

    def _scatter(self, stream: str, count: int, least: float) -> Value:
        """Return offsets from the robot, even over the torus but for a disc of radius `least`."""
        offsets = self.clock.uniform(stream, -SIDE / 2, SIDE / 2, (2, count))
        # The few that fall too near are moved by half the world, which is far enough.
        return offsets + where((offsets * offsets).sum(0) < least**2, SIDE / 2, 0)

    def reset(self) -> None:
        settings = self.settings
        self.plants = self._scatter("plants", settings.plants, PLANT_DISTANCE)
        self.predators = self._scatter("predators", settings.predators, PREDATOR_DISTANCE)
        angles = self.clock.uniform("predator headings", -math.pi, math.pi, (settings.predators,))
        self.headings = stack([cos(angles), sin(angles)])
        self.energy += 1
        self.place(0, 0, self.clock.uniform("heading", -math.pi, math.pi))

    def sense(self, pose: Pose) -> Value:
        x, y = nostrils(Pose(0 * pose.x, 0 * pose.y, pose.heading), RADIUS)

        def smell(sources: Value) -> Value:
            to_x, to_y = _offsets(sources, pose)
            return scent((to_x - x[:, None]) ** 2 + (to_y - y[:, None]) ** 2, SCENT_REACH).sum()

        plants, predators = smell(self.plants), smell(self.predators)
        shared = 0.5 if self.settings.scents == "mixed" else 0
        return concatenate([predators + shared * plants, plants + shared * predators])

    def advance(self, step: Step) -> Value:
        eats = (_offsets(self.plants, step.pose) ** 2).sum(0) < (2 * RADIUS) ** 2
        regrown = self._scatter("regrowth", self.settings.plants, PLANT_DISTANCE)
        self.plants = where(eats, regrown + stack(step.pose[:2])[:, None], self.plants)
        self.eaten += eats.sum()
        effort = 2 * abs(step.command[0]) / self.speed_mps
        self.energy += 0.25 * eats.sum() - 0.001 * (1 + effort)
        self._chase(step.pose)
        self.caught = ((_offsets(self.predators, step.pose) ** 2).sum(0) < (2 * RADIUS) ** 2).any()
        return (self.caught > 0) | (self.energy <= 0) | self.out_of_time(self.settings.steps)

    def _chase(self, pose: Pose) -> None:
        """Turn each predator, by way of the sine of the turn, and move it."""
        (from_x, from_y), (c, s) = _offsets(self.predators, pose), self.headings
        distance, most = hypot(from_x, from_y), math.sin(self.hunt.turn)
        aside = (s * from_x - c * from_y) / maximum(distance, 1e-6)
        is_behind = c * from_x + s * from_y > 0
        towards = clip(where(is_behind, where(aside < 0, -1, 1), aside), -most, most)
        wander = self.clock.uniform("wandering", -most, most, c.shape)
        sine = where(distance < self.hunt.sight, towards, wander)
        cosine = 1 - 0.5 * sine * sine
        turned = stack([c * cosine - s * sine, s * cosine + c * sine])
        self.headings = turned * (1.5 - 0.5 * (turned * turned).sum(0))  # back to unit length
        self.predators += self.hunt.speed * self.headings

    def markers(self) -> list[Marker]:
        return [
            Marker(label, colour, Discs(wrap(places[0], SIDE), wrap(places[1], SIDE), RADIUS))
            for label, colour, places in (
                ("plant", "#3f9b4b", self.plants),
                ("predator", "#d1453b", self.predators),
            )
        ]

    def outcomes(self) -> dict[str, Value]:
        steps, alive = self.clock.step, (self.caught == 0) & (self.energy > 0)
        return {
            "fitness": self.eaten * steps,
            "success": alive & (self.eaten * 100 >= steps),
            "plants": self.eaten,
            "caught": self.caught,
        }


def _offsets(places: Value, pose: Pose) -> Value:
    """Return the shortest way on the torus from the robot to each place."""
    return wrap(places - stack(pose[:2])[:, None], SIDE)
