"""Fit the simulator's drive train to recorded commands and odometry.

Each wheel follows its command after `latency_s`, with the time constant `motor_lag_s`, times its
gain. The fit compares how far each wheel rolls in short windows, as odometry's own speeds are
noisy and now and then absurd.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.optimize import least_squares
from scipy.signal import lfilter

from neuromod_core.errors import InputError
from neuromod_core.robot import Robot

type Array = NDArray[np.float64]
WINDOW_S = 0.25
_TICK_S = 0.005
_BLOCK_S = 2.0  # errors further apart than this count as independent
_LEAST_MOTION_S = 3.0
_TIMEOUT_S = 0.5
_OUTLIER = 8  # times an ordinary error
_HELD_OUT = 0.3  # of the time in motion, at its end


class Drive(NamedTuple):
    latency_s: float
    motor_lag_s: float
    left_gain: float
    right_gain: float
    turn_gain: float  # beyond what the wheels' gains explain; 1 if the track is right

    @classmethod
    def of(cls, robot: Robot) -> "Drive":
        gain = robot.wheel_gain.middle
        return cls(robot.latency_s.middle, robot.motor_lag_s.middle, gain, gain, 1.0)


_LEAST, _MOST = Drive(0, 0, 0.1, 0.1, 0.2), Drive(1.9, 1.9, 2.9, 2.9, 3)
_PRIOR_SPREAD = Drive(1, 1, 0.5, 0.5, 0.1)  # holds what a recording does not show


class Motion:
    """A drive, on the clock of the robot, as mean speeds over overlapping windows.

    `commands` has rows of (recorded time, m/s, rad/s), and `odometry` rows of (recorded time,
    stamp, x, y, yaw).
    """

    def __init__(self, commands: Array, odometry: Array, track_m: float) -> None:
        self.half_track_m = track_m / 2
        recorded_s, stamp_s, x, y, yaw = odometry.T
        stamps_advance = np.mean(np.diff(stamp_s) > 0) > 0.99 and np.diff(stamp_s).min() >= 0
        time_s = stamp_s - stamp_s[0] + recorded_s[0] if stamps_advance else recorded_s
        # Stamps lack the network's jitter, but only the recorder's clock saw both topics.
        ahead_s = median_filter(time_s - recorded_s, 21, mode="nearest")
        self.command_s = commands[:, 0] + np.interp(commands[:, 0], recorded_s, ahead_s)
        self.command_s, self.commands = np.maximum.accumulate(self.command_s), commands[:, 1:]

        yaw = np.unwrap(yaw)
        heading = (yaw[1:] + yaw[:-1]) / 2
        forward = np.diff(x) * np.cos(heading) + np.diff(y) * np.sin(heading)
        travel = np.transpose([np.append(0, np.cumsum(forward)), yaw])
        ends = np.searchsorted(time_s, time_s + WINDOW_S * 0.8)
        starts = np.flatnonzero((ends < len(time_s)) & (time_s >= self.command_s[0] - 1))
        self.start_s, self.end_s = time_s[starts], time_s[ends[starts]]
        self.speeds = (travel[ends[starts]] - travel[starts]) / (self.end_s - self.start_s)[:, None]

        self._ticks_s = np.arange(self.command_s[0], time_s[-1] + _TICK_S, _TICK_S)
        knots_s = np.append(self.command_s, max(self.command_s[-1], time_s[-1] + _TICK_S))
        sums = np.cumsum(np.vstack([[0, 0], self.commands * np.diff(knots_s)[:, None]]), axis=0)
        self._asked_travel = np.array([np.interp(self._ticks_s, knots_s, s) for s in sums.T])

    def predict(self, drive: Drive) -> Array:
        """Return the speed and the rate of turn in every window."""
        keep = drive.motor_lag_s / (drive.motor_lag_s + _TICK_S)  # delays by the lag, exactly
        travel = lfilter([1 - keep], [1, -keep], self._asked_travel)
        start_s, end_s = self.start_s - drive.latency_s, self.end_s - drive.latency_s
        speed, turn = (
            (np.interp(end_s, self._ticks_s, own) - np.interp(start_s, self._ticks_s, own))
            / (end_s - start_s)
            for own in travel
        )
        left = (speed - turn * self.half_track_m) * drive.left_gain
        right = (speed + turn * self.half_track_m) * drive.right_gain
        turn = (right - left) / (2 * self.half_track_m) * drive.turn_gain
        return np.transpose([(left + right) / 2, turn])

    def errors_mps(self, drive: Drive) -> Array:
        """Return the errors in speed and in turning, the latter as a speed of the wheels."""
        return (self.predict(drive) - self.speeds) * [1, self.half_track_m]


class MotionFit(NamedTuple):
    drive: Drive
    spread: Drive  # standard errors
    held_out_from_s: float
    error_before_mps: float  # root mean square over the held-out stretch, of the robot as given
    error_after_mps: float  # and of a fit to the stretch before it


def fit_motion(motion: Motion, robot: Robot) -> MotionFit:
    given, moving = Drive.of(robot), _usable(motion, robot.max_speed_mps)
    drive, spread = _fit(motion, given, moving)
    standing = motion.speeds * [1, motion.half_track_m]  # the errors of predicting no motion
    missed, whole = (np.quantile(abs(e[moving]), 0.8) for e in (motion.errors_mps(drive), standing))
    if missed >= 0.7 * whole:
        raise InputError(
            "the odometry does not follow the commands; check --command-topic and --odom-topic"
        )
    held_out_from_s = float(np.quantile(motion.start_s[moving], 1 - _HELD_OUT))
    held_out = moving & (motion.start_s >= held_out_from_s)
    early, _ = _fit(motion, given, moving & (motion.end_s <= held_out_from_s))
    before, after = (
        float(np.sqrt(np.mean(motion.errors_mps(own)[held_out] ** 2))) for own in (given, early)
    )
    return MotionFit(drive, spread, held_out_from_s, before, after)


def _usable(motion: Motion, top_speed_mps: float) -> NDArray[np.bool_]:
    """Return the windows in which the robot was told to move, or may still be slowing down."""

    def is_enough(windows: NDArray[np.bool_]) -> bool:
        return bool(np.diff(motion.start_s) @ windows[1:] >= _LEAST_MOTION_S)

    fastest_mps = np.zeros(len(motion.start_s))  # wheel that was asked for within the last second
    if len(motion.start_s) and motion.start_s[-1] > motion.command_s[0]:
        asked = [motion.predict(Drive(delay_s, 0, 1, 1, 1)) for delay_s in np.linspace(0, 1, 5)]
        fastest_mps = (np.abs(asked) @ [1, motion.half_track_m]).max(axis=0)
    usable = fastest_mps > 1e-6
    if not is_enough(usable):
        raise InputError(
            f"the robot is driven for under {_LEAST_MOTION_S:g} s; "
            "record half a minute of starts, stops and turns"
        )
    # A base may cap its speed, and may stop by itself when commands cease.
    latest = np.maximum(np.searchsorted(motion.command_s, motion.end_s) - 1, 0)
    is_streamed = len(motion.command_s) > 1 and np.median(np.diff(motion.command_s)) < _TIMEOUT_S
    is_fresh = (motion.end_s - motion.command_s[latest] < _TIMEOUT_S) | (not is_streamed)
    is_fresh |= ~motion.commands[latest].any(axis=1)
    reached_mps = np.quantile(abs(motion.speeds[usable]) @ [1, motion.half_track_m], 0.95)
    is_uncapped = (fastest_mps < 1.02 * top_speed_mps) | (reached_mps > 1.15 * top_speed_mps)
    for wanted in (is_fresh, is_uncapped):
        if is_enough(usable & wanted):
            usable &= wanted
    return usable


def _fit(motion: Motion, given: Drive, chosen: NDArray[np.bool_]) -> tuple[Drive, Drive]:
    """Return the best figures and their standard errors."""

    def errors(figures: Any) -> Array:
        return motion.errors_mps(Drive(*figures))[chosen]

    def with_prior(figures: Any, scale: float) -> Array:
        return np.append(errors(figures) / scale, (figures - np.array(given)) / _PRIOR_SPREAD)

    starts = [Drive(latency_s, 0.1, 1, 1, 1) for latency_s in np.arange(0.01, 1.5, 0.05)]
    figures = np.array(min(starts, key=lambda drive: float(abs(errors(drive)).sum())))
    for loss in ("soft_l1", "soft_l1", "linear"):  # each round finds the size of an ordinary error
        sizes = abs(errors(figures))
        scale = max(float(np.quantile(sizes, 0.75)), 1e-4)
        if loss == "linear":  # without the bumps, and the jumps of a pose that was reset
            chosen = chosen.copy()
            chosen[chosen] = sizes.max(axis=1) < _OUTLIER * scale
        found = least_squares(with_prior, figures, bounds=(_LEAST, _MOST), loss=loss, args=(scale,))
        figures = found.x

    # A sandwich estimate over blocks of time, since neighbouring windows share their errors.
    pulls = (found.jac * found.fun[:, None])[: -len(figures)]
    blocks = np.repeat((motion.start_s[chosen] - motion.start_s[0]) // _BLOCK_S, 2).astype(int)
    sums = np.array([np.bincount(blocks, pull) for pull in pulls.T])
    bread = np.linalg.pinv(found.jac.T @ found.jac)
    variances = np.diag(bread @ sums @ sums.T @ bread + bread)
    return Drive(*figures.tolist()), Drive(*np.sqrt(variances).tolist())
