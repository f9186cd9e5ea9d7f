"""A bee that flies down to a field of flowers, and learns which colour holds more nectar."""

import math
from typing import ClassVar

import numpy as np

from neuromod_core.chain import Event
from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import (
    Value,
    as_value,
    clip,
    concatenate,
    cos,
    floor,
    maximum,
    sin,
    stack,
    state,
    when,
    where,
)
from neuromod_core.virtual import Pose
from sim_world.nectar import NectarPolicy, NectarTask
from sim_world.task import Step

FIELD_M, STEP_M, LOWEST_START_M, HIGHEST_START_M = 60, 0.5, 8, 9
COLOURS = ("blue", "yellow", "grey")
# The eye's seven rays: along its axis, and round it at 4°.
_ROUND = np.arange(6) * math.tau / 6
_RAYS_LEFT, _RAYS_UP = (
    np.round(math.tan(math.radians(4)) * np.append(0, part), 12)
    for part in (np.cos(_ROUND), np.sin(_ROUND))
)


class LearningBee(NectarPolicy):
    """Fly on while the colour that has paid best of late fills most of the view."""

    def step(self, x: Value) -> Value:
        view = self.named_inputs(x, "blue", "yellow")
        wanted = where(self.prefers_yellow(x, view), view[1], view[0])
        return stack([where(wanted > 0.5, -1, 1)])


class AlwaysBlue(LearningBee):
    """Make for blue flowers, whatever they pay."""

    def prefers_yellow(self, x: Value, colour: Value) -> Value:
        return as_value(False)


class Bee(NectarTask):
    """Land on the colour that holds more nectar, as that changes (Soltoggio et al. 2007).

    The field is 60 m square, of 1 m flowers that are blue or yellow; outside it is grey. A flight
    starts 8-9 m up and moves 0.5 m a step. An output o turns it, with chance (1 + o) / 2, to a
    random heading that descends at 30-90°. A life has 300 flights in three scenarios. Fitness is
    its nectar: at most 190 without learning, and 270 for a bee that knows. Success is landing on
    the better colour two times in three.
    """

    name = "bee"
    outputs = ("reorient",)
    baselines: ClassVar = {"learning": LearningBee, "non-learning": AlwaysBlue}

    def declare(self) -> None:
        super().declare()
        self.position_m = state(3)
        self.azimuth, self.descent = state(2), state(2)  # the cosine and sine of each
        self.view, self.change = state(3), state(3)  # the shares of the colours

    def inputs(self) -> list[Input]:
        changes = (f"{colour}_change" for colour in COLOURS)
        return [Signal(name=name) for name in ("bias", *COLOURS, *changes, "landed", "reward")]

    def reset(self) -> None:
        super().reset()
        self._take_off()
        self._turn()
        self.view = _with_grey(self._flowers_seen().mean())

    def _take_off(self) -> None:
        low, high = (0, 0, LOWEST_START_M), (FIELD_M, FIELD_M, HIGHEST_START_M)
        self.position_m = self.clock.uniform("take-off", low, high, (3,))

    def _turn(self) -> None:
        angles = self.clock.uniform(
            "heading", (-math.pi, math.pi / 6), (math.pi, math.pi / 2), (2,)
        )
        self.azimuth, self.descent = stack([cos(angles), sin(angles)]).T

    def _flowers_seen(self) -> Value:
        """Return masks [blue or yellow, ray] of where the eye's rays meet the ground."""
        (east, north), (level, down), (x, y, z) = self.azimuth, self.descent, self.position_m
        length = z / (down - _RAYS_UP * level)
        ahead, left = length * (level + _RAYS_UP * down), length * _RAYS_LEFT
        cells = floor(stack([x + ahead * east - left * north, y + ahead * north + left * east]))
        inside = clip(cells, 0, FIELD_M - 1)
        in_field = (inside[0] == cells[0]) & (inside[1] == cells[1])
        is_yellow = self.clock.coin("flowers", inside[0] * FIELD_M + inside[1])
        return stack([in_field & ~is_yellow, in_field & is_yellow])

    def sense(self, pose: Pose) -> Value:
        landed = self.is_tasting
        return concatenate([1, self.view, self.change, landed, landed * self.nectar])

    def advance(self, step: Step) -> Value:
        flying, leaves = ~self.is_tasting, self.taste()
        turns = self.clock.uniform("reorienting") < step.command[0]
        when(turns | leaves, self._turn)
        level, down = self.descent * STEP_M
        self.position_m += concatenate([self.azimuth * level, -down])
        when(leaves, self._take_off)
        self.event = leaves * int(Event.NEW_TRIAL)
        seen = self._flowers_seen()
        when(flying & (self.position_m[2] <= 0), lambda: self.visit(seen[:, 0]))
        view = _with_grey(where(self.is_tasting, self.tasted, seen.mean()))
        self.view, self.change = view, view - self.view
        return leaves & (self.visits == self.lifetime)


class NivBee(Bee):
    """The bee in one scenario, with one swap of the colours (Niv et al. 2002).

    A life has 100 flights. One colour holds 0.7, and the other holds 1 in a fifth of its flowers;
    they swap in the middle half of life. Fitness is at most 45 without learning, and 70 for a bee
    that knows.
    """

    name = "bee-niv"
    usual_scenarios = (2,)
    jitter = 25


def _with_grey(shares: Value) -> Value:
    return concatenate([shares, maximum(1 - shares.sum(), 0)])
