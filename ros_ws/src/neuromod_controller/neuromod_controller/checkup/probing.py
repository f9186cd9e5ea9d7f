"""A robot file from a survey: topics, types, rates and the layout of the sensors."""

import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from neuromod_controller.checkup.survey import Survey, bases, command_types
from neuromod_controller.frames import on_floor, plain_frame
from neuromod_controller.robots.importing import import_robot
from neuromod_controller.scans import has_layout, published_mounting
from neuromod_controller.senses import IMAGE, ODOMETRY, RANGE, SCAN
from neuromod_core.errors import InputError
from neuromod_core.robot import Robot, load_robot
from neuromod_core.settings import merged, validate

DESCRIPTION_TOPIC = "robot_description"
PROBED_KINDS = (SCAN, RANGE, ODOMETRY)
_USUAL_ROBOT = "turtlebot3-burger"


class Probed(NamedTuple):
    robot: Robot
    notes: list[str]  # what had to be assumed


def probe(survey: Survey, base: Robot | None, name: str = "robot") -> Probed:
    """Fill in what the graph shows. The body is `base`, or else the published description."""
    notes: list[str] = []
    if not (any(_heard(survey, kind) for kind in PROBED_KINDS) or survey.commanded()):
        raise InputError(
            f"no robot was heard in {survey.seconds:g} s; start its drivers, "
            "and check ROS_DOMAIN_ID and the namespace (--ros-args -r __ns:=/NAME)"
        )
    base = base or _described(survey, notes)
    changes: dict[str, Any] = {"name": name}
    if topic := _choose(survey, _heard(survey, ODOMETRY), base.odometry_topic, "odometry", notes):
        frame = plain_frame(survey.topic(topic).messages[-1].child_frame_id)
        changes |= {"odometry_topic": topic, "base_frame": frame or base.base_frame}
    if topic := _choose(survey, survey.commanded(), base.command_topic, "command topic", notes):
        kinds = command_types(bases(survey.topic(topic).subscribers))
        kind = base.command_type if base.command_type in kinds else kinds[0]
        changes |= {"command_topic": topic, "command_type": kind}
    base = base.model_copy(update=changes)
    changes = _sensors(survey, base, notes)
    return Probed(validate(Robot, merged(base.as_data(), changes), "the live robot"), notes)


def _heard(survey: Survey, kind: str) -> list[str]:
    return [name for name in survey.published(kind) if survey.topics[name].messages]


def _choose(survey: Survey, found: list[str], usual: str, noun: str, notes: list[str]) -> str:
    """Return the usual topic if it is there, or else the one with the plainest name."""
    names = [survey.short_name(name) for name in found]
    if not names:
        notes.append(f"No {noun} was found; {usual} is assumed.")
        return ""
    best = min(names, key=lambda name: (name != usual, not name.endswith(usual), len(name)))
    if len(names) > 1:
        notes.append(f"Of {', '.join(names)}, the {noun} is taken to be {best}.")
    return best


def _described(survey: Survey, notes: list[str]) -> Robot:
    for description in survey.topic(DESCRIPTION_TOPIC).messages:
        with tempfile.TemporaryDirectory() as folder:
            urdf = Path(folder, f"{DESCRIPTION_TOPIC}.urdf")
            urdf.write_text(description.data)
            try:
                imported = import_robot(urdf, [], None)
            except InputError as error:
                notes.append(str(error).replace(str(urdf), DESCRIPTION_TOPIC))
                break
        notes += [f"The body is from {DESCRIPTION_TOPIC}.", *imported.assumptions]
        return imported.robot
    notes.append(
        f"Size, wheels and limits are those of {_USUAL_ROBOT}, since no topic gives them. "
        "The brake relies on them: correct them, or probe again with --robot."
    )
    return load_robot(_USUAL_ROBOT)


def _sensors(survey: Survey, robot: Robot, notes: list[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    scans = [name for name in _heard(survey, SCAN) if has_layout(survey.topics[name].messages[-1])]
    rangers = _range_sensors(survey, robot, notes)
    if rangers:
        changes = {"range_sensors": rangers, "lidar": None}
    # A ring of proximity sensors often comes with a sparse scan made of the same readings.
    if scans and not (rangers and robot.range_sensors and not robot.lidar):
        topic = _choose(survey, scans, robot.lidar.topic if robot.lidar else "scan", "scan", notes)
        changes["lidar"] = _lidar(survey, robot, topic, notes)
    elif not rangers:
        notes.append("No scan and no range sensor was heard; the sensors are left as they were.")
    if images := survey.published(IMAGE):
        changes["camera"] = {"topic": _choose(survey, images, "image_raw", "camera", notes)}
    return changes


def _lidar(survey: Survey, robot: Robot, topic: str, notes: list[str]) -> dict[str, Any]:
    heard = survey.topic(topic)
    scan, count = heard.messages[-1], int(np.median([len(s.ranges) for s in heard.messages]))
    step_deg = math.degrees(np.median([abs(s.angle_increment) for s in heard.messages]))
    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    # The file's field of view is centred on the sensor's axis, so it must span the wider side.
    view_deg = 2 * math.degrees(np.abs(np.angle(np.exp(1j * angles))).max())
    if view_deg > 360 - 3 * step_deg:
        view_deg = 360
    if view_deg > (count + 2) * step_deg:
        notes.append(f"{topic} covers only {count * step_deg:.0f}° of the {view_deg:.0f}° given.")
        count = round(view_deg / step_deg)
    lidar = {
        "topic": topic,
        "beams": int(np.clip(count, 8, 4096)),
        "field_of_view_deg": max(round(view_deg, 1), 30),
        **_reach(scan.range_min, scan.range_max),
    }
    if heard.rate_hz:
        lidar["rate_hz"] = float(np.clip(round(heard.rate_hz, 1), 0.5, 1000))
    ranges = np.concatenate([s.ranges for s in heard.messages])
    counts = {"inf": ranges == np.inf, "nan": np.isnan(ranges), "zero": ranges == 0}
    if counts[commonest := max(counts, key=lambda word: counts[word].sum())].any():
        lidar["no_return"] = commonest
    else:
        notes.append("Every beam hit something, so lidar.no_return is not known.")
    if (mounting := published_mounting(survey.frames, robot, scan)) is None:
        notes.append(f"No static transform gives the place of '{scan.header.frame_id}'; check it.")
        return lidar
    return lidar | _place(mounting) | {"upside_down": bool(mounting[2, 2] < 0)}


def _range_sensors(survey: Survey, robot: Robot, notes: list[str]) -> list[dict[str, Any]]:
    known, sensors = {sensor.topic: sensor.as_data() for sensor in robot.range_sensors}, []
    for name in _heard(survey, RANGE):
        topic, message = survey.short_name(name), survey.topics[name].messages[-1]
        mounting = published_mounting(survey.frames, robot, message)
        if mounting is None and topic not in known:
            notes.append(f"{topic} is left out: no static transform gives its place.")
        elif mounting is not None and abs(mounting[2, 0]) > math.sin(math.radians(30)):
            notes.append(f"{topic} is left out: it does not look along the floor.")
        else:
            place = {} if mounting is None else _place(mounting)
            is_switch = message.min_range == message.max_range
            reach = _reach(0 if is_switch else message.min_range, message.max_range)
            sensors.append(known.get(topic, {"topic": topic}) | reach | place)
    return sensors


def _reach(least_m: float, most_m: float) -> dict[str, float]:
    if not most_m > least_m:  # some drivers leave it unset, and then the known reach stands
        return {}
    return {"min_range_m": round(max(least_m, 0), 4), "max_range_m": round(min(most_m, 1000), 4)}


def _place(mounting: Any) -> dict[str, float]:
    x, y, yaw = on_floor(mounting)
    return {"x_m": round(x, 4), "y_m": round(y, 4), "yaw_deg": round(math.degrees(yaw), 2)}
