"""Peg pushing, with the perturbations that test how well a controller transfers."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.interface import Input, Signal, signal_pair
from neuromod_core.lanes import (
    Value,
    as_value,
    clip,
    cos,
    hypot,
    maximum,
    minimum,
    sin,
    stack,
    state,
    where,
    wrap,
)
from neuromod_core.model import Model, steer
from neuromod_core.robot import Robot, load_robot
from neuromod_core.virtual import Pose, overhead_light
from sim_world.scene import Box, Discs, Marker, Rays, Shape, Wedges
from sim_world.task import PEG_STANCE, STANDARD_PERIOD_S, PushingTask, Step, TaskSettings

PEG_RADIUS, START_DISTANCE, BEHIND, DELIVERED, LIGHT_REACH, STEPS = 1.5, 30, 8, 2, 50, 200
SPREAD = math.radians(30)
FRONT_DEG, LIGHT_BEARINGS = (10, 45, 90), np.radians([60, -60, 0])


class SeenInCones(Discs):
    """Discs that each ray sees anywhere within a cone of 30°. Thin rays would miss them."""

    cone = math.radians(30)

    def cast(self, rays: Rays) -> Value:
        return super().cast(rays._replace(wedges=Wedges(as_value(0), np.zeros(0), self.cone)))


class StayBehind(Model):
    """Steer past the peg on the side away from the light, so as to get behind it."""

    def step(self, x: Value) -> Value:
        near = maximum(x[:6] - 0.1, 0) ** 2
        bearings = np.radians([sector.bearing_deg for sector in self.interface.sectors])
        to_peg = near @ bearings / maximum(near.sum(), 1e-6)
        left, right, ahead = self.named_inputs(x, "light_left", "light_right", "light_ahead")
        to_light = (left - right) / maximum(left + right + ahead, 1e-6)
        turn = clip(1.5 * to_peg + clip(1.5 * (to_peg - to_light), -0.6, 0.6), -1, 1)
        return steer(0.6 * (1 - abs(turn)), 0.6 * turn)


class Straight(Model):
    """Drive straight on."""

    def step(self, x: Value) -> Value:
        return as_value([1, 1])


class PegSettings(TaskSettings):
    noise: bool = True
    """Keep the noise of the robot's wheels and sensors. The source evolves without any."""
    weak_wheel: float = Field(1, gt=0, le=1)
    """The gain of one wheel, the left and the right in turn. Test with 0.9, 0.8 and 0.7."""
    wheel_noise: float = Field(0, ge=0, le=8)
    """More noise on each wheel, up to ± this, where 8 is the top speed. Test with 1 and 2."""
    skew_deg: float = Field(0, ge=0, le=60)
    """The peg slides off at this angle, left and right in turn. Test with 10, 20 and 30."""
    size: float = Field(1, ge=0.5, le=3)
    """Multiplies the peg's radius. Test with 0.7, 1.3 and 1.6."""
    friction: float = Field(0.6, ge=0.05, le=1.5)
    """Between the peg and the floor, in PyBullet. Test with 0.3 and 0.9."""
    grip: float = Field(0, ge=0, le=1)
    """The friction between the robot and the peg, which drags it aside. Test with 0.1 and 0.3."""


class Peg(PushingTask):
    """Push a round peg to a light (Kondo et al. 1999; Eggenberger et al. 1999).

    The floor is open. The peg starts 30 from the light, and the robot 8 behind it, within 30° of
    the line. Without `grip` the peg slides along the line of centres, so pushing is unstable.
    Success is bringing it within 2 of the light in 200 steps, which scores 1. Otherwise fitness is
    the square of the share of the distance made good. The numbers are our choice.
    """

    name = "peg"
    settings: PegSettings
    baselines: ClassVar = {"stay-behind": StayBehind, "straight": Straight}

    def declare(self) -> None:
        settings = self.settings
        if self.robot.footprint:
            raise InputError(f"robot: pushing a peg takes a round robot, unlike {self.robot.name}")
        if not settings.noise:
            self.robot = _without_noise(self.robot)
        if settings.skew_deg:
            self.body_needs |= {"task.skew_deg"}
        self.peg, self.side = state(2), state()  # the side of any perturbation, ±1
        self.peg_radius, self.peg_friction = PEG_RADIUS * settings.size, settings.friction
        self.peg_grip = settings.grip

    def inputs(self) -> list[Input]:
        front = [sector for bearing in FRONT_DEG for sector in self.sectors(bearing, 30, 5)]
        return [*front, *signal_pair("light"), Signal(name="light_ahead")]

    def reset(self) -> None:
        outward = self.clock.uniform("peg", -math.pi, math.pi)
        behind = outward + self.clock.uniform("start", -SPREAD, SPREAD)
        self.peg = START_DISTANCE * stack([cos(outward), sin(outward)])
        self.side = 1 - 2 * self.clock.balanced(2)
        x, y = self.peg + BEHIND * stack([cos(behind), sin(behind)])
        self.place(x, y, behind + math.pi + self.clock.uniform("heading", -SPREAD, SPREAD))

    def loose_things(self) -> list[Shape]:
        x, y = self.peg[:, None]
        return [(Discs if self.robot.lidar else SeenInCones)(x, y, self.peg_radius)]

    def sense(self, pose: Pose) -> Value:
        return overhead_light(pose, LIGHT_BEARINGS, LIGHT_REACH)

    def disturbed(self, wheels_mps: Value) -> Value:
        settings = self.settings
        noise_mps = settings.wheel_noise * STANDARD_PERIOD_S / self.top_speed * self.speed_mps
        gains = where(self.side * [1, -1] > 0, settings.weak_wheel, 1)
        return wheels_mps * gains + self.clock.uniform("more noise", -noise_mps, noise_mps, (2,))

    def push(self, before: Pose, pose: Pose) -> None:
        drag = self._drag(before, pose) if self.peg_grip else 0
        if skew := math.radians(self.settings.skew_deg):
            (x, y), sine = self._overlap(pose), self.side * math.sin(skew)
            self.peg += stack([x * math.cos(skew) - y * sine, y * math.cos(skew) + x * sine])
        self.peg += self._overlap(pose) + drag

    def _drag(self, before: Pose, pose: Pose) -> Value:
        """Return how far the robot's rim carries the peg sideways, in slow pushing."""
        push = self._overlap(pose)
        depth = hypot(*push)
        aside = stack([-push[1], push[0]]) / maximum(depth, 1e-6)
        moved = stack(pose[:2]) - stack(before[:2])
        rim = aside @ moved + self.robot_radius * wrap(pose.heading - before.heading)
        carried = rim * (PEG_STANCE**2 / (1 + PEG_STANCE**2))  # the rest only spins the peg
        return aside * clip(carried, -self.peg_grip * depth, self.peg_grip * depth)

    def _overlap(self, pose: Pose) -> Value:
        """Return the shortest move that takes the peg clear of the robot."""
        away = self.peg - stack(pose[:2])
        apart = maximum(hypot(*away), 1e-6)
        return away * maximum((self.robot_radius + self.peg_radius) / apart - 1, 0)

    def advance(self, step: Step) -> Value:
        return (hypot(*self.peg) < DELIVERED) | self.out_of_time(STEPS)

    def outcomes(self) -> dict[str, Value]:
        distance = hypot(*self.peg)
        made_good, delivered = 1 - minimum(distance / START_DISTANCE, 1), distance < DELIVERED
        fitness = where(delivered, 1, made_good**2)
        return {"fitness": fitness, "success": delivered, "distance": distance}

    def view(self) -> Box:
        return Box(-45, -45, 45, 45)

    def markers(self) -> list[Marker]:
        return [
            Marker("light", "#f2b705", Discs([0], [0], DELIVERED)),
            Marker("peg", "#a0622d", Discs(self.peg[:1], self.peg[1:], self.peg_radius)),
        ]


def _without_noise(robot: Robot) -> Robot:
    data = robot.as_data()
    quiet = {
        "wheel_noise_mps": 0,
        "range_sensors": [sensor | {"noise": 0} for sensor in data["range_sensors"]],
        "lidar": data["lidar"] and data["lidar"] | {"noise_m": 0, "bias_m": 0, "dropout": 0},
    }
    return load_robot(data | quiet)
