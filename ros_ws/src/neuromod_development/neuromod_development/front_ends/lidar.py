"""Front ends of yes-or-no rules about a lidar's sectors."""

from typing import Any, Literal

from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.interface import Interface, Rule, Sector
from neuromod_core.settings import Settings
from neuromod_development.front_end import FrontEnd, replaced, ring
from sim_world.task import Task


class RulesSettings(Settings):
    version: Literal[1] = 1
    sectors: int = Field(36, ge=4, le=360, multiple_of=2)
    """Into how many the lidar's view is cut."""
    rules: tuple[Rule, ...] = Field(min_length=1, max_length=1024)
    """As `neuromod grow features` writes them."""


class Rules(FrontEnd):
    """Rules about a lidar's sectors, which have been grown or written down."""

    name = "rules"
    settings: RulesSettings

    @classmethod
    def fitted(cls, settings: RulesSettings, interface: Interface) -> Interface:
        sectors = ring(interface, settings.sectors, None)
        names = {sector.name for sector in sectors}
        if unknown := {name for rule in settings.rules for name, _, _ in rule.terms} - names:
            raise InputError(f"this lidar has no sector {min(unknown)}; grow the features again")
        own = [rule.name for rule in settings.rules]
        if len({*own}) < len(own) or any(rule.twin not in (None, *own) for rule in settings.rules):
            raise InputError("rules: give each a name of its own, and another's name as its twin")
        return replaced(interface, Sector, settings.rules, sectors)


class FeaturesSettings(Settings):
    bag: str | None = None
    """Grow from the scans in this bag; null for those of the task's scripted policy."""
    scan_topic: str | None = None
    """The topic in the bag, if it is neither the robot's nor the only one of its type."""
    scans: int = Field(2000, ge=10, le=100_000)
    """The most scans to grow from."""
    count: int = Field(24, ge=2, le=1024, multiple_of=2)
    """The most features to keep. They come in mirror pairs, evenly spread round the robot."""
    sectors: int = Field(36, ge=4, le=360, multiple_of=2)
    """Into how many the lidar's view is cut."""
    gaps_m: tuple[float, ...] | None = Field(None, min_length=1, max_length=8)
    """The thresholds, from the robot's rim; null for the 30%, 50% and 70% points of the scans."""
    method: Literal["grid", "typecast", "ungrown", "random"] = "grid"
    """Two ways to grow, and two controls: single bits, and random rules as large as grid's."""
    seed: int = Field(0, ge=0)
    """For the simulated episodes and the growth."""


class Features(FrontEnd):
    """Grow AND and OR rules that are each true of half of a lidar's scans."""

    name = "features"
    settings: FeaturesSettings

    @classmethod
    def settled(cls, settings: FeaturesSettings, task: Task) -> dict[str, Any]:
        from neuromod_development.features.scans import grown_rules

        rules = RulesSettings(sectors=settings.sectors, rules=grown_rules(settings, task))
        return {"name": Rules.name, **rules.as_data()}
