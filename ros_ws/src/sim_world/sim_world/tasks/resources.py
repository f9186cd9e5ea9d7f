"""Two stores to keep full, with actions whose effects must be found out."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, choose, clip, concatenate, one_hot, state, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.choices import shuffled, strongest
from sim_world.task import Step, Task, TaskSettings

FULL, DRAIN = 20, 0.3
EFFECTS = np.array([(0, 0), (1, 0), (0, 1), (2, -1), (-1, 2), (-1, -1)])


class OneAction(Model):
    """Repeat the first action."""

    def step(self, x: Value) -> Value:
        return one_hot(0, len(EFFECTS))


class TryThenTopUp(Model):
    """Try each action once, then take whichever does most for the stores, the lower first."""

    def declare(self) -> None:
        self.effects, self.before = state(2, len(EFFECTS)), state(2)

    def step(self, x: Value) -> Value:
        stores, step, count = x[:2], self.clock.step, len(EFFECTS)
        tried = one_hot(step - 1, count)
        self.effects = where(tried, (stores - self.before)[:, None], self.effects)
        self.before = stores
        after = stores[:, None] + self.effects
        return where(step < count, one_hot(step, count), 0.3 * after.min(0) + 0.2 * after.sum(0))


class ResourcesSettings(TaskSettings):
    steps: int = Field(500, ge=1, le=1_000_000)
    """The length of a life. The source's extended test is ten times as long."""


class Resources(Task):
    """Keep two draining stores full, without knowing which action does what (Parussel 2005).

    Each store holds up to 20, starts at 10 and loses 0.3 a step. The largest output chooses among
    six actions, which add (0, 0), (1, 0), (0, 1), (2, -1), (-1, 2) and (-1, -1) in an order that is
    shuffled for each life. Fitness is the mean level of the lower store, from 0 to 1. Success is a
    fitness of 0.5, the level at the start. The numbers are our choice.
    """

    name = "resources"
    settings: ResourcesSettings
    outputs = tuple(f"action_{number}" for number in range(len(EFFECTS)))
    baselines: ClassVar = {"try-then-top-up": TryThenTopUp, "one-action": OneAction}

    def declare(self) -> None:
        self.stores, self.effects, self.earned = state(2), state(2, len(EFFECTS)), state()

    def inputs(self) -> list[Input]:
        return [Signal(name=name) for name in ("store_a", "store_b", "lack_a", "lack_b")]

    def reset(self) -> None:
        self.stores += FULL / 2
        order = shuffled(self.clock, "actions", len(EFFECTS))
        self.effects = choose(order, list(EFFECTS[:, :, None]))

    def sense(self, pose: Pose) -> Value:
        levels = self.stores * (1 / FULL)
        return concatenate([levels, 1 - levels])

    def advance(self, step: Step) -> Value:
        added = self.effects @ strongest(step.command, self.clock)
        self.stores = clip(self.stores + added - DRAIN, 0, FULL)
        self.earned += self.stores.min()
        return self.out_of_time(self.settings.steps)

    def outcomes(self) -> dict[str, Value]:
        fitness = self.earned / (FULL * self.settings.steps)
        return {"fitness": fitness, "success": fitness >= 0.5}
