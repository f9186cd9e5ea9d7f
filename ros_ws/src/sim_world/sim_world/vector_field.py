"""The scripted baseline of the navigation tasks."""

import math

import numpy as np

from neuromod_core.beams import Beams
from neuromod_core.guidance import GOAL_INPUTS
from neuromod_core.lanes import Value, atan2, clip, cos, maximum, minimum, sqrt, state, where, wrap
from neuromod_core.model import Model, steer

CLEARANCE = 1.3  # half-widths kept between the robot's middle and any point, sideways
HORIZON = 10.0  # half-widths; a longer free run is no better
ROOM, HABIT, AHEAD = 3.0, 0.4, 0.2  # weights, beside 1 for each radian from the goal
TURN_GAIN, APPROACH_S = 2.5, 1.3
STILL, PATIENCE_S, BACKING_S, TURNING_S = 0.03, 1.5, 1.5, 0.8
INFRARED_NOISE = 0.06
_HEADINGS = np.radians(np.arange(-120, 121, 7.5))


class VectorField(Model):
    """Steer for the free direction nearest the goal, after VFH+ (Ulrich and Borenstein 1998).

    It has an evolved controller's inputs and brake. Each heading is rated by how far the widened
    robot could go that way, and by its angle from the goal, from the last choice and from ahead.
    When it has stood still for a while, it backs off and turns a random way, as Nav2 would.
    """

    def declare(self) -> None:
        self.choice = state()  # the last one, from the present heading
        self.stuck_s, self.recovering_s, self.escape = state(), state(), state()

    def step(self, x: Value) -> Value:
        period_s, last = self.interface.period_s, self.named_inputs(x, "last_left", "last_right")
        self.stuck_s = where(abs(last.mean()) < STILL, self.stuck_s + period_s, 0)
        gives_up = (self.stuck_s > PATIENCE_S) & (self.recovering_s <= 0)
        self.recovering_s = where(gives_up, BACKING_S + TURNING_S, self.recovering_s - period_s)
        self.escape = where(gives_up, self.clock.uniform("escape"), self.escape)
        recovery = where(self.recovering_s > TURNING_S, steer(-0.5, 0), steer(0, self.escape))
        return where(self.recovering_s > 0, recovery, self._steer(x))

    def _steer(self, x: Value) -> Value:
        interface, drive = self.interface, self.interface.drive
        assert drive
        assert interface.guidance
        half_width_m = interface.robot.half_width_m
        ahead, left, right, far = self.named_inputs(x, *(item.name for item in GOAL_INPUTS))
        to_go_m = far * interface.guidance.far_m
        if interface.guidance.mode == "path":
            to_go_m = minimum(to_go_m, interface.guidance.lookahead_m)
        horizon_m = minimum(to_go_m, HORIZON * half_width_m)
        runs_m = self._free_runs_m(x, CLEARANCE * half_width_m)
        costs = (
            ROOM * maximum(1 - runs_m / horizon_m, 0)
            + abs(wrap(_HEADINGS - atan2(left - right, ahead)))
            + HABIT * abs(_HEADINGS - self.choice)
            + AHEAD * abs(_HEADINGS)
        )
        best = where(costs == costs.min(), _HEADINGS, -math.pi).max()
        turn = clip(best * (TURN_GAIN / drive.turn_radps), -1, 1)
        self.choice = best - turn * (drive.turn_radps * interface.period_s)
        speed = minimum(runs_m[len(_HEADINGS) // 2] * (1 / APPROACH_S / drive.speed_mps), 1)
        return steer(minimum(speed * maximum(cos(best), 0) ** 2, 1 - abs(turn)), turn)

    def _free_runs_m(self, x: Value, radius_m: float) -> Value:
        """Return how far a disc could travel along each heading."""
        sectors, robot = self.interface.sectors, self.interface.robot
        near = self.named_inputs(x, *(sector.name for sector in sectors))
        reach_m, halving_m = sectors[0].reach_m, sectors[0].halving_m
        closeness = (
            near * (reach_m + halving_m) / (near * reach_m + halving_m) if halving_m else sqrt(near)
        )
        bearings = np.array([sector.bearing_deg for sector in sectors])
        offset_m = np.array(robot.lidar.x_m if robot.lidar else 0)
        rays = Beams(bearings, offset_m, *np.zeros((3, 1)))
        ranges_m = where(
            near > (0 if robot.lidar else INFRARED_NOISE),
            (1 - closeness) * reach_m + rays.to_rim_m(robot),
            100,
        )
        points_x, points_y = ranges_m * rays.cos + offset_m, ranges_m * rays.sin
        c, s = np.cos(_HEADINGS)[:, None], np.sin(_HEADINGS)[:, None]
        along, beside = points_x * c + points_y * s, points_y * c - points_x * s
        square = radius_m**2 - beside * beside
        return maximum(where((square > 0) & (along > 0), along - sqrt(abs(square)), 100).min(), 0)
