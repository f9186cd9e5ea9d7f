"""Tell which way an obstacle passes in front of a lidar that stands still.

A sector spikes when its range drops. Each cell has a forked dendrite, on whose arms four sectors
lie in order. When they spike from the tips inwards, their waves meet at the fork and reach the
soma, which no single wave does. Half of the cells are the mirror images of the others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuromod_core.errors import InputError
from neuromod_core.robot import Lidar
from neuromod_development.arrays import Array
from neuromod_development.neurites.automaton import Automaton, fork
from neuromod_development.neurites.stdp import Stdp

SECTORS, SECTOR_DEG, DROP_M, FAR_M = 12, 10, 0.2, 100
_STEPS_PER_SCAN, _PER_CELL, _STEM, _NEAREST = 4, 4, 6, 6
_ARM = _NEAREST + _PER_CELL * _STEPS_PER_SCAN


class Detector:
    """Give it scans in order. It votes above 0 for a pass to the left, and below 0 to the right."""

    def __init__(self, bearings_deg: ArrayLike) -> None:
        """`bearings_deg` are the beams', to the left of straight ahead."""
        ahead = (np.asarray(bearings_deg, float) + 180) % 360 - 180
        sectors = np.floor(ahead / SECTOR_DEG + SECTORS / 2)
        self._count, self._last_m = len(ahead), np.full(SECTORS, np.nan)
        self._beams = [np.flatnonzero(sectors == number) for number in range(SECTORS)]
        if not all(map(len, self._beams)):
            half = SECTORS * SECTOR_DEG // 2
            raise InputError(f"bearings_deg: needs a beam every {SECTOR_DEG}° within ±{half}°")

    def votes(self, scans_m: ArrayLike) -> Array:
        """Return a vote for each of the scans [scan, beam]. NaN and 0 are failed beams."""
        ranges = np.atleast_2d(np.asarray(scans_m, float))
        if ranges.shape[1:] != (self._count,) or not len(ranges):
            raise InputError(f"scans_m: should be rows of {self._count} ranges, got {ranges.shape}")
        ranges = np.where(ranges == 0, np.nan, ranges.clip(0, FAR_M))
        nearest = np.transpose([np.fmin.reduce(ranges[:, own], axis=1) for own in self._beams])
        nearest = np.vstack([self._last_m, np.nan_to_num(nearest, nan=FAR_M)])
        self._last_m = nearest[-1]
        return self._votes(np.diff(nearest, axis=0) < -DROP_M)

    def _votes(self, spikes: Array) -> Array:
        """Spikes are [scan, sector], from right to left."""
        raise NotImplementedError


class Dendrites(Detector):
    """Its `weights` start at 1, and learn for as long as `stdp` is set."""

    def __init__(self, bearings_deg: ArrayLike, stdp: Stdp | None = None) -> None:
        super().__init__(bearings_deg)
        cell, order = fork(_STEM, _ARM), np.arange(_PER_CELL)
        leftward = np.arange(SECTORS - _PER_CELL + 1)[:, None] + order
        sectors = np.vstack([leftward, SECTORS - 1 - leftward])
        sites = _STEM + order % 2 * _ARM + _NEAREST + order[::-1] * _STEPS_PER_SCAN
        arbor, self._somas = cell.copies(len(sectors)), len(cell) * np.arange(len(sectors))
        targets = self._somas[:, None] + sites
        self.automaton = Automaton(arbor, len(arbor) + sectors.ravel(), targets.ravel())
        self.weights, self.stdp = self.automaton.weights, stdp

    def _votes(self, spikes: Array) -> Array:
        inputs = np.zeros((len(spikes) * _STEPS_PER_SCAN, SECTORS), bool)
        inputs[::_STEPS_PER_SCAN] = spikes
        fired = self.automaton.run(len(inputs), inputs=inputs, stdp=self.stdp).spikes
        counts = fired[:, self._somas].reshape(len(spikes), _STEPS_PER_SCAN, 2, -1).sum(axis=(1, 3))
        return counts[:, 0] - counts[:, 1]


class Correlator(Detector):
    """Delay and correlate: each spike counts the fading trace of its neighbours' earlier ones."""

    _trace: Array = np.zeros(SECTORS)

    def _votes(self, spikes: Array) -> Array:
        votes = np.empty(len(spikes))
        for number, now in enumerate(spikes):
            votes[number] = self._trace[:-1] @ now[1:] - self._trace[1:] @ now[:-1]
            self._trace = (self._trace + now) / 2
        return votes


class Pass(NamedTuple):
    scans_m: Array
    is_leftward: bool


def random_pass(lidar: Lidar, bearings_deg: ArrayLike, rng: np.random.Generator) -> Pass:
    """Let a disc go 5 m past the lidar, in front of a wall, and wait for 4 s afterwards."""
    ahead_m, radius_m, speed_mps, slant = rng.uniform((0.6, 0.05, 0.3, -0.5), (2, 0.3, 1.5, 0.5))
    is_leftward, bearings = bool(rng.integers(2)), np.radians(bearings_deg)
    along_m = np.arange(-2.5, 2.5 + 4 * speed_mps, speed_mps / lidar.rate_hz).clip(max=2.5)
    along_m = along_m[:, None] * (1 if is_leftward else -1)
    x, y = ahead_m + along_m * np.sin(slant), along_m * np.cos(slant)
    middle_m = x * np.cos(bearings) + y * np.sin(bearings)
    half_chord_m2 = radius_m**2 - (x**2 + y**2 - middle_m**2)
    disc_m = middle_m - np.sqrt(half_chord_m2.clip(0))
    wall_m = rng.uniform(2.5, 4) / np.cos(bearings).clip(1e-6)
    ranges = np.minimum(np.where((half_chord_m2 > 0) & (disc_m > 0), disc_m, np.inf), wall_m)
    ranges += rng.uniform(*lidar.noise_m) * rng.standard_normal(ranges.shape)
    ranges[ranges > lidar.max_range_m] = np.inf
    ranges[rng.random(ranges.shape) < rng.uniform(*lidar.dropout)] = np.nan
    return Pass(ranges, is_leftward)
