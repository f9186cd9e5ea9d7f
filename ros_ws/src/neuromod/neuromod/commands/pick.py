"""`pick`."""

from pathlib import Path
from typing import Annotated

import typer

from neuromod import options
from neuromod.printing import show


def pick(folder: str | Path, elite: int, out: str | Path) -> Path:
    """Write one row of a run's elites.csv as a controller file. Return its path."""
    from neuromod_core.files import check_is_new
    from neuromod_evolution.elites import elite_of
    from neuromod_evolution.run_folder import RunFolder

    path = Path(out).expanduser()
    check_is_new(path)
    elite_of(RunFolder(folder), elite).save(path)
    return path


def pick_command(
    folder: Annotated[Path, typer.Argument(help="A run of map-elites, cma-mae or nsga2.")],
    elite: Annotated[int, typer.Argument(help="Its number in the run's elites.csv.")],
    out: Annotated[Path, typer.Option(help="The controller file to write.")],
    json: options.Json = False,
) -> None:
    """Take one controller from a run's archive or Pareto front."""
    path = pick(folder, elite, out)
    show({"file": path}, f"Wrote {path}. See it with: neuromod watch {path}", json)


def register(app: typer.Typer) -> None:
    app.command("pick")(pick_command)


VERBS = {"pick": pick}
