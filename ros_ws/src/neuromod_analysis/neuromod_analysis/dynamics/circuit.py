"""Any registered model as a dynamical system: its own `step`, in float64, at many points."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from neuromod_analysis.dynamics.system import Array, System
from neuromod_controller.blueprint import Blueprint
from neuromod_controller.controller import Controller
from neuromod_core.agent import start
from neuromod_core.errors import InputError, suggest
from neuromod_core.lanes import Field, Program, Role, Value, exact, state, trace
from neuromod_core.lanes.operations import numpy_function

Memory = dict[Value, Array]  # each array has one more axis than its field, last: the points
Inputs = Mapping[str, float] | ArrayLike  # by name, the others being 0; or all of them, in order


class Circuit:
    """A controller without a world. A state is one row, with `cells[name]` holding each field.

    Genes may have a leading axis, to run a different network at each point.
    """

    def __init__(self, blueprint: Blueprint, genes: Mapping[str, Any], size: int | None = None):
        self.model = model = blueprint.build(size)
        self._x = x = state(model.inputs)
        with exact():
            decode, self._start = trace(model.decode), trace(lambda: start(model))
            self._step = trace(lambda: model.step(x))
            self._rates = trace(lambda: model.derivative(x))
            self._activity = trace(lambda: model.portrait().activity)
        self._constants: Memory = {
            field: _columns(genes[name], field)
            for name, field in model.fields_of(Role.GENE).items()
        }
        self._constants = _run(decode, self._constants)
        self._fields = fields = model.fields_of(Role.STATE)
        self.cells = cells_by_name(fields)
        self.size = sum(field.size for field in fields.values())
        self.fast = [name for name in fields if name not in model.modulatory_state]
        updates = {
            fields[name]: self._step.updates.get(fields[name], fields[name]) for name in self.fast
        }
        self._fast_step = Program(updates)

    @classmethod
    def of(cls, controller: Controller) -> Self:
        return cls(controller.blueprint, controller.genes, controller.size)

    def cells_of(self, names: Iterable[str]) -> Array:
        return np.concatenate([np.zeros(0, int), *(self.cells[name] for name in names)])

    def inputs(self, given: Inputs = (), otherwise: ArrayLike = 0) -> Array:
        """Return all the inputs, in order."""
        names = self.model.interface.input_names
        usual = np.broadcast_to(np.asarray(otherwise, float), len(names))
        if not isinstance(given, Mapping):
            return np.asarray(given, float) if np.size(given) else usual
        for name in given.keys() - set(names):
            raise InputError(f"no input is called '{name}'; {suggest(name, names)}")
        return np.array([given.get(name, level) for name, level in zip(names, usual, strict=True)])

    def born(self) -> Array:
        """Return the state at the start of a life, [point, cell]."""
        return self._rows(_run(self._start, self._constants))

    def step(self, states: ArrayLike, inputs: Inputs = (), time: int = 0) -> tuple[Array, Array]:
        """Return the next states and the outputs. `time` picks the random numbers, if any."""
        memory = self._memory(states, inputs) | {self.model.clock.step: np.full(1, float(time))}
        memory = _run(self._step, memory)
        rows, outputs = self._rows(memory), memory[self._step.result].T
        points = max(len(rows), len(outputs), len(np.atleast_2d(states)))
        return _wide(rows.T, points).T, _wide(outputs.T, points).T

    def run(self, states: ArrayLike, inputs: Iterable[Inputs]) -> tuple[Array, Array]:
        """Take a step for each of the inputs. Return the last states, and [step, point, output]."""
        outputs = []
        for time, x in enumerate(inputs):
            states, answer = self.step(states, x, time)
            outputs.append(answer)
        return np.asarray(states), np.array(outputs)

    def activity(self, states: ArrayLike) -> Array:
        """Return each neuron's activity, in [-1, 1]."""
        columns = _run(self._activity, self._memory(states))[self._activity.result]
        return _wide(columns, len(np.atleast_2d(states))).T

    @property
    def has_memory(self) -> bool:
        return not set(self._fields.values()).isdisjoint(self._step.reads)

    @property
    def is_noisy(self) -> bool:
        return self.model.clock.seed in set(self._step.reads)

    @property
    def obstacle(self) -> str | None:
        """Say why equilibria and Jacobians mean nothing for this model, if that is so."""
        fast, moves = {self._fields[name] for name in self.fast}, self._fast_step
        if self.model.clock.seed in set(moves.reads):
            return "its neurons are noisy"
        if self.model.clock.step in set(moves.reads):
            return "its rule changes with time"
        moving: set[Value] = {*fast}
        for value in moves.values:
            if not moving.isdisjoint(value.args):
                if value.op in ("lt", "le", "eq", "floor") and not _is_rounding(value):
                    return "its neurons switch abruptly"
                moving.add(value)
        return None if self.cells_of(self.fast).size else "it has no neurons with a state"

    def system(
        self, inputs: Inputs = (), around: ArrayLike | None = None, *, flow: bool = False
    ) -> System:
        """Return the system of the `fast` state, under held inputs and with modulation frozen.

        Modulation keeps the values that it has in the state `around`, by default those of birth.
        The system is the map that the controller really runs or, with `flow`, its derivative.
        """
        name, rates = type(self.model).__name__, self._rates.result
        if self.obstacle:
            raise InputError(f"{name} cannot be linearised, as {self.obstacle}; simulate it")
        if flow and not rates.keys() >= set(self.fast):
            raise InputError(f"{name} is a map, and has no derivative; leave out flow")
        held = self._memory(self.born()[:1] if around is None else around, inputs)
        fields = {name: self._fields[name] for name in self.fast}
        program, results = (self._rates, rates) if flow else (self._fast_step, fields)
        cells = cells_by_name(fields)

        def rule(points: Array) -> Array:
            own: Memory = {f: _columns(points[:, cells[name]], f) for name, f in fields.items()}
            memory = _run(program, held | own)
            return _wide(_joined([memory[results[name]] for name in fields]), len(points)).T

        return System(rule, len(self.cells_of(self.fast)), flow)

    def _memory(self, states: ArrayLike, inputs: Inputs = ()) -> Memory:
        rows = np.array(states, float, ndmin=2)
        own = {f: _columns(rows[:, self.cells[name]], f) for name, f in self._fields.items()}
        return self._constants | own | {self._x: _columns(self.inputs(inputs), self._x)}

    def _rows(self, memory: Memory) -> Array:
        return _joined([_held(memory, field) for field in self._fields.values()]).T


def cells_by_name(fields: Mapping[str, Field]) -> dict[str, Array]:
    """Return where each field lies in a row that holds them all, one after the other."""
    ends = np.cumsum([field.size for field in fields.values()], dtype=int)
    return {
        n: np.arange(end - f.size, end) for (n, f), end in zip(fields.items(), ends, strict=True)
    }


def _is_rounding(comparison: Value) -> bool:
    """Whether it is the test by which `fade` snaps the tiniest numbers to zero."""
    limit = comparison.args[-1]
    return limit.is_constant and not limit.shape and 0 < float(limit.numpy(np.float64)) < 1e-12


def _columns(rows: ArrayLike, field: Value) -> Array:
    numbers = np.asarray(rows, float)
    return np.moveaxis(numbers.reshape(-1 if field.size else 1, *field.shape), 0, -1)


def _held(memory: Memory, field: Value) -> Array:
    if field in memory:
        return memory[field]
    return np.zeros((*field.shape, 1), field.kind.dtype(np.float64))


def _joined(parts: list[Array]) -> Array:
    """Return [cell, point], with parts that are the same at all points repeated."""
    points = max((part.shape[-1] for part in parts), default=1)
    flat = (part.reshape(part.size // part.shape[-1], part.shape[-1]) for part in parts)
    return np.concatenate([np.zeros((0, points), bool), *(_wide(part, points) for part in flat)])


def _wide(part: Array, points: int) -> Array:
    return np.repeat(part, points, axis=1) if part.shape[1] < points else part


def _run(program: Program, memory: Memory) -> Memory:
    """Return the memory after the program. The last axis rides along through every operation."""
    known: Memory = {}
    with np.errstate(all="ignore"):  # both sides of a where() are computed
        for value in program.values:
            args = [known[arg] for arg in value.args]
            if value.is_constant:
                known[value] = value.numpy(np.float64)[..., None]
            elif isinstance(value, Field):
                known[value] = _held(memory, value)
            elif value.op == "pick":
                known[value] = args[0].reshape(-1, args[0].shape[-1])[value.detail]
            elif value.op == "join":
                known[value] = _joined(args)
            elif value.op == "sum":
                known[value] = args[0].sum(value.detail)
            else:
                known[value] = numpy_function(value.op, value.detail)(*args)
    empty = {f: _held({}, f) for f in [program.result] if isinstance(f, Field) and not f.size}
    return memory | empty | {field: known[value] for field, value in program.updates.items()}
