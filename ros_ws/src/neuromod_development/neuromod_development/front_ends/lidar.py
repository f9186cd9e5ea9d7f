"""Front ends of yes-or-no rules about a lidar's sectors."""

import math
from collections import Counter
from typing import Any, Literal

from pydantic import Field, PositiveFloat

from neuromod_core.errors import InputError, blaming, suggest
from neuromod_core.interface import Interface, Rule, Sector
from neuromod_core.settings import Settings
from neuromod_development.front_end import FrontEnd, replaced, ring
from sim_world.task import Task

RULES_VERSION, USUAL_SECTORS = 1, 36


class RulesSettings(Settings):
    version: Literal[1] = 1
    """Of this format."""
    sectors: int = Field(USUAL_SECTORS, ge=4, le=360, multiple_of=2)
    """Into how many the lidar's view is cut."""
    rules: tuple[Rule, ...] = Field(min_length=1, max_length=1024)
    """As `neuromod features` writes them."""


class Rules(FrontEnd):
    """Rules about a lidar's sectors, which have been grown or written down."""

    name = "rules"
    settings: RulesSettings

    @classmethod
    def fitted(cls, settings: RulesSettings, interface: Interface) -> Interface:
        sectors = watched_sectors(interface, settings.sectors)
        for rule in settings.rules:
            with blaming(f"rules: {rule.name}"):
                _check_terms(rule, sectors, interface)
        fitted = replaced(interface, Sector, settings.rules, sectors)
        names = [item.name for item in (*fitted.inputs, *sectors)]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"rules: another input is also called {repeated[0]}; rename it")
        twins = {rule.name: rule.twin or rule.name for rule in settings.rules}
        if odd := [name for name, twin in twins.items() if twins.get(twin) != name]:
            raise InputError(
                f"rules: the twin of {odd[0]} is {twins[odd[0]]}; "
                f"add a rule of that name with 'twin: {odd[0]}'"
            )
        return fitted


def _check_terms(rule: Rule, sectors: list[Sector], interface: Interface) -> None:
    names, lidar = [sector.name for sector in sectors], interface.robot.lidar
    for name, _, gap_m in rule.terms:
        if name not in names:
            raise InputError(f"no {name} among {len(names)} sectors; {suggest(name, names)}")
        if lidar and not -interface.robot.radius_m < gap_m <= lidar.max_range_m:
            raise InputError(f"{gap_m:g}: give metres, from 0 to the lidar's {lidar.max_range_m:g}")
        if gap_m > sight_m(interface):
            raise InputError(f"looks further than the task; set task.reach_m={gap_m:g}")


def watched_sectors(interface: Interface, count: int | None) -> list[Sector]:
    """Return the sectors that rules speak of. Those that a task reads from a table must stay."""
    own = [sector for sector in interface.sectors if sector.single_ray]
    if own and count not in (None, len(own)):
        raise InputError(f"sectors: the task casts {len(own)}; also set task.sectors={count}")
    return own or ring(interface, count or USUAL_SECTORS, None)


def sight_m(interface: Interface) -> float:
    """Return the gap beyond which the task's table of ranges, if it has one, shows nothing."""
    reaches_m = [sector.reach_m for sector in interface.sectors if sector.single_ray]
    return min(reaches_m, default=math.inf)


class FeaturesSettings(Settings):
    bag: str | None = None
    """Grow from the scans in this bag; null for those of the task's scripted policy."""
    scan_topic: str | None = None
    """The topic in the bag, if it is neither the robot's nor the only one of its type."""
    scans: int = Field(2000, ge=10, le=100_000)
    """The most scans to grow from."""
    count: int = Field(24, ge=2, le=1024, multiple_of=2)
    """The most features to keep. They come in mirror pairs, evenly spread round the robot."""
    sectors: int | None = Field(None, ge=4, le=360, multiple_of=2)
    """Into how many the lidar's view is cut; null for 36, or for `task.sectors` if there is one."""
    gaps_m: tuple[PositiveFloat, ...] | None = Field(None, min_length=1, max_length=8)
    """The thresholds, from the robot's rim; null for the 30%, 50% and 70% points of the scans."""
    method: Literal["typecast", "grid", "ungrown", "random"] = "typecast"
    """Two ways to grow, and two controls: single bits, and random rules as large as grid's."""
    seed: int = Field(0, ge=0)
    """For the simulated episodes and the growth."""


class Features(FrontEnd):
    """Grow AND and OR rules that are each true of half of a lidar's scans."""

    name = "features"
    settings: FeaturesSettings

    @classmethod
    def fitted(cls, settings: FeaturesSettings, interface: Interface) -> Interface:
        """Until they are grown, constant rules stand in, so that the rest can be checked."""
        sectors = watched_sectors(interface, settings.sectors)
        term = sectors[0].name, "<", 0
        data = ({"name": f"ungrown_{n}", "terms": [term]} for n in range(settings.count))
        rules = list(map(Rule.model_validate, data))
        return replaced(interface, Sector, rules, sectors)

    @classmethod
    def settled(cls, settings: FeaturesSettings, task: Task) -> dict[str, Any]:
        from neuromod_development.features.scans import grown_rules

        sectors = watched_sectors(task.interface(), settings.sectors)
        rules = RulesSettings(sectors=len(sectors), rules=grown_rules(settings, task, sectors))
        return {"name": Rules.name, **rules.as_data()}
