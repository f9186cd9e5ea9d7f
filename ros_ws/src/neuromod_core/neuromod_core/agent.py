"""A model joined to the chain: the controller's whole side of an episode."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.beams import Beams
from neuromod_core.camera import field_radii, gaze_of
from neuromod_core.chain import Chain, Event, Ports
from neuromod_core.lanes import Program, Role, as_value, trace, when
from neuromod_core.lanes.plain import Machine, Plain
from neuromod_core.model import Model


def start(model: Model) -> None:
    """Begin a life."""
    model.clear()
    if model.interface.placed_pixels:
        model.gaze = model.aim() * field_radii(model.interface)
    model.reset()


def think(model: Model, chain: Chain) -> None:
    """Step the model from the chain's inputs to its outputs."""
    new_trial = chain.ports.event == int(Event.NEW_TRIAL)
    when(new_trial, (lambda: start(model)) if model.settings.forgets else model.reset_trial)
    chain.outputs = model.step(chain.inputs)
    if model.interface.placed_pixels:
        chain.gaze = model.gaze


def load_genes(model: Model, genes: Mapping[str, Any], decode: Program, memory: Machine) -> None:
    """Put the genes in the memory, and run the trace of `model.decode` on them."""
    for name, field in model.fields_of(Role.GENE).items():
        memory[field] = genes[name] if field.kept is None else np.where(field.kept, genes[name], 0)
    memory.run(decode)


class Agent:
    """One controller, stepped from outside: by PyBullet, a ROS node or a replayed bag.

    `machine` makes the machine from the programs: `Plain` needs NumPy alone, `Native` is faster.
    State named in `frozen` keeps the value that it has after `reset`.
    """

    def __init__(
        self,
        model: Model,
        genes: Mapping[str, Any] | None,
        beams: Beams | None = None,
        machine: Callable[[list[Program]], Machine] = Plain,
        frozen: Iterable[str] = (),
    ) -> None:
        self.model, clock = model, model.clock
        self.beams = Beams.of(model.interface) if beams is None else beams
        self.ports = Ports(model.interface, self.beams)
        self.chain = chain = Chain(model.interface, self.beams, self.ports)
        self.reset_program = trace(chain.clear, lambda: start(model))
        step = trace(chain.sense, lambda: think(model, chain), chain.act, clock.tick)
        self.step_program = step.without(*(model.fields[name] for name in frozen))
        self._decode, self._portrait = trace(model.decode), trace(model.portrait)
        self.memory = machine([self.step_program, self.reset_program, self._decode, self._portrait])
        if genes is not None:
            self.load(genes)

    def load(self, genes: Mapping[str, Any]) -> None:
        """Take other genes for the same model. A `reset` must follow."""
        load_genes(self.model, genes, self._decode, self.memory)

    def reset(self, seed: int = 0) -> None:
        """Begin a life whose random numbers follow from `seed`."""
        self.memory[self.model.clock.seed], self.memory[self.model.clock.step] = seed, 0
        self.memory.run(self.reset_program)

    def step(self, ranges: Any, signals: Any, event: Any = Event.NOTHING) -> NDArray[np.float32]:
        """Return the command for these ranges, one per beam, and signals, in declared order."""
        memory, ports = self.memory, self.ports
        memory[ports.ranges], memory[ports.signals], memory[ports.event] = ranges, signals, event
        memory.run(self.step_program)
        return memory[ports.command].copy()

    def gaze(self) -> NDArray[np.float32]:
        """Return where the camera's pixels look, for `neuromod_core.camera.sample`."""
        interface = self.model.interface
        placed: Any = self.memory[self.model.gaze] if interface.placed_pixels else []
        return gaze_of(interface, as_value(placed)).numpy()

    def state(self) -> dict[str, NDArray[Any]]:
        """Return a copy of the model's state, by name."""
        fields = self.model.fields_of(Role.STATE)
        return {name: self.memory[field].copy() for name, field in fields.items()}

    def portrait(self) -> Any:
        """Return the model's `Portrait`, holding arrays."""
        return self.memory.result(self._portrait)
