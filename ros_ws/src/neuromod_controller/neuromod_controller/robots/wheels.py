"""Find the driven wheels among a URDF's links."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from neuromod_controller.robots.gazebo import DrivePlugin
from neuromod_controller.robots.urdf import Array, Description, Link, Shape, numbers, pose_of
from neuromod_core.errors import InputError

_WHEEL = r"wheel|t[iy]re|sprocket"
_IDLE = r"cast[eo]r|swivel|passive|idler|support|roller"
_PARALLEL = math.cos(math.radians(8))
_MOST_WHEELS = 200


@dataclass(frozen=True)
class Wheel:
    link: Link
    axis: Array
    centre: Array
    radius_m: float | None  # if its shapes show it


@dataclass(frozen=True)
class Wheels:
    """The driven wheels, in a frame whose origin is the middle of them, with x forward."""

    links: list[Link]
    radius_m: float
    track_m: float
    wheelbase_m: float  # from the first axle to the last
    offset_m: tuple[float, float]  # of the middle, in the base frame


def find_wheels(description: Description, plugin: DrivePlugin, notes: list[str]) -> Wheels:
    """Return the wheels, and move the description's frame to the middle of them."""
    pairs = _driven_pairs(description, plugin)
    wheels = list({wheel.link: wheel for pair in pairs for wheel in pair}.values())
    radius_m = _radius_m(wheels[0], description, plugin, notes)
    track_m = _track_m(pairs, plugin, notes)
    heading = _heading(pairs[0], notes)
    middle = np.mean([wheel.centre for wheel in wheels], axis=0)
    ahead = [wheel.centre @ [math.cos(heading), math.sin(heading), 0] for wheel in wheels]
    description.move_frame(pose_of(middle, (0, 0, heading)))
    if any(wheel.link.is_named("mecanum|omni") for wheel in wheels):
        notes.append("the wheels are omnidirectional, and the robot is never driven sideways")
    wheelbase_m = float(np.ptp(ahead)) if len(pairs) > 1 else 0
    links = [wheel.link for wheel in wheels]
    return Wheels(links, radius_m, track_m, wheelbase_m, (middle[0], middle[1]))


def _driven_pairs(description: Description, plugin: DrivePlugin) -> list[tuple[Wheel, Wheel]]:
    named = plugin.joints
    wheels = [w for link in description.links if (w := _as_wheel(link, link.joint_name in named))]
    # Descriptions that are made for display often fix their wheels.
    wheels = [wheel for wheel in wheels if wheel.link.joint_type != "fixed"] or _outermost(wheels)
    wheels = [w for w in wheels if w.link.joint_name in named or not _is_idle(w.link)]
    pairs = [pair for pair in combinations(wheels[:_MOST_WHEELS], 2) if _share_axle(*pair)]
    if not pairs:
        raise InputError(
            "not a wheeled robot that neuromod can drive: it has no left and right wheel on one "
            "axle; give a differential-drive or skid-steer robot"
        )

    def rank(pair: tuple[Wheel, Wheel]) -> tuple[bool, float, float]:
        """The plugin's wheels come first, then those that reach lowest, then the largest."""
        radius_m = pair[0].radius_m or 0
        depth_m = round(radius_m - pair[0].centre[2], 2)
        return pair[0].link.joint_name in named, depth_m if radius_m else -math.inf, radius_m

    pairs.sort(key=lambda pair: (rank(pair), -pair[0].centre[2], _apart_m(pair)), reverse=True)
    main, width_m = pairs[0][0], _apart_m(pairs[0])
    pairs = [pair for pair in pairs if abs(pair[0].centre[2] - main.centre[2]) < 0.02 * width_m]
    for wheel in (wheel for pair in pairs for wheel in pair):
        if pivot := _pivot(wheel.link):
            raise InputError(
                f"joint {pivot.joint_name} steers a wheel, as on a car; "
                "give a differential-drive or skid-steer robot"
            )
    return [pair for pair in pairs if _apart_m(pair) > 0.8 * width_m]


def _as_wheel(link: Link, is_driven: bool) -> Wheel | None:
    is_named = is_driven or link.is_named(_WHEEL)
    if not (link.joint_type == "continuous" or (is_named and link.joint_type != "prismatic")):
        return None
    shapes = [shape for part in link.rigid_group() for shape in part.shapes if len(shape.points)]
    axis = link.axis
    if link.joint_type == "fixed":
        axis = next((s.pose[:3, 2] for s in shapes if s.kind == "cylinder"), np.array([0, 1.0, 0]))
    if abs(axis[2]) > 0.3:
        return None
    discs = [disc for shape in shapes if (disc := _disc(shape, link.position, axis))]
    radius_m, along_m = max(discs, default=(None, 0.0))
    if not is_named and not (radius_m and _rolls(link, radius_m)):
        return None
    return Wheel(link, axis, link.position + along_m * axis, radius_m)


def _rolls(link: Link, radius_m: float) -> bool:
    """Is it a wheel, and not a motor that swings a leg or a gear within the body?"""
    group = link.rigid_group()
    if any(child not in group for part in group for child in part.children):
        return False
    points = np.vstack([shape.points for part in group for shape in part.shapes])
    if np.linalg.norm(np.cross(points - link.position, link.axis), axis=1).max() > 1.5 * radius_m:
        return False
    return bool(link.position[2] - 1.2 * radius_m <= link.description.lowest_m)


def _disc(shape: Shape, hub: Array, axis: Array) -> tuple[float, float] | None:
    """Return the radius of a shape that is round about the axis, and its place along that."""
    offsets = shape.points - hub
    along = offsets @ axis
    across = offsets - along[:, None] * axis
    reach = np.linalg.norm(across, axis=1).max()
    level = np.cross(axis, [0, 0, 1])
    ends = [(across @ way).max() for way in (level, -level, [0, 0, 1], [0, 0, -1])]
    if shape.kind == "box" or reach <= 0 or min(ends) < 0.9 * reach:
        return None
    return shape.radius_m or float(reach), float(along.min() + along.max()) / 2


def _outermost(wheels: list[Wheel]) -> list[Wheel]:
    """Leave out mounts and covers that are named after the wheel beneath them."""
    mounts = {link for wheel in wheels for link in wheel.link.ancestors()}
    return [wheel for wheel in wheels if wheel.link not in mounts]


def _pivot(link: Link) -> Link | None:
    """Return the link that turns this one about the vertical, as a caster's or a car's does."""
    turning = (a for a in link.ancestors() if a.joint_type in ("revolute", "continuous"))
    carried = (a for a in turning if link.description.base not in a.rigid_group())
    return next((a for a in carried if abs(a.axis[2]) > 0.9), None)


def _is_idle(link: Link) -> bool:
    pivot = _pivot(link)
    if link.is_named(_IDLE) or (pivot and pivot.is_named(_IDLE)):
        return True
    if not pivot or pivot.is_named("steer"):
        return False
    trail_m = abs(np.cross(link.position - pivot.position, link.axis)[2])
    limit = pivot.joint.find("limit")
    swivels = pivot.joint_type == "continuous" or numbers(limit, "upper", "0")[0] >= math.pi
    return swivels and trail_m > 1e-3


def _apart_m(pair: tuple[Wheel, Wheel]) -> float:
    return float(np.linalg.norm(pair[0].centre - pair[1].centre))


def _share_axle(a: Wheel, b: Wheel) -> bool:
    apart_m = _apart_m((a, b))
    if apart_m < max(a.radius_m or 0, 0.01) or abs((a.radius_m or 0) - (b.radius_m or 0)) > 0.005:
        return False
    return all(abs((a.centre - b.centre) @ w.axis) > _PARALLEL * apart_m for w in (a, b))


def _radius_m(
    wheel: Wheel, description: Description, plugin: DrivePlugin, notes: list[str]
) -> float:
    if wheel.radius_m:
        if plugin.wheel_radius_m and abs(plugin.wheel_radius_m / wheel.radius_m - 1) > 0.02:
            notes.append(
                f"wheel_radius_m is the wheel's own; the drive plugin has {plugin.wheel_radius_m:g}"
            )
        return wheel.radius_m
    on_floor = description.base.is_named("footprint") or wheel.centre[2] > 0.01
    estimates = {
        "the drive plugin's": plugin.wheel_radius_m,
        "the axle's height above the base frame": wheel.centre[2] if on_floor else None,
        "that of a disc with the wheel's inertia": math.sqrt(2 * max(*wheel.link.inertia()[1], 0)),
    }
    for source, radius_m in estimates.items():
        if radius_m and 0.002 <= radius_m <= 0.5:
            notes.append(f"wheel_radius_m is {source}, as the wheels have no readable shape")
            return float(radius_m)
    raise InputError(
        f"link {wheel.link.name}: nothing gives this wheel's radius; add a collision cylinder"
    )


def _track_m(pairs: list[tuple[Wheel, Wheel]], plugin: DrivePlugin, notes: list[str]) -> float:
    track_m = float(np.mean([_apart_m(pair) for pair in pairs]))
    if plugin.track_m and abs(plugin.track_m / track_m - 1) > 0.02:
        notes.append(f"track_m is the wheels' own; the drive plugin has {plugin.track_m:g}")
    return track_m


def _heading(pair: tuple[Wheel, Wheel], notes: list[str]) -> float:
    """Return the way ahead. CAD exports often break the rule that it is the base frame's x."""
    left, right = sorted(pair, key=lambda wheel: -wheel.centre[1])
    leftward = left.centre - right.centre
    if abs(leftward[0]) < 1e-3 * _apart_m(pair):
        return 0.0
    if right.link.is_named(r"left|(^|_)l(_|$)"):
        leftward = -leftward
    heading = math.atan2(-leftward[0], leftward[1])
    notes.append(f"ahead is {math.degrees(heading):.0f}° from the base frame's x, by the wheels")
    return heading
