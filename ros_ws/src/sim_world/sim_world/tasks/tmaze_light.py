"""T-mazes in which a light, passed long before the junction, says which way to go."""

import math
from collections.abc import Callable
from typing import ClassVar

from pydantic import Field

from neuromod_core.interface import Input, signal_pair
from neuromod_core.lanes import Value, clip, fade, maximum, minimum, state, when, where
from neuromod_core.model import Model, steer
from neuromod_core.virtual import Pose, cue_light
from sim_world.policies import closeness
from sim_world.scene import Box, Marker, Room, Shape
from sim_world.task import Step, TaskSettings, WheeledTask

START_Y, LIT_FROM, REDRAW_AT, ARM = 5, 10, 24, 100
HEADING_SPREAD = math.radians(22.5)
LIGHT_NOISE, BONUS = 0.05, 100
CUE_COLOUR = "#f2b705"


class FollowLitWall(Model):
    """Remember on which side the light last was, and follow that wall.

    Its gains were fitted to the standard robot, so that it is a baseline worth beating.
    """

    def declare(self) -> None:
        self.side, self.touched = state(), state()

    def step(self, x: Value) -> Value:
        left, right = self.named_inputs(x, "light_left", "light_right")
        lit = where(left > 0.5, 1, where(right > 0.5, -1, 0))
        self.side = where(lit != 0, lit, self.side)
        side, is_cued = where(self.side == 0, 1, self.side), abs(self.side)
        own, other = (
            maximum(closeness(self, x, way, 45), closeness(self, x, way, 90) - 0.5)
            for way in (side, -side)
        )
        ahead = maximum(closeness(self, x, 1, 10), closeness(self, x, -1, 10))
        self.touched = where(own > 0.38, is_cued, fade(self.touched * 0.94))
        seek = is_cued * (0.08 + 0.12 * self.touched - maximum(ahead - 0.42, 0))
        towards = seek + 2.8 * maximum(other - 0.3, 0) - 2.2 * maximum(own - 0.3, 0)
        return steer(1 - abs(towards), towards * side)


class VeerToLight(Model):
    """Without memory: veer towards the light while it shows, and follow the nearer wall."""

    def step(self, x: Value) -> Value:
        left, right = self.named_inputs(x, "light_left", "light_right")
        lit = where(left > 0.5, 1, where(right > 0.5, -1, 0))
        walls = [maximum(closeness(self, x, s, 45), closeness(self, x, s, 90)) for s in (1, -1)]
        side = where(walls[0] > walls[1], 1, -1)
        ahead = maximum(closeness(self, x, 1, 10), closeness(self, x, -1, 10))
        towards = where(maximum(*walls) > 0.3, 0.5 * (0.35 - closeness(self, x, side, 45)), 0)
        turn = (towards - 3 * maximum(ahead - 0.35, 0)) * side + 0.1 * lit
        return steer(1 - abs(turn), turn)


class LightMazeSettings(TaskSettings):
    stem: float = Field(1, ge=1, le=16)
    """How many times longer than usual the stem is; the time allowed grows to match."""


class LightMaze(WheeledTask):
    """Turn at the junction towards the side on which a light shone (Jakobi 1997).

    Lengths are the standard robot's centimetres. Each episode is one trial: a corridor 13-23 wide,
    a stem 40-60 long, and a lit stretch of 2-12. Fitness is the way made along the stem and along
    an arm, plus 100 for success: ending in the arm on the lit side.
    """

    name = "tmaze-light"
    settings: LightMazeSettings
    baselines: ClassVar = {"wall-follower": FollowLitWall, "memoryless": VeerToLight}
    remembered = "cue"
    wheel_offset = 0.5 / 8
    intensity_error = 0.3
    strict: ClassVar[bool] = False

    def declare(self) -> None:
        self.half_width, self.stem, self.lit_to = state(), state(), state()
        self.cue = state()  # +1: the light is on the left; -1: on the right
        self.redrawn = state()  # how many times
        self.x, self.y = state(), state()

    def inputs(self) -> list[Input]:
        return [*self.standard_sectors(), *signal_pair("light")]

    @property
    def steps(self) -> int:
        return round(150 + 75 * (self.settings.stem - 1))

    def reset(self) -> None:
        draw = self.clock.uniform
        self.half_width = draw("width", 13 / 2, 23 / 2)
        self.stem = draw("stem", 40, 60) * self.settings.stem
        self.lit_to = LIT_FROM + draw("lit stretch", 2, 12)
        self.cue = 1 - 2 * self.clock.balanced(2)
        self.place(0, START_Y, math.pi / 2 + draw("heading", -HEADING_SPREAD, HEADING_SPREAD))

    def scene(self) -> list[Shape]:
        half, end = self.half_width, self.half_width + ARM
        room = Room(-end, 0, end, self.stem + 2 * half)
        return [room, Box(-end, 0, -half, self.stem), Box(half, 0, end, self.stem)]

    def markers(self) -> list[Marker]:
        wall = -self.cue * self.half_width
        return [Marker("light", CUE_COLOUR, Box(wall - 1, LIT_FROM, wall + 1, self.lit_to))]

    def _light(self, pose: Pose) -> Value:
        lit = (pose.y >= LIT_FROM) & (pose.y <= self.lit_to) & (abs(pose.x) < self.half_width)
        return cue_light(lit, (1 + self.cue) * (math.pi / 2), pose.heading)

    def sense(self, pose: Pose) -> Value:
        noise = self.clock.uniform("light noise", -LIGHT_NOISE, LIGHT_NOISE, (2,))
        return clip(self._light(pose) + noise, 0, 1)

    def _redraw(self, place: Callable[[Value, Value], None]) -> None:
        """Wipe out what the pose may have stored of the cue."""
        self.redrawn += 1
        across = self.clock.uniform("redrawn position") * (self.half_width - 4)
        place(across, self.clock.uniform("redrawn heading", -HEADING_SPREAD, HEADING_SPREAD))

    def advance(self, step: Step) -> Value:
        self.x, self.y = step.pose.x, step.pose.y
        if self.strict:
            when(
                (self.y > REDRAW_AT) & (self.redrawn == 0),
                lambda: self._redraw(lambda x, turn: self.place(x, self.y, math.pi / 2 + turn)),
            )
        return self.out_of_time(self.steps)

    def _progress(self) -> Value:
        along_stem = minimum(self.y, self.stem + self.half_width) - START_Y
        return along_stem + where(self.y > self.stem, abs(self.x), 0)

    def _is_correct(self) -> Value:
        return -self.cue * self.x > self.half_width

    def outcomes(self) -> dict[str, Value]:
        progress, correct = self._progress(), self._is_correct()
        return {"fitness": progress + BONUS * correct, "success": correct, "progress": progress}


class StrictMaze(LightMaze):
    """The light T-maze, with the pose redrawn after the light, so that only memory can help.

    When the robot first passes y = 24, its place across the corridor and its heading are drawn
    anew, its wheels stop and commands on their way are lost. Without memory, success is 50%.
    """

    name = "tmaze-strict"
    strict = True
