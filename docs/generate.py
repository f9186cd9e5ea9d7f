"""Write the reference pages that come from declarations: `python docs/generate.py`.

A test fails when they are out of date.
"""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer

from neuromod.cli import application
from neuromod_controller.parameters import ControllerParameters, WatchdogParameters
from neuromod_core.model import ModelSettings
from neuromod_core.robot import Robot
from neuromod_core.settings import Settings
from neuromod_evolution.experiment import SECTIONS
from neuromod_evolution.ros.evolution_node import EvolutionSettings
from neuromod_evolution.search import SearchSettings
from neuromod_evolution.study import StudySettings
from sim_world.ros.settings import WorldSettings

FOLDER = Path(__file__).parent / "reference"
SHARED = {"controller": ModelSettings, "search": SearchSettings}
FILES_AND_NODES = {
    "Robot file": Robot,
    "Study file": StudySettings,
    "Controller node": ControllerParameters,
    "Watchdog node": WatchdogParameters,
    "World node": WorldSettings,
    "Evolution node": EvolutionSettings,
}
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.replace("|", r"\|").split()) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) if rows else ""


def within(annotation):
    """Yield a type and all the types that it is made of."""
    yield annotation
    for part in get_args(annotation):
        yield from within(part)


def rows_of(kind, shared=Settings, prefix=""):
    for key, field in kind.model_fields.items():
        usual = shared.model_fields.get(key)
        if usual is not None and usual.default == field.default:
            continue
        types = list(within(field.annotation))
        allowed = [str(name) for t in types if get_origin(t) is Literal for name in get_args(t)]
        allowed += [
            f"{sign} {getattr(rule, bound):g}"
            for rule in field.metadata
            for bound, sign in BOUNDS.items()
            if hasattr(rule, bound)
        ]
        nested = [t for t in types if isinstance(t, type) and issubclass(t, Settings)]
        value = field.get_default(call_default_factory=True)
        if field.is_required() or isinstance(value, Settings) or (nested and value):
            default = "required" if field.is_required() else ""
        else:
            default = f"`{json.dumps(value, default=str)}`"
        yield [f"`{prefix}{key}`", default, ", ".join(allowed), field.description or ""]
        for own in nested:
            yield from rows_of(own, prefix=f"{prefix}{key}.")


def settings_table(kind, shared=Settings):
    return table(["Key", "Default", "Allowed", "Meaning"], list(rows_of(kind, shared)))


def settings_page():
    yield "# Settings"
    yield "Generated from the declarations. [Experiments](experiments.md) says where they go."
    for section, (key, registry, _) in SECTIONS.items():
        shared, seen = SHARED.get(section, Settings), {}
        yield f"## {section}"
        yield settings_table(shared)
        for kind in map(registry.find, registry.names()):
            own = settings_table(kind.settings_type(), shared)
            yield f"### {key}: {kind.name}"
            yield kind.summary()
            yield f"Its settings are those of `{seen[own]}`." if own and own in seen else own
            seen.setdefault(own, kind.name)
    for title, kind in FILES_AND_NODES.items():
        yield f"## {title}"
        yield settings_table(kind)


def commands_page():
    yield "# Commands"
    yield (
        "Generated from the commands' own help. Each is also a function of the `neuromod` package, "
        "such as\n`neuromod.evolve` or `neuromod.robot_import`. With `--json`, standard output is "
        "one JSON object. The\nexit status is 0 when done, 2 for bad input and 1 for anything else."
    )
    yield from described(typer.main.get_command(application()), "neuromod")


def described(command, path):
    if hasattr(command, "commands"):
        for name, own in sorted(command.commands.items()):
            yield from described(own, f"{path} {name}")
        return
    arguments = [p.name.upper() for p in command.params if not p.opts[0].startswith("-")]
    yield f"## {' '.join([path, *arguments])}"
    yield command.help
    rows = [
        [f"`{p.opts[0] if p.opts[0].startswith('-') else p.name.upper()}`", p.help or ""]
        for p in command.params
        if p.name != "json"
    ]
    yield table(["Argument", "Meaning"], rows)


def pages():
    made = {"settings.md": settings_page(), "commands.md": commands_page()}
    return {FOLDER / name: "\n\n".join(filter(None, parts)) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
