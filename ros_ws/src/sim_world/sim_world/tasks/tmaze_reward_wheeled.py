"""The wheeled T-maze in which a goal must be found once and then remembered."""

import math
from typing import ClassVar, Literal

from neuromod_core.chain import Event
from neuromod_core.interface import Input, Sector, Signal
from neuromod_core.lanes import Value, as_value, clip, maximum, minimum, sqrt, state, when, where
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from sim_world.policies import follow_wall
from sim_world.scene import Box, Marker, Room, Shape
from sim_world.task import Step, TaskSettings, WheeledTask

TRIALS, EPOCHS, ZONE, SHAPING = 5, 4, 8, 0.1
HALF_WIDTH, START_Y, BAR_BOTTOM, BAR_MIDDLE, BAR_TOP = 6, 5, 30, 36, 42
BAR_END, CROSS_MIDDLE, CROSS_END, CROSS_BOTTOM, CROSS_TOP = 24, 30, 36, 12, 60


class FollowLeftWall(Model):
    """Follow the left wall and stop on the goal, learning nothing from trial to trial."""

    def step(self, x: Value) -> Value:
        beside, ahead, floor = self.named_inputs(x, "near_left_67.5", "near_front", "floor")
        return where(floor > 0.5, 0, follow_wall(sqrt(ahead), sqrt(beside) - 0.25, 1, 0.3))


class GoalMaze(WheeledTask):
    """Trials in a T-maze with a zone at each end, one of which is the goal."""

    remembered = "goal_x"
    is_double = False

    def declare(self) -> None:
        self.goal_x, self.goal_y = state(), state()  # which side, ±1; y only in the double maze
        self.trial, self.steps_in_trial = state(), state()
        self.approach = state()

    def _four_sectors(self) -> list[Sector]:
        left, right = self.sectors(67.5, 45, 5)
        front, back = (
            Sector(name=f"near_{name}", bearing_deg=bearing, width_deg=30, reach_m=left.reach_m)
            for name, bearing in (("front", 0), ("back", 180))
        )
        return [left, right, front, back]

    def _start_trial(self) -> None:
        heading = math.pi / 2 + math.radians(10) * self.clock.uniform("start heading")
        self.place(self.clock.uniform("start"), START_Y, heading, Event.NEW_TRIAL)
        self.steps_in_trial = as_value(0)

    def scene(self) -> list[Shape]:
        if not self.is_double:
            room: list[Shape] = [Room(-BAR_END, 0, BAR_END, BAR_TOP)]
        else:
            room = [
                Room(-CROSS_END, 0, CROSS_END, CROSS_TOP),
                Box(-BAR_END, BAR_TOP, BAR_END, CROSS_TOP),
                Box(-CROSS_END, 0, -BAR_END, CROSS_BOTTOM),
                Box(BAR_END, 0, CROSS_END, CROSS_BOTTOM),
            ]
        beside_stem = [
            Box(-BAR_END, 0, -HALF_WIDTH, BAR_BOTTOM),
            Box(HALF_WIDTH, 0, BAR_END, BAR_BOTTOM),
        ]
        return [*room, *beside_stem]

    def markers(self) -> list[Marker]:
        x, y, half_x, half_y = BAR_END - ZONE / 2, as_value(BAR_MIDDLE), ZONE / 2, float(HALF_WIDTH)
        if self.is_double:
            x, half_x, half_y = CROSS_MIDDLE, half_y, half_x
            y += self.goal_y * (CROSS_TOP - BAR_MIDDLE - ZONE / 2)
        middle = self.goal_x * x
        return [
            Marker("goal", "#222222", Box(middle - half_x, y - half_y, middle + half_x, y + half_y))
        ]

    def _in_an_end(self, pose: Pose) -> Value:
        if not self.is_double:
            return abs(pose.x) > BAR_END - ZONE
        return (abs(pose.x) > BAR_END) & (abs(pose.y - BAR_MIDDLE) > CROSS_TOP - BAR_MIDDLE - ZONE)

    def _on_goal(self, pose: Pose) -> Value:
        on_goal = self._in_an_end(pose) & (pose.x * self.goal_x > 0)
        return on_goal & ((pose.y - BAR_MIDDLE) * self.goal_y > 0) if self.is_double else on_goal

    def _share_of_way(self, pose: Pose) -> Value:
        stem = BAR_MIDDLE - START_Y
        bar = CROSS_MIDDLE if self.is_double else BAR_END - ZONE
        cross = CROSS_TOP - BAR_MIDDLE - ZONE if self.is_double else 0
        towards = pose.x * self.goal_x
        last_leg = where(towards > BAR_END, minimum((pose.y - BAR_MIDDLE) * self.goal_y, cross), 0)
        beyond_stem = stem + minimum(towards, bar) + last_leg
        covered = where(abs(pose.x) > HALF_WIDTH, beyond_stem, minimum(pose.y - START_Y, stem))
        return clip(covered / (stem + bar + cross), 0, 1)


class WheeledRewardSettings(TaskSettings):
    maze: Literal["single", "double"] = "single"
    """single: 2 ends, trials of 360 and 180 steps. double: 4 ends, trials of 900 and 300."""


class WheeledRewardMaze(GoalMaze):
    """Find the black goal in a long first trial, then go straight to it (Blynel and Floreano 2003).

    An episode is one epoch of five trials, between which the controller is not reset. A trial
    scores if it ends on the goal; after the first, entering any other end stops it. Fitness is four
    times the epoch's score, to match the source's four epochs: 20 at best, and 12 (single) or 8
    (double) without learning. Success is scoring in all five trials. Searches also get 0.1 times
    the share of the way to the goal. The geometry is our choice, and an input is the nearer of two
    neighbouring sensors, not their mean.
    """

    name = "tmaze-reward-wheeled"
    settings: WheeledRewardSettings
    baselines: ClassVar = {"non-learning": FollowLeftWall}

    def declare(self) -> None:
        super().declare()
        self.is_double = self.settings.maze == "double"
        self.wins = state(TRIALS)

    def inputs(self) -> list[Input]:
        return [*self._four_sectors(), Signal(name="floor")]

    def reset(self) -> None:
        self.goal_x = 1 - 2 * self.clock.balanced(2)
        self.goal_y = where(self.clock.balanced(4) < 2, 1, -1)
        self._start_trial()

    def sense(self, pose: Pose) -> Value:
        return self._on_goal(pose)

    def advance(self, step: Step) -> Value:
        first, later = (900, 300) if self.is_double else (360, 180)
        self.steps_in_trial += 1
        poisoned = (self.trial > 0) & self._in_an_end(step.pose) & ~self._on_goal(step.pose)
        out_of_time = self.steps_in_trial >= where(self.trial == 0, first, later)
        when(poisoned | out_of_time, lambda: self._end_trial(step.pose))
        return self.trial == TRIALS

    def _end_trial(self, pose: Pose) -> None:
        self.wins = maximum(self.wins, self._on_goal(pose) & (self.trial == range(TRIALS)))
        self.approach += self._share_of_way(pose)
        self.trial += 1
        self._start_trial()

    def outcomes(self) -> dict[str, Value]:
        fitness = EPOCHS * self.wins.sum()
        return {
            "fitness": fitness,
            "success": self.wins.all(),
            "shaped": fitness + EPOCHS * SHAPING * self.approach,
            "trials": self.wins,
        }
