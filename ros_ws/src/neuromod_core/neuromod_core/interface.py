"""What a controller senses and drives. A task proposes it, and the controller file records it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from neuromod_core.errors import InputError, suggest
from neuromod_core.lanes import Axis
from neuromod_core.robot import Robot
from neuromod_core.settings import Settings, problem_at


class NamedInput(Settings):
    name: str
    twin: str | None = None
    """The input that is this one's left-right mirror image, if not itself."""


class Sector(NamedInput):
    """The nearest thing in a slice of the robot's view, as (1 - gap / reach)², or 0 beyond it."""

    source: Literal["sector"] = "sector"
    bearing_deg: float
    width_deg: float = Field(gt=0, le=360)
    reach_m: float = Field(gt=0)
    """Measured, like the gap, from the rim of the robot."""
    halving_m: float | None = Field(default=None, gt=0)
    """If given, the input is (1 - gap / reach) / (1 + gap / halving): finer close up."""
    single_ray: bool = False
    """Whether one ray, as wide as the sector, stands in for its beams on the planar body."""


class Signal(NamedInput):
    """A number that the world supplies, such as a scent or a reward, passed on as it is."""

    source: Literal["signal"] = "signal"


class Goal(Signal):
    """One of the four numbers that `neuromod_core.guidance` makes of a pose and a goal or path."""

    source: Literal["goal"] = "goal"  # type: ignore[assignment]


class Pixel(Signal):
    """The brightness of one point of the camera's image, from 0 to 1."""

    source: Literal["pixel"] = "pixel"  # type: ignore[assignment]
    at: tuple[float, float] | None = None
    """The tangents of its angles to the left and up; null if the controller's genes place it."""
    field_deg: float = Field(default=40, gt=0, le=150)
    """The width of the circle within which they place it."""
    dead: bool = False
    """It always reads 0."""


class Rule(NamedInput):
    """1 if all, or any, of some statements about the gaps in sectors are true; otherwise 0."""

    source: Literal["rule"] = "rule"
    needs: Literal["all", "any"] = "all"
    """How many of the terms must be true."""
    terms: tuple[tuple[str, Literal["<", ">"], float], ...] = Field(min_length=1)
    """Each is a sector's name, a sign, and metres from the robot's rim."""

    @field_validator("terms", mode="before")
    @classmethod
    def _are_triples(cls, terms: Any) -> Any:
        for term in terms if isinstance(terms, list | tuple) else [None]:
            if not isinstance(term, list | tuple) or len(term) != 3 or isinstance(term[2], bool):
                raise ValueError("should be a list of terms, as in [[near_left_5, '<', 0.4]]")
        return terms


class Edges(NamedInput):
    """The mean, over some cells, of how much a centre differs in brightness from its surround."""

    source: Literal["edges"] = "edges"
    gain: float = 1
    cells: tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]
    """Per cell, the numbers of the pixels of its centre, and those of its surround."""


class LastCommand(NamedInput):
    """A wheel's speed as last commanded, after limits and brake, as a share of the top speed."""

    source: Literal["command"] = "command"
    wheel: Literal["left", "right"]


class Guidance(Settings):
    """How a controller is told where to go."""

    mode: Literal["goal", "path"] = "goal"
    """What it was evolved with. Either kind of controller takes either."""
    lookahead_m: float = Field(0.85, gt=0)
    """How far ahead along a path the point lies that it steers for."""
    far_m: float = Field(3, gt=0)
    """The distance to go at which that input reaches 1."""
    tolerance_m: float = Field(0.25, gt=0)
    """Within this distance, the goal is reached."""


Input = Annotated[
    Sector | Signal | Goal | Pixel | LastCommand | Rule | Edges, Field(discriminator="source")
]


class Drive(Settings):
    """How two outputs, left and right in [-1, 1], become a speed and a rate of turn."""

    speed_mps: float = Field(gt=0)
    """With both outputs at 1."""
    turn_radps: float = Field(gt=0)
    """With the right output at 1 and the left at -1."""
    reverses: bool = True
    """If false, an output of -1 stops its wheel, and turns are half as fast."""


class Interface(Settings):
    """Everything between a model and the world."""

    period_s: float = Field(gt=0)
    inputs: tuple[Input, ...] = Field(max_length=4096)
    raw: tuple[Input, ...] = Field(default=(), max_length=4096)
    """Sectors and pixels that the model sees only through `Rule` and `Edges` inputs."""
    outputs: tuple[str, ...] = ("left", "right")
    drive: Drive | None = None
    """Null for a task without a body, whose commands are the outputs themselves."""
    brake: bool = True
    guidance: Guidance | None = None
    """Given if there are `Goal` inputs."""
    robot: Robot

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if missing := {item.twin or item.name for item in self.inputs} - {*self.input_names}:
            raise problem_at("inputs", f"the twin '{min(missing)}' is no input; correct the name")
        if self.drive is None and self.sectors:
            raise problem_at("drive", "missing, although there are sectors, which need a body")
        return self

    def position_of(self, name: str) -> int:
        """Return where the input of this name stands among all inputs."""
        if name not in self.input_names:
            raise InputError(f"no input '{name}'; {suggest(name, self.input_names)}")
        return self.input_names.index(name)

    @property
    def sectors(self) -> list[Sector]:
        return [item for item in (*self.inputs, *self.raw) if isinstance(item, Sector)]

    @property
    def signals(self) -> list[Signal]:
        return [item for item in (*self.inputs, *self.raw) if isinstance(item, Signal)]

    @property
    def pixels(self) -> list[Pixel]:
        """They come last among the signals."""
        return [item for item in (*self.inputs, *self.raw) if isinstance(item, Pixel)]

    @property
    def placed_pixels(self) -> list[Pixel]:
        return [pixel for pixel in self.pixels if pixel.at is None]

    @property
    def last_commands(self) -> list[LastCommand]:
        return [item for item in self.inputs if isinstance(item, LastCommand)]

    @property
    def input_names(self) -> list[str]:
        return [item.name for item in self.inputs]

    @property
    def input_axis(self) -> Axis:
        names = self.input_names
        return Axis(len(names), tuple(names.index(i.twin or i.name) for i in self.inputs))

    @property
    def output_axis(self) -> Axis:
        count, has_sides = len(self.outputs), self.outputs[:2] == ("left", "right")
        return Axis(count, (1, 0, *range(2, count)) if has_sides else None)


def signal_pair(name: str) -> list[Signal]:
    """Return the inputs `NAME_left` and `NAME_right`."""
    left, right = f"{name}_left", f"{name}_right"
    return [Signal(name=left, twin=right), Signal(name=right, twin=left)]


def last_command_pair() -> list[LastCommand]:
    """Return the inputs `last_left` and `last_right`."""
    return [
        LastCommand(name="last_left", twin="last_right", wheel="left"),
        LastCommand(name="last_right", twin="last_left", wheel="right"),
    ]


def sector_pair(bearing_deg: float, width_deg: float, reach_m: float, **more: Any) -> list[Sector]:
    """Return the inputs `near_left_BEARING` and `near_right_BEARING`."""
    more |= {"width_deg": width_deg, "reach_m": reach_m}
    left, right = (f"near_{side}_{bearing_deg:g}" for side in ("left", "right"))
    return [
        Sector(name=name, twin=twin, bearing_deg=bearing, **more)
        for name, twin, bearing in ((left, right, bearing_deg), (right, left, -bearing_deg))
    ]
