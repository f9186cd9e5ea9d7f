"""The contract of a controller model. Scripted baselines are models without genes."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.interface import Interface
from neuromod_core.lanes import (
    Axis,
    Clock,
    Like,
    Part,
    Value,
    as_value,
    concatenate,
    cos,
    gene,
    sin,
    stack,
    state,
)
from neuromod_core.registry import Named
from neuromod_core.settings import Settings

MOST_NEURONS = 256


class ModelSettings(Settings):
    mirrored: bool = False
    """Tie the right half of the network to the left: half the genes, and symmetric behaviour."""
    brake: bool = True
    """Slow down in time for whatever the distance sensors see, in every engine and on the robot."""
    forgets: bool = False
    """Reset the network at every trial, and not only at the start of a life."""
    cut: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """Connections that stay at zero, as in [[w, [2, 0]]]. `neuromod prune` writes them."""

    def as_data(self) -> dict[str, Any]:
        return {key: value for key, value in super().as_data().items() if key != "cut" or value}


class NetworkSettings(ModelSettings):
    neurons: int = Field(8, ge=1, le=MOST_NEURONS)
    """How many neurons there are. The first ones are the outputs."""


class Portrait(NamedTuple):
    """How to draw a network at one moment. Only `activity` is required."""

    activity: Value  # per neuron, in [-1, 1]
    weights: Value | None = None  # [to, from]
    x: Value | None = None  # in the unit square, if the neurons have places
    y: Value | None = None
    gas: Value | None = None  # [gas, neuron]: how strongly each neuron emits, 0 to 1
    gas_radius: Value | None = None
    modulators: Value | None = None  # levels that reach the whole network, 0 to 1
    gas_x: Value | None = None  # the middle of each cloud, if that is not its neuron
    gas_y: Value | None = None
    input_weights: Value | None = None  # [neuron, input]


class Growth(NamedTuple):
    """The sizes that the growing axis may take, and how many elements come and go together."""

    start: int
    least: int
    most: int
    unit: int


class Model(Part, Named):
    """A network: `declare` its fields, then `step` it from inputs to outputs in [-1, 1].

    Methods other than `declare` are traced; see docs/lanes.md. Random numbers come from
    `self.clock`. The axes `self.inputs` and `self.outputs` know their mirror images.
    """

    version: ClassVar[int] = 1  # raise it when stored genes would behave differently
    needs: ClassVar[tuple[str, ...]] = ()  # inputs that the task must have, by name
    modulatory_state: tuple[str, ...] = ()  # freezing this state switches modulation off
    settings: ModelSettings
    present: Value  # per element of a growing axis: 1, or 0 where it only pads

    def __init__(
        self, settings: ModelSettings, interface: Interface, clock: Clock, size: int | None = None
    ) -> None:
        """`size` is that of the growing axis, if there is one; by default its largest."""
        self.settings, self.interface, self.clock, self._size = settings, interface, clock, size
        self.inputs, self.outputs = interface.input_axis, interface.output_axis
        self.growth: Growth | None = None
        if settings.mirrored and self.outputs.twins is None:
            raise InputError(
                "controller.mirrored: this task has no left and right; set it to false"
            )
        for name in self.needs:
            if name not in interface.input_names:
                raise InputError(
                    f"controller.model: {self.name} needs an input called '{name}', which this "
                    "task lacks; choose another model or task"
                )
        if interface.placed_pixels:
            self.gaze = state(2, len(interface.placed_pixels))
            self.declare_pixels()
        self.declare()
        for name, index in settings.cut:
            self._cut(name, index)

    def _cut(self, name: str, index: tuple[int, ...]) -> None:
        field = self.fields.get(name)
        if field is None or len(index) != len(field.shape) or min(index, default=-1) < 0:
            raise InputError(f"controller.cut: {self.name} has no {name}{list(index)}; remove it")
        if field.kept is None:
            field.kept = np.ones(field.shape, bool)
        field.kept[tuple(slice(i, i + 1) for i in index)] = False  # a network may have shrunk

    def declare(self) -> None:
        """Assign genes, derived numbers and state to attributes."""

    def declare_pixels(self) -> None:
        """Declare the genes that place a camera's pixels, if the task leaves that to them."""
        placed = {pixel.name for pixel in self.interface.placed_pixels}
        pixels, _ = self.inputs_except(*set(self.interface.input_names) - placed)
        self.pixel_radius = gene(pixels, span=(0, 1))
        self.pixel_angle = gene(pixels, span=(-np.pi, np.pi))
        self._pixel_sides = self.sides(pixels)

    def aim(self) -> Value:
        """Return where those pixels look in their field, a disc of radius 1: left, then up."""
        angle = self.pixel_angle
        return self.pixel_radius * stack([sin(angle) * self._pixel_sides, cos(angle)])

    def initialise(self) -> None:
        """Assign to the random genes of a search's first generation, to give it a better start."""

    def decode(self) -> None:
        """Set the derived fields from the genes. It runs once per genome, without a seed."""

    def reset(self) -> None:
        """Begin a life. State is zero beforehand."""

    def reset_trial(self) -> None:
        """Begin a later trial of the same life."""

    def step(self, x: Value) -> Value:
        """Advance by one control period, given the inputs, and return the outputs."""
        raise NotImplementedError(f"{type(self).__name__} has no step()")

    def derivative(self, x: Value) -> dict[str, Value]:
        """Return the rate of change of each state that `step` integrates, if it is continuous."""
        return {}

    def portrait(self) -> Portrait:
        return Portrait(as_value([]))

    def named_inputs(self, x: Value, *names: str) -> Value:
        return x[[self.interface.position_of(name) for name in names]]

    def inputs_except(self, *names: str) -> tuple[Axis, list[int]]:
        """Return an axis of the other inputs, and their positions among all inputs."""
        kept = [i for i, name in enumerate(self.interface.input_names) if name not in names]
        twins = self.inputs.twins or range(len(self.inputs))
        own_twins = (kept.index(twins[i] if twins[i] in kept else i) for i in kept)
        return Axis(len(kept), tuple(own_twins)), kept

    def among_inputs(self, columns: Value, kept: list[int]) -> Value:
        """Return a column for every input: those given for the positions `kept`, else zeros."""
        padded = concatenate([columns[:, : len(kept)], np.zeros((len(columns), 1))], axis=1)
        return padded[:, [kept.index(i) if i in kept else -1 for i in range(len(self.inputs))]]

    def sides(self, axis: Axis) -> NDArray[np.intp]:
        """Return what to multiply a sideways gene by, since mirror twins share it: 1, -1 or 0."""
        if not self.settings.mirrored:
            return np.ones(len(axis), np.intp)
        return np.sign(np.subtract(axis.twins or (), np.arange(len(axis))))

    def layer(self, size: int) -> Axis:
        """Return an axis of neurons. When mirrored, 0 and 1 are twins, then 2 and 3, and so on.

        An odd one at the end is its own twin.
        """
        if not self.settings.mirrored:
            return Axis(size)
        return Axis(size, tuple(np.minimum(np.arange(size) ^ 1, size - 1).tolist()))

    def network(self, size: int, most: int | None = None) -> Axis:
        """Return an axis of neurons whose first ones are the outputs.

        With `most`, evolution adds and deletes neurons, starting from `size`. The axis may then
        be padded: neurons whose `self.present` is 0 must have no effect on the others. Mirrored
        neurons come and go in pairs, so an odd `size` is then rounded up.
        """
        if size < len(self.outputs):
            raise InputError(
                f"controller.neurons: at least {len(self.outputs)} for this task's outputs"
            )
        if most is None:
            hidden = self.layer(size - len(self.outputs))
            return joined(self.outputs, hidden) if self.settings.mirrored else Axis(size)
        unit = 2 if self.settings.mirrored else 1
        size += size % unit
        most = max(size, most - most % unit)
        self.growth = Growth(size, len(self.outputs) + len(self.outputs) % unit, most, unit)
        axis = self.layer(self._size or most)
        axis = Axis(axis.size, axis.twins, grows=True)
        self.present = gene(axis, span=(0, 1))
        return axis


def joined(*axes: Axis | int) -> Axis:
    """Return the axis of several concatenated ones. Elements without twins mirror themselves."""
    twins: list[int] = []
    for axis in axes:
        own = range(axis) if isinstance(axis, int) else axis.twins or range(axis.size)
        twins += [len(twins) + twin for twin in own]
    return Axis(len(twins), tuple(twins))


def steer(forward: Like, left: Like) -> Value:
    """Return the wheel outputs that drive forward and turn left by these amounts."""
    return stack([as_value(forward) - left, as_value(forward) + left])
