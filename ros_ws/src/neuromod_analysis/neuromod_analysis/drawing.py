"""The geometry that every picture of an episode shares, in the task's units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_evolution.recording import Frame, Recording
from sim_world.outlines import Points
from sim_world.scene import Box, Room
from sim_world.task import WheeledTask

_MARGIN = 0.02  # of the view's longer side


def view_of(recording: Recording) -> Box:
    """Return the part of the plane to draw: the task's choice, its room, or round the path."""
    task = recording.task
    rooms = [shape for shape in recording.scene if isinstance(shape, Room)]
    rooms += [shape.view() for shape in recording.scene if hasattr(shape, "view")]
    chosen = (task.view() if isinstance(task, WheeledTask) else None) or next(iter(rooms), None)
    if chosen is None:
        room = 4 * task.robot.radius_m / task.unit_m
        places = recording.poses[:, :2]
        chosen = Box(*(places.min(axis=0) - room), *(places.max(axis=0) + room))
    left, bottom, right, top = map(float, chosen)
    margin = 0 if _is_torus(recording) else _MARGIN * max(right - left, top - bottom)
    return Box(left - margin, bottom - margin, right + margin, top + margin)


def _is_torus(recording: Recording) -> bool:
    return isinstance(recording.task, WheeledTask) and recording.task.torus


def places(recording: Recording) -> Points:
    """Return where the robot was at each step, wrapped into the view on a torus."""
    points = recording.poses[:, :2]
    if not _is_torus(recording):
        return points
    low, high = np.reshape(view_of(recording), (2, 2))
    return (points - low) % (high - low) + low


def path_breaks(recording: Recording) -> NDArray[np.intp]:
    """Return the steps at which the path starts anew: the robot was moved, or left the torus."""
    wrapped = np.diff(places(recording) - recording.poses[:, :2], axis=0)
    return np.union1d(np.flatnonzero(recording.events), 1 + np.flatnonzero(abs(wrapped).max(1) > 1))


def path_pieces(recording: Recording) -> list[Points]:
    return np.split(places(recording), path_breaks(recording))


def rays(recording: Recording, frame: Frame, place: Points) -> tuple[Points, Points]:
    """Return the start and the end of each beam that has hit something, for a robot at `place`."""
    beams = recording.beams
    hit = np.isfinite(frame.ranges_m) & (frame.ranges_m < beams.max_range_m)
    starts = np.broadcast_to(beams.x_m + 1j * beams.y_m, len(beams))[hit]
    ends = starts + frame.ranges_m[hit] * (beams.cos + 1j * beams.sin)[hit]
    return _placed(starts, recording, frame) + place, _placed(ends, recording, frame) + place


def footprint(recording: Recording, frame: Frame, place: Points) -> Points:
    """Return the robot's outline, which starts straight ahead."""
    robot = recording.task.robot
    rim_m = robot.radius_m * np.exp(2j * np.pi * np.arange(24) / 24)
    if box := robot.footprint:
        front, rear, side = box.front_m, -box.rear_m, 1j * box.half_width_m
        rim_m = np.array([front, front + side, rear + side, rear - side, front - side])
    return _placed(rim_m, recording, frame) + place


def _placed(offsets_m: NDArray[Any], recording: Recording, frame: Frame) -> Points:
    """Turn complex offsets in the robot's frame into offsets in the world."""
    turned = offsets_m * np.exp(1j * recording.poses[frame.step, 2]) / recording.task.unit_m
    return np.column_stack([turned.real, turned.imag])
