"""Courses: a map, a start, a goal and a path between them. An episode's seed picks one."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuromod_core.lanes import Table, Value, as_value, choose, clip, floor
from neuromod_core.lanes.operations import Kind
from neuromod_core.lanes.value import count
from sim_world.maps.atlas import Atlas, Frame
from sim_world.maps.grid import FREE, MOST_CELLS, OCCUPIED, Grid
from sim_world.scene import Box, Discs, Rays

if TYPE_CHECKING:
    from sim_world.maps.planner import Planner

PATH_POINTS = 256
_FIGURES = 20  # in a course's row, before its obstacles
_ROUTES = 1024  # per purpose, where starts and goals are drawn
_BUILT_WITHIN_M = 15  # of the path: how much of a large map PyBullet and pictures get
_NOWHERE = (1000, 1000, 0.01)  # an obstacle for which there was no room


class Site(NamedTuple):
    """A map, with the start and the goal if they are given: in its own frame, until `fitted`."""

    name: str
    grid: Grid
    start: tuple[float, ...] | None = None
    goal: tuple[float, ...] | None = None
    optimal_m: float | None = None  # the length that scores refer to, if not the planned one


@dataclass(frozen=True)
class Rules:
    """How courses are laid out, for a robot of this radius and half-width."""

    radius_m: float
    half_width_m: float
    reach_m: float
    route_m: tuple[float, float]
    obstacles: int
    is_open: bool  # beyond a map is floor, and not wall

    def fitted(self, site: Site) -> Site:
        """Return the site along its grid's axes, cut to what matters, with the right edge.

        Open floor is kept round the walls, and as far as they are seen towards the start and goal.
        """
        grid = site.grid
        start = site.start and grid.from_map_frame(*site.start)
        goal = site.goal and grid.from_map_frame(*site.goal)[:2]
        if self.is_open:
            apron_m = max(self.radius_m, 1.5 * self.half_width_m) + 2 * grid.resolution_m
            solid = grid.cells != FREE
            kept, seen = (
                np.reshape(grid.bounds(solid, m), (2, 2)) for m in (apron_m, self.reach_m)
            )
            places = np.vstack([kept, *(np.clip(end[:2], *seen) for end in (start, goal) if end)])
            grid = grid.cut(Box(*places.min(axis=0), *places.max(axis=0)), FREE)
        else:
            grid = grid.cut(grid.bounds(grid.cells == FREE, 2 * grid.resolution_m), OCCUPIED)
        times = math.ceil(grid.resolution_m / (0.6 * self.radius_m))
        times = max(min(times, math.isqrt(MOST_CELLS // grid.cells.size)), 1)
        return site._replace(grid=grid.finer(times), start=start, goal=goal)


class Course(NamedTuple):
    """One row of the table of courses."""

    number: Any
    start_x: Any
    start_y: Any
    heading: Any
    goal_x: Any
    goal_y: Any
    length_m: Any
    optimal_m: Any
    fine: Frame
    coarse: Frame
    obstacles: Discs

    @classmethod
    def of(cls, row: Any) -> "Course":
        fine, coarse, discs = row[8:14], row[14:_FIGURES], row[_FIGURES:]
        obstacles = Discs(*discs.reshape(3, len(discs) // 3))
        return cls._make([*row[:8], Frame(*fine), Frame(*coarse), obstacles])


class Courses:
    """All the courses of an experiment, laid out when a seed first needs them.

    The top two bits of a seed are its purpose: training, validation or test. Each purpose has
    routes of its own, on the maps numbered in `maps[purpose]`.
    """

    def __init__(
        self,
        site: Callable[[int], Site],
        outlines: Sequence[Site],
        maps: Sequence[range],
        rules: Rules,
    ) -> None:
        self._site, self.rules = site, rules
        self.atlas = Atlas([outline.grid for outline in outlines], rules.radius_m, rules.reach_m)
        routes = 1 if all(outline.start and outline.goal for outline in outlines) else _ROUTES
        blocks = [np.tile(numbers, math.ceil(routes / len(numbers))) for numbers in maps]
        self._map_of, self._counts = np.concatenate(blocks), list(map(len, blocks))
        self._firsts = list(accumulate(self._counts[:-1], initial=0))
        total = len(self._map_of)
        self._rows = Table(np.zeros((total, _FIGURES + 3 * rules.obstacles), np.float32))
        self._paths = Table(np.zeros((total, PATH_POINTS, 2), np.float32))
        self._is_laid_out = np.zeros(total, bool)
        self._sites: dict[int, Site] = {}

    @classmethod
    def on(cls, sites: Sequence[Site], rules: Rules) -> "Courses":
        """Return courses on these maps. A few are tried at once, to refuse a hopeless one early."""
        fitted = list(map(rules.fitted, sites))
        courses = cls(fitted.__getitem__, fitted, [range(len(fitted))] * 3, rules)
        courses.prepare(np.arange(min(len(fitted), 8)))
        return courses

    @classmethod
    def generated(cls, generate: Callable[[int], Site], worlds: int, rules: Rules) -> "Courses":
        """Return courses on this many worlds for training, and on others to validate and test."""
        held_out = max(worlds // 4, 16)
        fit = rules.fitted if rules.is_open else lambda site: site  # which would change its size
        edges = np.cumsum([0, worlds, held_out, held_out]).tolist()
        maps = list(map(range, edges, edges[1:]))
        return cls(lambda n: fit(generate(n)), [fit(generate(0))] * edges[-1], maps, rules)

    @property
    def row_length(self) -> int:
        return int(self._rows.array.shape[1])

    def number(self, seed: Value) -> Value:
        """Return the course of a seed. Consecutive seeds take the courses in turn."""
        purpose, turn = count(seed >> 30), count(seed & 0xFFFFF)
        return choose(purpose, self._firsts) + turn % choose(purpose, self._counts)

    def row(self, seed: Value) -> Value:
        return self._rows.lookup(self.number(seed), np.arange(self.row_length))

    def point_at(self, course: Course, metres: Value) -> tuple[Value, Value]:
        """Return the point that lies this far along the course's path."""
        index = clip(metres * ((PATH_POINTS - 1) / course.length_m), 0, PATH_POINTS - 1)
        before = floor(index)
        first, second = self._paths.lookup(course.number, before + np.c_[:2], [0, 1])
        x, y = first + (second - first) * (index - before)
        return x, y

    def path(self, seed: int) -> NDArray[np.float32]:
        """Return the path of a seed's course, as rows of x and y with the goal last."""
        return self._paths.array[self.prepare([seed])[0]].copy()

    def prepare(self, seeds: ArrayLike) -> NDArray[np.intp]:
        """Lay out the courses of these seeds, and return their numbers."""
        numbers = self.number(as_value(np.ravel(seeds), Kind.BITS)).numpy().astype(np.intp)
        is_due = ~self._is_laid_out[numbers] | self.atlas.lacks_ranges[self._map_of[numbers]]
        due = np.unique(numbers[is_due])
        if len(due):
            groups = [due[self._map_of[due] == number] for number in np.unique(self._map_of[due])]
            self._prepare_on_one_map(groups[0])  # threads would each compile the same code
            with ThreadPoolExecutor(2) as threads:
                list(threads.map(self._prepare_on_one_map, groups[1:]))
        return numbers

    def _prepare_on_one_map(self, numbers: NDArray[np.intp]) -> None:
        from sim_world.maps.planner import Planner

        on = int(self._map_of[numbers[0]])
        if on not in self._sites:
            site = self._site(on)
            self.atlas.fill_distances(on, site.grid)
            self._sites[on] = site
        site = self._sites[on]
        if self.atlas.lacks_ranges[on]:
            self.atlas.fill_ranges(on, site.grid)
        planner = Planner(site.grid, self.atlas.distances(on), self.rules.half_width_m)
        for number in numbers[~self._is_laid_out[numbers]].tolist():
            self._lay_out(number, site, planner)

    def _lay_out(self, number: int, site: Site, planner: "Planner") -> None:
        from sim_world.maps.routes import draw_route

        rng = np.random.default_rng(number)
        path, length_m, heading, obstacles = draw_route(site, planner, self.rules, rng)
        obstacles += [_NOWHERE] * (self.rules.obstacles - len(obstacles))
        fine, coarse = self.atlas.frames(int(self._map_of[number]), site.grid)
        figures = (number, *path[0], heading, *path[-1], length_m, site.optimal_m or length_m)
        self._rows.array[number] = [*figures, *fine, *coarse, *np.transpose(obstacles).flat]
        self._paths.array[number], self._is_laid_out[number] = path, True

    def surroundings(self, number: int, margin_m: float) -> Grid:
        """Return the part of a course's map that lies within `margin_m` of its path."""
        grid, path = self._sites[int(self._map_of[number])].grid, self._paths.array[number]
        low = np.maximum(path.min(axis=0) - margin_m, np.minimum(grid.extent[:2], path.min(0) - 1))
        high = np.minimum(path.max(axis=0) + margin_m, np.maximum(grid.extent[2:], path.max(0) + 1))
        return grid.cut(Box(*low, *high), FREE if self.rules.is_open else OCCUPIED)


class Terrain(NamedTuple):
    """The map of a course, as a shape. For clearance, its walls are thicker by `margin_m`."""

    courses: Courses
    course: Course
    margin_m: Any

    def cast(self, rays: Rays) -> Value:
        return self.courses.atlas.cast(self.course.fine, self.course.coarse, rays)

    def clearance(self, x: Value, y: Value) -> Value:
        return self.courses.atlas.clearance(self.course.fine, x, y) - self.margin_m

    def boxes(self) -> NDArray[np.float64]:
        grid = self.courses.surroundings(int(self.course.number), _BUILT_WITHIN_M)
        if not self.courses.rules.is_open:
            grid.cells[[0, -1]] = grid.cells[:, [0, -1]] = OCCUPIED
        return grid.boxes()

    def view(self) -> Box:
        return self.courses.surroundings(int(self.course.number), 2).extent
