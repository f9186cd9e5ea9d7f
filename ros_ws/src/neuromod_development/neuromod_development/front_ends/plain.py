"""Front ends that grow nothing."""

from pydantic import Field

from neuromod_core.interface import Interface, Sector
from neuromod_core.settings import Settings
from neuromod_development.front_end import FrontEnd, replaced, ring


class Unchanged(FrontEnd):
    """The model reads the inputs that the task proposes."""

    name = "none"
    settings: Settings

    @classmethod
    def fitted(cls, settings: Settings, interface: Interface) -> Interface:
        return interface


class SectorsSettings(Settings):
    count: int = Field(24, ge=2, le=720, multiple_of=2)
    """Into how many the lidar's view is cut."""
    reach_m: float | None = Field(None, gt=0, le=30)
    """How far from the robot's rim they see; null for as far as the task's own."""
    shift_deg: float = Field(0, ge=-30, le=30)
    """Turn every sector this much further from straight ahead."""


class Sectors(FrontEnd):
    """The nearest thing in each of so many equal sectors of a lidar."""

    name = "sectors"
    settings: SectorsSettings

    @classmethod
    def fitted(cls, settings: SectorsSettings, interface: Interface) -> Interface:
        sectors = ring(interface, settings.count, settings.reach_m, settings.shift_deg)
        return replaced(interface, Sector, sectors)
