"""Run programs with NumPy alone: on robots, for debugging, and in float64 for analysis."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.operations import numpy_function
from neuromod_core.lanes.parts import Field, Program, map_values
from neuromod_core.lanes.value import FLOATS, Value


class Machine:
    """The memory of one robot, and the means to run programs on it."""

    def __getitem__(self, field: Value) -> NDArray[Any]:
        """Return a live view of a field, to read or to write."""
        raise NotImplementedError

    def __setitem__(self, field: Value, numbers: Any) -> None:
        self[field][...] = numbers

    def run(self, program: Program) -> None:
        raise NotImplementedError

    def result(self, program: Program) -> Any:
        """Run the program and return its result, with a fresh array in place of each value."""
        self.run(program)
        return map_values(lambda field: self[field].copy(), program.result)


class Plain(Machine):
    """A machine that replays traces in NumPy. One made inside `exact()` works in float64."""

    def __init__(self, programs: Iterable[Program] = ()) -> None:
        self._floats = FLOATS.get()
        self._memory: dict[Value, NDArray[Any]] = {}
        self._replays = {program: self._prepare(program) for program in programs}

    def __getitem__(self, field: Value) -> NDArray[Any]:
        if field not in self._memory:
            self._memory[field] = np.zeros(field.shape, field.kind.dtype(self._floats))
        return self._memory[field]

    def run(self, program: Program) -> None:
        if program not in self._replays:
            self._replays[program] = self._prepare(program)
        self._replays[program]()

    def _prepare(self, program: Program) -> Callable[[], None]:
        slot = {value: position for position, value in enumerate(program.values)}
        arrays: list[Any] = [None] * len(slot)
        steps: list[tuple[int, Callable[..., Any], list[int]]] = []
        for value, position in slot.items():
            if value.is_constant:
                arrays[position] = value.numpy(self._floats)
            elif isinstance(value, Field):  # a copy, since the updates are simultaneous
                steps.append((position, self[value].copy, []))
            else:
                function = numpy_function(value.op, value.detail)
                if value.op in ("count", "lookup") and self._floats is np.float64:
                    function = _widened(function)
                steps.append((position, function, [slot[arg] for arg in value.args]))
        stores = [(self[field], slot[value]) for field, value in program.updates.items()]
        fetch = arrays.__getitem__

        def replay() -> None:
            with np.errstate(all="ignore"):  # both sides of a where() are computed
                for position, function, arguments in steps:
                    arrays[position] = function(*map(fetch, arguments))
            for target, position in stores:
                target[...] = arrays[position]

        return replay


def _widened(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda bits: function(bits).astype(np.float64)
