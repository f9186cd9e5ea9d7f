"""The watchdog node, for bases that obey their last command for ever. Run it on the robot.

It listens on `cmd_vel` beside the base. When a command to move is followed by silence, it
publishes zero there. So nothing needs remapping, and it guards against any source of commands.
"""

from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Twist
from rclpy.node import Node

from neuromod_controller.checkup.survey import command_types
from neuromod_controller.parameters import WatchdogParameters
from neuromod_controller.ros.wheels import STOP_REPEATS, SURVEY_PERIOD_S, Wheels, is_own
from neuromod_core.ros.endpoints import STEADY
from neuromod_core.ros.parameters import declare
from neuromod_core.ros.running import as_program, run_node

NAME, TOPIC = "watchdog", "cmd_vel"
_USUAL_TYPE = "twist-stamped"


class WatchdogNode(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__(NAME, **options)
        self._settings = settings = declare(self, WatchdogParameters)
        kind = _USUAL_TYPE if settings.command_type == "auto" else settings.command_type
        self._wheels = Wheels(self, TOPIC, kind, on_command=self._hear)
        self._bases: set[bytes] = set()
        self._stops_due = 0
        self._alarm = self.create_timer(settings.timeout_s, self._stop, clock=STEADY)
        self.create_timer(SURVEY_PERIOD_S, self._survey, clock=STEADY)
        self.get_logger().info(f"guarding {self._wheels.topic}")

    def _hear(self, command: Twist) -> None:
        if command != Twist():
            self._stops_due = STOP_REPEATS + 1
            self._alarm.reset()

    def _stop(self) -> None:
        if self._stops_due:
            self._stops_due -= 1
            self._wheels.send(0, 0)

    def _survey(self) -> None:
        wheels = self._wheels
        bases, sources = (
            [item for item in lookup(wheels.topic) if not is_own(self, item)]
            for lookup in (self.get_subscriptions_info_by_topic, self.get_publishers_info_by_topic)
        )
        if self._settings.command_type == "auto":
            wheels.adopt(command_types(bases) or command_types(sources), wheels.kind)
        known, self._bases = self._bases, {bytes(item.endpoint_gid) for item in bases}
        if self._bases - known:  # it may be moving since before this node could hear
            self._stops_due = STOP_REPEATS

    def destroy_node(self) -> None:
        self._wheels.bid_farewell()
        super().destroy_node()


def run(arguments: Sequence[str] | None = None) -> None:
    run_node(lambda context: WatchdogNode(context=context), arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    as_program(lambda: run(arguments))


if __name__ == "__main__":
    main()
