"""What the node needs of a control loop, whether a clock or a world's ticks pace it."""

from collections.abc import Callable
from dataclasses import dataclass

from neuromod_controller.pilot import Pilot
from neuromod_controller.ros.telemetry import Status, Telemetry
from neuromod_controller.ros.wheels import Wheels
from neuromod_core.ros.endpoints import Endpoints


@dataclass
class Loop:
    """Steps the pilot and commands the wheels, but only while `_may_move`."""

    _pilot: Pilot
    _wheels: Wheels
    _telemetry: Telemetry
    _may_move: Callable[[], bool]
    _disarm: Callable[[str], None]  # takes the reason

    def start(self, endpoints: Endpoints) -> None:
        """Subscribe and set timers. Closing the endpoints ends the loop."""
        raise NotImplementedError

    def status(self) -> Status:
        raise NotImplementedError

    def halt(self) -> None:
        """Stop the robot. A world in lockstep stands still by itself."""
