"""The PyBullet body: a rigid chassis on two driven wheels and two casters, with ray sensors.

A skid-steer robot gets its wheels at the track with which it turns. On four wheels, Bullet's
friction would make its rate of turn depend on which way it faces.
"""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transforms3d.euler import euler2quat

from neuromod_core.beams import Beams
from neuromod_core.errors import InputError, require_extra
from sim_world.scene import Box, Discs, Room, Shape
from sim_world.simulation import Build
from sim_world.task import PEG_STANCE, PushingTask, Task

ABILITIES = frozenset({"wheels", "placing", "pushing"})
# Bullet's margins suit bodies of about this size, so every robot is scaled to it. Gravity is
# scaled alike, which leaves the motion the same.
_RADIUS = 0.1
_WALL_HEIGHT, _WALL_THICKNESS, _RAY_HEIGHT = 0.3, 0.1, 0.2  # rays pass over the robot itself
_CHASSIS_HEIGHT, _CASTER_RADIUS, _CASTER_LIFT = 0.02, 0.01, 0.0001
_WALL_FRICTION, _MOTOR_TORQUE_PER_KG = 0.3, 5.0
# A geared motor's inertia, as a share of the robot's mass at the wheel's rim. With a bare small
# wheel the solver does not converge, and a Khepera falls up to 11% short of its commands.
_DRIVE_INERTIA_SHARE = 0.25
_PEG_FEET, _PEG_MASS_SHARE = 6, 0.1  # the share is of the robot's mass
_BOXES_PER_MESH = 8000  # PyBullet limits a mesh's size
_SIDES = [(i, (i + 1) % 4, i + 4) for i in range(4)]  # a box's corners: 4 below, then 4 above
_SIDES += [(i + 4, (i + 1) % 4, (i + 1) % 4 + 4) for i in range(4)]


@contextmanager
def silenced() -> Iterator[None]:
    """PyBullet's C code prints as it starts, which would spoil --json and one-line errors."""
    sys.stdout.flush()
    saved = [os.dup(1), os.dup(2)]
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        for descriptor, copy in enumerate(saved, 1):
            os.dup2(copy, descriptor)
            os.close(copy)


@cache
def _pybullet() -> Any:
    require_extra("pybullet", "pybullet")
    with silenced():
        import pybullet
    return pybullet


def check_can_run(task: Task) -> None:
    """Raise InputError unless PyBullet is installed and can carry out the task."""
    if "wheels" not in task.body_needs:
        raise InputError(f"engine: {task.name} has no body for PyBullet to move; use planar")
    if lacking := task.body_needs - ABILITIES:
        raise InputError(f"engine: PyBullet lacks {', '.join(sorted(lacking))}; use planar")
    require_extra("pybullet", "pybullet")


class BulletBody:
    """One robot in a physics client of its own. Every episode rebuilds the client's world."""

    connection = "DIRECT"

    def __init__(self, task: Task, beams: Beams, physics_hz: float) -> None:
        check_can_run(task)
        self.task, self.beams = task, beams
        self._bullet = bullet = _pybullet()
        self._client = {"physicsClientId": bullet.connect(getattr(bullet, self.connection))}
        self._substeps = math.ceil(task.period_s * physics_hz - 1e-6)
        # A robot that covers half its radius in a period could graze a wall and be gone again.
        is_fast = task.robot.max_speed_mps * task.period_s > task.robot.radius_m / 2
        self._contact_checks = self._substeps if is_fast else 1
        self._scale = _RADIUS / task.robot.radius_m  # simulated lengths per metre
        self._wheel_radius = task.robot.wheel_radius_m.middle * self._scale
        start = np.broadcast_to(beams.x_m + 1j * beams.y_m, len(beams))
        askew = np.exp(1j * math.radians(task.robot.mounting_error_deg))
        reach = beams.max_range_m * (beams.cos + 1j * beams.sin) * askew
        self._ray_ends = self._scale * np.array([start, start + reach])
        self._rays = np.full((2, len(beams), 3), _RAY_HEIGHT)
        self._robot, self._solids, self._torque = -1, list[int](), 0.0
        self._position, self._heading, self._peg = 0j, 0.0, -1

    def close(self) -> None:
        if self._bullet.isConnected(**self._client):
            self._bullet.disconnect(**self._client)

    def build(self, scene: list[Shape], robot: Build) -> None:
        bullet, client = self._bullet, self._client
        bullet.resetSimulation(**client)
        bullet.setGravity(0, 0, -9.81 * self._scale, **client)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=self.task.period_s / self._contact_checks,
            numSubSteps=self._substeps // self._contact_checks,
            deterministicOverlappingPairs=1,
            # Wheels roll, so a friction pyramid moves them as the cone does, in 20% less time.
            enableConeFriction="pushing" in self.task.body_needs,
            **client,
        )
        self._add_fixed(bullet.createCollisionShape(bullet.GEOM_PLANE, **client), (0, 0, 0), 1)
        self._solids = [solid for shape in scene for solid in self._add_shape(shape)]
        self._add_robot(robot)

    def _add_fixed(self, shape: int, position: tuple[float, float, float], friction: float) -> int:
        bullet, client = self._bullet, self._client
        body: int = bullet.createMultiBody(
            0, shape, basePosition=position, useMaximalCoordinates=True, **client
        )
        bullet.changeDynamics(body, -1, lateralFriction=friction, **client)
        return body

    def _add_shape(self, shape: Shape) -> list[int]:
        bullet, client, scale = self._bullet, self._client, self.task.unit_m * self._scale
        if isinstance(shape, Room):
            (left, bottom, right, top), wall = shape, _WALL_THICKNESS / scale
            sides = [
                Box(left - wall, bottom - wall, left, top + wall),
                Box(right, bottom - wall, right + wall, top + wall),
                Box(left, bottom - wall, right, bottom),
                Box(left, top, right, top + wall),
            ]
            return [solid for side in sides for solid in self._add_shape(side)]
        if isinstance(shape, Box):
            left, bottom, right, top = (float(edge) * scale for edge in shape)
            half = ((right - left) / 2, (top - bottom) / 2, _WALL_HEIGHT)
            box = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half, **client)
            return [self._add_fixed(box, (left + half[0], bottom + half[1], 0), _WALL_FRICTION)]
        if isinstance(shape, Discs):
            solids = []
            for x, y, radius in scale * np.transpose(np.broadcast_arrays(*shape)).astype(float):
                cylinder = bullet.createCollisionShape(
                    bullet.GEOM_CYLINDER, radius=radius, height=2 * _WALL_HEIGHT, **client
                )
                solids.append(self._add_fixed(cylinder, (x, y, 0), _WALL_FRICTION))
            return solids
        if hasattr(shape, "boxes"):
            boxes = shape.boxes() * scale
            starts = range(0, len(boxes), _BOXES_PER_MESH)
            return [self._add_mesh(boxes[start : start + _BOXES_PER_MESH]) for start in starts]
        raise InputError(f"engine: PyBullet cannot build a {type(shape).__name__}; use planar")

    def _add_mesh(self, boxes: NDArray[np.float64]) -> int:
        """Add the upright sides of many boxes as one body."""
        corners = np.empty((len(boxes), 2, 4, 3))
        corners[..., 0], corners[..., 1] = (
            boxes[:, None, [0, 2, 2, 0]],
            boxes[:, None, [1, 1, 3, 3]],
        )
        corners[..., 2] = [[-_WALL_HEIGHT], [_WALL_HEIGHT]]
        triangles = 8 * np.arange(len(boxes))[:, None, None] + _SIDES
        mesh = self._bullet.createCollisionShape(
            self._bullet.GEOM_MESH,
            vertices=corners.reshape(-1, 3).tolist(),
            indices=triangles.ravel().tolist(),
            **self._client,
        )
        return self._add_fixed(mesh, (0, 0, 0), _WALL_FRICTION)

    def _chassis(self) -> int:
        bullet, box = self._bullet, self.task.robot.footprint
        if box is None:
            form = {"shapeType": bullet.GEOM_CYLINDER, "radius": _RADIUS, "height": _CHASSIS_HEIGHT}
        else:
            half = (box.half_length_m * self._scale, box.half_width_m * self._scale)
            form = {
                "shapeType": bullet.GEOM_BOX,
                "halfExtents": (*half, _CHASSIS_HEIGHT / 2),
                "collisionFramePosition": (box.centre_m * self._scale, 0, 0),
            }
        return int(bullet.createCollisionShape(**form, **self._client))

    def _add_robot(self, robot: Build) -> None:
        bullet, client, chassis = self._bullet, self._client, self._chassis()
        wheel, caster = (
            bullet.createCollisionShape(bullet.GEOM_SPHERE, radius=radius, **client)
            for radius in (self._wheel_radius, _CASTER_RADIUS)
        )
        side, end = robot.track_m * self.task.robot.skid * self._scale / 2, 0.8 * _RADIUS
        low = _CASTER_RADIUS + _CASTER_LIFT - self._wheel_radius
        self._robot = bullet.createMultiBody(
            0.9 * robot.mass_kg,
            chassis,
            linkMasses=[share * robot.mass_kg for share in (0.045, 0.045, 0.005, 0.005)],
            linkCollisionShapeIndices=[wheel, wheel, caster, caster],
            linkVisualShapeIndices=[-1] * 4,
            linkPositions=[(0, side, 0), (0, -side, 0), (end, 0, low), (-end, 0, low)],
            linkOrientations=[(0, 0, 0, 1)] * 4,
            linkInertialFramePositions=[(0, 0, 0)] * 4,
            linkInertialFrameOrientations=[(0, 0, 0, 1)] * 4,
            linkParentIndices=[0] * 4,
            linkJointTypes=[bullet.JOINT_REVOLUTE] * 2 + [bullet.JOINT_FIXED] * 2,
            linkJointAxis=[(0, 1, 0)] * 4,
            **client,
        )
        bullet.changeDynamics(self._robot, -1, linearDamping=0, angularDamping=0, **client)
        for link, friction in enumerate([robot.friction] * 2 + [0, 0]):
            bullet.changeDynamics(self._robot, link, lateralFriction=friction, **client)
            for solid in self._solids:  # real wheels are thin, and lie within the footprint
                bullet.setCollisionFilterPair(self._robot, solid, link, -1, 0, **client)
        inertia = [_DRIVE_INERTIA_SHARE * robot.mass_kg * self._wheel_radius**2] * 3
        for link in range(2):
            bullet.changeDynamics(self._robot, link, localInertiaDiagonal=inertia, **client)
        self._torque = _MOTOR_TORQUE_PER_KG * robot.mass_kg * self._scale

    def add_peg(self, place: NDArray[np.float32], task: PushingTask) -> None:
        bullet, client, scale = self._bullet, self._client, self.task.unit_m * self._scale
        # It stays below the rays, since the task senses it. It stands on feet, because Bullet finds
        # one point of a flat base at a time, and at this step the peg would rock and sink.
        height, radius = self._wheel_radius + _CHASSIS_HEIGHT, task.peg_radius * scale
        feet = PEG_STANCE * radius * np.exp(2j * np.pi * np.arange(_PEG_FEET) / _PEG_FEET)
        shape = bullet.createCollisionShapeArray(
            [bullet.GEOM_CYLINDER] + [bullet.GEOM_SPHERE] * _PEG_FEET,
            radii=[radius] + [0.15 * radius] * _PEG_FEET,
            lengths=[height - 2 * _CASTER_RADIUS] * (_PEG_FEET + 1),
            collisionFramePositions=[
                (0, 0, 0),
                *((foot.real, foot.imag, 0.15 * radius - height / 2) for foot in feet),
            ],
            **client,
        )
        self._peg = bullet.createMultiBody(
            _PEG_MASS_SHARE * self.task.robot.mass_kg.middle,
            shape,
            basePosition=(*(place * scale).tolist(), height / 2),
            **client,
        )
        # Bullet takes the product of two bodies' frictions, and the floor's is 1.
        on_chassis = task.peg_grip / task.peg_friction
        bullet.changeDynamics(self._peg, -1, lateralFriction=task.peg_friction, **client)
        bullet.changeDynamics(self._robot, -1, lateralFriction=on_chassis, **client)
        for link in range(bullet.getNumJoints(self._robot, **client)):
            bullet.setCollisionFilterPair(self._robot, self._peg, link, -1, 0, **client)

    def peg(self) -> tuple[float, float]:
        (x, y, _), _ = self._bullet.getBasePositionAndOrientation(self._peg, **self._client)
        scale = self.task.unit_m * self._scale
        return x / scale, y / scale

    def place(self, pose: NDArray[np.float32]) -> None:
        bullet, client, (x, y, heading) = self._bullet, self._client, pose.tolist()
        self._position, self._heading = complex(x, y) * self._scale, heading
        position = (self._position.real, self._position.imag, self._wheel_radius)
        w, *axis = euler2quat(0, 0, heading)
        bullet.resetBasePositionAndOrientation(self._robot, position, (*axis, w), **client)
        for wheel in range(2):
            bullet.resetJointState(self._robot, wheel, 0, 0, **client)

    def measure(self) -> NDArray[np.floating[Any]]:
        if not self._solids or not len(self.beams):
            return np.full(len(self.beams), np.inf)
        ends = self._ray_ends * complex(math.cos(self._heading), math.sin(self._heading))
        ends += self._position
        self._rays[..., 0], self._rays[..., 1] = ends.real, ends.imag
        hits = self._bullet.rayTestBatch(*self._rays.tolist(), **self._client)
        shares = np.array([hit[2] if hit[0] >= 0 else np.inf for hit in hits])
        return shares * self.beams.max_range_m

    def move(self, wheels_mps: NDArray[np.float32]) -> tuple[tuple[float, float, float], bool]:
        bullet, client, robot = self._bullet, self._client, self._robot
        bullet.setJointMotorControlArray(
            robot,
            (0, 1),
            bullet.VELOCITY_CONTROL,
            targetVelocities=[v * self._scale / self._wheel_radius for v in wheels_mps.tolist()],
            forces=(self._torque, self._torque),
            **client,
        )
        touching = False
        for _ in range(self._contact_checks):
            bullet.stepSimulation(**client)
            touching = touching or self._touches()
        (x, y, _), orientation = bullet.getBasePositionAndOrientation(robot, **client)
        self._position, self._heading = complex(x, y), bullet.getEulerFromQuaternion(orientation)[2]
        return (x / self._scale, y / self._scale, self._heading), touching

    def _touches(self) -> bool:
        if not self._solids:
            return False
        contacts = self._bullet.getContactPoints(self._robot, linkIndexA=-1, **self._client)
        return any(c[2] in self._solids and (c[8] <= 0 or c[9] > 0) for c in contacts)
