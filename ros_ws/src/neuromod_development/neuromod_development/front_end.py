"""The contract of a front end, which stands between a task's sensors and the model."""

from collections.abc import Sequence
from typing import Any

from neuromod_core.errors import InputError
from neuromod_core.interface import Interface, Sector, sector_pair
from neuromod_core.registry import Named
from neuromod_core.settings import Settings
from sim_world.task import Task


class FrontEnd(Named):
    """It changes an interface, and so ends up in the controller file as plain data."""

    settings: Settings

    @classmethod
    def settled(cls, settings: Any, task: Task) -> dict[str, Any] | None:
        """Return the section that takes this one's place, if it needs data that may not last."""
        return None

    @classmethod
    def fitted(cls, settings: Any, interface: Interface) -> Interface:
        raise NotImplementedError


def ring(
    interface: Interface, count: int, reach_m: float | None, shift_deg: float = 0
) -> list[Sector]:
    """Cut the lidar's view into sectors: left and right in turn, from the front backwards."""
    lidar = interface.robot.lidar
    if lidar is None or not interface.sectors:
        raise InputError(
            "needs a robot with a lidar, and a task that uses it; "
            "set robot to one such as turtlebot3-burger, on a task such as avoid"
        )
    width, reach_m = lidar.field_of_view_deg / count, reach_m or interface.sectors[0].reach_m
    bearings = (round((number + 0.5) * width + shift_deg, 3) for number in range(count // 2))
    return [sector for bearing in bearings for sector in sector_pair(bearing, width, reach_m)]


def replaced(
    interface: Interface, kind: type, inputs: Sequence[Any], raw: Sequence[Any] = ()
) -> Interface:
    """Return the interface with these inputs in place of those of one kind."""
    others = [item for item in interface.inputs if not isinstance(item, kind)]
    return interface.model_copy(update={"inputs": (*inputs, *others), "raw": tuple(raw)})
