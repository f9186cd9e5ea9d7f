"""From a command to the wheels' true speeds: latency, lag, gain and noise."""

import math

import numpy as np

from neuromod_core.chain import wheel_speeds
from neuromod_core.lanes import Part, Value, concatenate, exp, fade, maximum, state
from sim_world.task import WheeledTask


class Motors(Part):
    """The drive train that the planar and the PyBullet body share."""

    def __init__(self, task: WheeledTask) -> None:
        self.task, self.robot, self.clock = task, task.robot, task.clock
        self.depth = math.ceil(self.robot.latency_s.high / task.period_s)
        self.track_m, self.mass_kg, self.friction = state(), state(), state()
        self.gain, self.offset_mps, self.noise_mps = state(2), state(2), state()
        self.queue_mps = state(2, self.depth)  # earlier commands, the latest first
        self.shares = state(self.depth + 1)  # of this period, how much each command rules
        self.lag_at_end, self.lag_on_average = state(), state()  # what is left of a difference
        self.speeds_mps = state(2)  # at the end of the last period, before noise

    def reset(self) -> None:
        """Draw this episode's robot."""
        robot, task, draw = self.robot, self.task, self.clock.uniform
        self.track_m, self.mass_kg = draw("track", *robot.track_m), draw("mass", *robot.mass_kg)
        self.friction = draw("friction", *robot.friction)
        size = draw("wheel radius", *robot.wheel_radius_m) / robot.wheel_radius_m.middle
        self.gain = size * draw("wheel gain", *robot.wheel_gain, (2,))
        offset_mps = task.wheel_offset * task.speed_mps
        self.offset_mps = draw("wheel offset", -offset_mps, offset_mps, (2,))
        self.noise_mps = draw("wheel noise level", *robot.wheel_noise_mps)
        delay = draw("latency", *robot.latency_s) / task.period_s
        self.shares = maximum(1 - abs(delay - np.arange(self.depth + 1)), 0)
        lag = maximum(draw("motor lag", *robot.motor_lag_s) / task.period_s, 0.05)
        self.lag_at_end = exp(-1 / lag)
        self.lag_on_average = lag * (1 - self.lag_at_end)

    def stop(self) -> None:
        self.queue_mps, self.speeds_mps = 0 * self.queue_mps, 0 * self.speeds_mps

    def turn(self, command: Value) -> Value:
        """Take a command, and return each wheel's mean speed over the coming period."""
        speeds = wheel_speeds(command[0], command[1], self.robot.turning_track_m)
        if self.depth:
            queue = concatenate([speeds[:, None], self.queue_mps], axis=1)
            speeds, self.queue_mps = queue @ self.shares, queue[:, :-1]
        if self.robot.motor_lag_s.high:
            behind = self.speeds_mps - speeds
            self.speeds_mps = fade(speeds + behind * self.lag_at_end)
            speeds = speeds + behind * self.lag_on_average
        noise = self.noise_mps * self.clock.uniform("wheel noise", shape=(2,))
        return speeds * self.gain + self.offset_mps + noise
