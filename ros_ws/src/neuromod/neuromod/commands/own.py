"""`new` and `check`: write a model or a task of your own, and hold it to the rules."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import show
from neuromod_core.errors import InputError

if TYPE_CHECKING:
    from types import ModuleType

    from neuromod_evolution.checking import Check


def new(kind: str, file: str | Path) -> str:
    """Write a working "model" or "task" to edit. Return its name, as in ./mine.py:Mine."""
    from neuromod_evolution.starters import write_starter

    return write_starter(kind.lower(), Path(file).expanduser())


def check(name: str, overrides: options.Overrides = ()) -> "Check":
    """Hold a model or task to the rules. The result's `problems` are empty if it keeps them."""
    from neuromod_evolution import checking

    return checking.check(name, overrides)


def plugin(file: str | Path) -> "ModuleType":
    """Run your own file, as --plugin does, so that controllers made with it can be opened."""
    from neuromod_core.plugins import load_plugin

    return load_plugin(file)


def new_command(
    kind: Annotated[str, typer.Argument(metavar="model|task")],
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="It must not exist yet.")],
    json: options.Json = False,
) -> None:
    """Write a working model or task to make your own."""
    name = new(kind, file)
    show({"file": file, "name": name}, f"Wrote {file}. Edit it, then: neuromod check {name}", json)


def check_command(
    name: Annotated[str, typer.Argument(metavar="FILE.py:Name", help="Or a name from `list`.")],
    changes: options.Set = None,
    json: options.Json = False,
) -> None:
    """Hold a model or task to the rules, and explain any that it breaks."""
    done = check(name, changes or ())
    lines = [f"The {done.kind} {name}" + (f", on {done.task}:" if done.kind == "model" else ":")]
    for rule, problem in done.rulings:
        lines.append(f"  BROKEN  {rule}: {problem}" if problem else f"  ok      {rule}")
    rules = [ruling._asdict() for ruling in done.rulings]
    data = {"name": name, "kind": done.kind, "task": done.task, "ok": not done.problems}
    show(data | {"rules": rules}, "\n".join(lines), json)
    if done.problems:
        raise InputError(done.problems[0])


def register(app: typer.Typer) -> None:
    app.command("new")(new_command)
    app.command("check")(check_command)


VERBS = {"new": new, "check": check, "plugin": plugin}
