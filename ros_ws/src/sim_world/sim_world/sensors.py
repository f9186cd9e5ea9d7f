"""From true distances to the ranges that a robot's sensors report."""

import numpy as np

from neuromod_core.beams import Beams
from neuromod_core.lanes import Part, Value, clip, maximum, minimum, sqrt, state, where
from neuromod_core.robot import Lidar
from sim_world.task import WheeledTask


class Infrared(Part):
    """Proximity sensors, whose errors are in the reflected intensity (1 - range / reach)²."""

    def __init__(self, task: WheeledTask, beams: Beams) -> None:
        self.task, self.beams, self.clock = task, beams, task.clock
        self.gain, self.noise = state(len(beams)), state(len(beams))

    def reset(self) -> None:
        error, shape = self.task.intensity_error, self.gain.shape
        self.gain = self.clock.uniform("sensor gain", 1 - error, 1 + error, shape)
        low, high = np.reshape(
            [sensor.noise for sensor in self.task.robot.range_sensors], (-1, 2)
        ).T
        self.noise = self.clock.uniform("sensor noise level", low, high, shape)

    def read(self, distances_m: Value) -> Value:
        reach_m = self.beams.max_range_m
        intensity = self.gain * maximum(1 - distances_m * (1 / reach_m), 0) ** 2
        intensity += self.noise * self.clock.uniform("sensor noise", shape=self.gain.shape)
        return reach_m - reach_m * sqrt(clip(intensity, 0, 1))


class Laser(Part):
    """A lidar with noise, a bias and failing beams."""

    def __init__(self, task: WheeledTask, lidar: Lidar, beams: Beams) -> None:
        self.lidar, self.beams, self.clock = lidar, beams, task.clock
        self.noise_m, self.bias_m, self.dropout = state(), state(), state()

    def reset(self) -> None:
        lidar, draw = self.lidar, self.clock.uniform
        self.noise_m, self.bias_m = draw("noise", *lidar.noise_m), draw("bias", *lidar.bias_m)
        self.dropout = draw("dropout", *lidar.dropout)

    def read(self, distances_m: Value) -> Value:
        lidar, shape = self.lidar, (len(self.beams),)
        # Uniform noise with the lidar's standard deviation: a fifth of the cost of a Gaussian.
        noise = self.noise_m * self.clock.uniform("beam noise", -(3**0.5), 3**0.5, shape)
        ranges = minimum(distances_m + self.bias_m + noise, lidar.max_range_m)
        ranges = where(ranges < lidar.min_range_m, -np.inf, ranges)
        ranges = where(distances_m < lidar.max_range_m, ranges, np.inf)
        if len(self.beams) < lidar.beams:  # a ray stands for many beams, and they never all fail
            return ranges
        return where(self.clock.uniform("beam failure", 0, 1, shape) < self.dropout, np.nan, ranges)


def distance_sensors(task: WheeledTask, beams: Beams) -> Infrared | Laser:
    lidar = task.robot.lidar
    return Laser(task, lidar, beams) if lidar else Infrared(task, beams)
