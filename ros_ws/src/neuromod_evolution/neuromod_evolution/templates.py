"""A commented copy of an experiment, written from the settings' own descriptions."""

import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from neuromod_core.files import read_yaml
from neuromod_core.robot import ROBOTS, Robot, load_robot
from neuromod_evolution.experiment import SECTIONS, VERSION, Experiment

_BEGINNINGS: dict[str, tuple[Any, str]] = {
    "start": (None, "A run folder or a controller to start from, in place of random genomes."),
    "stages": (
        [],
        "Changes to run first, in turn, as in [{task.stem: 1, search.generations: 50}].",
    ),
}


def commented(experiment: Experiment) -> str:
    """Return YAML that gives this very experiment, with every setting explained."""
    lines = [
        f"# A copy of {experiment.name!a}. Run it with: neuromod evolve THIS_FILE",
        f"version: {VERSION}",
        "# The same experiment and seed always give the same run.",
        f"seed: {experiment.seed}",
        "",
        *_comment(f"A robot file, or one of: {', '.join(ROBOTS.names())}."),
        "# To change a few figures, write: {base: khepera, latency_s: [0.0, 0.1]}",
        *_entry("robot", _shortest(experiment.robot)),
    ]
    for section, (key, registry, _) in SECTIONS.items():
        chosen = getattr(experiment, section)
        body = [
            *_comment(f"{chosen.kind.summary()} Choose from: {', '.join(registry.names())}."),
            *_entry(key, chosen.kind.reference()),
        ]
        for name, value in chosen.settings.as_data().items():
            body += _comment(type(chosen.settings).model_fields[name].description or "")
            body += _entry(name, value)
        lines += ["", f"{section}:", *(f"  {line}" for line in body)]
    data = experiment.as_data()
    for key, (nothing, description) in _BEGINNINGS.items():
        lines += ["", *_comment(description), *_entry(key, data.get(key, nothing))]
    return "\n".join(lines) + "\n"


def _shortest(robot: Robot) -> Any:
    """Return the robot as a shipped name, as changes to one, or else in full."""
    if robot.name not in ROBOTS.names():
        return robot.as_data()
    base = load_robot(read_yaml(ROBOTS.folder / f"{robot.name}.yaml") | {"name": robot.name})
    changes = {k: v for k, v in robot.as_data().items() if v != base.as_data()[k]}
    return {"base": robot.name, **changes} if changes else robot.name


def _comment(text: str) -> Iterator[str]:
    return (f"# {line}" for line in textwrap.wrap(text, 94))


def _entry(key: str, value: Any) -> list[str]:
    style = None if value and isinstance(value, dict | list) else False
    return yaml.safe_dump({key: value}, default_flow_style=style, sort_keys=False).splitlines()
