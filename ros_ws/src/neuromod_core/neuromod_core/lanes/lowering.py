"""Turn a program into loops, loads and stores, for a `Writer` to spell in some language.

A value is either *stored* (one loop nest fills a buffer with it) or *fused* into the one loop nest
that uses it. So `tanh(w @ y + b)` becomes a loop of dot products and a loop of tanh, and the
matrix `w * y` never exists.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.operations import REDUCTIONS, Kind
from neuromod_core.lanes.parts import Field, Program
from neuromod_core.lanes.value import Value

Index = tuple[int | str, ...]  # per axis, a number or the name of a loop counter
_DEEPEST_FUSION = 60  # operations; keeps Python's recursion shallow
_MOST_SIDE_BY_SIDE = 256  # results of one reduction; each group of them is a loop of its own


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


def lower(program: Program, writer: Writer, side_by_side: int = 1) -> None:
    """Write the whole program.

    A dot product waits for each addition in turn, so doing several `side_by_side` is faster.
    """
    _Lowering(program, writer, side_by_side).write()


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
    def __init__(self, program: Program, writer: Writer, side_by_side: int) -> None:
        self.program, self.writer, self.side_by_side = program, writer, side_by_side
        self.buffers: dict[Value, Any] = {field: writer.field(field) for field in program.reads}
        self.strides: dict[Value, list[int] | None] = {}
        self.stored: set[Value] = set()
        self.cost: Counter[Value] = Counter()  # of a loop nest: operations per element
        self._plan()

    def _plan(self) -> None:
        """Decide what to store, from the results backwards, and count each nest's operations."""
        program = self.program
        nests: dict[Value, set[Value | None]] = defaultdict(set)  # that use it; None needs memory
        depths: Counter[Value] = Counter()  # of fusion
        results = Counter(program.updates.values())
        for value in reversed(program.values):
            is_shared = len(nests[value]) + results[value] > 1 or None in nests[value]
            if _is_addressable(value):
                nest = None
            elif is_shared or value.op in (*REDUCTIONS, "join") or depths[value] > _DEEPEST_FUSION:
                nest = value
                self.stored.add(value)
            else:
                nest = next(iter(nests[value]), value)
            if nest is not None:
                self.cost[nest] += 1
            for arg in value.args:
                if value.op == "join":  # each part has a loop nest to itself
                    nests[arg].add(None if arg in nests[arg] else arg)
                else:
                    nests[arg].add(None if arg.size < value.size else nest)
                depths[arg] = max(depths[arg], 1 if nest is value else depths[value] + 1)
        for field, value in program.updates.items():
            if self._clashes(value, field):
                self.stored.add(value)

    def _clashes(self, result: Value, target: Field) -> bool:
        """Would writing `result` straight to `target` read memory that has been overwritten?"""
        pending, seen = [result], set()
        while pending:
            value = pending.pop()
            source = value.args[0] if value.op == "pick" else value
            if source in self.stored or value in seen:
                continue
            if source in self.program.updates and value is not target:
                return True
            seen.add(value)
            pending += source.args
        return False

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
            budget, cost = self.writer.unroll_budget, self.cost[value]
            whole = cost * value.args[0].shape[value.detail]
            is_dot_product = cost <= 2 and whole * value.size > budget
            if is_dot_product and 1 < self.side_by_side <= value.size <= _MOST_SIDE_BY_SIDE:
                indices: list[Index] = list(np.ndindex(value.shape))
                for start in range(0, value.size, self.side_by_side):
                    group = indices[start : start + self.side_by_side]
                    self._reduce(buffer, value, group, unroll=False)
            else:
                for index in self._each(value.shape, whole):
                    self._reduce(buffer, value, [index], unroll=whole <= budget)
        else:
            self._copy(buffer, value)

    def _copy(self, buffer: Any, value: Value, start: int = 0) -> None:
        for index in self._each(value.shape, 1 if value in self.buffers else self.cost[value] + 1):
            address = _flat(index, value.shape, start)
            self.writer.store(buffer, address, self._element(value, index, {}))

    def _reduce(self, buffer: Any, value: Value, indices: list[Index], *, unroll: bool) -> None:
        writer, source, axis = self.writer, value.args[0], value.detail

        def terms(position: int | str) -> Iterator[str]:
            return (self._element(source, (*i[:axis], position, *i[axis:]), {}) for i in indices)

        def combine(totals: Iterable[str], position: int | str) -> list[str]:
            pairs = zip(totals, terms(position), strict=True)
            return [writer.compute(REDUCTIONS[value.op], value.kind, pair) for pair in pairs]

        totals, length = list(terms(0)), source.shape[axis]
        if unroll or length == 1:
            for position in range(1, length):
                totals = combine(totals, position)
        else:
            running = [writer.buffer(value.kind, 1) for _ in indices]

            def keep(numbers: list[str]) -> None:
                for cell, number in zip(running, numbers, strict=True):
                    writer.store(cell, Address(), number)

            keep(totals)
            with writer.loop(1, length) as counter:
                keep(combine((writer.load(cell, Address()) for cell in running), counter))
            totals = [writer.load(cell, Address()) for cell in running]
        for index, total in zip(indices, totals, strict=True):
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

    def _element(self, value: Value, index: Index, known: dict[Value, str]) -> str:
        own = index[len(index) - len(value.shape) :]  # broadcasting aligns the last axes
        index = tuple(i if length > 1 else 0 for i, length in zip(own, value.shape, strict=True))
        if value in self.buffers or value.is_constant:
            return self._load(value, _flat(index, value.shape))
        if value.op == "pick":
            return self._load(value.args[0], self._picked(value, index))
        if value not in known:
            args = [self._element(arg, index, known) for arg in value.args]
            if value.op == "lookup":
                known[value] = self.writer.lookup(value.detail, args[0])
            else:
                known[value] = self.writer.compute(value.op, value.kind, args)
        return known[value]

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
