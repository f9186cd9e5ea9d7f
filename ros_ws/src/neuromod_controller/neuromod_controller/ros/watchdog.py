"""The watchdog node, for bases that obey their last command for ever. Run it on the robot.

It listens on `cmd_vel` beside the base, and publishes zero there while no command to move comes.
So nothing needs remapping, and it guards against any source of commands: even one that reached
the base, and died, in the seconds before discovery showed it to this node.
"""

from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Twist
from rclpy.node import Node

from neuromod_controller.checkup.survey import command_types
from neuromod_controller.parameters import WatchdogParameters
from neuromod_controller.ros.wheels import SURVEY_PERIOD_S, Wheels, is_own
from neuromod_core.ros.endpoints import STEADY
from neuromod_core.ros.parameters import declare
from neuromod_core.ros.running import as_program, run_node

NAME, TOPIC = "watchdog", "cmd_vel"
_USUAL_TYPE = "twist-stamped"


class WatchdogNode(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__(NAME, **options)
        settings = declare(self, WatchdogParameters)
        kind = _USUAL_TYPE if settings.command_type == "auto" else settings.command_type
        self._wheels = Wheels(self, TOPIC, kind, on_command=self._hear)
        self._alarm = self.create_timer(settings.timeout_s, self._stop, clock=STEADY)
        if settings.command_type == "auto":
            self.create_timer(SURVEY_PERIOD_S, self._follow_type, clock=STEADY)
        self.get_logger().info(f"guarding {self._wheels.topic}")

    def _hear(self, command: Twist) -> None:
        if command != Twist():
            self._alarm.reset()

    def _stop(self) -> None:
        self._wheels.send(0, 0)

    def _follow_type(self) -> None:
        wheels = self._wheels
        bases, sources = (
            [item for item in lookup(wheels.topic) if not is_own(self, item)]
            for lookup in (self.get_subscriptions_info_by_topic, self.get_publishers_info_by_topic)
        )
        wheels.adopt(command_types(bases) or command_types(sources), wheels.kind)

    def destroy_node(self) -> None:
        self._wheels.bid_farewell()
        super().destroy_node()


def run(arguments: Sequence[str] | None = None) -> None:
    run_node(lambda context: WatchdogNode(context=context), arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    as_program(lambda: run(arguments))


if __name__ == "__main__":
    main()
