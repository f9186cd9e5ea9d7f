"""`robot import`, `robot calibrate` and `robot probe`: three sources of a robot file."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neuromod import options
from neuromod.printing import show, table
from neuromod.ros_options import RosCommand, Seconds, require_ros, ros_arguments
from neuromod_core.errors import InputError

if TYPE_CHECKING:
    from neuromod_controller.checkup.probing import Probed
    from neuromod_controller.robots.calibration import Calibration
    from neuromod_controller.robots.importing import Imported
    from neuromod_core.robot import Robot

Out = Annotated[Path, typer.Option(help="The robot file to write. It must not exist yet.")]


def robot_import(
    urdf: str | Path,
    out: str | Path | None = None,
    package_path: str | Path | Iterable[str | Path] = (),
    arguments: Mapping[str, str] | None = None,
) -> "Imported":
    """Read a URDF or xacro file, and write the robot to `out` if that is given."""
    from neuromod_controller.robots.importing import import_robot
    from neuromod_controller.robots.robot_text import commented
    from neuromod_core.files import write_new

    folders = [package_path] if isinstance(package_path, str | Path) else package_path
    imported = import_robot(Path(urdf), [Path(folder) for folder in folders], arguments)
    if out is not None:
        notes = [f"Imported from {Path(urdf).name}.", *(f"- {a}" for a in imported.assumptions)]
        write_new(Path(out), commented(imported.robot, notes))
    return imported


def import_command(
    urdf: Annotated[Path, typer.Argument(help="A URDF or xacro file.")],
    out: Out,
    package_path: Annotated[
        list[Path] | None,
        typer.Option(help="Where to look for $(find ...), before the folders above the file."),
    ] = None,
    arg: Annotated[
        list[str] | None, typer.Option(metavar="NAME:=VALUE", help="An argument for xacro.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Make a robot file from a URDF or xacro description."""
    imported = robot_import(urdf, out, package_path or (), dict(map(_xacro_argument, arg or ())))
    text = f"Wrote {out}:\n{_summary(imported.robot)}\nAssumed:\n{_bullets(imported.assumptions)}"
    show(imported.as_data() | {"file": out}, text, json)


def robot_calibrate(
    robot: str | Path,
    bag: str | Path,
    out: str | Path | None = None,
    command_topic: str | None = None,
    odom_topic: str | None = None,
    scan_topic: str | None = None,
) -> "Calibration":
    """Fit a robot to a bag. With `out`, write the result there and a plot beside it."""
    from neuromod_controller.robots.calibration import calibrate
    from neuromod_controller.robots.fit_plot import save_plot
    from neuromod_controller.robots.robot_text import commented
    from neuromod_core.files import check_is_new, write_new
    from neuromod_core.robot import ROBOTS, load_robot

    given = load_robot(ROBOTS.find(robot))
    if out is not None:
        check_is_new(Path(out))
    calibration = calibrate(
        given, Path(bag), command_topic=command_topic, odom_topic=odom_topic, scan_topic=scan_topic
    )
    if out is not None:
        save_plot(calibration, _plot_path(Path(out)))
        note = f"{Path(robot).name}, calibrated with the bag {Path(bag).absolute().name}."
        write_new(Path(out), commented(calibration.robot, [note]))
    return calibration


def calibrate_command(
    robot: Annotated[str, typer.Argument(help="A robot file, or the name of a shipped robot.")],
    bag: options.Bag,
    out: Out,
    command_topic: Annotated[str | None, typer.Option(help=options.ANOTHER_TOPIC)] = None,
    odom_topic: Annotated[str | None, typer.Option(help=options.ANOTHER_TOPIC)] = None,
    scan_topic: Annotated[str | None, typer.Option(help=options.ANOTHER_TOPIC)] = None,
    json: options.Json = False,
) -> None:
    """Fit latency, motor lag, gains, and lidar noise and dropout to a bag of a drive."""
    calibration = robot_calibrate(robot, bag, out, command_topic, odom_topic, scan_topic)
    fit, plot = calibration.fit, _plot_path(out)
    before, after = 1000 * fit.error_before_mps, 1000 * fit.error_after_mps
    lines = [
        f"Wrote {out}, and a plot of the fit to {plot}:",
        table([("", "before", "after"), *_changes(calibration.given, calibration.robot)]),
        f"Error in held-out odometry: {before:.1f} mm/s before, {after:.1f} mm/s after.",
    ]
    if calibration.given.lidar and not calibration.lidar:
        lines.append("The bag has too few scans with returns, so the lidar is as it was.")
    elif calibration.lidar and not calibration.lidar.at_rest:
        lines.append(
            "The robot never rests, so lidar noise is from neighbouring beams: a low bound."
        )
    show(calibration.as_data() | {"file": out, "plot": plot}, "\n".join(lines), json)


def _plot_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}-fit.png")


def _changes(before: "Robot", after: "Robot") -> Iterator[tuple[str, str, str]]:
    def flat(robot: "Robot") -> dict[str, Any]:
        data = robot.model_dump(mode="json")
        lidar = data.pop("lidar") or {}
        return data | {f"lidar.{key}": item for key, item in lidar.items()}

    old = flat(before)
    for key, new in flat(after).items():
        if new != old[key]:
            yield key, str(old[key]), str(new)


def robot_probe(
    out: str | Path | None = None,
    robot: str | Path | None = None,
    seconds: float = 3,
    ros_args: Sequence[str] = (),
) -> "Probed":
    """Listen to a running robot, and write it to `out` if that is given."""
    require_ros()
    from neuromod_controller.checkup.probing import probe
    from neuromod_controller.robots.robot_text import commented
    from neuromod_controller.ros.surveying import survey_robot
    from neuromod_core.files import check_is_new, write_new
    from neuromod_core.robot import load_robot

    if out is not None:
        check_is_new(Path(out))
    base = load_robot(robot, "--robot") if robot else None
    probed = probe(survey_robot(seconds, ros_args), base, Path(out or "robot").stem)
    if out is not None:
        notes = ["Probed from a running robot.", *(f"- {note}" for note in probed.notes)]
        write_new(Path(out), commented(probed.robot, notes))
    return probed


def probe_command(
    context: typer.Context,
    out: Out,
    robot: Annotated[
        str | None,
        typer.Option(help="The robot file or name that gives the body, if no URDF is published."),
    ] = None,
    seconds: Seconds = 3,
    json: options.Json = False,
) -> None:
    """Make a robot file from the topics, rates and scan layout of a running robot."""
    probed, notes = robot_probe(out, robot, seconds, ros_arguments(context))
    text = f"Wrote {out}:\n{_summary(probed)}" + (f"\nAssumed:\n{_bullets(notes)}" if notes else "")
    show({"robot": probed.as_data(), "assumptions": notes, "file": out}, text, json)


def _xacro_argument(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--arg {text}: write it as NAME:=VALUE")
    return name.removesuffix(":"), value


def _summary(robot: "Robot") -> str:
    outline, senses = f"a disc of radius {robot.radius_m:g} m", "none"
    if box := robot.footprint:
        outline = f"{box.front_m:g} m ahead, {box.rear_m:g} behind, {box.half_width_m:g} each side"
    if lidar := robot.lidar:
        senses = f"a lidar at ({lidar.x_m:g}, {lidar.y_m:g}) m, yawed {lidar.yaw_deg:g}°"
    elif robot.range_sensors:
        senses = f"{len(robot.range_sensors)} range sensors"
    return table(
        [
            ("wheel radius", f"{robot.wheel_radius_m.middle:g} m"),
            ("track", f"{robot.track_m.middle:g} m"),
            ("outline", outline),
            ("mass", f"{robot.mass_kg.middle:g} kg"),
            ("top speed", f"{robot.max_speed_mps:g} m/s"),
            ("sensors", senses),
        ]
    )


def _bullets(notes: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(note, 100, initial_indent="  - ", subsequent_indent="    ") for note in notes
    )


def register(app: typer.Typer) -> None:
    robot = typer.Typer(help="Make a robot file from a URDF, a bag or a running robot.")
    robot.command("import")(import_command)
    robot.command("calibrate")(calibrate_command)
    robot.command("probe", cls=RosCommand)(probe_command)
    app.add_typer(robot, name="robot")


VERBS = {
    "robot_import": robot_import,
    "robot_calibrate": robot_calibrate,
    "robot_probe": robot_probe,
}
