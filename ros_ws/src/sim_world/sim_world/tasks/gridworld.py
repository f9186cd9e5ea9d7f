"""A small grid with one rewarding cell, which must be found anew in each life."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from neuromod_core.chain import Event
from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import (
    Value,
    as_value,
    clip,
    concatenate,
    floor,
    one_hot,
    stack,
    state,
    when,
)
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.choices import MOVES, WAYS, strongest
from sim_world.task import Step, Task, TaskSettings

SIDE, REWARD = 5, 10
PLACES = np.array(np.divmod(np.arange(SIDE**2), SIDE))


class Wander(Model):
    """Move at random."""

    def step(self, x: Value) -> Value:
        return self.clock.uniform("whim", shape=(len(self.outputs),))


class GridworldSettings(TaskSettings):
    steps: int = Field(3000, ge=1, le=1_000_000)
    """The length of a life."""


class Gridworld(Task):
    """Learn the way to the one rewarding cell of a 5 x 5 grid (after Potjans et al. 2009).

    One input per cell says where the agent is, and the largest output moves it, unless a wall is in
    the way. Reaching the goal, which is drawn for each life, begins a new trial on a random other
    cell, and shows a reward of 10 there. Fitness is the number of goals reached. Success is one
    for every 8 steps, where the shortest ways average 3.3. The figures are our choice.
    """

    name = "gridworld"
    settings: GridworldSettings
    outputs = WAYS
    baselines: ClassVar = {"non-learning": Wander}

    def declare(self) -> None:
        self.cell, self.goal, self.reward, self.goals = state(), state(), state(), state()

    def inputs(self) -> list[Input]:
        return [*(Signal(name=f"cell_{x}_{y}") for x, y in PLACES.T), Signal(name="reward")]

    def reset(self) -> None:
        self.goal = floor(self.clock.uniform("goal", 0, SIDE**2))
        self._move_off_goal("first start")

    def _move_off_goal(self, stream: str) -> None:
        self.cell = (self.goal + floor(self.clock.uniform(stream, 1, SIDE**2))) % SIDE**2

    def sense(self, pose: Pose) -> Value:
        return concatenate([one_hot(self.cell, SIDE**2), self.reward])

    def advance(self, step: Step) -> Value:
        place = stack([floor(self.cell / SIDE), self.cell % SIDE])
        x, y = clip(place + MOVES @ strongest(step.command, self.clock), 0, SIDE - 1)
        self.cell, self.reward = SIDE * x + y, as_value(0)
        when(self.cell == self.goal, self._next_trial)
        return self.out_of_time(self.settings.steps)

    def _next_trial(self) -> None:
        self.goals, self.reward = self.goals + 1, as_value(REWARD)
        self.event = as_value(int(Event.NEW_TRIAL))
        self._move_off_goal("start")

    def outcomes(self) -> dict[str, Value]:
        return {"fitness": self.goals, "success": 8 * self.goals >= self.settings.steps}
