"""Harder forms of the strict T-maze. The ideas are from Lo (2012, §3.2.3); the numbers are ours."""

import math

from neuromod_core.lanes import Value, maximum, minimum, sign, state, when, where
from neuromod_core.virtual import Pose, cue_light
from sim_world.scene import Box, Marker, Room, Shape
from sim_world.task import Step
from sim_world.tasks.tmaze_light import (
    ARM,
    BONUS,
    CUE_COLOUR,
    LIT_FROM,
    REDRAW_AT,
    START_Y,
    StrictMaze,
)


class TwoJunctions(StrictMaze):
    """Two strict T-mazes in series, each with its own cue. Chance is 25%.

    Each arm is the stem of a second junction, 40-60 further on. Success is ending in the branch
    that both cues name. Searches also get half the bonus for the right first turn.
    """

    name = "tmaze-two-junctions"

    def declare(self) -> None:
        super().declare()
        self.arm, self.second_cue = state(), state()

    @property
    def steps(self) -> int:
        return super().steps + 100

    def reset(self) -> None:
        super().reset()
        self.arm = self.clock.uniform("arm", 40, 60)
        self.second_cue = where(self.clock.balanced(4) < 2, 1, -1)

    def scene(self) -> list[Shape]:
        half, stem = self.half_width, self.stem
        corner, top = half + self.arm, 2 * (stem + half)
        return [
            Room(-corner - 2 * half, 0, corner + 2 * half, top),
            Box(-corner, 0, -half, stem),
            Box(half, 0, corner, stem),
            Box(-corner, stem + 2 * half, corner, top),
        ]

    def markers(self) -> list[Marker]:
        markers = super().markers()
        for way in (-1, 1):
            wall = self.stem + self.half_width * (1 + way * self.second_cue)
            near, far = way * (self.half_width + LIT_FROM), way * (self.half_width + self.lit_to)
            light = Box(minimum(near, far), wall - 1, maximum(near, far), wall + 1)
            markers.append(Marker("light", CUE_COLOUR, light))
        return markers

    def _light(self, pose: Pose) -> Value:
        along = abs(pose.x) - self.half_width
        lit = (along >= LIT_FROM) & (along <= self.lit_to)
        towards = sign(pose.x) * self.second_cue * (math.pi / 2)
        return super()._light(pose) + cue_light(lit, towards, pose.heading)

    def advance(self, step: Step) -> Value:
        over = super().advance(step)

        def place(across: Value, turn: Value) -> None:
            self.place(self.x, self.stem + self.half_width + across, (self.x < 0) * math.pi + turn)

        passed = (abs(self.x) - self.half_width > REDRAW_AT) & (self.redrawn == 1)
        when(passed, lambda: self._redraw(place))
        return over

    def _beyond_arm(self) -> Value:
        """Return how far the robot is along the last corridor, positive to its left."""
        offset = (self.y - self.stem - self.half_width) * sign(self.x)
        return where(abs(self.x) > self.half_width + self.arm, offset, 0)

    def _progress(self) -> Value:
        in_stem = abs(self.x) < self.half_width
        first_leg = self.stem + self.half_width - START_Y
        later = first_leg + minimum(abs(self.x), self.arm + 2 * self.half_width)
        return where(in_stem, super()._progress(), later + abs(self._beyond_arm()))

    def _is_correct(self) -> Value:
        return super()._is_correct() & (self._beyond_arm() * self.second_cue > self.half_width)

    def outcomes(self) -> dict[str, Value]:
        outcomes, first_turn = super().outcomes(), super()._is_correct()
        shaped = outcomes["fitness"] + BONUS / 2 * first_turn
        return outcomes | {"first_turn": first_turn, "shaped": shaped}


class SideOpening(StrictMaze):
    """A strict maze whose corridor runs straight on past one side opening. Chance is 50%.

    The opening is on the left or the right. A light on its side means turn; a light on the other
    side means go straight on. Success is ending beyond the junction in that branch.
    """

    name = "tmaze-side-opening"

    def declare(self) -> None:
        super().declare()
        self.opening = state()  # +1: on the left; -1: on the right

    def reset(self) -> None:
        super().reset()
        self.opening = where(self.clock.balanced(4) < 2, 1, -1)

    def scene(self) -> list[Shape]:
        half, stem = self.half_width, self.stem
        near, far, top = -self.opening * half, -self.opening * (half + ARM), stem + 2 * half + ARM
        left, right = minimum(near, far), maximum(near, far)
        room = Room(minimum(-half, far), 0, maximum(half, far), top)
        return [room, Box(left, 0, right, stem), Box(left, stem + 2 * half, right, top)]

    def _progress(self) -> Value:
        straight_on = self.y > self.stem + 2 * self.half_width
        return where(straight_on, self.y - START_Y, super()._progress())

    def _is_correct(self) -> Value:
        straight_on = self.y > self.stem + 2 * self.half_width
        return where(self.cue == self.opening, super()._is_correct(), straight_on)
