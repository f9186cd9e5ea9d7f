"""A stream of events, in which the rare ones deserve the attention."""

from typing import ClassVar, Literal

from pydantic import Field

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, as_value, maximum, one_hot, state, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.choices import strongest
from sim_world.task import Step, Task, TaskSettings

EVENTS = ("object", "bump", "low_battery", "bright_light")
FREQUENT_CHANCE, RARE_CHANCE = 0.2, 0.005


class Habituate(Model):
    """Answer an event unless it has often come of late."""

    def declare(self) -> None:
        self.familiarity = state(len(EVENTS))

    def step(self, x: Value) -> Value:
        is_familiar = self.familiarity > FREQUENT_CHANCE / 4
        self.familiarity = 0.99 * self.familiarity + 0.01 * x + 1e-9
        return where(is_familiar, -1, x)


class AnswerAll(Model):
    """Answer every event, however often it comes."""

    def step(self, x: Value) -> Value:
        return x


class EventStreamSettings(TaskSettings):
    frequent: Literal["object", "bump", "low_battery", "bright_light"] | None = None
    """The event that comes often; with null, lives take each in turn."""
    steps: int = Field(5000, ge=1, le=1_000_000)
    """The length of a life."""


class EventStream(Task):
    """Answer rare events and get used to the frequent one (Krichmar 2012).

    One of four events comes with chance 0.2 a step, and each other with 0.005. An event is answered
    if the largest output on that step is its own behaviour. Fitness is the share of rare events
    answered, less that of the frequent one: about 0 without habituation, and 1 at best. Success is
    a fitness of 0.25. The numbers and the score are our choice.
    """

    name = "event-stream"
    settings: EventStreamSettings
    outputs = ("inspect", "follow_wall", "go_home", "hide")
    baselines: ClassVar = {"habituating": Habituate, "non-learning": AnswerAll}
    remembered = "frequent"

    def declare(self) -> None:
        self.frequent = state()
        self.came, self.answered = state(len(EVENTS)), state(len(EVENTS))

    def inputs(self) -> list[Input]:
        return [Signal(name=name) for name in EVENTS]

    def reset(self) -> None:
        named = self.settings.frequent
        self.frequent = as_value(EVENTS.index(named)) if named else self.clock.balanced(len(EVENTS))

    def _events(self) -> Value:
        chances = where(one_hot(self.frequent, len(EVENTS)), FREQUENT_CHANCE, RARE_CHANCE)
        return self.clock.uniform("events", 0, 1, (len(EVENTS),)) < chances

    def sense(self, pose: Pose) -> Value:
        return self._events()

    def advance(self, step: Step) -> Value:
        events = self._events()
        self.came += events
        self.answered += events & strongest(step.command, self.clock)
        return self.out_of_time(self.settings.steps)

    def outcomes(self) -> dict[str, Value]:
        is_frequent = one_hot(self.frequent, len(EVENTS))
        frequent, rare = (
            self.answered @ which / maximum(self.came @ which, 1)
            for which in (is_frequent, ~is_frequent)
        )
        fitness = rare - frequent
        return {"fitness": fitness, "success": fitness >= 0.25, "rare": rare, "frequent": frequent}
