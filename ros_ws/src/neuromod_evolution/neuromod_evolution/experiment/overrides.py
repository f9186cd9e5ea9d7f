"""Changes to an experiment's data, as `--set`, a stage or a study's arm gives them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from neuromod_core.errors import InputError, blaming
from neuromod_core.files import parse_yaml
from neuromod_core.robot import ROBOTS
from neuromod_core.settings import merged, plain_key
from neuromod_evolution.experiment.paths import front_end_located, full_path, with_maps_located
from neuromod_evolution.experiment.sections import SECTIONS, as_section

Overrides = Mapping[str, Any] | Iterable[str]


def parse_overrides(overrides: Overrides) -> list[tuple[str, Any]]:
    """Return (dotted key, value) pairs, with those that choose a class or a robot first."""
    pairs = (
        list(overrides.items()) if isinstance(overrides, Mapping) else list(map(_pair, overrides))
    )
    choosing = {
        "robot",
        *SECTIONS,
        *(f"{section}.{key}" for section, (key, *_) in SECTIONS.items()),
    }
    tidy: dict[str, Any] = {}
    for key, value in pairs:  # a section that is given twice keeps the settings of both
        tidy = merged(tidy, {".".join(map(plain_key, str(key).split("."))): value})
    return sorted(tidy.items(), key=lambda pair: pair[0] not in choosing)


def _pair(override: str) -> tuple[str, Any]:
    key, equals, text = override.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {override}: write it as KEY=VALUE, such as search.population=200")
    is_glob = text.startswith("*")  # which YAML would take for an alias
    return key, text if is_glob else parse_yaml(text, f"--set {key}")


def overridden(data: dict[str, Any], changes: Overrides, beside: Path = Path()) -> dict[str, Any]:
    """Return an experiment's data, changed. Files in the changes are looked for from `beside`."""
    for key, value in parse_overrides(changes):
        data = _overridden(data, key.split("."), value, beside)
    return data


def _overridden(data: dict[str, Any], path: list[str], value: Any, beside: Path) -> dict[str, Any]:
    section, *keys = path
    for key in reversed(keys):
        value = {key: value}
    if section == "start" and isinstance(value, str | Path):
        return data | {"start": full_path(value, beside)}
    if section == "robot" and isinstance(value, str | Path):
        return data | {"robot": ROBOTS.find(value, beside).resolve()}
    if section == "robot":
        old, new = as_section("robot", data.get("robot", "khepera")), as_section("robot", value)
        if "base" in new and "base" not in old:  # a robot written out in full would hide the base
            old = {}
        return data | {"robot": merged(old, new)}
    if section not in SECTIONS:
        return data | {section: value}
    if section == "front_end":
        value = front_end_located(value, beside)
    (key, registry, _), new = SECTIONS[section], as_section(section, value)
    old = as_section(section, data.get(section))
    if section == "task":
        new = with_maps_located(new, beside)
    if key in new:  # the file's settings were for another class, and only shared ones carry over
        with blaming(f"{section}.{key}"):
            known = registry.find(str(new[key])).settings_type().model_fields
        old = {name: setting for name, setting in old.items() if name in known}
    return data | {section: merged(old, new)}
