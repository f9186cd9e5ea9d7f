"""Pattern generation: make a square wave without any input."""

from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from neuromod_core.interface import Input
from neuromod_core.lanes import Value, as_value, concatenate, state
from neuromod_core.model import Model
from neuromod_core.settings import problem_at
from sim_world.task import Step, Task, TaskSettings

LONGEST_PERIOD = 200


class AlwaysOn(Model):
    """A constant positive output."""

    def step(self, x: Value) -> Value:
        return as_value([1])


class AlwaysOff(Model):
    """A constant negative output."""

    def step(self, x: Value) -> Value:
        return as_value([-1])


class SquareWave(Task):
    """Fitness is the share of scored steps on which the output has the right sign."""

    outputs = ("signal",)
    baselines: ClassVar = {"always-on": AlwaysOn, "always-off": AlwaysOff}
    unscored_cycles: ClassVar[int]
    scored_cycles: ClassVar[int]

    def targets(self) -> NDArray[np.bool_]:
        """Return one period of each wave that would be right, true where it is positive."""
        raise NotImplementedError

    def declare(self) -> None:
        self.period = self.targets().shape[1]
        self.positives = state(self.period)  # counted for each phase, the coming one first

    def inputs(self) -> list[Input]:
        return []

    def advance(self, step: Step) -> Value:
        counts = (step.command[0] > 0) & (self.clock.step >= self.unscored_cycles * self.period)
        self.positives = concatenate([self.positives[1:], self.positives[0] + counts])
        return self.out_of_time((self.unscored_cycles + self.scored_cycles) * self.period)

    def outcomes(self) -> dict[str, Value]:
        targets, scored = self.targets(), self.scored_cycles * self.period
        if_silent = self.scored_cycles * np.count_nonzero(~targets[0])
        matched = if_silent + (np.where(targets, 1, -1) @ self.positives).max()
        return {"fitness": matched / scored, "success": matched == scored}


class PatternSettings(TaskSettings):
    ones: int = Field(11, ge=1, le=LONGEST_PERIOD // 2)
    """Positive steps with which each cycle begins. The usual patterns: 10:4, 11:5, 11:7, 7:5."""
    zeros: int = Field(7, ge=1, le=LONGEST_PERIOD // 2)
    """Negative steps that follow them."""


class Pattern(SquareWave):
    """Produce so many ones and then so many zeros, four times over (Vargas et al. 2007).

    There is no input, and nothing is random. Fitness is the share of steps on which the output has
    the right sign; success is all of them.
    """

    name = "pattern"
    settings: PatternSettings
    unscored_cycles, scored_cycles = 0, 4

    def targets(self) -> NDArray[np.bool_]:
        ones, zeros = self.settings.ones, self.settings.zeros
        return np.arange(ones + zeros)[None] < ones


class BuckleyPatternSettings(TaskSettings):
    period: int = Field(20, ge=2, le=LONGEST_PERIOD)
    """Steps in a cycle. The source draws it from 5 to 35 for each run."""
    negative: int = Field(8, ge=1)
    """How many of them are negative."""
    phase: Literal["free", "locked"] = "free"
    """free: the best of all shifts counts. locked: the negative steps come first."""

    @model_validator(mode="after")
    def _changes_sign(self) -> Self:
        if self.negative >= self.period:
            raise problem_at("negative", f"should be less than the period, {self.period}")
        return self


class BuckleyPattern(SquareWave):
    """Settle into a square wave of a given period and duty (Buckley 2008, §8.2.2).

    There is no input. Of ten cycles the first is not scored. Fitness is the share of the other
    steps on which the output has the right sign; success is all of them. The source does not say
    how the wave and the output are aligned, hence `phase`.
    """

    name = "pattern-buckley"
    settings: BuckleyPatternSettings
    unscored_cycles, scored_cycles = 1, 9

    def targets(self) -> NDArray[np.bool_]:
        period = self.settings.period
        shifts = np.arange(period if self.settings.phase == "free" else 1)
        return (np.arange(period) + shifts[:, None]) % period >= self.settings.negative
