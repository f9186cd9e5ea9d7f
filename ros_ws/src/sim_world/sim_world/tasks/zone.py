"""Objects that look alike are worth collecting on one side of a line, and not on the other."""

import math
from typing import ClassVar

import numpy as np

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, cos, hypot, maximum, sin, sqrt, stack, state, where
from neuromod_core.virtual import Pose
from sim_world.policies import Roaming, closeness
from sim_world.scene import Discs, Marker, Room, Shape
from sim_world.task import Step, WheeledTask

HALF_SIDE, ZONE_RADIUS, LINE_WIDTH, OBJECT_RADIUS, EACH_SIDE, STEPS = 40, 20, 2, 1.5, 6, 1000
CLEAR_OF_LINE = 4.5  # so that the robot touches an object only from that object's side
GONE = 1000  # where collected objects are put


class AvoidAll(Roaming):
    """Keep clear of everything."""

    def step(self, x: Value) -> Value:
        return self.roam_clear(x, 0)


class StayInside(Roaming):
    """Keep clear of everything until the line is crossed. Then stay within it, and collect."""

    def declare(self) -> None:
        super().declare()
        self.steps_on_line, self.inside = state(), state()

    def step(self, x: Value) -> Value:
        on_line, was_inside = self.named_inputs(x, "floor")[0] > 0.5, self.inside > 0
        has_left_line = ~on_line & (self.steps_on_line > 0)
        self.inside = was_inside | has_left_line & (self.steps_on_line < 7)  # else it only grazed
        self.steps_on_line = (self.steps_on_line + 1) * on_line
        left, right = self.in_the_way(x)
        shies = where(was_inside, has_left_line, maximum(left, right) > 0.5)
        beside = closeness(self, x, 1, 45) ** 2 - closeness(self, x, -1, 45) ** 2
        wheels = self.roam(shies, where(left > right, -1, 1), was_inside * 2 * beside, 6)
        return where(was_inside & on_line & (self.turning == 0), -1, wheels)


class Zone(WheeledTask):
    """Enter a marked zone and collect the objects in it, but none outside (Ziemke 1999).

    The room is 80 square. The zone, of radius 20, shows only as a line that a floor sensor sees.
    Six objects lie inside and six outside, and each vanishes when touched. Fitness is those inside
    less those outside, plus the share of the 1,000 steps spent inside: under 7, and under 1 if all
    are avoided. Success is a fitness of 3. The numbers are our choice.
    """

    name = "zone"
    baselines: ClassVar = {"stay-inside": StayInside, "avoid-all": AvoidAll}
    needs_contact = True
    remembered = "inside"

    def declare(self) -> None:
        self.objects = state(2, 2 * EACH_SIDE)  # x and y; those inside come first
        self.inside, self.steps_inside = state(), state()

    def inputs(self) -> list[Input]:
        return [*self.standard_sectors(), Signal(name="floor")]

    def reset(self) -> None:
        draw, count = self.clock.uniform, 2 * EACH_SIDE
        start = draw("start", -math.pi, math.pi)
        angles = start + draw("angles", 0.4, math.tau - 0.4, (count,))  # none under the robot
        ways, shares = stack([cos(angles), sin(angles)]), draw("distances", 0, 1, (count,))
        nearest, farthest = ZONE_RADIUS + CLEAR_OF_LINE, (HALF_SIDE - 3) / abs(ways).max(0)
        within = (ZONE_RADIUS - CLEAR_OF_LINE) * sqrt(shares)
        is_inside = np.arange(count) < EACH_SIDE
        self.objects = ways * where(is_inside, within, nearest + shares * (farthest - nearest))
        out = draw("start distance", nearest, HALF_SIDE - 5)
        self.place(out * cos(start), out * sin(start), draw("heading", -math.pi, math.pi))

    def scene(self) -> list[Shape]:
        return [Room(-HALF_SIDE, -HALF_SIDE, HALF_SIDE, HALF_SIDE)]

    def loose_things(self) -> list[Shape]:
        return [Discs(self.objects[0], self.objects[1], OBJECT_RADIUS)]

    def sense(self, pose: Pose) -> Value:
        return abs(hypot(pose.x, pose.y) - ZONE_RADIUS) < LINE_WIDTH / 2

    def advance(self, step: Step) -> Value:
        touched = self.touches(step.pose, self.objects, OBJECT_RADIUS)
        self.objects = where(touched, GONE, self.objects)
        self.inside = step.pose.x**2 + step.pose.y**2 < ZONE_RADIUS**2
        self.steps_inside += self.inside
        return self.out_of_time(STEPS)

    def outcomes(self) -> dict[str, Value]:
        inside, outside = (self.objects[0] == GONE).reshape(2, EACH_SIDE).sum()
        time_inside = self.steps_inside / STEPS
        fitness = inside - outside + time_inside
        return {
            "fitness": fitness,
            "success": fitness >= 3,
            "inside": inside,
            "outside": outside,
            "time_inside": time_inside,
        }

    def markers(self) -> list[Marker]:
        line = ZONE_RADIUS * np.exp(2j * np.pi * np.arange(120) / 120)
        return [
            Marker("line", "#3f9b4b", Discs(line.real, line.imag, LINE_WIDTH / 2)),
            Marker("object", "#a0622d", Discs(self.objects[0], self.objects[1], OBJECT_RADIUS)),
        ]
