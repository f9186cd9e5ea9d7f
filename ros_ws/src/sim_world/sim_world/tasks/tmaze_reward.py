"""The discrete T-maze whose high reward moves during life (after Soltoggio et al. 2008)."""

from typing import ClassVar, Literal

from pydantic import Field

from neuromod_core.chain import Event
from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Like, Value, as_value, floor, stack, state, when, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.task import Step, Task, TaskSettings

HIGH, LOW, CRASH, LOST = 1.0, 0.2, 0.4, 0.3
STEPS_PER_POSITION, BLOCK, JITTER, NOISE = 3, 50, 15, 0.01


class RewardMazeSettings(TaskSettings):
    maze: Literal["single", "double"] = "single"
    """single: one junction, 2 ends, 100 trials. double: two junctions, 4 ends, 200 trials."""
    homing: bool = False
    """After the reward, the agent must also find its way back."""
    stretchy: bool = False
    """Each corridor lasts 1 to 3 positions, which defeats counting steps."""
    trials: int | None = Field(None, ge=1, le=10_000)
    """Trials in a life; null means a block for each end."""
    block: int = Field(BLOCK, ge=1, le=10_000)
    """The high reward moves after about this many trials."""
    jitter: int = Field(JITTER, ge=0)
    """It moves up to this many trials early or late, and never by half a block."""
    per_trial: bool = False
    """Also report each trial's reward and crash, which novelty search can use as behaviour."""


class OneEnd(Model):
    """Always visit the same end, and come back from it."""

    def declare(self) -> None:
        self.turns = state(2)  # the turns to the end, 0 for left and 1 for right
        self.passed, self.returning, self.depth = state(), state(), state()
        self.was_junction, self.was_end = state(), state()

    def learn(self, arrived: Value, reward: Value) -> None:
        """Choose the turns of later trials."""

    def step(self, x: Value) -> Value:
        junction, home, end = self.named_inputs(x, "junction", "home", "end") > 0.5
        self.passed = where(home, 0, self.passed + ((self.was_junction > 0) & ~junction))
        self.returning = where(home, 0, where(end, 1, self.returning))
        self.depth = where(end, self.passed, self.depth)
        self.learn(end & (self.was_end == 0), self.named_inputs(x, "reward")[0])
        self.was_junction, self.was_end = junction, end
        which = where(self.returning > 0, 2 * self.depth - 1 - self.passed, self.passed)
        right = where(which == 0, self.turns[0], self.turns[1])
        return stack([junction * (2 * right - 1) * (1 - 2 * self.returning)])


class StayOrShift(OneEnd):
    """The optimum: stay after a high reward, and try the next end after a low one."""

    def declare(self) -> None:
        super().declare()
        self.shift = state()

    def learn(self, arrived: Value, reward: Value) -> None:
        self.shift = where(arrived, reward < (HIGH + LOW) / 2, self.shift)

    def reset_trial(self) -> None:
        first, second = self.turns
        self.turns = where(self.shift > 0, stack([1 - first, abs(second - first)]), self.turns)


class NoWayHome(OneEnd):
    """Without memory: turn left at every junction."""

    def step(self, x: Value) -> Value:
        return -(self.named_inputs(x, "junction") > 0.5)


class RewardMaze(Task):
    """Find which end of a discrete maze pays most, and notice when that changes.

    A trial passes home, corridors and junctions to an end, three steps at each; the output on the
    third turns left (below -1/3), right (above 1/3) or goes straight. One end pays 1, the others
    0.2, and the high reward moves every 50 ± 15 trials. A crash costs 0.4, a wrong way home 0.3.
    Fitness is the life's total. Success is a life that earns 90% of the optimum's mean.
    """

    name = "tmaze-reward"
    settings: RewardMazeSettings
    outputs = ("turn",)
    remembered = "high_end"
    baselines: ClassVar = {"optimal": StayOrShift, "non-learning": OneEnd, "memoryless": NoWayHome}

    def declare(self) -> None:
        self.junctions = 1 if self.settings.maze == "single" else 2
        self.ends = 2**self.junctions
        self.trials = self.settings.trials or self.settings.block * self.ends
        self.end_position = 2 * self.junctions + 2  # home is 0, and corridors are odd
        self.position, self.steps_here, self.repeats = state(), state(), state()
        self.path = state()  # the turns taken, as binary digits, 1 for right; undone going home
        self.trial, self.switch_at, self.high_end = state(), state(), state()
        self.score, self.crashes, self.highs = state(), state(), state()
        self.record = state(2, self.trials if self.settings.per_trial else 0)

    def inputs(self) -> list[Input]:
        return [Signal(name=name) for name in ("bias", "junction", "home", "end", "reward")]

    def reset(self) -> None:
        self.high_end = self.clock.balanced(self.ends)
        self._schedule_switch(self.settings.block)

    def _schedule_switch(self, near: Like) -> None:
        jitter = min(self.settings.jitter, (self.settings.block - 1) // 2)
        trial = near + floor(self.clock.uniform("switch", -jitter, jitter + 1))
        self.switch_at = where(as_value(near) < self.trials, trial, -1)

    def _place_kinds(self) -> tuple[Value, Value, Value]:
        """Return masks: at a junction, at home, at the end."""
        home, end = self.position == 0, self.position == self.end_position
        return (self.position % 2 == 0) & ~home & ~end, home, end

    def _reward(self) -> Value:
        return where(self.path == self.high_end, HIGH, LOW)

    def sense(self, pose: Pose) -> Value:
        junction, home, end = self._place_kinds()
        signals = stack([1, junction, home, end, end * self._reward()])
        return signals + self.clock.uniform("input noise", -NOISE, NOISE, (5,))

    def advance(self, step: Step) -> Value:
        self.steps_here += 1
        when(self.steps_here == STEPS_PER_POSITION, lambda: self._act(step.command[0]))
        return self.trial == self.trials

    def _act(self, output: Value) -> None:
        junction, home, end = self._place_kinds()
        turns, right = abs(output) > 1 / 3, output > 0
        outward = self.position < self.end_position
        crashed = ~home & ~end & (turns ^ junction)
        lost = junction & turns & ~outward & (self.path % 2 == right)
        self.score += end * self._reward() - CRASH * crashed - LOST * lost
        self.highs += end & (self.path == self.high_end)
        self.crashes += crashed | lost
        this_trial = self.trial == range(self.record.shape[1])
        self.record += stack([end * self._reward(), crashed | lost])[:, None] * this_trial
        turned = where(outward, 2 * self.path + right, floor(self.path / 2))
        self.path = where(junction, turned, self.path)
        last = self.end_position + (2 * self.junctions + 1 if self.settings.homing else 0)
        moves = self.repeats == 0
        ended = crashed | lost | (moves & (self.position == last))
        self.position, self.steps_here = self.position + moves, as_value(0)
        if self.settings.stretchy:
            extra = floor(self.clock.uniform("corridor length", 0, 3)) * (self.position % 2)
            self.repeats = where(moves, extra, self.repeats - 1)
        when(ended, self._next_trial)

    def _next_trial(self) -> None:
        self.position = self.path = self.repeats = as_value(0)
        self.trial, self.event = self.trial + 1, as_value(int(Event.NEW_TRIAL))
        when(self.trial == self.switch_at, self._move_reward)

    def _move_reward(self) -> None:
        other = floor(self.clock.uniform("next high end", 1, self.ends))
        self.high_end = (self.high_end + other) % self.ends
        block = self.settings.block
        self._schedule_switch(block * (floor(self.trial / block + 0.5) + 1))

    def outcomes(self) -> dict[str, Value]:
        misses = (self.ends - 1) / 2 + (self.trials - 1) // self.settings.block * self.ends / 2
        optimum = self.trials * HIGH - misses * (HIGH - LOW)
        per_trial = dict(zip(("trial_rewards", "trial_crashes"), self.record, strict=True))
        return {
            "fitness": self.score,
            "success": self.score >= 0.9 * optimum,
            "high_rewards": self.highs,
            "crashes": self.crashes,
        } | (per_trial if self.settings.per_trial else {})
