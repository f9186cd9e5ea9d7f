"""The arena file: where the scents and lights that a real room lacks are imagined to be."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field

from neuromod_core.errors import InputError, suggest
from neuromod_core.files import read_yaml
from neuromod_core.interface import Interface
from neuromod_core.lanes import Value, concatenate, hypot
from neuromod_core.settings import Settings, check_version, validate
from neuromod_core.virtual import Pose, cue_light, nostrils, scent

VERSION = 1


class _Source(Settings):
    input: str
    """The pair of inputs that senses it: `light` stands for `light_left` and `light_right`."""
    x_m: float = Field(ge=-1e4, le=1e4)
    y_m: float = Field(ge=-1e4, le=1e4)
    reach_m: float = Field(ge=0.001, le=1e4)
    """How far away it can be sensed."""


class Scent(_Source):
    """A scent that fades with distance, as those of the foraging task do."""

    strength: float = Field(1, ge=0, le=100)

    def sensed(self, pose: Pose, radius_m: float) -> Value:
        x, y = nostrils(pose, radius_m)
        return self.strength * scent((x - self.x_m) ** 2 + (y - self.y_m) ** 2, self.reach_m)


class Light(_Source):
    """A beam of light across the robot's way, as in the T-maze."""

    from_deg: float = Field(ge=-360, le=360)
    """The direction from which it shines: 90 is from the +y side."""

    def sensed(self, pose: Pose, radius_m: float) -> Value:
        lit = hypot(pose.x - self.x_m, pose.y - self.y_m) < self.reach_m
        return cue_light(lit, math.radians(self.from_deg), pose.heading)


class Arena(Settings):
    """Sources of virtual inputs. Those of one input add up."""

    version: Literal[1] = 1
    frame: str = "start"
    """A frame such as `map` or `odom`, or `start`: the robot's pose when its life begins."""
    scents: tuple[Scent, ...] = Field((), max_length=100)
    lights: tuple[Light, ...] = Field((), max_length=100)

    def _sources(self) -> Iterator[Scent | Light]:
        yield from self.scents
        yield from self.lights

    def input_names(self) -> list[str]:
        pairs = dict.fromkeys(source.input for source in self._sources())
        return [f"{pair}_{side}" for pair in pairs for side in ("left", "right")]

    def sensed(self, pose: Pose, radius_m: float) -> Value:
        """Return the inputs, in the order of `input_names`."""
        pairs: dict[str, Value] = {}
        for source in self._sources():
            pairs[source.input] = source.sensed(pose, radius_m) + pairs.get(source.input, 0)
        return concatenate(list(pairs.values()))


def load_arena(path: Path, interface: Interface) -> Arena:
    data = read_yaml(path)
    check_version(data, VERSION, path)
    arena = validate(Arena, data, path)
    names = [signal.name for signal in interface.signals]
    pairs = [name.removesuffix("_left") for name in names if name.endswith("_left")]
    if not arena.input_names():
        raise InputError(f"{path}: holds no source; add scents or lights")
    for name in arena.input_names():
        if name not in names:
            pair = name.rpartition("_")[0]
            remedy = suggest(pair, pairs) if pairs else "drive it without an arena"
            raise InputError(f"{path}: input: the controller has no input {name}; {remedy}")
    return arena
