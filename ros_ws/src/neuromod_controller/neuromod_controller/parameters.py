"""The parameters of the controller and watchdog nodes, and the pilot that they describe."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from neuromod_controller.arena import load_arena
from neuromod_controller.controller import Controller, checked_genes, load_controller
from neuromod_controller.genome import Genes
from neuromod_controller.pilot import Pilot, refitted
from neuromod_core.errors import InputError, blaming
from neuromod_core.model import MOST_NEURONS
from neuromod_core.robot import load_robot
from neuromod_core.settings import Settings

CommandType = Literal["auto", "twist", "twist-stamped"]
GENES_VERSION = 1


class ControllerParameters(Settings):
    controller: str = ""
    """A controller file, a run folder, a shipped name, or the JSON text of a controller file."""
    robot: str = ""
    """A robot file or shipped name to use in place of the robot in the controller file."""
    arena: str = ""
    """An arena file, whose scents and lights are sensed from the pose in place of topics."""
    armed: bool = False
    """Whether the robot may move. It falls to false whenever the node disarms."""
    deadman_topic: str = ""
    """A Bool topic that must keep saying true. False or silence disarms. Empty for no deadman."""
    deadman_timeout_s: float = Field(0.5, ge=0.05, le=10)
    """The longest silence of the deadman. Too short, and a slow link disarms the robot."""
    supervised: bool = False
    """Disarm when no Empty has come on ~/heartbeat for a second."""
    max_speed_mps: float = Field(20.0, ge=0.001, le=20)
    """A limit on either wheel, if below the robot's own. Begin with a low one on new hardware."""
    brake: bool = True
    """False switches the braking filter off, as a controller file that needs contact does too."""
    command_type: CommandType = "auto"
    """With auto, what the subscribers take, or else what the robot file says."""
    base_frame: str = ""
    """The robot's frame in /tf_static and in stamped commands, if not the robot file's."""
    autostart: bool = True
    """Configure and activate without being told to. Set it to false under a lifecycle manager."""
    seed: int = Field(0, ge=0, le=2**32 - 1)
    """Of the network's own noise. Setting it resets the network."""
    genes: str = ""
    """JSON, {"version": 1, "genes": {...}}, in place of the controller file's genes."""
    plugins: tuple[str, ...] = ()
    """Python files that define your own models."""
    lockstep: bool = False
    """Step once for each tick of a world node, and not by the clock. Never for hardware."""


class WatchdogParameters(Settings):
    timeout_s: float = Field(0.4, ge=0.02, le=10)
    """Silence after which the base is stopped. Below the control period, the robot stutters."""
    command_type: CommandType = "auto"
    """With auto, what the base subscribes to, or else what is being published."""


def load_pilot(parameters: ControllerParameters) -> Pilot:
    given = parameters.controller
    if given.lstrip().startswith("{"):
        controller = Controller.from_data(_parsed(given, "controller"), "controller")
    elif given:
        controller = load_controller(given)
    else:
        raise InputError("controller: none is given; set it to a file or a shipped name")
    interface = controller.interface
    robot = load_robot(parameters.robot, "parameters") if parameters.robot else interface.robot
    robot = robot.model_copy(
        update={
            "max_speed_mps": min(robot.max_speed_mps, parameters.max_speed_mps),
            "base_frame": parameters.base_frame or robot.base_frame,
        }
    )
    controller = refitted(controller, robot=robot, brake=interface.brake and parameters.brake)
    arena = load_arena(Path(parameters.arena).expanduser(), interface) if parameters.arena else None
    with blaming(controller_name(parameters)):
        pilot = Pilot(controller, arena=arena)
    if parameters.genes:
        pilot.load(parse_genes(parameters.genes, controller))
    return pilot


def controller_name(parameters: ControllerParameters) -> str:
    return "controller" if "{" in parameters.controller else parameters.controller


def parse_genes(text: str, controller: Controller) -> Genes:
    """Return the genes of the `genes` parameter, checked against the controller's blueprint."""
    data = _parsed(text, "genes")
    genes = data.get("genes")
    if data.get("version") != GENES_VERSION or not isinstance(genes, dict):
        raise InputError(f'genes: should be {{"version": {GENES_VERSION}, "genes": {{...}}}}')
    present = genes.get("present")
    size = min(len(present), MOST_NEURONS) if isinstance(present, list) else None
    return checked_genes(controller.blueprint.build(size), genes)


def _parsed(text: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{name}: not a JSON object ({error}); send all of it") from None
