"""`map check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import show, table

if TYPE_CHECKING:
    from sim_world.maps.check import MapCheck

USUAL_ROBOT = "turtlebot3-burger"


def map_check(
    path: str | Path, out: str | Path | None = None, robot: str | Path = USUAL_ROBOT
) -> "MapCheck":
    """Load a map as the engines do. With `out`, draw where the robot fits to a new PNG."""
    from neuromod_core.robot import load_robot
    from sim_world.maps.check import check_map

    return check_map(Path(path), load_robot(robot, "--robot"), Path(out) if out else None)


def check_command(
    path: Annotated[Path, typer.Argument(metavar="MAP", help="A Nav2 map's YAML, or a plan.")],
    out: Annotated[Path | None, typer.Option(help="A new .png of where the robot fits.")] = None,
    robot: Annotated[str, typer.Option(help="A robot file or a shipped robot.")] = USUAL_ROBOT,
    json: options.Json = False,
) -> None:
    """Count a map's cells, and draw it as the robot will meet it."""
    check = map_check(path, out, robot)
    data = check.as_data()
    width, height, resolution = data["width"], data["height"], data["resolution"]
    size = f"{width} x {height} cells of {resolution:g} m"
    rows = [("size", f"{size}, {width * resolution:.4g} x {height * resolution:.4g} m")]
    rows += [("origin", "{:g}, {:g} m, yaw {:g} rad".format(*data["origin"]))]
    for name, sign in (("occupied", " (#)"), ("free", ""), ("unknown", " (.)")):
        rows += [(name + sign, f"{data[name]:,} ({data[name] / (width * height):.1%})")]
    rows += [("note", note) for note in check.notes] + [("picture", str(out))] * bool(out)
    show(data, f"{check.sketch()}\n\n{table(rows)}", json)


def register(app: typer.Typer) -> None:
    maps = typer.Typer(help="Look at a map before using it as a world.")
    maps.command("check")(check_command)
    app.add_typer(maps, name="map")


VERBS = {"map_check": map_check}
