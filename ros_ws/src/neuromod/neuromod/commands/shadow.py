"""`shadow`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import show, table
from neuromod_core.wording import counted

if TYPE_CHECKING:
    from neuromod_controller.shadow.replay import Shadow

_MOST_STRAYS_SHOWN = 8


def shadow(
    controller: str | Path,
    bag: str | Path,
    scan_topic: str | None = None,
    robot: str | Path | None = None,
    arena: str | Path | None = None,
    out: str | Path | None = None,
) -> "Shadow":
    """Replay a bag through the node's input code, and say what the controller would have done."""
    from neuromod_controller.controller import load_controller
    from neuromod_core.robot import ROBOTS, load_robot
    from neuromod_evolution.shadowing import shadow_bag

    body = load_robot(ROBOTS.find(robot)) if robot else None
    files = (Path(file) if file else None for file in (arena, out))
    return shadow_bag(load_controller(controller), Path(bag), scan_topic, body, *files)


def shadow_command(
    controller: options.Controller,
    bag: options.Bag,
    scan_topic: Annotated[str | None, typer.Option(help=options.ANOTHER_TOPIC)] = None,
    robot: Annotated[
        str | None, typer.Option(help="The recorded robot, if it is not the controller's own.")
    ] = None,
    arena: Annotated[
        Path | None, typer.Option(help="An arena file with virtual scents and lights.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A CSV file for every command.")] = None,
    json: options.Json = False,
) -> None:
    """Replay a bag through a controller, and report what it would have commanded."""
    result = shadow(controller, bag, scan_topic, robot, arena, out)
    show(result.as_data(), _report(result), json)


def _report(result: "Shadow") -> str:
    def share(count: int) -> str:
        return f"{counted(count, 'command')} ({count / max(result.commands, 1):.1%})"

    scans = f"{result.scans:,} scans on {result.scan_topic}, " if result.scan_topic else ""
    rows = [
        ("speed", f"up to {result.max_linear:.3g} m/s, {result.mean_linear:.3g} on average"),
        ("turn", f"up to {result.max_angular:.3g} rad/s"),
        ("braked", share(result.braked)),
        *(("stopped", f"{share(count)}: {cause}") for cause, count in result.stopped.most_common()),
    ]
    lines = [f"{result.seconds:,.1f} s, {scans}{result.commands:,} commands:", table(rows)]
    if result.strays:
        strays = [
            (name, f"{part:.1%}", *("{:.2f} to {:.2f}".format(*ends) for ends in ranges))
            for name, part, *ranges in result.strays[:_MOST_STRAYS_SHOWN]
        ]
        lines.append(f"Inputs outside the range seen in evolution: {len(result.strays)}")
        lines.append(table([("", "of the time", "in evolution", "in the bag"), *strays]))
    elif result.compared:
        lines.append("Every input stayed within the range seen in evolution.")
    return "\n".join([*lines, *(f"Note: {note}." for note in result.notes)])


def register(app: typer.Typer) -> None:
    app.command("shadow")(shadow_command)


VERBS = {"shadow": shadow}
