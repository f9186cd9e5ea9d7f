"""A robot's outline from above."""

import math
from typing import Any

import numpy as np

from neuromod_controller.robots.urdf import Array, Description, Link, corners, placed
from neuromod_controller.robots.wheels import Wheels

_ROUND_ENOUGH = 1.1  # a disc is simpler, and is taken if its area is within this of a rectangle's


def outline(description: Description, wheels: Wheels, notes: list[str]) -> dict[str, Any]:
    """Return the setting for the smaller of a disc and a rectangle that cover every link."""
    links = description.links
    hubs = np.array([wheel.position for wheel in wheels.links])
    along = np.array([wheels.radius_m, 0, 0])
    points = [
        hubs - along,
        hubs + along,
        *(shape.points for link in links for shape in link.shapes),
    ]
    unread = [link for link in links if _is_unread(link) and link not in wheels.links]
    if unread or not any(link.shapes for link in links if link not in wheels.links):
        points.append(np.array([link.position for link in links if link.parent]))
        if (heaviest := max(links, key=lambda link: link.mass_kg)) in unread:
            points.append(_inertia_box(heaviest, wheels))
        notes.append(
            "the outline is an estimate, as the body is a mesh that is missing or not STL: "
            "measure the robot and correct it, since the brake relies on it"
        )
    x, y, _ = np.vstack(points).T
    radius, front, rear, side = (
        math.ceil(round(reach.max() * 1000, 3)) / 1000 for reach in (np.hypot(x, y), x, -x, abs(y))
    )
    if math.pi * radius**2 <= _ROUND_ENOUGH * (front + rear) * 2 * side:
        return {"radius_m": radius}
    return {"footprint": {"front_m": front, "rear_m": rear, "half_width_m": side}}


def _is_unread(link: Link) -> bool:
    return any(not len(shape.points) for shape in link.shapes)


def _inertia_box(link: Link, wheels: Wheels) -> Array:
    """Return the corners of a solid box with the link's inertia, unless that is a placeholder."""
    pose, moments = link.inertia()
    size = np.sqrt(np.maximum(6 * (moments.sum() - 2 * moments), 0))
    is_plausible = np.ptp(moments) > 0 and size.max() < 2.5 * wheels.track_m
    return placed(corners(size), pose) if is_plausible else np.zeros((0, 3))
