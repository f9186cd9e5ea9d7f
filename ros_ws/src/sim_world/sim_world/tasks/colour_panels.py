"""Conditioning: learn which floor colour to find and which to flee."""

from typing import ClassVar

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import (
    Value,
    as_value,
    concatenate,
    floor,
    maximum,
    one_hot,
    stack,
    state,
    when,
    where,
)
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.choices import next_of_round, shuffled, strongest
from sim_world.task import Step, Task

COLOURS = ("red", "green", "blue", "purple")
SHOWINGS, DRIVEN_FROM, SHOWN_STEPS, BLANK_STEPS = 80, 10, 20, 10


class RememberDrivers(Model):
    """Find or flee each colour according to the driver that last came with it."""

    def declare(self) -> None:
        self.worth = state(len(COLOURS))

    def step(self, x: Value) -> Value:
        colours, driver = x[:-2], x[-2] - x[-1]
        self.worth = where((colours > 0) & (driver != 0), driver, self.worth)
        return self.worth @ colours * [1, -1]


class AlwaysFind(Model):
    """Find every colour."""

    def step(self, x: Value) -> Value:
        return as_value([1, -1])


class ColourPanels(Task):
    """Learn to find one colour and flee another, then the reverse (Cox and Krichmar 2009).

    One of four colours is shown for 20 steps, then none for 10, 80 times, in shuffled rounds of
    four. In the last 10 steps of a showing, one colour turns on the input `good` and one `bad`;
    they swap after 40 showings. The larger output on the tenth step, before either comes on, is the
    answer. Fitness is the share of right answers to those two colours: 0.5 without learning.
    Success is 0.8. The numbers are our choice.
    """

    name = "colour-panels"
    outputs = ("find", "flee")
    baselines: ClassVar = {"learning": RememberDrivers, "non-learning": AlwaysFind}
    remembered = "good"

    def declare(self) -> None:
        self.good, self.bad = state(), state()  # colours
        self.round = state(len(COLOURS))  # the colours to show, the present one first
        self.showing, self.steps_shown = state(), state()
        self.asked, self.right = state(2), state(2)  # about the good colour, and the bad

    def inputs(self) -> list[Input]:
        return [Signal(name=name) for name in (*COLOURS, "good", "bad")]

    def reset(self) -> None:
        self.good = self.clock.balanced(len(COLOURS))
        self.bad = (self.good + floor(self.clock.uniform("bad", 1, len(COLOURS)))) % len(COLOURS)
        self.round = shuffled(self.clock, "first round", len(COLOURS))

    def _drivers(self) -> Value:
        return self.round[0] == stack([self.good, self.bad])

    def sense(self, pose: Pose) -> Value:
        drivers = self._drivers() & (self.steps_shown >= DRIVEN_FROM)
        shown = concatenate([one_hot(self.round[0], len(COLOURS)), drivers])
        return shown & (self.steps_shown < SHOWN_STEPS)

    def advance(self, step: Step) -> Value:
        self.steps_shown += 1
        asked = self._drivers() & (self.steps_shown == DRIVEN_FROM)
        self.asked += asked
        self.right += asked & strongest(step.command, self.clock)
        when(self.steps_shown == SHOWN_STEPS + BLANK_STEPS, self._next_showing)
        return self.showing == SHOWINGS

    def _next_showing(self) -> None:
        self.showing, self.steps_shown = self.showing + 1, as_value(0)
        self.round = next_of_round(self.round, self.showing, self.clock, "round")
        swaps = self.showing == SHOWINGS // 2
        self.good, self.bad = where(swaps, self.bad, self.good), where(swaps, self.good, self.bad)

    def outcomes(self) -> dict[str, Value]:
        fitness = self.right.sum() / maximum(self.asked.sum(), 1)
        found, fled = self.right / maximum(self.asked, 1)
        return {"fitness": fitness, "success": fitness >= 0.8, "found": found, "fled": fled}
