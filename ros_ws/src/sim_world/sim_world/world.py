"""A task joined to a simulated robot: the world's whole side of an episode.

A step is `measure`, `observe`, (the controller), `drive`, `move`, `advance`. The planar body is
`measure` and `move`; another body stands in for those two by filling the same fields.
"""

import numpy as np

from neuromod_core.beams import Beams
from neuromod_core.camera import gaze_of
from neuromod_core.chain import Ports
from neuromod_core.errors import RuleError
from neuromod_core.lanes import (
    Like,
    Part,
    Value,
    as_value,
    concatenate,
    cos,
    minimum,
    sin,
    stack,
    state,
    when,
    where,
    wrap,
)
from neuromod_core.virtual import Pose
from sim_world.motors import Motors
from sim_world.scene import Rays, Shape, Wedges, cast, overlaps
from sim_world.sensors import distance_sensors
from sim_world.task import PushingTask, Step, Task, WheeledTask


class World(Part):
    """All methods are traced."""

    def __init__(self, task: Task, beams: Beams, ports: Ports) -> None:
        self.task, self.beams, self.ports, self.clock = task, beams, ports, task.clock
        self.interface = task.interface()
        self.pose = state(3)  # metres, metres, radians
        self.pose_before, self.touching, self.over = state(3), state(), state()
        self.distances_m = state(len(beams))  # true ones
        self.wheels_mps = state(2)  # true ones, for the coming period
        self.motors = Motors(task) if isinstance(task, WheeledTask) else None
        self.sensors = distance_sensors(task, beams) if isinstance(task, WheeledTask) else None

    def reset(self) -> None:
        """Begin the episode of the clock's seed."""
        self.clock.step = as_value(0)
        self.clear()
        for part in (self.task, self.motors, self.sensors):
            if part is not None:
                part.clear()
                part.reset()
        self._place()
        self.ports.event = as_value(0)

    def _place(self) -> None:
        self.pose = self.task.placement * [self.task.unit_m, self.task.unit_m, 1]
        if self.motors:
            self.motors.stop()

    def _in_task_units(self, pose: Value) -> Pose:
        return Pose(pose[0] * (1 / self.task.unit_m), pose[1] * (1 / self.task.unit_m), pose[2])

    def _distances_m(self, shapes: list[Shape]) -> Value:
        beams, unit_m = self.beams, self.task.unit_m
        x, y, heading = self._in_task_units(self.pose)
        c, s = cos(heading), sin(heading)
        askew = float(np.radians(self.task.robot.mounting_error_deg))
        # Rays with a common origin share much of the work, but a cone must start at its sensor.
        has_cones = any(hasattr(shape, "cone") for shape in shapes)
        head_start_m = None if askew or has_cones else beams.from_centre_m
        if head_start_m is None:
            ahead, left = beams.x_m / unit_m, beams.y_m / unit_m
            x, y = x + c * ahead - s * left, y + s * ahead + c * left
        if askew:
            heading += askew
            c, s = cos(heading), sin(heading)
        wedges = Wedges(heading, np.radians(beams.bearing_deg), np.radians(beams.width_deg))
        rays = Rays(
            x,
            y,
            c * beams.cos - s * beams.sin,
            s * beams.cos + c * beams.sin,
            wedges if beams.width_deg else None,
        )
        distances_m = cast(shapes, rays) * unit_m
        return distances_m if head_start_m is None else distances_m - head_start_m

    def measure(self) -> None:
        self.distances_m = self._distances_m([*self.task.scene(), *self.task.loose_things()])

    def measure_loose_things(self) -> None:
        """Add them to what another body has measured."""
        if shapes := self.task.loose_things():
            self.distances_m = minimum(self.distances_m, self._distances_m(shapes))

    def observe(self) -> None:
        if self.sensors:
            self.ports.ranges = self.sensors.read(self.distances_m)
        signals = as_value(self.task.sense(self._in_task_units(self.pose)))
        wanted = self.ports.signals.size - len(self.interface.pixels)
        if signals.size != wanted:
            raise RuleError(f"sense() gives {signals.size} numbers for {wanted} signals")
        self.ports.signals = concatenate([signals, self._pixels()])

    def _pixels(self) -> Like:
        interface = self.interface
        if not interface.pixels:
            return []
        seen = self.photograph(gaze_of(interface, self.ports.command[len(interface.outputs) :]))
        if any(dead := [pixel.dead for pixel in interface.pixels]):
            seen = where(dead, 0, seen)
        # It is the first command that aims the pixels which genes place.
        return where(self.clock.step > 0, seen, 0) if interface.placed_pixels else seen

    def photograph(self, gaze: Value) -> Value:
        return self.task.see(self._in_task_units(self.pose), gaze)

    def drive(self) -> None:
        self.pose_before = self.pose
        if self.motors:
            self.wheels_mps = self.motors.task.disturbed(self.motors.turn(self.ports.command))

    def move(self) -> None:
        """Roll along the arc. A move into something solid is cancelled, but a disc still turns."""
        if self.motors is None:
            return
        task, robot = self.task, self.task.robot
        left, right = self.wheels_mps * task.period_s
        forward, turn = (left + right) * 0.5, (right - left) / (self.motors.track_m * robot.skid)
        x, y, heading = self.pose
        midway = heading + 0.5 * turn
        moved = stack([x + forward * cos(midway), y + forward * sin(midway), wrap(heading + turn)])
        blocked = overlaps(task.scene(), self._in_task_units(moved), robot, task.unit_m)
        self.touching = blocked
        self.pose = where(blocked & [True, True, robot.footprint is not None], self.pose, moved)
        if isinstance(task, PushingTask):
            task.push(self._in_task_units(self.pose_before), self._in_task_units(self.pose))

    def advance(self) -> None:
        task = self.task
        before, pose = self._in_task_units(self.pose_before), self._in_task_units(self.pose)
        task.event = as_value(0)
        over = task.advance(Step(self.ports.command, before, pose, self.touching > 0))
        if over is None:
            raise RuleError("advance() returns nothing; return whether the episode is over")
        self.over = over
        self.ports.event = task.event
        when(task.event > 0, self._place)
        self.clock.tick()

    def outcomes(self) -> dict[str, Value]:
        outcomes = self.task.outcomes()
        if not isinstance(outcomes, dict):
            raise RuleError('outcomes() must return a dict, as in {"fitness": f, "success": f > 1}')
        if missing := {"fitness", "success"} - outcomes.keys():
            raise RuleError(f"outcomes() must give {' and '.join(sorted(missing))}")
        return {name: as_value(value) for name, value in outcomes.items()} | {
            "steps": self.clock.step
        }
