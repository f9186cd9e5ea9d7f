"""A robot from its URDF or xacro description."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from neuromod_controller.robots.expansion import expanded
from neuromod_controller.robots.gazebo import DrivePlugin
from neuromod_controller.robots.mounts import distance_sensors
from neuromod_controller.robots.outline import outline
from neuromod_controller.robots.packages import Packages
from neuromod_controller.robots.urdf import Description, numbers
from neuromod_controller.robots.wheels import Wheels, find_wheels
from neuromod_core.errors import InputError, blaming
from neuromod_core.robot import Robot
from neuromod_core.settings import validate

_FASTEST_MPS = 3  # a joint limit that allows more is a placeholder
_UNCALIBRATED = {
    "friction": [0.7, 1.1],
    "motor_lag_s": [0.03, 0.15],
    "latency_s": [0.02, 0.15],
    "wheel_gain": [0.97, 1.03],
}


class Imported(NamedTuple):
    robot: Robot
    axle_offset_m: tuple[float, float]  # the middle of the wheels, in the URDF's base frame
    assumptions: list[str]

    def as_data(self) -> dict[str, Any]:
        return {
            "wheel_radius": self.robot.wheel_radius_m.middle,
            "track": self.robot.track_m.middle,
            "mass": self.robot.mass_kg.middle,
            "axle_offset": self.axle_offset_m,
            "assumptions": self.assumptions,
            "robot": self.robot.as_data(),
        }


def import_robot(
    path: Path, package_paths: Sequence[Path] = (), arguments: Mapping[str, str] | None = None
) -> Imported:
    """Read the description. `arguments` are xacro's."""
    packages, notes = Packages(path, package_paths), list[str]()
    root = expanded(path, packages, arguments or {})
    with blaming(path):
        description, plugin = Description(root, path, packages), DrivePlugin(root)
        wheels = find_wheels(description, plugin, notes)
        ahead_m, left_m = (round(float(part), 4) + 0.0 for part in wheels.offset_m)
        data = {
            "name": re.sub(r"[^\w.-]+", "-", root.get("name") or path.stem),
            "wheel_radius_m": round(wheels.radius_m, 5),
            "track_m": round(wheels.track_m, 5),
            "skid": _skid(wheels, notes),
            **outline(description, wheels, notes),
            "mass_kg": _mass_kg(description, wheels, notes),
            **_limits(wheels, plugin, notes),
            **distance_sensors(description, notes),
            **_UNCALIBRATED,
            "base_frame": description.base.name,
            "axle_x_m": ahead_m,
        }
    data["wheel_noise_mps"] = round(0.02 * data["max_speed_mps"], 4)
    notes.append("lag, latency, gain and noise are typical figures: `robot calibrate` fits them")
    notes.append("commands go to cmd_vel as TwistStamped: `robot probe` asks the robot itself")
    return Imported(validate(Robot, data, f"{path} as imported"), (ahead_m, left_m), notes)


def _skid(wheels: Wheels, notes: list[str]) -> float:
    if not wheels.wheelbase_m:
        return 1
    notes.append(f"{len(wheels.links)} wheels make a skid steer; skid follows from the wheelbase")
    return round(min(1 + (wheels.wheelbase_m / wheels.track_m) ** 2, 4), 2)


def _mass_kg(description: Description, wheels: Wheels, notes: list[str]) -> float:
    if (mass_kg := sum(link.mass_kg for link in description.links)) >= 0.001:
        return round(mass_kg, 4)
    notes.append("no link has a mass, so mass_kg is a guess from the robot's size")
    return round(max(250 * wheels.track_m**3, 0.01), 2)


def _limits(wheels: Wheels, plugin: DrivePlugin, notes: list[str]) -> dict[str, float]:
    wheel = wheels.links[0]
    rates = [plugin.top_rate_radps(wheel.joint_name) or 0]
    with suppress(InputError):  # such as velocity="inf", for no limit
        rates.append(numbers(wheel.joint.find("limit"), "velocity", "0")[0])
    speeds = [plugin.speed_mps or 0, *(rate * wheels.radius_m for rate in rates)]
    speed_mps = min((speed for speed in speeds if 0.02 <= speed <= _FASTEST_MPS), default=None)
    if speed_mps is None:
        speed_mps = round(min(1.25 * wheels.track_m, 0.5), 2)
        notes.append(f"no top speed is given, so max_speed_mps is a cautious {speed_mps:g}")
    if not plugin.acceleration_mps2:
        notes.append("no acceleration is given, so acceleration_mps2 is 1")
    return {
        "max_speed_mps": round(float(speed_mps), 3),
        "max_turn_radps": plugin.turn_radps or round(float(2 * speed_mps / wheels.track_m), 2),
        "acceleration_mps2": plugin.acceleration_mps2 or 1,
    }
