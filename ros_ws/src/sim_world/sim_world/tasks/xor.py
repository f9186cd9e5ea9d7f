"""Exclusive or, learnt from a reward for each spike."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, as_value, floor, maximum, one_hot, stack, state, when
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.choices import next_of_round, shuffled
from sim_world.task import Step, Task, TaskSettings

REWARDS = np.array([-1, 1, 1, -1])  # for a spike during the patterns 00, 01, 10 and 11


class SpikeUntilPunished(Model):
    """Spike during each pattern until that is punished."""

    def declare(self) -> None:
        self.punished, self.pattern = state(4), state()

    def step(self, x: Value) -> Value:
        self.punished = maximum(self.punished, one_hot(self.pattern, 4) & (x[2] < 0))
        self.pattern = 2 * x[0] + x[1]
        return stack([1 - 2 * (self.punished @ one_hot(self.pattern, 4))])


class InclusiveOr(Model):
    """Spike while either bit is on."""

    def step(self, x: Value) -> Value:
        return stack([x[:2].max() - 0.5])


class XorSettings(TaskSettings):
    epochs: int = Field(200, ge=1, le=1000)
    """How many times the four patterns are shown. The last time is scored."""
    pattern_steps: int = Field(500, ge=1, le=4000)
    """For how many steps, of 1 ms, each is shown."""


class Xor(Task):
    """Learn to spike for 01 and 10 but not for 11, from a reward for each spike (Florian 2007).

    Each epoch shows the four patterns in a random order. A positive output is a spike, and sets the
    next step's reward to +1 or -1. Fitness is the mean reward of the last epoch's spikes: 1/3 for
    an inclusive or, and 1 at best. Success is fewer spikes then for 11 than for either 01 or 10.
    Turning the bits into spike trains is left to the model.
    """

    name = "xor"
    settings: XorSettings
    outputs = ("spike",)
    enough_episodes = 16
    baselines: ClassVar = {"learning": SpikeUntilPunished, "non-learning": InclusiveOr}

    @property
    def period_s(self) -> float:
        return 0.001

    def declare(self) -> None:
        self.order = state(4)  # of this epoch's patterns, the present one first
        self.shown, self.steps_shown = state(), state()
        self.reward, self.spikes = state(), state(4)

    def inputs(self) -> list[Input]:
        return [Signal(name=name) for name in ("bit_a", "bit_b", "reward")]

    def reset(self) -> None:
        self.order = shuffled(self.clock, "first order", 4)

    def sense(self, pose: Pose) -> Value:
        return stack([floor(self.order[0] / 2), self.order[0] % 2, self.reward])

    def advance(self, step: Step) -> Value:
        spikes = one_hot(self.order[0], 4) & (step.command[0] > 0)
        self.reward = REWARDS @ spikes
        self.spikes += spikes & (self.shown >= 4 * (self.settings.epochs - 1))
        self.steps_shown += 1
        when(self.steps_shown == self.settings.pattern_steps, self._next_pattern)
        return self.shown == 4 * self.settings.epochs

    def _next_pattern(self) -> None:
        self.shown, self.steps_shown = self.shown + 1, as_value(0)
        self.order = next_of_round(self.order, self.shown, self.clock, "order")

    def outcomes(self) -> dict[str, Value]:
        return {
            "fitness": REWARDS @ self.spikes / maximum(self.spikes.sum(), 1),
            "success": self.spikes[3] < self.spikes[1:3].min(),
            "spikes": self.spikes,
        }
