"""Tell a triangle from a rectangle, with a few pixels of a camera."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_core.interface import Input, Pixel
from neuromod_core.lanes import (
    Value,
    as_value,
    cos,
    hypot,
    maximum,
    minimum,
    sign,
    sin,
    state,
    where,
)
from neuromod_core.model import Model, steer
from neuromod_core.virtual import Pose
from sim_world.scene import Box, Marker, Room, Shape
from sim_world.task import Step, TaskSettings, WheeledTask

ROOM = Room(0, 0, 150, 100)
HALF_WIDTH, FOOT, APEX, CAMERA_HEIGHT, FIELD_DEG = 10.5, 2, 32, 15, 40
FIELD_RADIUS = math.tan(math.radians(FIELD_DEG / 2))
ARRIVED, STEPS = 12, 200
AT_WALL = 1.25  # robot radii from its centre: a little before the brake would stop it
GREY = 0.42  # darker than any white, and lighter than any black


class FindSlantedEdge(Model):
    """Turn until a pixel is lit while the one above it is dark, then keep that shape ahead."""

    places = np.array([(0.2, -0.2, 0.2, -0.2), (-0.2, -0.2, 0.3, 0.3)])  # low and high pairs

    def declare_pixels(self) -> None:
        """It has no genes."""

    def aim(self) -> Value:
        return as_value(self.places[:, np.arange(len(self.interface.placed_pixels)) % 4])

    def declare(self) -> None:
        self.found, self.way = state(), state()

    def step(self, x: Value) -> Value:
        low, high = x[self._four_pixels()].reshape(2, 2) > GREY
        self.found = maximum(self.found, (low & ~high).any())
        left, right = low + high
        self.way = where(left == right, self.way * (left == 0), sign(left - right))
        return where(self.found > 0, steer(0.8, 0.2 * self.way), steer(0, 0.4))

    def _four_pixels(self) -> NDArray[np.intp]:
        """Return the pixels that it has aimed, or else the fixed ones nearest to its places."""
        interface = self.interface
        if interface.placed_pixels:
            return np.arange(4) % len(interface.pixels)
        fixed = np.array([pixel.at for pixel in interface.pixels]) / FIELD_RADIUS
        return np.linalg.norm(fixed[:, :, None] - self.places, axis=1).argmin(axis=0)


class TriangleSettings(TaskSettings):
    pixels: int = Field(4, ge=1, le=8)
    """How many pixels there are. Two genes place each in a circular field of 40°."""
    grid: int | None = Field(None, ge=2, le=32)
    """In their place, a fixed square of this many rows and columns, 40° across."""
    dead_pixels: float = Field(0, ge=0, le=1)
    """The share of that square's pixels that read 0. They are the same in every episode."""
    glare: float = Field(0, ge=0, le=1)
    """Added to the brightness of everything."""


class Triangle(WheeledTask):
    """Approach the white triangle and not the rectangle, in changing light (Husbands et al. 1998).

    Both stand on the far wall of a black room of 150 x 100, and are 21 wide. The robot starts
    anywhere in the near half, facing any way. A trial ends after 200 steps or at a wall. Success is
    ending within 12 of the triangle's foot, which scores 1; otherwise fitness is the share of the
    distance made good. The source weighs the worst trials most: search.scoring: rank-weighted.
    """

    name = "triangle"
    settings: TriangleSettings
    baselines: ClassVar = {"slanted-edge": FindSlantedEdge}
    robot_radius = 7.8  # the standard proportions, with an axle of 15
    top_speed = 1.5

    def declare(self) -> None:
        self.triangle_x, self.rectangle_x = state(), state()
        self.white, self.black = state(), state()
        self.start_distance, self.distance = state(), state()

    def inputs(self) -> list[Input]:
        count, side = self.settings.pixels, self.settings.grid
        if side is None:
            return [
                Pixel(name=f"pixel_{i}", twin=f"pixel_{min(i ^ 1, count - 1)}", field_deg=FIELD_DEG)
                for i in range(count)
            ]
        offsets = np.linspace(1, -1, side) * (1 - 1 / side) * FIELD_RADIUS
        rank = np.random.default_rng(0).permutation(side**2).reshape(side, side)
        dead = (rank < round(self.settings.dead_pixels * side**2)).tolist()
        return [
            Pixel(
                name=f"pixel_{row}_{i}",
                twin=f"pixel_{row}_{side - 1 - i}",
                at=(left, up),
                dead=dead[row][i],
            )
            for row, up in enumerate(offsets.round(6).tolist())
            for i, left in enumerate(offsets.round(6).tolist())
        ]

    def reset(self) -> None:
        draw = self.clock.uniform
        centres = draw("shapes", (40, 90), (60, 110), (2,))
        self.triangle_x, self.rectangle_x = where(
            self.clock.balanced(2) > 0, centres[::-1], centres
        )
        self.white, self.black = draw("white", 0.6, 1), draw("black", 0, 0.3)
        x, y = draw("start", (40, 15), (110, 40), (2,))
        self.start_distance = hypot(x - self.triangle_x, y - ROOM.top)
        self.place(x, y, draw("heading", -math.pi, math.pi))

    def scene(self) -> list[Shape]:
        return [ROOM]

    def see(self, pose: Pose, gaze: Value) -> Value:
        (left, up), c, s = gaze, cos(pose.heading), sin(pose.heading)
        depth = (ROOM.top - pose.y) / (s + c * left)  # along the camera's axis, to the far wall
        x, height = pose.x + depth * (c - s * left), CAMERA_HEIGHT + depth * up
        in_triangle = abs(x - self.triangle_x) < (APEX - height) * (HALF_WIDTH / (APEX - FOOT))
        in_rectangle = (abs(x - self.rectangle_x) < HALF_WIDTH) & (height < APEX)
        is_white = (depth > 0) & (height > FOOT) & (in_triangle | in_rectangle)
        flicker = self.clock.uniform("flicker", 0.8, 1.2, left.shape)
        return minimum(where(is_white, self.white, self.black) * flicker + self.settings.glare, 1)

    def advance(self, step: Step) -> Value:
        x, y, _ = step.pose
        self.distance = hypot(x - self.triangle_x, y - ROOM.top)
        return (ROOM.clearance(x, y) < AT_WALL * self.robot_radius) | self.out_of_time(STEPS)

    def outcomes(self) -> dict[str, Value]:
        arrived, made_good = self.distance < ARRIVED, 1 - self.distance / self.start_distance
        fitness = where(arrived, 1, maximum(made_good, 0))
        return {"fitness": fitness, "success": arrived, "distance": self.distance}

    def markers(self) -> list[Marker]:
        return [
            Marker(label, colour, Box(x - HALF_WIDTH, ROOM.top - 3, x + HALF_WIDTH, ROOM.top))
            for label, colour, x in (
                ("triangle", "#3f9b4b", self.triangle_x),
                ("rectangle", "#d1453b", self.rectangle_x),
            )
        ]
