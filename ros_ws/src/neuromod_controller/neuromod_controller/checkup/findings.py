"""The doctor's checks. Each yields findings that name the trouble and its remedy."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

import numpy as np

from neuromod_controller.checkup.survey import (
    COMMAND_TYPES,
    Endpoint,
    Survey,
    bases,
    command_types,
    is_named,
)
from neuromod_controller.feed import LEAST_PATIENCE_S, Feed, NoInput
from neuromod_controller.frames import on_floor
from neuromod_controller.pilot import Pilot
from neuromod_controller.scans import Resampler, has_layout, published_mounting
from neuromod_controller.senses import SCAN, Scanner
from neuromod_core.beams import Beams
from neuromod_core.topics import GOAL_TOPIC, PATH_TOPIC

MOST_SKEW_S = 0.4  # diff_drive_controller drops commands that are 0.5 s old
LEAST_SHARE_OF_RATE = 0.75


class Finding(NamedTuple):
    level: Literal["ok", "warning", "error"]
    check: str
    text: str
    remedy: str = ""


def check_installation(environment: Mapping[str, str] = os.environ) -> Iterator[Finding]:
    prefixes = set(environment.get("AMENT_PREFIX_PATH", "").split(os.pathsep)) - {"", sys.prefix}
    marker = "share/ament_index/resource_index/packages/rclpy"
    sourced = [p for p in sorted(prefixes) if p.startswith("/opt/ros") or Path(p, marker).exists()]
    sourced += filter(None, [environment.get("ROS_DISTRO")])
    if sourced and any(distributions(name="ros-jazzy-rclpy")):
        yield Finding(
            "error",
            "ROS wheels",
            f"the ROS wheels in this Python environment shadow the sourced ROS ({sourced[0]})",
            "install neuromod in a new environment without the ros extra, or source no ROS",
        )


def check_graph(survey: Survey, pilot: Pilot, command_type: str = "auto") -> Iterator[Finding]:
    inputs = pilot.inputs
    for feed in inputs.feeds.values():
        yield from _check_feed(survey, feed)
    yield from _check_clocks(survey, list(inputs.feeds))
    if isinstance(inputs.ranger, Scanner):
        scans = survey.topic(inputs.ranger.feeds[0].topic).messages
        if scans and has_layout(scans[-1]):
            yield from _check_mounting(survey, pilot, scans[-1])
            yield from _check_view(pilot, inputs.ranger, scans[-1])
    yield from _check_readings(survey, pilot)
    yield from _check_base(survey, pilot, command_type)
    yield from _check_rivals(survey, pilot)
    yield from _check_qos(survey, pilot)


def _check_feed(survey: Survey, feed: Feed) -> Iterator[Finding]:
    name, topic = survey.full_name(feed.topic), survey.topic(feed.topic)
    if not topic.publishers:
        remedy = _remedy_for_missing(survey, feed.topic, survey.published(feed.kind), "its driver")
        yield Finding("error", "missing topic", f"nothing publishes {name}", remedy)
    elif name not in survey.published(feed.kind):
        text = f"{name} carries {topic.publishers[0].topic_type}, not {feed.kind}"
        yield Finding("error", "topic type", text, f"remap it: -r {feed.topic}:=OTHER")
    elif not topic.messages:
        yield Finding(
            "error",
            "silent topic",
            f"{name} is listed, but nothing arrived in {survey.seconds:g} s",
            "check the sensor, the Wi-Fi and the firewall, or run the node on the robot",
        )
    else:
        rate_hz = topic.rate_hz or 1 / survey.seconds
        usual_hz = 1 / feed.period_s
        least_hz = LEAST_SHARE_OF_RATE * usual_hz if feed.kind == SCAN else 1 / LEAST_PATIENCE_S
        if rate_hz >= least_hz:
            yield Finding("ok", "topic", f"{name} arrives at {rate_hz:.3g} Hz")
        else:
            yield Finding(
                "error" if rate_hz < least_hz / 2 else "warning",
                "low rate",
                f"{name} arrives at {rate_hz:.2g} Hz, and {usual_hz:.3g} Hz is expected",
                "raise the driver's rate, run the node on the robot, or evolve for this rate",
            )


def _remedy_for_missing(survey: Survey, topic: str, others: list[str], what: str) -> str:
    if others:
        best = min(others, key=lambda name: not name.endswith(f"/{topic}"))
        if best.endswith(f"/{topic}"):
            return f"use its namespace: --ros-args -r __ns:={best.removesuffix(f'/{topic}') or '/'}"
        return f"start {what}, or remap: --ros-args -r {topic}:={best}"
    if any(item.publishers for item in survey.topics.values()):
        return f"start {what}"
    domain = os.environ.get("ROS_DOMAIN_ID", "0")
    return f"no node is in sight: start {what}, and check ROS_DOMAIN_ID ({domain} here)"


def _check_clocks(survey: Survey, topics: list[str]) -> Iterator[Finding]:
    worst = max(topics, key=lambda name: abs(survey.topic(name).skew_s), default="")
    skew_s = survey.topic(worst).skew_s
    if abs(skew_s) > MOST_SKEW_S:
        side = "ahead of" if skew_s > 0 else "behind"
        remedy = "synchronise both computers with chrony: a base may drop old stamped commands"
        if survey.topic("/clock").publishers:
            remedy = "a simulator publishes /clock: add --ros-args -p use_sim_time:=true"
        text = f"stamps on {survey.full_name(worst)} are {abs(skew_s):,.2f} s {side} this clock"
        yield Finding("warning", "clock skew", text, remedy)


def _check_mounting(survey: Survey, pilot: Pilot, scan: Any) -> Iterator[Finding]:
    robot, frame = pilot.interface.robot, scan.header.frame_id
    assert robot.lidar
    if (mounting := published_mounting(survey.frames, robot, scan)) is not None:
        x, y, yaw = on_floor(mounting)
        text = f"{frame} is at ({x:.3f}, {y:.3f}) m, yawed {np.degrees(yaw):.0f}°"
        yield Finding("ok", "mounting", text)
        return
    lidar = robot.lidar
    source = "run robot_state_publisher" if survey.has_tf else "install tf2_msgs"
    if survey.topic("/tf_static").publishers and not survey.topic("tf_static").publishers:
        source = "add -r tf_static:=/tf_static -r tf:=/tf"
    yield Finding(
        "warning",
        "unknown mounting",
        f"no static transform joins {robot.base_frame} and '{frame}', so the robot file's "
        f"({lidar.x_m:g}, {lidar.y_m:g}) m, yawed {lidar.yaw_deg:g}°, is used",
        f"{source}, or make sure that lidar.x_m, y_m and yaw_deg are right",
    )


def _check_view(pilot: Pilot, scanner: Scanner, scan: Any) -> Iterator[Finding]:
    interface, lidar = pilot.interface, pilot.interface.robot.lidar
    assert lidar
    beams, scanner.feeds[0].message = Beams.of(interface), scan
    open_space = SimpleNamespace(
        ranges=np.full(len(scan.ranges), np.inf),
        range_min=0,
        range_max=0,
        angle_min=scan.angle_min,
        angle_increment=scan.angle_increment,
    )
    in_view = np.isinf(Resampler(lidar, beams)(open_space, scanner.mounting()))
    sectors = interface.sectors
    shares = in_view[beams.members(sectors)].mean(axis=1) if sectors else np.zeros(0)
    blind = [sector.name for sector, share in zip(sectors, shares, strict=True) if share < 0.5]
    if blind or in_view.mean() < 0.9:
        width_deg = np.degrees(abs(scan.angle_increment) * len(scan.ranges))
        yield Finding(
            "error" if blind else "warning",
            "field of view",
            f"the scan covers {width_deg:.0f}°, too narrow for {', '.join(blind) or 'the brake'}",
            "widen the driver's angles, or evolve on the robot that neuromod robot probe writes",
        )


def _check_readings(survey: Survey, pilot: Pilot) -> Iterator[Finding]:
    """Give the last messages to the node's own input code."""
    inputs = pilot.inputs
    if not all(survey.topic(name).messages for name in inputs.feeds):
        return
    for name in inputs.feeds:
        inputs.receive(name, survey.topic(name).messages[-1], 0)
    decision = pilot.step(0)
    if decision.problem and not decision.idle:
        yield Finding("error", "readings", decision.problem, "look at the topic in RViz")
    with suppress(NoInput):
        beams = pilot.agent.beams
        if inside := (inputs.ranges() < beams.to_rim_m(pilot.interface.robot)).sum():
            yield Finding(
                "warning",
                "readings",
                f"{inside} beams end inside the robot, which the brake takes for contact",
                "move the robot clear; if the lidar sees the robot, mask that with laser_filters",
            )


def _check_base(survey: Survey, pilot: Pilot, command_type: str) -> Iterator[Finding]:
    robot = pilot.interface.robot
    name, topic = survey.full_name(robot.command_topic), survey.topic(robot.command_topic)
    taken = command_types(bases(topic.subscribers))
    if not taken:
        remedy = _remedy_for_missing(survey, robot.command_topic, survey.commanded(), "the base")
        yield Finding("error", "missing topic", f"nothing takes commands on {name}", remedy)
        return
    takes = f"{name} takes {' and '.join(COMMAND_TYPES[kind].rpartition('/')[2] for kind in taken)}"
    if len(taken) > 1:
        remedy = "a topic carries one type: name the base's with -p command_type:=..."
        yield Finding("warning", "command type", takes, remedy)
    elif command_type not in ("auto", *taken):
        text = f"{takes}, but command_type is {command_type}"
        yield Finding("error", "command type", text, f"set -p command_type:={taken[0]}, or auto")
    elif command_type == "auto" and robot.command_type not in taken:
        text = f"{takes}, but the robot file says {robot.command_type}"
        remedy = f"the node follows the base; to be sure, set -p command_type:={taken[0]}"
        yield Finding("warning", "command type", text, remedy)
    else:
        yield Finding("ok", "command type", takes)
    if survey.topic("hazard_detection").publishers:
        text = "a Create 3 base soon refuses to reverse, and a controller that backs away sticks"
        remedy = "set safety_override to backup_only on its motion_control node"
        yield Finding("warning", "firmware limits", text, remedy)


def _check_rivals(survey: Survey, pilot: Pilot) -> Iterator[Finding]:
    topic = pilot.interface.robot.command_topic
    name, publishers = survey.full_name(topic), survey.topic(topic).publishers
    rivals = [item.node for item in publishers if not is_named(item, "watchdog")]
    if (own := f"{survey.namespace.rstrip('/')}/controller") in rivals:
        rivals.remove(own)
    if rivals:
        text = f"{name} is also published by {', '.join(rivals)}, and the base obeys each in turn"
        yield Finding("error", "rival publisher", text, "stop it, or put twist_mux before the base")
    if not any(
        is_named(item, "watchdog") for topic in survey.topics.values() for item in topic.subscribers
    ):
        yield Finding(
            "warning",
            "watchdog",
            "none is running, and a base without a timeout drives on when the link drops",
            "on the robot: ros2 run neuromod_controller watchdog",
        )


def _check_qos(survey: Survey, pilot: Pilot) -> Iterator[Finding]:
    """The node's sensor subscriptions match every publisher; its other endpoints may not."""
    node, command_topic = Endpoint("the controller", ""), pilot.interface.robot.command_topic
    pairs = [(command_topic, node, base) for base in survey.topic(command_topic).subscribers]
    wanted = {"tf_static": node._replace(latched=True)}
    wanted |= dict.fromkeys((GOAL_TOPIC, PATH_TOPIC) if pilot.inputs.route else (), node)
    pairs += [(n, out, own) for n, own in wanted.items() for out in survey.topic(n).publishers]
    for name in pilot.inputs.feeds:
        topic = survey.topic(name)
        pairs += [(name, out, other) for out in topic.publishers for other in topic.subscribers]
    for name, publisher, subscriber in pairs:
        if demand := publisher.mismatch(subscriber):
            is_ours = subscriber.node == node.node
            yield Finding(
                "error" if is_ours or publisher is node else "warning",
                "QoS mismatch",
                f"on {survey.full_name(name)}, {subscriber.node} demands {demand}, "
                f"which {publisher.node} does not offer",
                f"make the publisher offer {demand}"
                if is_ours
                else "make that subscriber best-effort and volatile, with no deadline",
            )
