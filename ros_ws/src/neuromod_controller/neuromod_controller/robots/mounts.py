"""A URDF's distance sensors: from its Gazebo tags, or else from the names of its links."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from neuromod_controller.robots.gazebo import stated
from neuromod_controller.robots.urdf import Array, Description, Link, numbers, pose_of
from neuromod_core.errors import blaming

_RAY_TYPES = {"ray", "gpu_ray", "lidar", "gpu_lidar", "sonar"}
_LIDAR = r"laser|lidar|scan|lds|hokuyo|sick|(^|_)urg|lms\d|velodyne|ouster"
_RANGER = r"prox|sonar|ultraso|infrared|range|(^|_)(ir|tof|ps)[_\d]"
_NO_SENSOR = r"mount|bracket|holder|plate|stand|support|cover|cliff|ground|floor|rgbd|depth"
_LEVEL = math.sin(math.radians(20))
_LIDAR_RANGES_M, _RANGER_RANGES_M = (0.12, 8.0), (0.0, 0.2)  # where the description gives none


class _Sensor(NamedTuple):
    name: str
    pose: Array
    tags: Element | None  # Gazebo's
    is_lidar: bool


def distance_sensors(description: Description, notes: list[str]) -> dict[str, Any]:
    """Return the `lidar` and `range_sensors` settings. Sensors that face the floor are left out."""
    level = _level(_declared(description)) or _level(_guessed(description))
    lidars = [sensor for sensor in level if sensor.is_lidar]
    if lidars:
        best = max(lidars, key=lambda s: (_view_deg(s.tags) / 2 - abs(_yaw_deg(s)), -s.pose[2, 3]))
        if len(lidars) > 1:
            notes.append(
                f"of {len(lidars)} lidars, {best.name} sees best ahead and is the one used"
            )
        return {"lidar": _lidar(best, notes)}
    if not level:
        notes.append("no distance sensor was found: add a lidar or range_sensors")
    elif level[0].tags is None:
        notes.append("the range sensors are known by their names alone: check topics and ranges")
    return {"range_sensors": [_range_sensor(sensor) for sensor in level[:64]]}


def _level(sensors: Iterator[_Sensor]) -> list[_Sensor]:
    return [sensor for sensor in sensors if abs(sensor.pose[2, 0]) < _LEVEL]


def _declared(description: Description) -> Iterator[_Sensor]:
    links = {link.name: link for link in description.links}
    for block in description.root.findall("gazebo"):
        link = links.get(block.get("reference", ""))
        for tags in block.findall("sensor"):
            if link and tags.get("type", "").lower() in _RAY_TYPES:
                with blaming(f"sensor {tags.get('name')}"):
                    text = Element("pose", pose=tags.findtext("pose", ""))
                    pose = link.pose @ pose_of(*numbers(text, "pose", "0 0 0 0 0 0").reshape(2, 3))
                beams = stated(tags.find(".//horizontal"), "samples") or 1
                yield _Sensor(link.name, pose, tags, beams >= 30 and _view_deg(tags) >= 45)


def _guessed(description: Description) -> Iterator[_Sensor]:
    def is_a(pattern: str, link: Link) -> bool:
        return link.is_named(pattern) and not link.is_named(_NO_SENSOR)

    for link in description.links:
        for pattern in (_LIDAR, _RANGER):
            if is_a(pattern, link) and not any(is_a(pattern, child) for child in link.children):
                yield _Sensor(link.name, link.pose, None, pattern == _LIDAR)
                break


def _yaw_deg(sensor: _Sensor) -> float:
    return round(math.degrees(math.atan2(sensor.pose[1, 0], sensor.pose[0, 0])), 1) + 0.0


def _view_deg(tags: Element | None) -> float:
    """Return the field of view; of a lopsided one, the part that is centred on the sensor's x."""
    scan = None if tags is None else tags.find(".//horizontal")
    low, high = stated(scan, "min_angle"), stated(scan, "max_angle")
    if low is None or high is None or abs(high - low) > math.radians(355):
        return 360
    return round(math.degrees(2 * min(abs(low), abs(high)) if low * high < 0 else abs(high - low)))


def _mounted(
    sensor: _Sensor, usual_topic: str, usual_ranges_m: tuple[float, float]
) -> dict[str, Any]:
    limits = None if sensor.tags is None else sensor.tags.find(".//range")
    least, most = stated(limits, "min"), stated(limits, "max")
    return {
        "topic": _topic(sensor.tags) or usual_topic,
        "x_m": round(float(sensor.pose[0, 3]), 4) + 0.0,
        "y_m": round(float(sensor.pose[1, 3]), 4) + 0.0,
        "yaw_deg": _yaw_deg(sensor),
        "min_range_m": usual_ranges_m[0] if least is None else least,
        "max_range_m": most or usual_ranges_m[1],
    }


def _topic(tags: Element | None) -> str:
    for tag in [] if tags is None else tags.iter():
        remapped = re.fullmatch(r"\S*(?:out|scan):=(\S+)", tag.text or "")
        if remapped or tag.tag in ("topic", "topicName"):
            return (remapped[1] if remapped else tag.text or "").strip("/")
    return ""


def _lidar(sensor: _Sensor, notes: list[str]) -> dict[str, Any]:
    lidar, tags = _mounted(sensor, "scan", _LIDAR_RANGES_M), sensor.tags
    if tags is None:
        notes.append(
            f"link {sensor.name} is taken for a lidar with 360 beams, 8 m of range and 10 Hz"
        )
    else:
        lidar["beams"] = min(round(stated(tags.find(".//horizontal"), "samples") or 360), 4096)
        lidar["field_of_view_deg"] = max(_view_deg(tags), 30)
        lidar["rate_hz"] = stated(tags, "update_rate") or 10
    if sensor.pose[2, 2] < 0:
        lidar["upside_down"] = True
    noise_m = stated(tags, "stddev") or 0.01
    return lidar | {"noise_m": noise_m, "bias_m": [-0.015, 0.015], "dropout": [0, 0.09]}


def _range_sensor(sensor: _Sensor) -> dict[str, Any]:
    topic = re.sub(r"[^\w/]+", "_", sensor.name.removesuffix("_link")).strip("/")
    return _mounted(sensor, topic, _RANGER_RANGES_M) | {"noise": 0.05}
