"""Turn a program into loops, loads and stores, for a `Writer` to spell in some language.

A value is either *stored* (one loop nest fills a buffer with it) or *fused* into the loop nest of
its only user. So `tanh(w @ y + b)` becomes a loop of dot products and a loop of tanh, and the
matrix `w * y` never exists.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.operations import REDUCTIONS, Kind
from neuromod_core.lanes.parts import Field, Program
from neuromod_core.lanes.value import Value

Index = tuple[int | str, ...]  # per axis, a number or the name of a loop counter
_DEEPEST_FUSION = 60  # operations; keeps Python's recursion shallow


class Address(NamedTuple):
    """`start` plus each counter times its stride."""

    start: int = 0
    strides: tuple[tuple[str, int], ...] = ()


class Writer(Protocol):
    """A target language. Methods that yield a number return the text that names it."""

    unroll_budget: int  # a loop of at most this many operations is written out in full

    def field(self, field: Field) -> Any:
        """Return the buffer that is a field's memory."""

    def buffer(self, kind: Kind, size: int) -> Any:
        """Return a new temporary buffer."""

    def loop(self, start: int, stop: int) -> AbstractContextManager[str]:
        """Open a loop that runs at least once, and give the name of its counter."""

    def load(self, buffer: Any, address: Address) -> str: ...

    def store(self, buffer: Any, address: Address, number: str) -> None: ...

    def constant(self, numbers: NDArray[Any], kind: Kind, address: Address) -> str:
        """Read from a flat array of constants."""

    def position(self, positions: NDArray[Any], address: Address) -> str:
        """Read from a flat array of positions; the result serves as a counter."""

    def compute(self, op: str, kind: Kind, args: Sequence[str]) -> str:
        """Apply one of `operations.ELEMENTWISE`, whose result is of this kind."""

    def lookup(self, table: NDArray[Any], position: str) -> str: ...


def lower(program: Program, writer: Writer) -> None:
    """Write the whole program."""
    _Lowering(program, writer).write()


def _address(index: Index, strides: Sequence[int], start: int = 0) -> Address:
    pairs = list(zip(index, strides, strict=True))
    start += sum(i * stride for i, stride in pairs if isinstance(i, int))
    return Address(start, tuple((i, s) for i, s in pairs if isinstance(i, str) and s))


def _flat(index: Index, shape: tuple[int, ...], start: int = 0) -> Address:
    strides, stride = [], 1
    for length in reversed(shape):
        strides.append(stride)
        stride *= length
    return _address(index, strides[::-1], start)


def _even_strides(positions: NDArray[Any]) -> list[int] | None:
    """Return the step along each axis if it never varies, as in slices and transposes."""
    steps = [np.unique(np.diff(positions, axis=axis)) for axis in range(positions.ndim)]
    if any(len(step) > 1 for step in steps):
        return None
    return [int(step[0]) if len(step) else 0 for step in steps]


def _is_addressable(value: Value) -> bool:
    return value.op in ("field", "constant", "pick")


class _Lowering:
    def __init__(self, program: Program, writer: Writer) -> None:
        self.program, self.writer = program, writer
        self.buffers: dict[Value, Any] = {field: writer.field(field) for field in program.reads}
        self.strides: dict[Value, list[int] | None] = {}
        self.stored: set[Value] = set()
        self.cost: dict[Value, int] = {}  # operations per element, fused arguments included
        self._plan()

    def _plan(self) -> None:
        program = self.program
        uses = Counter(arg for value in program.values for arg in set(value.args))
        uses.update(program.updates.values())
        for value in program.values:
            for arg in value.args:
                reused = uses[arg] > 1 or (value.op != "join" and arg.size < value.size)
                unfit = value.op == "pick" or self.cost[arg] > _DEEPEST_FUSION
                if (reused or unfit or len(set(value.args)) < len(value.args)) and not (
                    _is_addressable(arg)
                ):
                    self.stored.add(arg)
            self.cost[value] = 1 + sum(self._cost_of_using(arg) for arg in value.args)
            if value.op in REDUCTIONS or value.op == "join":
                self.stored.add(value)
        for field, value in program.updates.items():
            if (uses[value] > 1 and not _is_addressable(value)) or self._clashes(value, field):
                self.stored.add(value)

    def _cost_of_using(self, value: Value) -> int:
        return 0 if value in self.stored or _is_addressable(value) else self.cost[value]

    def _clashes(self, value: Value, target: Field | None) -> bool:
        """Would writing `value` straight to `target` read memory that has been overwritten?"""
        if value in self.stored:
            return False
        if isinstance(value, Field):
            return value in self.program.updates and value is not target
        return any(self._clashes(arg, None if value.op == "pick" else target) for arg in value.args)

    def write(self) -> None:
        for value in self.program.values:
            if value in self.stored:
                buffer = self.writer.buffer(value.kind, value.size)
                self._fill(buffer, value)
                self.buffers[value] = buffer
        for field, value in self.program.updates.items():
            self._copy(self.writer.field(field), value)

    def _fill(self, buffer: Any, value: Value) -> None:
        if value.op == "join":
            start = 0
            for part in value.args:
                self._copy(buffer, part, start)
                start += part.size
        elif value.op in REDUCTIONS:
            source = value.args[0]
            cost = (self._cost_of_using(source) + 1) * source.shape[value.detail]
            for index in self._each(value.shape, cost):
                self._reduce(buffer, value, index, unroll=cost <= self.writer.unroll_budget)
        else:
            self._copy(buffer, value)

    def _copy(self, buffer: Any, value: Value, start: int = 0) -> None:
        for index in self._each(value.shape, 1 if value in self.buffers else self.cost[value]):
            address = _flat(index, value.shape, start)
            self.writer.store(buffer, address, self._element(value, index))

    def _reduce(self, buffer: Any, value: Value, index: Index, *, unroll: bool) -> None:
        writer, source, axis = self.writer, value.args[0], value.detail

        def term(position: int | str) -> str:
            return self._element(source, (*index[:axis], position, *index[axis:]))

        def combine(total: str, position: int | str) -> str:
            return writer.compute(REDUCTIONS[value.op], value.kind, (total, term(position)))

        total, length = term(0), source.shape[axis]
        if unroll or length == 1:
            for position in range(1, length):
                total = combine(total, position)
        else:
            running = writer.buffer(value.kind, 1)
            writer.store(running, Address(), total)
            with writer.loop(1, length) as counter:
                writer.store(running, Address(), combine(writer.load(running, Address()), counter))
            total = writer.load(running, Address())
        writer.store(buffer, _flat(index, value.shape), total)

    def _each(self, shape: tuple[int, ...], cost: int) -> Iterator[Index]:
        """Visit every index: outer axes by loops, and inner ones in full while the budget lasts."""
        rolled = len(shape)
        while rolled and cost * shape[rolled - 1] <= self.writer.unroll_budget:
            rolled -= 1
            cost *= shape[rolled]
        with ExitStack() as loops:
            outer = tuple(
                loops.enter_context(self.writer.loop(0, length)) if length > 1 else 0
                for length in shape[:rolled]
            )
            for inner in itertools.product(*map(range, shape[rolled:])):
                yield outer + inner

    def _element(self, value: Value, index: Index) -> str:
        own = index[len(index) - len(value.shape) :]  # broadcasting aligns the last axes
        index = tuple(i if length > 1 else 0 for i, length in zip(own, value.shape, strict=True))
        if value in self.buffers or value.is_constant:
            return self._load(value, _flat(index, value.shape))
        if value.op == "pick":
            return self._load(value.args[0], self._picked(value, index))
        args = [self._element(arg, index) for arg in value.args]
        if value.op == "lookup":
            return self.writer.lookup(value.detail, args[0])
        return self.writer.compute(value.op, value.kind, args)

    def _load(self, value: Value, address: Address) -> str:
        if value.is_constant:
            return self.writer.constant(value.numpy(np.float32).ravel(), value.kind, address)
        return self.writer.load(self.buffers[value], address)

    def _picked(self, value: Value, index: Index) -> Address:
        positions, address = value.detail, _flat(index, value.shape)
        if not address.strides:
            return Address(int(positions.flat[address.start]))
        if value not in self.strides:
            self.strides[value] = _even_strides(positions)
        if (strides := self.strides[value]) is not None:
            return _address(index, strides, int(positions.flat[0]))
        return Address(0, ((self.writer.position(positions.ravel(), address), 1),))
