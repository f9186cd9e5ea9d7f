"""The BARN challenge."""

import csv
import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.lanes import Value, as_value, clip, hypot, minimum, state, where
from neuromod_core.settings import Figure, Span, plain_key, within
from sim_world.maps import generators
from sim_world.maps.courses import Site
from sim_world.maps.generators import BARN_GOAL, BARN_START
from sim_world.task import Step
from sim_world.tasks.navigate import CourseSettings, Navigate

GOAL_RADIUS_M, LIMIT_S, CLOCK_STARTS_M, OPTIMAL_SPEED_MPS = 1.0, 100, 0.1, 2.0
TABLE = "worlds.csv"
_COLUMNS = ("start_x", "start_y", "start_yaw", "goal_x", "goal_y", "optimal_path_length")
_ARENA = (-8, -2, 4, 16)  # a map within these bounds is taken for one of BARN's own


class BarnSettings(CourseSettings):
    worlds: int = Field(448, ge=1, le=4096)
    """Generated for training. Validation and tests each get a quarter as many of their own."""
    fill: Annotated[Figure, within(0, 0.4)] = Span(0.15, 0.3)
    """The share of cells that the automaton starts with; by default, BARN's own range."""
    spread_m: float = Field(0, ge=0, le=1.5)
    """In training on generated worlds, start and goal move up to this far to either side."""
    route_m: Annotated[Figure, within(0.1, 200)] = Span(8, 12)
    """The length of drawn routes, on maps that are not BARN's own."""
    guidance: Literal["goal", "path"] = "goal"
    """BARN gives the robot no map, so path is against its rules."""
    lookahead_m: float = Field(0.85, gt=0, le=100)
    """How far ahead on the path the point is that the controller is shown."""
    sectors: int = Field(30, ge=4, le=120, multiple_of=2)
    """Into how many the lidar's view is cut."""
    reach_m: float = Field(2.7, gt=0, le=30)
    """How far from the robot's rim they see."""
    obstacles: int = Field(0, ge=0, le=16)
    """Up to this many discs stand on the path, and are not on the map."""
    drift: float = Field(0, ge=0, le=1)
    """Odometry errs by up to this share of distance and of turning, and radians per metre."""

    def files(self) -> list[Path]:
        files = super().files()
        return files + sorted(t for t in {file.with_name(TABLE) for file in files} if t.is_file())

    def site(self, path: Path) -> Site:
        site = super().site(path)
        if self.start or self.goal:
            return site
        if row := _listed(path):
            return site._replace(start=row[:3], goal=row[3:5], optimal_m=row[5])
        (x, y, _), (left, bottom, right, top) = BARN_START, site.grid.extent
        is_inside = (
            _ARENA[0] < left < x < right < _ARENA[2] and _ARENA[1] < bottom < y < top < _ARENA[3]
        )
        return site._replace(start=BARN_START, goal=BARN_GOAL) if is_inside else site

    def generate(self, number: int, radius_m: float) -> Site:
        grid = generators.barn(np.random.default_rng(number), self.fill)
        start, goal = self.start or BARN_START, self.goal or BARN_GOAL
        return Site(f"generated world {number}", grid, start, goal)


def _listed(path: Path) -> tuple[float, ...] | None:
    """Return the row of the table beside a map whose index is the number that ends its name."""
    table, index = path.with_name(TABLE), re.search(r"\d+$", path.stem)
    if index is None or not table.is_file():
        return None
    return _read_table(table, table.stat().st_mtime_ns).get(int(index[0]))


@lru_cache(maxsize=4)
def _read_table(table: Path, changed_ns: int) -> dict[int, tuple[float, ...]]:
    try:
        with table.open(encoding="utf-8-sig", newline="") as file:
            header, *lines = filter(lambda line: "".join(line).strip(), csv.reader(file))
        rows = [dict(zip(map(plain_key, header), line, strict=True)) for line in lines]
        found = {int(row["index"]): tuple(float(row[key]) for key in _COLUMNS) for row in rows}
        if not all(abs(sum(row)) < math.inf and row[-1] > 0 for row in found.values()):
            raise ValueError
    except (OSError, ValueError, KeyError, csv.Error):
        raise InputError(
            f"{table}: should be UTF-8 text with a number in each of the columns "
            f"index,{','.join(_COLUMNS)}; correct it"
        ) from None
    return found


class Barn(Navigate):
    """Cross dense clutter at speed without a map, by the rules of the BARN challenge.

    Success is coming within 1 m of the goal in under 100 s, touching nothing. The clock starts once
    the robot has moved 0.1 m. With T the time taken and OT the optimal length over 2 m/s, fitness
    is the challenge's score, success OT / clip(T, 2 OT, 8 OT), and so at most 0.5.

    Beyond a map is open floor. Starts, goals and optimal lengths come from a worlds.csv beside
    the maps. Without one, the optimal length is that of our planner's path.
    """

    name = "barn"
    settings: BarnSettings  # type: ignore[assignment]
    usual_experiment: ClassVar[str] = "barn-jackal"
    is_open: ClassVar[bool] = True

    def declare(self) -> None:
        super().declare()
        self.timed = state()  # steps since the clock started

    @property
    def tolerance_m(self) -> float:
        return GOAL_RADIUS_M

    def reset(self) -> None:
        super().reset()
        settings, (x, y, heading) = self.settings, self.placement
        if settings.spread_m and not (settings.maps or settings.start or settings.goal):
            shift = where(self.is_practice, self.clock.uniform("spread", shape=(3,)), 0)
            self.place(x + shift[0] * settings.spread_m, y, heading + 0.5 * shift[1])
            if settings.guidance == "goal":
                self.goal += shift[2] * [settings.spread_m, 0]

    def is_late(self, step: Step) -> Value:
        from_start_m = hypot(step.pose.x - self.placement[0], step.pose.y - self.placement[1])
        self.timed += (self.timed > 0) | (from_start_m >= CLOCK_STARTS_M)
        steps = round(LIMIT_S / self.period_s) - 1  # the last to end within the limit
        return (self.timed >= steps) | (self.clock.step - self.timed >= steps)

    def time_s(self) -> Value:
        return self.timed * self.period_s

    def pace(self) -> Value:
        return minimum(1.8 * self._optimal_s() / (self.time_s() + 1e-6), 1)

    def score(self) -> Value:
        optimal_s = self._optimal_s()
        return optimal_s / clip(self.time_s(), 2 * optimal_s, 8 * optimal_s)

    def _optimal_s(self) -> Value:
        return as_value(self.course.optimal_m * (1 / OPTIMAL_SPEED_MPS))
