"""A scripted robot, and a controller node in the test's own process."""

import math

import pytest


class Base:
    """Publishes a scan of open space while `scanning`, and records the commands that it gets."""

    def __init__(self, ros, stamped=True, rate_hz=20, qos=100, namespace=""):
        from geometry_msgs.msg import Twist, TwistStamped
        from sensor_msgs.msg import LaserScan

        from neuromod_core.ros.qos import SENSOR

        self.ros, self.scanning, self.skew_s = ros, True, 0
        self.scan = LaserScan(
            angle_increment=math.tau / 360, range_min=0.12, range_max=3.5, ranges=[3.0] * 360
        )
        self.scan.header.frame_id = "base_scan"
        self.heard = ros.listen(TwistStamped if stamped else Twist, f"{namespace}/cmd_vel", qos)
        self._publisher = ros.node.create_publisher(LaserScan, f"{namespace}/scan", SENSOR)
        ros.node.create_timer(1 / rate_hz, self._publish)

    def _publish(self):
        if self.scanning:
            self.scan.header.stamp = self.ros.node.get_clock().now().to_msg()
            self.scan.header.stamp.sec += self.skew_s
            self._publisher.publish(self.scan)

    @property
    def commands(self):
        twists = (getattr(message, "twist", message) for message in self.heard)
        return [(twist.linear.x, twist.angular.z) for twist in twists]

    def until_moving(self):
        self.heard.clear()
        self.ros.until(lambda: self.heard and self.commands[-1][0] > 0)

    def until_stopped(self):
        self.ros.until(lambda: self.commands[-1:] == [(0, 0)])

    def until_silent(self):
        """Wait for three control periods without a command."""

        def is_silent():
            count = len(self.heard)
            self.ros.spin(0.4)
            return len(self.heard) == count

        self.ros.until(is_silent)


@pytest.fixture
def base(ros):
    return lambda **options: Base(ros, **options)


@pytest.fixture
def launch(ros):
    """Start a node in a DDS participant of its own: within one, a topic has only one type."""
    from rclpy.parameter import Parameter

    from neuromod_core.ros.running import ros_context

    def start(kind, namespace=None, **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        nodes.append(
            ros.add(kind(context=context, namespace=namespace, parameter_overrides=overrides))
        )
        return nodes[-1]

    nodes = []
    with ros_context([]) as context:
        yield start
        for started in nodes:
            ros.executor.remove_node(started)
            started.destroy_node()


@pytest.fixture
def node(launch):
    """Start a controller node with these parameters."""
    from neuromod_controller.ros.controller import ControllerNode

    def start(controller="avoid-turtlebot3", **parameters):
        return launch(ControllerNode, controller=str(controller), **parameters)

    return start


@pytest.fixture
def says(ros):
    """Wait until /diagnostics holds these words, and return that status."""
    from diagnostic_msgs.msg import DiagnosticArray

    heard = ros.listen(DiagnosticArray, "/diagnostics")

    def wait_for(words):
        heard.clear()
        return ros.until(lambda: [m.status[0] for m in heard if words in m.status[0].message])[0]

    return wait_for


@pytest.fixture
def change():
    """Set a node's parameters in one call, and return the result."""
    from rclpy.parameter import Parameter

    return lambda node, **values: node.set_parameters_atomically(
        [Parameter(name, value=value) for name, value in values.items()]
    )
