"""The PyBullet body in PyBullet's window, with a task's markers painted on the floor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ImageColor import getrgb

from sim_world.bullet import BulletBody
from sim_world.outlines import solids
from sim_world.scene import Box, Marker, Shape
from sim_world.simulation import Build
from sim_world.task import WheeledTask

_DISTANCE, _YAW_DEG, _PITCH_DEG = 2.5, 0, -80  # of the camera, until the user moves it
_PAINT_HEIGHT = 0.01
_FLOOR, _WALL, _ROBOT, _WHEEL = "#ffffff", "#b4bac2", "#2563eb", "#1f2937"
_Patch = tuple[int, str, tuple[float, ...]]  # its place in the list, its colour and its size


class WindowBody(BulletBody):
    """PyBullet ends the whole process if there is no display, or when the window is closed."""

    connection = "GUI"

    def build(self, scene: list[Shape], robot: Build) -> None:
        bullet, client = self._bullet, self._client
        for feature in ("GUI", "MOUSE_PICKING", "SHADOWS", "RENDERING"):
            bullet.configureDebugVisualizer(getattr(bullet, f"COV_ENABLE_{feature}"), 0, **client)
        super().build(scene, robot)
        parts = [(0, -1, _FLOOR), *((solid, -1, _WALL) for solid in self._solids)]
        parts += [(self._robot, -1, _ROBOT), *((self._robot, link, _WHEEL) for link in range(4))]
        for body, link, colour in parts:
            bullet.changeVisualShape(body, link, rgbaColor=_rgba(colour), **client)
        bullet.resetDebugVisualizerCamera(_DISTANCE, _YAW_DEG, _PITCH_DEG, (0, 0, 0), **client)
        self._patches: dict[_Patch, tuple[int, tuple[float, ...]]] = {}

    def show(self, markers: list[Marker]) -> None:
        """Paint the markers, and keep the camera on the robot."""
        bullet, client = self._bullet, self._client
        wanted = self._places(markers)
        for patch in self._patches.keys() - wanted.keys():
            bullet.removeBody(self._patches.pop(patch)[0], **client)
        for patch, place in wanted.items():
            body, was = self._patches.get(patch) or (self._add_patch(patch), None)
            if place != was:
                bullet.resetBasePositionAndOrientation(body, place, (0, 0, 0, 1), **client)
            self._patches[patch] = body, place
        yaw_deg, pitch_deg, distance = bullet.getDebugVisualizerCamera(**client)[8:11]
        target = self._position.real, self._position.imag, 0
        bullet.resetDebugVisualizerCamera(distance, yaw_deg, pitch_deg, target, **client)
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_RENDERING, 1, **client)

    def _places(self, markers: list[Marker]) -> dict[_Patch, tuple[float, ...]]:
        scale, patches = self.task.unit_m * self._scale, list[Any]()
        for marker in markers:
            boxes, discs = (scale * rows for rows in solids([marker.shape], Box(0, 0, 0, 0)))
            middles, halves = (boxes[:, 2:] + boxes[:, :2]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
            pairs = [*zip(middles, halves, strict=True), *((disc[:2], disc[2:]) for disc in discs)]
            patches += [(marker.colour, tuple(size.round(3)), middle) for middle, size in pairs]
        return {
            (number, colour, size): (*self._nearest(middle), 0)
            for number, (colour, size, middle) in enumerate(patches)
            if min(size) > 0 and np.isfinite(middle).all()
        }

    def _nearest(self, place: NDArray[np.float64]) -> list[float]:
        """A torus is shown as a plane without end, with each thing where it is nearest."""
        task, robot = self.task, np.array([self._position.real, self._position.imag])
        if isinstance(task, WheeledTask) and task.torus and (view := task.view()):
            sides = np.subtract(view[2:], view[:2]) * task.unit_m * self._scale
            place = place - sides * np.round((place - robot) / sides)
        return place.tolist()

    def _add_patch(self, patch: _Patch) -> int:
        """It has no collision shape, so that the episode is the same as without a window."""
        bullet, (_, colour, size) = self._bullet, patch
        form = {"shapeType": bullet.GEOM_BOX, "halfExtents": (*size, _PAINT_HEIGHT / 2)}
        if len(size) == 1:
            form = {"shapeType": bullet.GEOM_CYLINDER, "radius": size[0], "length": _PAINT_HEIGHT}
        look = bullet.createVisualShape(**form, rgbaColor=_rgba(colour), **self._client)
        return int(bullet.createMultiBody(0, baseVisualShapeIndex=look, **self._client))


def _rgba(colour: str) -> list[float]:
    return [*(channel / 255 for channel in getrgb(colour)[:3]), 1]
