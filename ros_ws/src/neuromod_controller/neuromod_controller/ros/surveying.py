"""Listen to a live graph for `doctor` and `robot probe`. Neither publishes anything."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from std_msgs.msg import String

from neuromod_controller.checkup.findings import Finding, check_graph
from neuromod_controller.checkup.probing import DESCRIPTION_TOPIC, PROBED_KINDS
from neuromod_controller.checkup.survey import Endpoint, Survey, Topic
from neuromod_controller.parameters import ControllerParameters, load_pilot
from neuromod_controller.ros.listening import listen_to_frames
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints, check_topic, message_type, tf_type
from neuromod_core.ros.parameters import declare
from neuromod_core.ros.running import ros_context
from neuromod_core.ros.stamps import nanoseconds_of

_LOOK_PERIOD_S = 0.1
_DISCOVERY_S = 4  # Fast DDS announces a node again every 3 s
_OWN_TOPICS = ("/rosout", "/parameter_events")  # which every node has


@contextmanager
def _surveyor(name: str, arguments: Sequence[str]) -> Iterator[Node]:
    with ros_context(arguments) as context:
        node = Node(name, context=context)
        try:
            yield node
        finally:
            node.destroy_node()


def examine(controller: str, seconds: float, arguments: Sequence[str] = ()) -> list[Finding]:
    """Check the graph against a controller. `arguments` are those that its node would get."""
    with _surveyor("doctor", arguments) as node:
        parameters = declare(node, ControllerParameters, given={"controller": controller})
        pilot = load_pilot(parameters)
        survey = Survey(seconds, node.get_namespace(), bool(tf_type()), frames=pilot.inputs.frames)
        for topic in (*pilot.inputs.topics, pilot.interface.robot.command_topic, "tf_static"):
            survey.full_names[topic] = node.resolve_topic_name(check_topic(topic))
        wanted = {(survey.full_name(topic), kind) for topic, kind in pilot.inputs.topics.items()}
        commands = survey.full_name(pilot.interface.robot.command_topic)

        def is_discovered() -> bool:
            has_sensors = all(node.count_publishers(name) for name, _ in wanted)
            return has_sensors and node.count_subscribers(commands) > 0

        _listen(node, survey, lambda name, kind: (name, kind) in wanted, is_discovered)
    return list(check_graph(survey, pilot, parameters.command_type))


def survey_robot(seconds: float, arguments: Sequence[str] = ()) -> Survey:
    """Listen to every sensor within the namespace."""
    with _surveyor("probe", arguments) as node:
        survey = Survey(seconds, node.get_namespace(), bool(tf_type()))
        description = survey.topics[survey.full_name(DESCRIPTION_TOPIC)].messages
        Endpoints(node).subscribe(
            String, DESCRIPTION_TOPIC, lambda text: description.append(text), qos.LATCHED
        )
        _listen(
            node,
            survey,
            is_wanted=lambda _, kind: kind in PROBED_KINDS,
            is_discovered=lambda: any(topic.arrivals_s for topic in survey.topics.values()),
        )
    others = [name for name in survey.topics if not name.startswith(survey.full_name(""))]
    for name in others:
        del survey.topics[name]
    return survey


def _listen(
    node: Node,
    survey: Survey,
    is_wanted: Callable[[str, str], bool],
    is_discovered: Callable[[], bool],
) -> None:
    """Discovery may be slow, so the seconds count from when it is done, or is given up."""
    endpoints, executor = Endpoints(node), SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    listen_to_frames(endpoints, survey.frames, moving=False)
    subscribed: set[str] = set()
    end_s = time.monotonic() + survey.seconds + min(3 * survey.seconds, _DISCOVERY_S)
    while (now_s := time.monotonic()) < end_s:
        if is_discovered():
            end_s = min(end_s, now_s + survey.seconds)
        for name, kinds in node.get_topic_names_and_types():
            for kind in kinds:
                if name not in subscribed and is_wanted(name, kind):
                    subscribed.add(name)
                    record = partial(_record, node, survey.topics[name])
                    endpoints.subscribe(message_type(kind), name, record, qos.SENSOR)
        while time.monotonic() < now_s + _LOOK_PERIOD_S:
            executor.spin_once(_LOOK_PERIOD_S)
    for name, _ in node.get_topic_names_and_types():
        if name not in _OWN_TOPICS:
            topic = survey.topics[name]
            topic.publishers = _others(node, node.get_publishers_info_by_topic(name))
            topic.subscribers = _others(node, node.get_subscriptions_info_by_topic(name))
    executor.shutdown()


def _record(node: Node, topic: Topic, message: Any) -> None:
    topic.messages.append(message)
    topic.arrivals_s.append(time.monotonic())
    stamp = message.header.stamp if hasattr(message, "header") else None
    if stamp and (stamp_ns := nanoseconds_of(stamp)):  # zero means "now"
        topic.skews_s.append((stamp_ns - node.get_clock().now().nanoseconds) / 1e9)


def _others(node: Node, found: Collection[Any]) -> list[Endpoint]:
    endpoints = map(_endpoint, found)
    return [item for item in endpoints if item.node != node.get_fully_qualified_name()]


def _endpoint(info: Any) -> Endpoint:
    name = f"{info.node_namespace.rstrip('/')}/{info.node_name}"
    profile, deadline_s = info.qos_profile, info.qos_profile.deadline.nanoseconds / 1e9
    return Endpoint(
        "a DDS client" if "_UNKNOWN_" in name or "BARE_DDS" in name else name,
        info.topic_type,
        profile.reliability == ReliabilityPolicy.RELIABLE,
        profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        deadline_s if 0 < deadline_s < 1e9 else float("inf"),
    )
