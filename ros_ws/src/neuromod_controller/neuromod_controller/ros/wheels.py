"""Commands to a base, in whichever of the two message types it takes."""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node

from neuromod_controller.checkup.survey import COMMAND_TYPES, command_types
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import STEADY, Endpoints

STOP_REPEATS = 3  # a best-effort subscriber may lose one
SURVEY_PERIOD_S = 0.25
_FAREWELL_GAP_S, _FAREWELL_PATIENCE_S = 0.02, 0.5


def is_own(node: Node, endpoint: Any) -> bool:
    return (endpoint.node_namespace, endpoint.node_name) == (node.get_namespace(), node.get_name())


class Wheels:
    """One type at a time on one topic. `on_command`, if given, hears that topic's twists."""

    def __init__(
        self,
        node: Node,
        topic: str,
        kind: str,
        frame: str = "",
        on_command: Callable[[Twist], None] | None = None,
    ) -> None:
        self._node, self._topic, self._frame, self._on_command = node, topic, frame, on_command
        self._endpoints = Endpoints(node)
        self._open(kind)

    def _open(self, kind: str) -> None:
        self.kind, stamped, hear = kind, kind == "twist-stamped", self._on_command
        message = TwistStamped if stamped else Twist
        self._publisher = self._endpoints.publisher(message, self._topic, qos.COMMAND)
        self._message = message()
        self._twist = self._message.twist if stamped else self._message
        if stamped:
            self._message.header.frame_id = self._frame
        if hear:
            callback = (lambda heard: hear(heard.twist)) if stamped else hear
            self._endpoints.subscribe(message, self._topic, callback, qos.SENSOR)

    @property
    def topic(self) -> str:
        return self._publisher.topic_name

    @property
    def is_heard(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def follow_subscribers(self, endpoints: Endpoints, preferred: str) -> None:
        """Keep to the type that the subscribers take. If they differ, `preferred` decides."""

        def survey() -> None:
            subscribers = self._node.get_subscriptions_info_by_topic(self.topic)
            self.adopt(command_types(subscribers), preferred)

        endpoints.timer(SURVEY_PERIOD_S, survey, STEADY)

    def adopt(self, offered: list[str], preferred: str) -> None:
        """Change to one of these types, if there are any."""
        kind = offered[0] if len(offered) == 1 else preferred
        if offered and kind != self.kind:
            if self._twist != Twist():  # whoever took the old type must not be left moving
                self.bid_farewell()
            self._endpoints.close()
            self._open(kind)
            self._node.get_logger().info(f"{self.topic} now carries {COMMAND_TYPES[kind]}")

    def send(self, speed_mps: float, turn_radps: float, stamp: Any = None) -> None:
        self._twist.linear.x, self._twist.angular.z = float(speed_mps), float(turn_radps)
        if self._twist is not self._message:
            self._message.header.stamp = stamp or self._node.get_clock().now().to_msg()
        self._publisher.publish(self._message)

    def bid_farewell(self) -> None:
        """Send a stop, and wait until it has left: the publisher may be about to go."""
        for _ in range(STOP_REPEATS):
            self.send(0, 0)
            time.sleep(_FAREWELL_GAP_S)
        self._publisher.wait_for_all_acked(Duration(seconds=_FAREWELL_PATIENCE_S))

    def close(self) -> None:
        self._endpoints.close()
