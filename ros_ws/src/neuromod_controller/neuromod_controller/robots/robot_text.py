"""A robot as a commented YAML file."""

import textwrap
from collections.abc import Iterable, Iterator

import yaml

from neuromod_core.robot import Robot
from neuromod_core.settings import Settings

_SELDOM_NEEDED = {"skid", "footprint", "lidar", "range_sensors", "camera", "upside_down"}
_SELDOM_NEEDED |= {"axle_x_m", "mounting_error_deg"}  # left out while they have their defaults


def commented(robot: Robot, notes: Iterable[str] = ()) -> str:
    """Return YAML that gives this very robot, with the notes on top and each setting explained."""
    heading = [line for note in notes for line in _comment(note, "  ")]
    heading += _comment("A figure given as [low, high] is drawn anew for each episode.")
    return "\n".join([*heading, *_section(robot)]) + "\n"


def _section(settings: Settings) -> Iterator[str]:
    changed = settings.model_dump(exclude_defaults=True)
    for key, value in settings.model_dump(mode="json").items():
        if key in _SELDOM_NEEDED and not changed.get(key):
            continue
        yield from _comment(type(settings).model_fields[key].description or "")
        if isinstance(inner := getattr(settings, key), Settings):
            yield f"{key}:"
            yield from (f"  {line}" for line in _section(inner))
        else:
            style = None if isinstance(value, list) else False
            text = yaml.safe_dump({key: value}, default_flow_style=style, sort_keys=False, width=98)
            yield from text.splitlines()


def _comment(text: str, indent: str = "") -> Iterator[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return (f"# {line}" for line in textwrap.wrap(printable, 94, subsequent_indent=indent))
