"""`simulate`."""

from collections.abc import Sequence
from pathlib import Path

import typer

from neuromod import options
from neuromod.ros_options import RosCommand, require_ros, ros_arguments


def simulate(
    controller: str | Path, overrides: options.Overrides = (), ros_args: Sequence[str] = ()
) -> None:
    """Run the world node, with the controller's task and robot, until SIGINT or SIGTERM."""
    require_ros()
    from neuromod_controller.controller import load_controller
    from neuromod_evolution.pairing import experiment_of
    from neuromod_evolution.ros.own_nodes import world_parameters
    from sim_world.ros.world_node import run

    experiment = experiment_of(load_controller(controller), controller, overrides)
    run(ros_args, world_parameters(experiment.problem()))


def simulate_command(
    context: typer.Context, controller: options.Controller, changes: options.Set = None
) -> None:
    """Put a controller's simulated robot and task on ROS 2 topics, for `drive` to drive."""
    simulate(controller, changes or (), ros_arguments(context))


def register(app: typer.Typer) -> None:
    app.command("simulate", cls=RosCommand)(simulate_command)


VERBS = {"simulate": simulate}
