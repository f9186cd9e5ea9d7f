"""The publishers of a simulated robot's sensors, and those of a task's signals and goal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Odometry, Path
from numpy.typing import NDArray
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float32, String

from neuromod_core.errors import InputError
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints, tf_type
from neuromod_core.ros.lockstep import TICK_TOPIC, Tick
from neuromod_core.topics import GOAL_TOPIC, PATH_TOPIC, signal_topic
from sim_world.ros import messages
from sim_world.simulation import Observation, Simulation

_NOT_YET_KNOWN = "_NODE_NAME_UNKNOWN_"


def static_broadcaster(endpoints: Endpoints) -> Callable[[list[TransformStamped]], None]:
    if (kind := tf_type()) is None:
        return lambda transforms: None
    publisher = endpoints.publisher(kind, "tf_static", qos.LATEST)
    return lambda transforms: publisher.publish(kind(transforms=transforms))


class RobotDriver:
    """Ranges always go out. Any other message is made only if someone listens."""

    def __init__(
        self, endpoints: Endpoints, simulation: Simulation, quirks: messages.Quirks
    ) -> None:
        self._node = endpoints.node
        self.messages = made = messages.RobotMessages(simulation, quirks)
        robot, publisher = simulation.task.robot, partial(endpoints.publisher, qos=qos.RELIABLE)
        self._ranges = [publisher(type(m), topic) for topic, m in made.range_messages.items()]
        self._scans_per_step = robot.lidar.rate_hz * simulation.task.period_s if robot.lidar else 1
        self._scans_due = 0.0
        self._others: list[tuple[Any, Callable[[Time], Any]]] = [
            (publisher(Clock, "/clock"), lambda stamp: Clock(clock=stamp)),
            (publisher(Odometry, robot.odometry_topic), made.odometry),
            (publisher(JointState, "joint_states"), made.joint_states),
        ]
        if kind := tf_type():
            moving = publisher(kind, "tf")
            self._others += [(moving, lambda stamp: kind(transforms=made.transforms(stamp)))]
        if simulation.task.interface().pixels:
            self._others += [(publisher(Image, robot.camera.topic), made.image)]
        static_broadcaster(endpoints)(made.static_transforms(Time()))

    def check_is_alone(self) -> None:
        """A controller that hears both a real robot and this one drives the real one blind."""
        for publisher in self._ranges[:1]:
            for other in self._node.get_publishers_info_by_topic(publisher.topic_name):
                if other.node_name not in (self._node.get_name(), _NOT_YET_KNOWN):
                    raise InputError(
                        f"{publisher.topic_name}: {other.node_name} publishes it too, perhaps for "
                        "a real robot; give the simulation a namespace: --ros-args -r __ns:=/sim"
                    )

    def publish(self, observation: Observation, stamp: Time, *, every_scan: bool) -> None:
        """Publish one period's messages. A lidar keeps to its own rate, unless `every_scan`."""
        for publisher, make in self._others:
            if publisher.get_subscription_count():
                publisher.publish(make(stamp))
        self._scans_due += self._scans_per_step
        if every_scan or self._scans_due > 0.999:
            self._scans_due = 0 if every_scan else min(self._scans_due - 1, 1)
            made = self.messages.ranges(observation.ranges, stamp).values()
            for publisher, message in zip(self._ranges, made, strict=True):
                publisher.publish(message)


class TaskDriver:
    """What the task tells the controller: ticks, signals, and where to go."""

    def __init__(self, endpoints: Endpoints, simulation: Simulation) -> None:
        interface = simulation.task.interface()
        self._tick, self._text = endpoints.publisher(String, TICK_TOPIC, qos.RELIABLE), String()
        self._signals = {
            place: endpoints.publisher(Float32, signal_topic(signal.name), qos.RELIABLE)
            for place, signal in enumerate(interface.signals)
            if signal.source == "signal"
        }
        self.guidance = interface.guidance
        if self.guidance:
            kind, topic = (
                (Path, PATH_TOPIC) if self.guidance.mode == "path" else (PoseStamped, GOAL_TOPIC)
            )
            self._course = endpoints.publisher(kind, topic, qos.LATEST)

    def publish_signals(self, observation: Observation) -> None:
        for place, publisher in self._signals.items():
            if publisher.get_subscription_count():
                publisher.publish(Float32(data=float(observation.signals[place])))

    def publish_tick(self, observation: Observation, time_ns: int, seed: int, step: int) -> None:
        tick = Tick(time_ns, seed, step, observation.event, observation.signals.tolist())
        self._text.data = tick.to_json()
        self._tick.publish(self._text)

    @property
    def course_listeners(self) -> int:
        return self._course.get_subscription_count() if self.guidance else 0

    def publish_course(self, points_m: NDArray[np.floating[Any]], frame: str, stamp: Time) -> None:
        assert self.guidance
        if self.guidance.mode == "path":
            self._course.publish(messages.path(points_m, frame, stamp))
        else:
            self._course.publish(messages.path(points_m[-1:], frame, stamp).poses[0])
