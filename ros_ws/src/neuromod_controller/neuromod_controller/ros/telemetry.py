"""What the controller node tells about itself: the network's state, and diagnostics."""

from array import array
from typing import Any, NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Float32MultiArray, MultiArrayDimension

from neuromod_controller.pilot import Pilot
from neuromod_core.model import Portrait
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_AXES = {
    "inputs": ("input",),
    "weights": ("to", "from"),
    "gas": ("gas", "neuron"),
    "modulators": ("modulator",),
}


class Status(NamedTuple):
    level: bytes
    text: str


class Telemetry:
    def __init__(self, node: Node) -> None:
        self._node, endpoints = node, Endpoints(node)
        self._diagnostics = endpoints.publisher(DiagnosticArray, "/diagnostics", qos.RELIABLE)
        self._state = {
            name: endpoints.publisher(Float32MultiArray, f"~/state/{name}", qos.RELIABLE)
            for name in ("inputs", *Portrait._fields)
        }
        self._watched: list[str] = []
        self._logged: Status | None = None

    def publish_state(self, pilot: Pilot) -> None:
        """Publish those parts of the network's state that have subscribers."""
        if not self._watched:
            return
        parts = pilot.agent.portrait()._asdict() | {"inputs": pilot.scaled_inputs}
        for name in self._watched:
            if parts[name] is not None:
                self._state[name].publish(_as_message(parts[name], _AXES.get(name, ("neuron",))))

    def report(self, status: Status, figures: dict[str, str]) -> None:
        """Publish diagnostics, log a change of status, and see who now watches the state."""
        node = self._node
        self._watched = [name for name, out in self._state.items() if out.get_subscription_count()]
        message = DiagnosticArray(
            status=[
                DiagnosticStatus(
                    level=status.level,
                    name=node.get_fully_qualified_name(),
                    message=status.text,
                    hardware_id=figures.get("robot", ""),
                    values=[KeyValue(key=key, value=value) for key, value in figures.items()],
                )
            ]
        )
        message.header.stamp = node.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        if status != self._logged:
            self._logged = status
            if status.level == OK:
                node.get_logger().info(status.text)
            else:
                node.get_logger().warning(status.text)


def _as_message(numbers: Any, labels: tuple[str, ...]) -> Float32MultiArray:
    numbers = np.asarray(numbers, np.float32)
    message = Float32MultiArray(data=array("f", numbers.tobytes()))
    message.layout.dim = [
        MultiArrayDimension(label=label, size=size, stride=int(np.prod(numbers.shape[axis:])))
        for axis, (label, size) in enumerate(zip(labels, numbers.shape, strict=False))
    ]
    return message
