"""Robots as data: wheels, body, limits, motors, sensors and topics, in SI units."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from neuromod_core.errors import InputError, blaming
from neuromod_core.files import Shelf, read_yaml
from neuromod_core.settings import (
    Figure,
    Settings,
    Span,
    check_version,
    merged,
    plain_key,
    problem_at,
    validate,
    within,
)

ROBOTS = Shelf("robot", Path(__file__).parent / "robots", ".yaml")
VERSION = 1
_NONE, _ONE = Span(0, 0), Span(1, 1)


class Mounted(Settings):
    """A distance sensor, placed in the base frame: x forward, y left, from the axle's middle."""

    topic: str
    x_m: float = Field(0, ge=-5, le=5)
    y_m: float = Field(0, ge=-5, le=5)
    yaw_deg: float = Field(0, ge=-360, le=360)
    min_range_m: float = Field(0, ge=0)
    max_range_m: float = Field(gt=0, le=1000)

    @model_validator(mode="after")
    def _has_reach(self) -> Self:
        if self.max_range_m <= self.min_range_m:
            raise problem_at("max_range_m", "should be greater than min_range_m")
        return self


class Lidar(Mounted):
    """A planar laser scanner, which publishes LaserScan."""

    topic: str = "scan"
    beams: int = Field(360, ge=8, le=4096)
    field_of_view_deg: float = Field(360, ge=30, le=360)
    """Centred on the sensor's own x axis."""
    upside_down: bool = False
    """Then its scans run clockwise. /tf, where there is one, overrules this."""
    rate_hz: float = Field(10, ge=0.5, le=1000)
    no_return: Literal["inf", "nan", "zero"] = "inf"
    """What the driver reports when nothing is in reach."""
    noise_m: Annotated[Figure, within(0, 1)] = _NONE
    """Standard deviation of a beam's range."""
    bias_m: Annotated[Figure, within(-1, 1)] = _NONE
    """Added to every range of an episode."""
    dropout: Annotated[Figure, within(0, 1)] = _NONE
    """The share of beams that fail."""


class RangeSensor(Mounted):
    """An infrared proximity sensor, which publishes Range."""

    noise: Annotated[Figure, within(0, 1)] = _NONE
    """Half-width of uniform noise on the intensity (1 - range / max_range)²."""


class Camera(Settings):
    """A level camera that looks straight ahead, and publishes Image."""

    topic: str = "camera/image_raw"
    field_of_view_deg: float = Field(default=62.2, ge=10, le=150)
    """From the left edge of the image to the right."""


class Footprint(Settings):
    """A rectangle that covers the robot, measured from the middle of the axle."""

    front_m: float = Field(gt=0, le=3)
    rear_m: float = Field(gt=0, le=3)
    half_width_m: float = Field(ge=0.01, le=3)

    @property
    def centre_m(self) -> float:
        """How far the rectangle's centre lies ahead of the axle."""
        return (self.front_m - self.rear_m) / 2

    @property
    def half_length_m(self) -> float:
        return (self.front_m + self.rear_m) / 2

    @property
    def radius_m(self) -> float:
        """Of the disc that it sweeps when the robot turns on the spot."""
        return round(math.hypot(max(self.front_m, self.rear_m), self.half_width_m), 4)


class Robot(Settings):
    """A differential-drive or skid-steer robot. [low, high] is drawn anew for each episode."""

    version: Literal[1] = 1
    name: str = "robot"
    wheel_radius_m: Annotated[Figure, within(0.002, 1)]
    track_m: Annotated[Figure, within(0.01, 5)]
    """Distance between the wheels."""
    skid: float = Field(1, ge=1, le=4)
    """Above 1 for skid steer: the robot turns as if its track were this many times as wide."""
    footprint: Footprint | None = None
    """Null for a round robot."""
    radius_m: float = Field(0, le=5)
    """Of a round robot, about the middle of the axle. With a footprint, it follows from that."""
    mass_kg: Annotated[Figure, within(0.001, 5000)] = _ONE
    friction: Annotated[Figure, within(0.01, 10)] = _ONE
    """Between wheels and floor, in PyBullet."""
    max_speed_mps: float = Field(ge=0.001, le=20)
    """Of either wheel, and so of the robot."""
    max_turn_radps: float = Field(100, gt=0)
    acceleration_mps2: float | None = Field(None, gt=0)
    """Of either wheel, up or down; null for no limit."""
    motor_lag_s: Annotated[Figure, within(0, 2)] = _NONE
    """Time constant with which the wheels follow a command."""
    latency_s: Annotated[Figure, within(0, 2)] = _NONE
    """From a measurement to the command that it causes reaching the motors."""
    wheel_gain: Annotated[Figure, within(0, 3)] = _ONE
    """True speed over commanded speed, drawn for each wheel."""
    wheel_noise_mps: Annotated[Figure, within(0, 5)] = _NONE
    """Half-width of uniform noise on each wheel's speed at each step."""
    lidar: Lidar | None = None
    range_sensors: tuple[RangeSensor, ...] = Field((), max_length=64)
    """Used only if there is no lidar."""
    camera: Camera = Camera()
    """Used only by tasks that have pixels."""
    mounting_error_deg: float = Field(0, ge=-90, le=90)
    """In simulation, the distance sensors point this much further left than this file says."""
    command_topic: str = "cmd_vel"
    command_type: Literal["twist", "twist-stamped"] = "twist-stamped"
    odometry_topic: str = "odom"
    base_frame: str = "base_link"
    axle_x_m: float = Field(0, ge=-5, le=5)
    """How far the middle of the axle lies ahead of the origin of `base_frame`."""

    @field_validator("radius_m")
    @classmethod
    def _covers_the_robot(cls, radius_m: float, info: ValidationInfo) -> float:
        footprint: Footprint | None = info.data.get("footprint")
        if footprint is None and radius_m < 0.01:
            raise ValueError("give a radius of at least 0.01, or a footprint")
        return footprint.radius_m if footprint else radius_m

    @property
    def half_width_m(self) -> float:
        return self.footprint.half_width_m if self.footprint else self.radius_m

    @property
    def turning_track_m(self) -> float:
        """The track that relates wheel speeds to the rate of turn."""
        return self.track_m.middle * self.skid


def load_robot(given: Any, source: object = "robot", beside: Path = Path()) -> Robot:
    """Return the robot that `given` describes.

    That is a shipped name, a file (looked for from the folder `beside`), or a mapping of settings.
    A mapping or a file may name a `base` robot of either kind, and give only what differs from it.
    """
    data, source, section = _robot_data(given, source, beside, depth=0)
    return validate(Robot, data, source, section)


def _robot_data(
    given: Any, source: object, beside: Path, depth: int
) -> tuple[dict[str, Any], object, str]:
    section = "robot"
    if isinstance(given, str | Path):
        with blaming(f"{source}: robot"):
            path = ROBOTS.find(given, beside)
        given, source, beside, section = read_yaml(path), path, path.parent, ""
        given = merged({"name": path.stem}, given)
    if not isinstance(given, dict) or depth > 8:
        raise InputError(f"{source}: robot: give a shipped name, a file or the robot's settings")
    data = {plain_key(key): value for key, value in given.items()}
    check_version(data, VERSION, source)
    if "base" in data:
        base = validate(Robot, *_robot_data(data.pop("base"), source, beside, depth + 1))
        data = merged(base.as_data(), data)
    return data, source, section
