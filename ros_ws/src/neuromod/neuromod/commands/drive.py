"""`drive`, `watchdog` and `doctor`: the commands that join a live ROS graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from neuromod import options
from neuromod.printing import show
from neuromod.ros_options import RosCommand, Seconds, require_ros, ros_arguments

if TYPE_CHECKING:
    from neuromod_controller.checkup.findings import Finding


def drive(controller: str | Path, ros_args: Sequence[str] = ()) -> None:
    """Run the controller node until SIGINT or SIGTERM. `ros_args` begin with "--ros-args"."""
    require_ros()
    from neuromod_controller.ros.controller import run

    run(ros_args, given={"controller": str(controller)})


def watchdog(ros_args: Sequence[str] = ()) -> None:
    """Run the watchdog node until SIGINT or SIGTERM."""
    require_ros()
    from neuromod_controller.ros.watchdog import run

    run(ros_args)


def doctor(
    controller: str | Path, seconds: float = 3, ros_args: Sequence[str] = ()
) -> list["Finding"]:
    """Listen to the live graph, and return what would keep the controller from driving."""
    require_ros()
    from neuromod_controller.checkup.findings import check_installation

    findings = list(check_installation())
    try:
        from neuromod_controller.ros.surveying import examine
    except ImportError:
        if findings:  # two installs of ROS often cannot even be loaded together
            return findings
        raise
    return findings + examine(str(controller), seconds, ros_args)


def drive_command(context: typer.Context, controller: options.Controller) -> None:
    """Drive a robot through ROS 2. It stands still until armed: --ros-args -p armed:=true."""
    drive(controller, ros_arguments(context))


def watchdog_command(context: typer.Context) -> None:
    """Stop a base whose commands have dried up. Run it on the robot itself."""
    watchdog(ros_arguments(context))


def doctor_command(
    context: typer.Context,
    controller: options.Controller,
    seconds: Seconds = 3,
    json: options.Json = False,
) -> None:
    """Check the live ROS graph against a controller. The status is 1 if it could not drive."""
    findings = doctor(controller, seconds, ros_arguments(context))
    errors = sum(finding.level == "error" for finding in findings)
    lines = [
        f"{level:<8} {check}: {text}" + (f"\n{'':<8} Remedy: {remedy}" if remedy else "")
        for level, check, text, remedy in findings
    ]
    lines.append(f"Not ready: {errors} to fix." if errors else "Ready to drive.")
    data = {"ready": not errors, "findings": [finding._asdict() for finding in findings]}
    show(data, "\n".join(lines), json)
    if errors:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command("drive", cls=RosCommand)(drive_command)
    app.command("watchdog", cls=RosCommand)(watchdog_command)
    app.command("doctor", cls=RosCommand)(doctor_command)


VERBS = {"drive": drive, "watchdog": watchdog, "doctor": doctor}
