"""`watch`."""

from pathlib import Path
from typing import Annotated

import typer

from neuromod import options
from neuromod.printing import show


def watch(
    controller: str | Path,
    out: str | Path | None = None,
    engine: str | None = None,
    seed: int = 0,
    overrides: options.Overrides = (),
    window: bool | None = None,
) -> Path:
    """Draw an unseen episode to a new GIF, or its end to a PNG, and return the file's path.

    With no `out` and no `engine`, PyBullet's window shows the episode too, if there is a screen.
    """
    from neuromod_analysis.watching import watch_episode

    return watch_episode(controller, Path(out) if out else None, engine, seed, overrides, window)


def watch_command(
    controller: options.Controller,
    out: Annotated[
        Path | None, typer.Option(help="A new .gif, or a .png of the end. By default, NAME.gif.")
    ] = None,
    engine: Annotated[str | None, typer.Option(help="planar or pybullet.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Which test episode to show.")] = 0,
    changes: options.Set = None,
    window: Annotated[
        bool | None,
        typer.Option(help="Open PyBullet's window. By default, with a screen and no --out."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Animate an episode: the path, the sensors, the neurons and the gas."""
    path = watch(controller, out, engine, seed, changes or (), window)
    show({"file": path}, f"Wrote {path}", json)


def register(app: typer.Typer) -> None:
    app.command("watch")(watch_command)


VERBS = {"watch": watch}
