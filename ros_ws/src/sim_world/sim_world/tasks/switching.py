"""A rising stimulus that suddenly gives way to its rival."""

from typing import ClassVar

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, stack, state, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.task import Step, Task

EARLIEST_SWITCH, SWITCH_TIMES, STEPS_AFTER, SILENT, FEW_STEPS = 28, 8, 40, 0.01, 6


class Follow(Model):
    """Pass the inputs on, which takes no time at all."""

    def step(self, x: Value) -> Value:
        return x


class Locked(Model):
    """Stay with the first winner."""

    def step(self, x: Value) -> Value:
        return stack([1, 0])


class Switching(Task):
    """Let go of one stimulus when its rival takes over (Heerebout and Phaf 2010).

    Input a rises from 0 to 1 over 28 to 35 steps. Then it is 0 and input b is 1, for 40 steps.
    The latency is the number of steps from the switch until output a stays below 0.01 and output b
    above it. Fitness is 40 less the latency, or 0 unless a was winning at the switch. Success is
    a latency of at most 6. The figures are our choice.
    """

    name = "switching"
    outputs = ("a", "b")
    baselines: ClassVar = {"locked": Locked, "optimal": Follow}

    def declare(self) -> None:
        self.switch_at, self.latency, self.a_led = state(), state(), state()

    def inputs(self) -> list[Input]:
        return [Signal(name="a"), Signal(name="b")]

    def reset(self) -> None:
        self.switch_at = EARLIEST_SWITCH + self.clock.balanced(SWITCH_TIMES)

    def sense(self, pose: Pose) -> Value:
        is_before = self.clock.step < self.switch_at
        return stack([is_before * (self.clock.step + 1) / self.switch_at, ~is_before])

    def advance(self, step: Step) -> Value:
        (a, b), since = step.command, self.clock.step - self.switch_at
        self.a_led = where(since < 0, (a >= SILENT) & (a > b), self.a_led > 0)
        unsettled = (since >= 0) & ((a >= SILENT) | (b < SILENT))
        self.latency = where(unsettled, since + 1, self.latency)
        return self.out_of_time(self.switch_at + STEPS_AFTER)

    def outcomes(self) -> dict[str, Value]:
        return {
            "fitness": self.a_led * (STEPS_AFTER - self.latency),
            "success": (self.a_led > 0) & (self.latency <= FEW_STEPS),
            "latency": self.latency,
        }
