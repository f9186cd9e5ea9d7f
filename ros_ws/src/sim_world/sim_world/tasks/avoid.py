"""Obstacle avoidance."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from neuromod_core.interface import Input
from neuromod_core.lanes import Value, cos, hypot, maximum, minimum, sin, sqrt, state, where, wrap
from neuromod_core.model import Model, steer
from sim_world.scene import Discs, Room, Shape, clearance
from sim_world.task import Step, TaskSettings, WheeledTask

HALF_SIDE, REACH = 45, 15
SMALLEST, LARGEST = 2, 6  # radii of obstacles
FREE_AT_START = 8  # from the robot's centre


class TurnAway(Model):
    """Turn away from the nearer side, and keep to that choice until the way is clear."""

    def declare(self) -> None:
        self.way = state()

    def step(self, x: Value) -> Value:
        sectors = self.interface.sectors
        bearings = np.radians([sector.bearing_deg for sector in sectors])
        reaches = np.array([sector.reach_m for sector in sectors]) / self.interface.robot.radius_m
        gaps = where(x > 0.06, (1 - sqrt(x)) * reaches, np.inf)  # in robot radii
        threat = maximum(1 - gaps / 1.8, 0) * np.maximum(np.cos(bearings), 0)
        left, right = where(bearings > 0, threat, 0).max(), where(bearings < 0, threat, 0).max()
        danger = maximum(left, right)
        fresh = where(left > right, -1, 1)
        self.way = where(danger < 0.15, 0, where(self.way == 0, fresh, self.way))
        turn = minimum(2.5 * danger, 1) * abs(self.way)
        return steer(1 - turn, turn * self.way)


class AvoidSettings(TaskSettings):
    obstacles: int = Field(12, ge=0, le=200)
    """How many round obstacles stand in the room."""
    steps: int = Field(400, ge=1, le=1_000_000)
    """The longest episode."""
    berth: float = Field(0, ge=0, le=REACH)
    """Within this gap to the nearest thing, a step earns in proportion to the gap."""


class Avoid(WheeledTask):
    """Go fast and straight among random obstacles, touching nothing.

    The room is 90 standard centimetres square. As in Floreano and Mondada (1994), a step earns
    v (1 - sqrt |w|), for the true forward speed v and rate of turn w as shares of the greatest.
    Fitness is the sum over the steps allowed, from 0 to 1; a touch ends the episode and halves it.
    Success is touching nothing while averaging half the top speed and a fitness of 0.3.
    """

    name = "avoid"
    settings: AvoidSettings
    baselines: ClassVar = {"turn-away": TurnAway}

    def declare(self) -> None:
        self.centres, self.radii = state(2, self.settings.obstacles), state(self.settings.obstacles)
        self.earned, self.travelled, self.touched = state(), state(), state()

    def inputs(self) -> list[Input]:
        if self.robot.lidar is None:
            return list(self.standard_sectors())
        return [
            sector for bearing in range(15, 180, 30) for sector in self.sectors(bearing, 30, REACH)
        ]

    def reset(self) -> None:
        draw, count = self.clock.uniform, self.settings.obstacles
        start = draw("start", FREE_AT_START - HALF_SIDE, HALF_SIDE - FREE_AT_START, (2,))
        self.radii = draw("radii", SMALLEST, LARGEST, (count,))
        centres = draw("obstacles", -HALF_SIDE, HALF_SIDE, (2, count))
        too_near = hypot(*(centres - start[:, None])) < self.radii + FREE_AT_START
        self.centres = where(too_near, wrap(centres + HALF_SIDE, 2 * HALF_SIDE), centres)
        self.place(start[0], start[1], draw("heading", -math.pi, math.pi))

    def scene(self) -> list[Shape]:
        room = Room(-HALF_SIDE, -HALF_SIDE, HALF_SIDE, HALF_SIDE)
        return [room, Discs(self.centres[0], self.centres[1], self.radii)]

    def advance(self, step: Step) -> Value:
        before, pose = step.before, step.pose
        forward = (pose.x - before.x) * cos(pose.heading) + (pose.y - before.y) * sin(pose.heading)
        speed = forward / self.top_speed
        turn = abs(wrap(pose.heading - before.heading)) / (self.drive().turn_radps * self.period_s)
        earned = maximum(speed, 0) * maximum(1 - sqrt(turn), 0)
        if berth := self.settings.berth:
            gap = clearance(self.scene(), pose.x, pose.y) - self.robot_radius
            earned *= minimum(maximum(gap, 0) * (1 / berth), 1)
        self.earned += earned
        self.travelled += speed
        self.touched = step.touching
        return step.touching | self.out_of_time(self.settings.steps)

    def outcomes(self) -> dict[str, Value]:
        fitness = self.earned / self.settings.steps * (1 - 0.5 * self.touched)
        speed = self.travelled / self.settings.steps
        return {
            "fitness": fitness,
            "success": (self.touched == 0) & (speed >= 0.5) & (fitness >= 0.3),
            "collision": self.touched,
            "speed": speed,
        }
