"""What a controller senses and drives. A task proposes it, and the controller file records it."""

from typing import Annotated, Literal

from pydantic import Field

from neuromod_core.lanes import Axis
from neuromod_core.robot import Robot
from neuromod_core.settings import Settings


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


class Signal(NamedInput):
    """A number that the world supplies, such as a scent or a reward, passed on as it is."""

    source: Literal["signal"] = "signal"


Input = Annotated[Sector | Signal, Field(discriminator="source")]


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
    outputs: tuple[str, ...] = ("left", "right")
    drive: Drive | None = None
    """Null for a task without a body, whose commands are the outputs themselves."""
    brake: bool = True
    robot: Robot

    @property
    def sectors(self) -> list[Sector]:
        return [item for item in self.inputs if isinstance(item, Sector)]

    @property
    def signals(self) -> list[Signal]:
        return [item for item in self.inputs if isinstance(item, Signal)]

    @property
    def input_names(self) -> list[str]:
        return [item.name for item in self.inputs]

    @property
    def input_axis(self) -> Axis:
        names = self.input_names
        return Axis(len(names), tuple(names.index(i.twin or i.name) for i in self.inputs))

    @property
    def output_axis(self) -> Axis:
        return Axis(len(self.outputs), (1, 0) if self.outputs == ("left", "right") else None)


def signal_pair(name: str) -> list[Signal]:
    """Return the inputs `NAME_left` and `NAME_right`."""
    left, right = f"{name}_left", f"{name}_right"
    return [Signal(name=left, twin=right), Signal(name=right, twin=left)]


def sector_pair(bearing_deg: float, width_deg: float, reach_m: float) -> list[Sector]:
    """Return the inputs `near_left_BEARING` and `near_right_BEARING`."""
    left, right = (f"near_{side}_{bearing_deg:g}" for side in ("left", "right"))
    return [
        Sector(name=name, twin=twin, bearing_deg=bearing, width_deg=width_deg, reach_m=reach_m)
        for name, twin, bearing in ((left, right, bearing_deg), (right, left, -bearing_deg))
    ]
