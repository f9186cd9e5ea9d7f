"""`export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import show
from neuromod_core.errors import InputError

if TYPE_CHECKING:
    from neuromod_controller.export.c_files import Export


def export(
    controller: str | Path, out: str | Path, to: str = "c", name: str = "controller"
) -> "Export":
    """Write a controller as NAME.c and NAME.h in the folder `out`."""
    from neuromod_controller.controller import load_controller
    from neuromod_controller.export.c_files import export_c

    if to.lower() != "c":
        raise InputError(f"--to {to}: the only language is c")
    return export_c(load_controller(controller), Path(out), name)


def export_command(
    controller: options.Controller,
    out: Annotated[Path, typer.Option(help="The folder for the source and the header.")],
    to: Annotated[str, typer.Option(help="The language: c.")] = "c",
    name: Annotated[
        str, typer.Option(help="Of the files, and the prefix of every name in them.")
    ] = "controller",
    json: options.Json = False,
) -> None:
    """Write a controller as dependency-free C99, with its limits, brake and a self-test."""
    written = export(controller, out, to, name)
    text = (
        f"Wrote {written.source} and {written.header}; the controller needs "
        f"{written.ram_bytes:,} bytes of RAM.\n"
        f"Test it: cc -D{name.upper()}_TEST_MAIN {written.source} -o self-test && ./self-test"
    )
    show(written._asdict(), text, json)


def register(app: typer.Typer) -> None:
    app.command("export")(export_command)


VERBS = {"export": export}
