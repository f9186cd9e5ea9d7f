"""Learn what the actions do while nothing is at stake, then hunt with them."""

from typing import ClassVar

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import (
    Value,
    choose,
    concatenate,
    floor,
    one_hot,
    stack,
    state,
    where,
    wrap,
)
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.choices import MOVES, WAYS, shuffled, strongest
from sim_world.task import Step, Task

SIDE, PRACTICE_STEPS, HUNT_STEPS, ENOUGH_CATCHES = 11, 40, 60, 6


class LearnThenChase(Model):
    """Note where each action led, and take one that leads towards the prey."""

    def declare(self) -> None:
        self.leads = state(4, 4)  # [action, way]

    def step(self, x: Value) -> Value:
        did, moved, prey = x.reshape(3, 4)
        self.leads = where(did[:, None] > 0, moved, self.leads)
        return self.leads @ prey


class AssumeUnshuffled(Model):
    """Chase the prey as if the actions were east, north, west and south."""

    def step(self, x: Value) -> Value:
        return x[8:]


class ShuffledActions(Task):
    """Find out what four actions do in an unscored phase, then chase prey (Arnold 2011).

    The world is a torus of 11 x 11 cells, and the moves are shuffled for each life. For 40 steps
    the actions are random; the inputs show the last one and where it led. For 60 more the largest
    output chooses, and the inputs also show the way to the prey, which reappears when caught.
    Fitness is the number of catches, about 11 at best; success is 6. The numbers are our choice.
    """

    name = "shuffled-actions"
    outputs = tuple(f"action_{number}" for number in range(4))
    baselines: ClassVar = {"learning": LearnThenChase, "non-learning": AssumeUnshuffled}

    def declare(self) -> None:
        self.ways = state(4)  # where each action leads
        self.did, self.moved = state(4), state(4)
        self.to_prey, self.catches = state(2), state()

    def inputs(self) -> list[Input]:
        seen = (f"{what}_{way}" for what in ("moved", "prey") for way in WAYS)
        return [Signal(name=name) for name in (*(f"did_{number}" for number in range(4)), *seen)]

    def reset(self) -> None:
        self.ways = shuffled(self.clock, "moves", 4)
        self.to_prey = self._elsewhere()

    def _elsewhere(self) -> Value:
        """Return the offset of any cell but the hunter's own."""
        cell = floor(self.clock.uniform("prey", 1, SIDE * SIDE))
        return wrap(stack([cell, floor(cell / SIDE)]), SIDE)

    @property
    def _is_hunting(self) -> Value:
        return self.clock.step >= PRACTICE_STEPS

    def sense(self, pose: Pose) -> Value:
        return concatenate([self.did, self.moved, self._is_hunting & (MOVES.T @ self.to_prey > 0)])

    def advance(self, step: Step) -> Value:
        at_random = one_hot(floor(self.clock.uniform("practice", 0, 4)), 4)
        self.did = where(self._is_hunting, strongest(step.command, self.clock), at_random)
        way = self.ways @ self.did
        self.moved = one_hot(way, 4)
        to_prey = wrap(self.to_prey - self._is_hunting * choose(way, list(MOVES.T)), SIDE)
        caught = (to_prey == 0).all()
        self.catches += caught
        self.to_prey = where(caught, self._elsewhere(), to_prey)
        return self.out_of_time(PRACTICE_STEPS + HUNT_STEPS)

    def outcomes(self) -> dict[str, Value]:
        return {"fitness": self.catches, "success": self.catches >= ENOUGH_CATCHES}
