"""Draw one course's route on its map, and put obstacles on it that the map lacks."""

import math
from typing import NamedTuple

import numpy as np

from neuromod_core.errors import InputError
from sim_world.maps.courses import PATH_POINTS, Rules, Site
from sim_world.maps.planner import PASSABLE, Planner, Points, resampled

_OBSTACLE_RADII = (0.5, 2.0)  # in robot half-widths
_OBSTACLES_APART = 8  # half-widths, between the centres of any two and from the start and goal


class Route(NamedTuple):
    path: Points
    length_m: float
    heading: float
    obstacles: list[tuple[float, float, float]]  # x, y and radius


def draw_route(site: Site, planner: Planner, rules: Rules, rng: np.random.Generator) -> Route:
    """Return the route between the site's start and goal. Those that it lacks are drawn."""
    for key, end in (("start", site.start), ("goal", site.goal)):
        if end and planner.clearance_m(end[:2]) < rules.half_width_m:
            raise InputError(
                f"{site.name}: the {key} is inside a wall or unknown space, or too near one for "
                f"the robot; move task.{key} (neuromod map check draws the map)"
            )
    if site.start and site.goal:
        points = planner.between(site.start, site.goal)
        problem = "no way from the start to the goal is wide enough for the robot; move one"
    else:
        points = planner.drawn(rng, rules.route_m, site.start or site.goal)
        problem = "no room for the robot to drive; look at it with neuromod map check"
    if points is None:
        raise InputError(f"{site.name}: {problem}")
    path, length_m = resampled(
        points[::-1] if site.start and not site.goal else points, PATH_POINTS
    )
    heading = site.start[2] if site.start else rng.uniform(-math.pi, math.pi)
    return Route(path, max(length_m, 1e-3), heading, _obstacles(path, planner, rules, rng))


def _obstacles(
    path: Points, planner: Planner, rules: Rules, rng: np.random.Generator
) -> list[tuple[float, float, float]]:
    """Return discs that block the path, each with a way round it on at least one side."""
    points, unit_m = path @ [1, 1j], rules.half_width_m
    taken, discs = [points[0], points[-1]], list[tuple[float, float, float]]()
    half_turn = np.exp(1j * np.linspace(0, np.pi, 17))
    for index in rng.integers(1, len(points) - 1, 6 * rules.obstacles):
        ahead = np.exp(1j * np.angle(points[index + 1] - points[index - 1]))
        radius_m = rng.uniform(*_OBSTACLE_RADII) * unit_m
        centre = points[index] + 1j * ahead * radius_m * rng.uniform(-1, 1)
        if len(discs) == rules.obstacles or min(abs(taken - centre)) < _OBSTACLES_APART * unit_m:
            continue
        ways = centre + (radius_m + PASSABLE * unit_m) * ahead * half_turn * [[1], [-1]]
        gaps_m = planner.clearance_m(np.stack([ways.real, ways.imag], -1))
        if gaps_m.min(axis=1).max() >= PASSABLE * unit_m:
            taken.append(centre)
            discs.append((centre.real, centre.imag, radius_m))
    return discs
