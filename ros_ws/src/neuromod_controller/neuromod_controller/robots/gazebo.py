"""What a URDF's Gazebo and ros2_control tags say about the drive."""

import math
import re
from xml.etree.ElementTree import Element


def stated(element: Element | None, *tags: str) -> float | None:
    """Return the first finite number under one of the tags, in snake_case or in camelCase."""
    inner = [] if element is None else list(element.iter())
    for tag in tags:
        for found in (e for e in inner if _plain(e.tag) == _plain(tag)):
            try:
                if math.isfinite(number := float(found.text or "")):
                    return number
            except ValueError:
                continue
    return None


def _plain(tag: str) -> str:
    return tag.replace("_", "").lower()


class DrivePlugin:
    """The simulator's drive plugin. Without one, every figure is None."""

    def __init__(self, root: Element) -> None:
        self._root = root
        drives = (p for p in root.iter("plugin") if stated(p, "wheel_separation"))
        self._plugin = plugin = next(drives, Element("plugin"))
        self.track_m = stated(plugin, "wheel_separation")
        diameter = stated(plugin, "wheel_diameter")
        self.wheel_radius_m = stated(plugin, "wheel_radius") or (diameter / 2 if diameter else None)
        self.speed_mps = stated(plugin, "max_linear_velocity", "max_velocity")
        self.turn_radps = stated(plugin, "max_angular_velocity")
        self.acceleration_mps2 = stated(plugin, "max_linear_acceleration", "max_acceleration")

    @property
    def joints(self) -> set[str]:
        """The joints that the plugin drives."""
        sides = (e for e in self._plugin if re.match("(left|right).*joint", _plain(e.tag)))
        return {name for e in sides for name in re.split(r"[,\s]+", e.text or "") if name}

    def top_rate_radps(self, joint: str) -> float | None:
        """Return ros2_control's limit on a joint's velocity command."""
        for own in self._root.iterfind("ros2_control/joint"):
            limit = own.find("command_interface[@name='velocity']/param[@name='max']")
            if own.get("name") == joint:
                return stated(limit, "param")
        return None
