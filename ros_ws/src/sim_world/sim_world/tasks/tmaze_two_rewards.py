"""The wheeled T-maze whose high and low rewards change places once in a life."""

from typing import ClassVar

from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, as_value, floor, sqrt, stack, state, when, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.policies import follow_wall
from sim_world.task import Step
from sim_world.tasks.tmaze_reward import HIGH, LOW
from sim_world.tasks.tmaze_reward_wheeled import SHAPING, GoalMaze

TRIALS, TRIAL_STEPS, REWARD_STEPS, JITTER, CONTACT_COST = 20, 180, 5, 3, 0.01
OPTIMUM = TRIALS * HIGH - 1.5 * (HIGH - LOW)  # half a miss at the start, and one at the switch


class AlwaysLeft(Model):
    """Follow the left wall in every trial."""

    def declare(self) -> None:
        self.goes_right = state()

    def step(self, x: Value) -> Value:
        left, right, ahead = self.named_inputs(x, "near_left_67.5", "near_right_67.5", "near_front")
        beside = sqrt(where(self.goes_right > 0, right, left)) - 0.25
        return follow_wall(sqrt(ahead), beside, 1 - 2 * self.goes_right, 0.3)


class StayOrSwitch(AlwaysLeft):
    """Follow the same wall after a high reward, and the other after a low one."""

    def declare(self) -> None:
        super().declare()
        self.was_low = state()

    def step(self, x: Value) -> Value:
        end, reward = self.named_inputs(x, "end", "reward")
        self.was_low = where(end > 0.5, reward < (HIGH + LOW) / 2, self.was_low)
        return super().step(x)

    def reset_trial(self) -> None:
        self.goes_right, self.was_low = abs(self.goes_right - self.was_low), as_value(0)


class TwoRewards(GoalMaze):
    """Drive to the end that pays more, and change over when the rewards do (Dürr et al. 2008).

    A life has 20 trials of up to 180 steps. Entering an end shows its reward, 1 or 0.2, for 5 steps
    and ends the trial. The rewards swap at trial 10 ± 3. A step against a wall costs 0.01. Fitness
    is the total: 12 without learning, and 18.8 at best. Success is 90% of that. Searches also get
    0.1 times the share of the way to either end. The numbers are our choice.
    """

    name = "tmaze-two-rewards"
    baselines: ClassVar = {"stay-or-switch": StayOrSwitch, "non-learning": AlwaysLeft}

    def declare(self) -> None:
        super().declare()
        self.switch_at, self.reward, self.steps_rewarded = state(), state(), state()
        self.rewards, self.contacts = state(TRIALS), state()

    def inputs(self) -> list[Input]:
        return [*self._four_sectors(), Signal(name="end"), Signal(name="reward")]

    def reset(self) -> None:
        self.goal_x = 1 - 2 * self.clock.balanced(2)
        self.switch_at = TRIALS // 2 + floor(self.clock.uniform("switch", -JITTER, JITTER + 1))
        self._start_trial()

    def sense(self, pose: Pose) -> Value:
        return stack([self.reward > 0, self.reward])

    def advance(self, step: Step) -> Value:
        self.steps_in_trial += 1
        self.steps_rewarded += self.reward > 0
        self.contacts += step.touching
        arrives = (self.reward == 0) & self._in_an_end(step.pose)
        self.reward = where(arrives, where(self._on_goal(step.pose), HIGH, LOW), self.reward)
        is_late = (self.reward == 0) & (self.steps_in_trial >= TRIAL_STEPS)
        when(is_late | (self.steps_rewarded == REWARD_STEPS), lambda: self._end_trial(step.pose))
        return self.trial == TRIALS

    def _end_trial(self, pose: Pose) -> None:
        self.rewards = where(self.trial == range(TRIALS), self.reward, self.rewards)
        way = self._share_of_way(pose._replace(x=abs(pose.x) * self.goal_x))
        self.approach += where(self.reward > 0, 1, way)
        self.reward = self.steps_rewarded = as_value(0)
        self.trial += 1
        self.goal_x *= where(self.trial == self.switch_at, -1, 1)
        self._start_trial()

    def outcomes(self) -> dict[str, Value]:
        fitness = self.rewards.sum() - CONTACT_COST * self.contacts
        return {
            "fitness": fitness,
            "success": fitness >= 0.9 * OPTIMUM,
            "shaped": fitness + SHAPING * self.approach,
            "contacts": self.contacts,
            "trials": self.rewards,
        }
