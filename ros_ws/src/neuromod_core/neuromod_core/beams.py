"""The fixed set of rays along which ranges enter the chain, and the sectors that they make up.

Ranges follow REP 117: +inf is nothing in reach, -inf is too close to measure, NaN has failed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.errors import InputError
from neuromod_core.interface import Interface, Sector
from neuromod_core.lanes import Value, maximum, where
from neuromod_core.robot import Lidar, Mounted, Robot

SPARSE_SPACING_DEG = 15  # the widest gap between the rays that stand in for a sector's beams
_EDGE_DEG = 1e-6  # a beam on the edge of a sector belongs to it


def degrees_apart(a: Any, b: Any) -> Any:
    return np.abs((np.asarray(a) - b + 180) % 360 - 180)


@dataclass(frozen=True, eq=False)
class Beams:
    """Rays in the base frame. A figure that all rays share is a scalar."""

    bearing_deg: NDArray[np.float64]
    x_m: NDArray[np.float64]
    y_m: NDArray[np.float64]
    min_range_m: NDArray[np.float64]
    max_range_m: NDArray[np.float64]
    width_deg: float = 0  # above 0 if each ray stands for all the beams of a sector this wide

    @classmethod
    def of(cls, interface: Interface, *, sparse: bool = False) -> "Beams":
        """Return the robot's beams. If `sparse`, a few rays per sector stand in for a lidar's."""
        robot, lidar = interface.robot, interface.robot.lidar
        sensors: Sequence[Mounted] = [lidar] if lidar else robot.range_sensors
        if interface.sectors and not sensors:
            raise InputError(
                f"robot: {robot.name} senses no distance; add a lidar or range_sensors"
            )
        sectors, width_deg = interface.sectors, 0.0
        if interface.drive is None:
            sensors, bearings = [], np.zeros(0)
        elif lidar is None:
            bearings = np.array([sensor.yaw_deg for sensor in sensors], float)
        elif sparse and sectors and all(sector.single_ray for sector in sectors):
            bearings = np.sort([sector.bearing_deg for sector in sectors])
            width_deg = sectors[0].width_deg
        else:
            bearings = _sparse_bearings(lidar, sectors) if sparse else _bearings(lidar)

        def figure(key: str) -> NDArray[np.float64]:
            figures = [getattr(sensor, key) for sensor in sensors]
            return np.array(figures[0] if len(set(figures)) == 1 else figures, float)

        x_m, y_m, least, most = map(figure, ("x_m", "y_m", "min_range_m", "max_range_m"))
        return cls(bearings, x_m, y_m, least, most, width_deg)

    def __len__(self) -> int:
        return len(self.bearing_deg)

    @property
    def cos(self) -> NDArray[np.floating[Any]]:
        return np.round(np.cos(np.radians(self.bearing_deg)), 12)

    @property
    def sin(self) -> NDArray[np.floating[Any]]:
        return np.round(np.sin(np.radians(self.bearing_deg)), 12)

    @property
    def from_centre_m(self) -> NDArray[np.floating[Any]] | None:
        """How far out each ray starts, if all point straight away from the centre; else None."""
        is_radial = np.abs(self.x_m * self.sin - self.y_m * self.cos) < 1e-5
        along = self.x_m * self.cos + self.y_m * self.sin
        return np.round(along, 5) if (is_radial & (along >= 0)).all() else None

    def to_rim_m(self, robot: Robot) -> NDArray[np.floating[Any]]:
        """Return how far each ray runs before it leaves the footprint."""
        if box := robot.footprint:
            ends = box.half_length_m - (self.x_m - box.centre_m) * np.sign(self.cos)
            sides = box.half_width_m - self.y_m * np.sign(self.sin)
            with np.errstate(divide="ignore"):
                exits = np.minimum(ends / np.abs(self.cos), sides / np.abs(self.sin))
            return np.asarray(np.round(np.maximum(exits, 0), 5))
        along = self.x_m * self.cos + self.y_m * self.sin
        square = along**2 + robot.radius_m**2 - self.x_m**2 - self.y_m**2
        return np.round(np.maximum(np.sqrt(np.maximum(square, 0)) - along, 0), 5)

    def within(self, bearing_deg: float, width_deg: float) -> NDArray[np.intp]:
        offsets = degrees_apart(self.bearing_deg, bearing_deg)
        return np.flatnonzero(offsets <= width_deg / 2 + _EDGE_DEG)

    def members(self, sectors: Sequence[Sector]) -> NDArray[np.intp]:
        """Return each sector's rays, repeated to one length. An empty one takes the nearest."""
        rows = [self.within(sector.bearing_deg, sector.width_deg) for sector in sectors]
        for number, sector in enumerate(sectors):
            if not len(rows[number]):
                rows[number] = degrees_apart(self.bearing_deg, sector.bearing_deg).argmin()[None]
        return np.array([np.resize(row, max(map(len, rows))) for row in rows])


def _bearings(lidar: Lidar) -> NDArray[np.float64]:
    half = lidar.field_of_view_deg / 2
    return lidar.yaw_deg + np.linspace(-half, half, lidar.beams, endpoint=half < 180)


def _sparse_bearings(lidar: Lidar, sectors: Sequence[Sector]) -> NDArray[np.float64]:
    wanted = [np.array([-180.0, -45, -22.5, 0, 22.5, 45] if not sectors else [-180.0, 0])]
    for sector in sectors:
        rays = int(np.ceil(sector.width_deg / SPARSE_SPACING_DEG)) + 1
        wanted.append(sector.bearing_deg + np.linspace(-0.5, 0.5, rays) * sector.width_deg)
    half = lidar.field_of_view_deg / 2
    seen = np.clip((np.concatenate(wanted) - lidar.yaw_deg + 180) % 360 - 180, -half, half)
    return np.unique(np.round((seen + lidar.yaw_deg + 180) % 360 - 180, 6))


def usable_ranges(ranges: Value, beams: Beams) -> Value:
    """Return ranges with "too close" as the least range, and failed beams as nothing in reach."""
    return where(ranges == ranges, maximum(ranges, beams.min_range_m), np.inf)
