"""RViz markers: the scene, what the task draws in it, and the network above the robot."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from PIL.ImageColor import getrgb
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from neuromod_core.model import Portrait
from neuromod_core.robot import Robot
from sim_world.outlines import neuron_places, solids
from sim_world.ros.messages import pose_of
from sim_world.scene import Box, Room
from sim_world.simulation import Simulation

MOST_LINKS = 200  # the strongest are drawn
_WALL, _BODY, _EXCITED, _INHIBITED = "#8a8f98", "#2b6cb0", "#e8590c", "#1c7ed6"
_GASES = ("#37b24d", "#ae3ec9", "#f59f00", "#15aabf")
# In robot radii:
_WALL_HEIGHT, _WALL_THICKNESS, _FLAT = 2, 0.5, 0.1
_NETWORK_HEIGHT, _NETWORK_SIDE, _NEURON = 4, 6, 0.5


def scene_markers(simulation: Simulation, frame: str) -> MarkerArray:
    """Return what is solid, and the robot. They replace all earlier markers on their topic."""
    robot = simulation.task.robot
    walls = _shapes(simulation, simulation.scene(), _WALL_HEIGHT, _colour(_WALL))
    markers = [*_named("walls", frame, walls), *_named("robot", robot.base_frame, [_body(robot)])]
    return MarkerArray(markers=[_clearing(), *markers])


def task_markers(simulation: Simulation, frame: str) -> MarkerArray:
    """Return cues, goals, plants and predators, in a namespace for each label."""
    by_label: dict[str, list[Marker]] = {}
    for label, colour, shape in simulation.markers():
        by_label.setdefault(label, []).extend(_shapes(simulation, [shape], _FLAT, _colour(colour)))
    named = (marker for label, own in by_label.items() for marker in _named(label, frame, own))
    return MarkerArray(markers=[_clearing(), *named])


def network_markers(portrait: Portrait, robot: Robot) -> MarkerArray:
    """Return neurons coloured by activity, their links, and a cloud round each that emits gas."""
    side_m, height_m = _NETWORK_SIDE * robot.radius_m, _NETWORK_HEIGHT * robot.radius_m
    places = [  # the top of the picture points ahead
        Point(x=(y - 0.5) * side_m, y=(0.5 - x) * side_m, z=height_m)
        for x, y in neuron_places(portrait).tolist()
    ]
    neurons = _marker(Marker.SPHERE_LIST, [_NEURON * robot.radius_m] * 3, _colour(_BODY))
    neurons.points = places
    neurons.colors = [_signed(level) for level in np.asarray(portrait.activity).tolist()]
    parts = {
        "neurons": [neurons],
        "links": _links(portrait, places, robot.radius_m),
        "gas": _clouds(portrait, places, side_m),
    }
    named = (m for name, own in parts.items() for m in _named(name, robot.base_frame, own))
    return MarkerArray(markers=[_clearing(), *named])


def _links(portrait: Portrait, places: list[Point], radius_m: float) -> Iterator[Marker]:
    weights = np.asarray(portrait.weights)
    if weights.shape != (len(places), len(places)) or not weights.any():
        return
    lines = _marker(Marker.LINE_LIST, [0.05 * radius_m, 0, 0], _colour(_BODY))
    strongest = np.argsort(-abs(weights), axis=None)[: min(np.count_nonzero(weights), MOST_LINKS)]
    shares = weights / abs(weights).max()
    for target, source in zip(*np.unravel_index(strongest, weights.shape), strict=True):
        lines.points += [places[source], places[target]]
        lines.colors += [_signed(float(shares[target, source]))] * 2
    yield lines


def _clouds(portrait: Portrait, places: list[Point], side_m: float) -> Iterator[Marker]:
    if portrait.gas is None or portrait.gas_radius is None:
        return
    levels = np.asarray(portrait.gas)
    radii = np.broadcast_to(np.asarray(portrait.gas_radius), levels.shape)
    for gas, neuron in np.argwhere(levels > 0.01):
        width_m, level = 2 * radii[gas, neuron] * side_m, float(levels[gas, neuron])
        colour = _colour(_GASES[gas % len(_GASES)], 0.35 * level)
        cloud = _marker(Marker.SPHERE, [width_m, width_m, width_m / 4], colour)
        cloud.pose.position = places[neuron]
        yield cloud


def _shapes(
    simulation: Simulation, shapes: list[Any], height: float, colour: ColorRGBA
) -> Iterator[Marker]:
    unit_m, radius_m = simulation.task.unit_m, simulation.task.robot.radius_m
    room = next((shape for shape in shapes if isinstance(shape, Room)), Room(0, 0, 0, 0))
    outwards = np.array([-1, -1, 1, 1]) * _WALL_THICKNESS * radius_m / unit_m
    outline = solids(shapes, Box(*(np.array(room) + outwards)))
    for left, bottom, right, top in outline.boxes * unit_m:
        size = right - left, top - bottom, height * radius_m
        yield _standing(Marker.CUBE, (left + right) / 2, (bottom + top) / 2, size, colour)
    for x, y, radius in outline.discs * unit_m:
        yield _standing(Marker.CYLINDER, x, y, (2 * radius, 2 * radius, height * radius_m), colour)


def _body(robot: Robot) -> Marker:
    radius_m, colour = robot.radius_m, _colour(_BODY)
    if box := robot.footprint:
        size = 2 * box.half_length_m, 2 * box.half_width_m, radius_m
        return _standing(Marker.CUBE, robot.axle_x_m + box.centre_m, 0, size, colour)
    size = 2 * radius_m, 2 * radius_m, radius_m
    return _standing(Marker.CYLINDER, robot.axle_x_m, 0, size, colour)


def _standing(kind: int, x: float, y: float, size_m: Any, colour: ColorRGBA) -> Marker:
    marker = _marker(kind, size_m, colour)
    marker.pose = pose_of(x, y)
    marker.pose.position.z = marker.scale.z / 2
    return marker


def _marker(kind: int, size_m: Any, colour: ColorRGBA) -> Marker:
    x, y, z = map(float, size_m)
    return Marker(type=kind, scale=Vector3(x=x, y=y, z=z), color=colour, frame_locked=True)


def _named(namespace: str, frame: str, markers: Iterable[Marker]) -> Iterator[Marker]:
    for number, marker in enumerate(markers):
        marker.header, marker.ns, marker.id = Header(frame_id=frame), namespace, number
        yield marker


def _clearing() -> Marker:
    return Marker(action=Marker.DELETEALL)


def _colour(name: str, alpha: float = 1) -> ColorRGBA:
    red, green, blue = (part / 255 for part in getrgb(name)[:3])
    return ColorRGBA(r=red, g=green, b=blue, a=float(alpha))


def _signed(level: float) -> ColorRGBA:
    return _colour(_EXCITED if level > 0 else _INHIBITED, 0.2 + 0.8 * min(abs(level), 1))
