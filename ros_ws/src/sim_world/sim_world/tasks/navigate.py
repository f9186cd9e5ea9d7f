"""Driving to a goal, on maps or in generated worlds."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from neuromod_core import guidance
from neuromod_core.interface import (
    Drive,
    Guidance,
    Input,
    Interface,
    last_command_pair,
    sector_pair,
)
from neuromod_core.lanes import Value, as_value, clip, hypot, maximum, minimum, state, where
from neuromod_core.lanes.value import count
from neuromod_core.settings import Figure, Settings, Span, within
from neuromod_core.virtual import Pose
from sim_world.maps import generators
from sim_world.maps.courses import Course, Courses, Rules, Site, Terrain
from sim_world.maps.files import files_of_map, find_maps, load_map
from sim_world.odometry import Odometry
from sim_world.scene import Discs, Marker, Shape
from sim_world.task import STANDARD_PERIOD_S, Step, TaskSettings, WheeledTask
from sim_world.vector_field import VectorField

Coordinate = Annotated[float, Field(ge=-1e5, le=1e5)]
Generator = Literal["rooms", "corridors", "clutter", "caves", "pillars"]
FAR_M = 3
GOAL_COLOUR, PATH_COLOUR = "#2e9e5b", "#9ccfb0"
_NOT_OF_LAYOUT = ("guidance", "lookahead_m", "drift", "fix_every_s", "practice")


class Practice(Settings):
    """How training episodes differ from those that validate and test."""

    margin_m: float = Field(0, ge=0, le=1)
    """Each one thickens the walls by up to this, so that a controller keeps clear of them."""
    patience_s: float | None = Field(None, gt=0)
    """One ends after this long without progress."""


class CourseSettings(TaskSettings):
    maps: tuple[str, ...] | None = None
    """Map files, folders or globs: one or a list. Null for generated worlds."""
    worlds: int = Field(128, ge=1, le=4096)
    """Generated for training. Validation and tests each get a quarter as many of their own."""
    start: tuple[Coordinate, Coordinate, float] | None = None
    """x, y and heading in the map's frame, in metres and radians; null to draw them."""
    goal: tuple[Coordinate, Coordinate] | None = None
    """x and y in the map's frame; null to draw a goal that can be reached."""
    route_m: Annotated[Figure, within(0.1, 200)] = Span(2, 10)
    """The length of drawn routes, where the map has room."""
    guidance: Literal["goal", "path"] = "path"
    """Whether the controller is shown the goal, or a point ahead on a planned path."""
    lookahead_m: float = Field(0.6, gt=0, le=100)
    """How far ahead on the path that point is."""
    sectors: int = Field(24, ge=4, le=120, multiple_of=2)
    """Into how many the lidar's view is cut."""
    reach_m: float = Field(1.2, gt=0, le=30)
    """How far from the robot's rim they see."""
    obstacles: int = Field(2, ge=0, le=16)
    """Up to this many discs stand on the path, and are not on the map."""
    drift: float = Field(0.03, ge=0, le=1)
    """Odometry errs by up to this share of distance and of turning, and radians per metre."""
    fix_every_s: float | None = Field(10, gt=0)
    """How often a localiser corrects the odometry; null for never."""
    practice: Practice = Practice.model_construct()

    def files(self) -> list[Path]:
        """Return every file that the task reads."""
        return [file for path in find_maps(self.maps or ()) for file in files_of_map(path)]

    def site(self, path: Path) -> Site:
        return Site(str(path), load_map(path), self.start, self.goal)

    def generate(self, number: int, radius_m: float) -> Site:
        raise NotImplementedError


class NavigateSettings(CourseSettings):
    generators: tuple[Generator, ...] = Field(get_args(Generator), min_length=1)
    """The kinds of generated world, which come in turn."""
    tolerance_m: float = Field(0.25, gt=0, le=100)
    """Within this distance, the goal is reached."""

    def generate(self, number: int, radius_m: float) -> Site:
        kind = self.generators[number % len(self.generators)]
        grid = generators.indoors(kind, np.random.default_rng(number), radius_m)
        return Site(f"generated world {number}", grid, self.start, self.goal)


def _stamps(files: list[Path]) -> tuple[Any, ...]:
    return tuple((file, file.is_file() and file.stat().st_mtime_ns) for file in files)


@lru_cache(maxsize=1)
def _courses(settings: CourseSettings, rules: Rules, stamps: tuple[Any, ...]) -> Courses:
    """Tasks are made again and again, and share this. `stamps` change with the files."""
    if settings.maps:
        return Courses.on([settings.site(path) for path in find_maps(settings.maps)], rules)
    return Courses.generated(lambda n: settings.generate(n, rules.radius_m), settings.worlds, rules)


class Navigate(WheeledTask):
    """Reach a goal on a map, or in generated rooms, corridors and clutter, touching nothing.

    Inputs are lidar sectors, the bearing of the goal or of a point ahead on the planned path, the
    distance to go, and the last command. A touch ends the episode. So does the time limit: 30 s
    more than the path takes at a third of the top speed.

    Fitness is 0 unless the goal is reached, and then the time that the path takes at top speed
    over the time taken, up to 1. Lengths are in metres.
    """

    name = "navigate"
    settings: NavigateSettings
    usual_experiment: ClassVar[str] = "navigate-turtlebot3"
    baselines: ClassVar = {"vector-field": VectorField}
    is_open: ClassVar[bool] = False  # whether there is floor beyond a map's edge

    def declare(self) -> None:
        settings, robot = self.settings, self.robot
        sight_m = settings.reach_m + robot.radius_m
        rules = Rules(
            robot.radius_m,
            robot.half_width_m,
            sight_m,
            settings.route_m,
            settings.obstacles,
            self.is_open,
        )
        layout = settings.model_copy(update=dict.fromkeys(_NOT_OF_LAYOUT))
        self.courses = _courses(layout, rules, _stamps(settings.files()))
        self.guidance = Guidance(
            mode=settings.guidance,
            lookahead_m=settings.lookahead_m,
            tolerance_m=self.tolerance_m,
            far_m=FAR_M,
        )
        fix_every = math.ceil((settings.fix_every_s or 0) / self.period_s - 1e-6)
        self.odometry = Odometry(self.clock, settings.drift, fix_every)
        self.row, self.goal = state(self.courses.row_length), state(2)
        self.margin_m, self.patience = state(), state()
        self.done_m, self.least_left_m, self.stalled = state(), state(), state()
        self.travelled_m, self.reversed_m = state(), state()
        self.last_turn_radps, self.jerked_radps = state(), state()
        self.touched, self.arrived = state(), state()

    @property
    def tolerance_m(self) -> float:
        return self.settings.tolerance_m

    @property
    def unit_m(self) -> float:
        return 1.0

    @property
    def period_s(self) -> float:
        """A step for each scan, and at most ten a second."""
        return max(STANDARD_PERIOD_S, 1 / self.robot.lidar.rate_hz if self.robot.lidar else 0)

    @property
    def speed_mps(self) -> float:
        return self.robot.max_speed_mps

    def drive(self) -> Drive:
        turn_radps = min(super().drive().turn_radps, self.robot.max_turn_radps)
        return Drive(speed_mps=self.speed_mps, turn_radps=turn_radps)

    def inputs(self) -> list[Input]:
        settings, lidar = self.settings, self.robot.lidar
        if lidar is None:
            sectors = [s for b in (10, 45, 90, 170) for s in self.sectors(b, 20, settings.reach_m)]
        else:
            width = lidar.field_of_view_deg / settings.sectors
            form = {"halving_m": settings.reach_m / 8, "single_ray": True}
            sectors = [
                sector
                for number in range(settings.sectors // 2)
                for sector in sector_pair((number + 0.5) * width, width, settings.reach_m, **form)
            ]
        return [*sectors, *guidance.GOAL_INPUTS, *last_command_pair()]

    def interface(self, *, brake: bool = True) -> Interface:
        return super().interface(brake=brake).model_copy(update={"guidance": self.guidance})

    def prepare(self, seeds: ArrayLike) -> None:
        self.courses.prepare(seeds)

    def route(self, seed: int) -> Any:
        """Return what the controller is sent to: rows of x and y, with the goal last."""
        path = self.courses.path(seed)
        return path if self.settings.guidance == "path" else path[-1:]

    @property
    def course(self) -> Course:
        return Course.of(self.row)

    @property
    def is_practice(self) -> Value:
        return count(self.clock.seed >> 30) == 0

    def reset(self) -> None:
        self.row = self.courses.row(self.clock.seed)
        course, practice = self.course, self.settings.practice
        self.goal = as_value([course.goal_x, course.goal_y])
        margin_m = self.clock.uniform("margin", 0, practice.margin_m)
        self.margin_m = where(self.is_practice, margin_m, 0)
        patience = (practice.patience_s or np.inf) / self.period_s
        self.patience, self.least_left_m = where(self.is_practice, patience, np.inf), as_value(1e9)
        self.odometry.reset()
        self.place(course.start_x, course.start_y, course.heading)

    def scene(self) -> list[Shape]:
        terrain = Terrain(self.courses, self.course, self.margin_m)
        return [terrain, self.course.obstacles] if self.settings.obstacles else [terrain]

    def markers(self) -> list[Marker]:
        goal = Marker("goal", GOAL_COLOUR, Discs(self.goal[:1], self.goal[1:], self.tolerance_m))
        if self.settings.guidance == "goal":
            return [goal]
        dots = [self._point_at(self.course.length_m * share) for share in np.linspace(0, 1, 32)]
        x, y = map(as_value, zip(*dots, strict=True))
        return [Marker("path", PATH_COLOUR, Discs(x, y, self.robot.radius_m / 5)), goal]

    def _point_at(self, metres: Value) -> tuple[Value, Value]:
        return self.courses.point_at(self.course, metres)

    def sense(self, pose: Pose) -> Value:
        pose = self.odometry.believed(pose)
        if self.settings.guidance == "goal":
            return guidance.towards(self.guidance, pose, *self.goal)
        self.done_m = guidance.progressed(self.guidance, pose, self._point_at, self.done_m)
        length_m = self.course.length_m
        return guidance.along(self.guidance, pose, self._point_at, self.done_m, length_m)

    def advance(self, step: Step) -> Value:
        before, pose, (speed, turn) = step.before, step.pose, step.command[:2]
        self.odometry.advance(before, pose)
        moved_m = hypot(pose.x - before.x, pose.y - before.y)
        self.travelled_m += moved_m
        self.reversed_m += where(speed < 0, moved_m, 0)
        self.jerked_radps += abs(turn - self.last_turn_radps)
        self.last_turn_radps = turn
        left_m = to_goal_m = hypot(self.goal[0] - pose.x, self.goal[1] - pose.y)
        if self.settings.guidance == "path":
            left_m = maximum(self.course.length_m - self.done_m, to_goal_m)
        is_progress = left_m < self.least_left_m - 0.1 * self.robot.radius_m
        self.least_left_m = where(is_progress, left_m, self.least_left_m)
        self.stalled = where(is_progress, 0, self.stalled + 1)
        self.touched = step.touching
        self.arrived = arrived = (to_goal_m <= self.tolerance_m) & ~step.touching
        return self.is_late(step) | step.touching | arrived | (self.stalled >= self.patience)

    def is_late(self, step: Step) -> Value:
        limit_s = 30 + self.course.length_m * (3 / self.speed_mps)
        return self.out_of_time(limit_s * (1 / self.period_s))

    def time_s(self) -> Value:
        return self.clock.step * self.period_s

    def pace(self) -> Value:
        """Return how well the time taken compares with the best that counts, from 0 to 1."""
        return minimum(self.course.length_m / (self.time_s() * self.speed_mps), 1)

    def score(self) -> Value:
        return self.pace()

    def outcomes(self) -> dict[str, Value]:
        length_m, steps = self.course.length_m, maximum(self.clock.step, 1)
        roughness = self.jerked_radps / (steps * self.drive().turn_radps)
        backwards = self.reversed_m / maximum(self.travelled_m, 1e-6)
        earned = 1 + 0.6 * self.pace() - 0.3 * roughness
        tried = 0.5 * clip(1 - self.least_left_m / length_m, 0, 1) - 0.5 * self.touched
        return {
            "fitness": self.arrived * self.score(),
            "shaped": where(self.arrived > 0, earned, tried) - 0.5 * backwards,
            "success": self.arrived,
            "collision": self.touched,
            "time_s": self.time_s(),
            "efficiency": self.arrived
            * length_m
            / maximum(self.travelled_m + self.tolerance_m, length_m),
            "smoothness": maximum(1 - roughness, 0),
        }
