"""Values: arrays of one robot that record what is done to them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from neuromod_core.errors import RuleError
from neuromod_core.lanes.operations import Kind, numpy_function

type Like = Value | float | Sequence[float] | NDArray[Any]
type Shape = tuple[int, ...]

FLOATS: ContextVar[type] = ContextVar("floats", default=np.float32)
NOT_NUMPY = "a traced value has no number yet: use neuromod_core.lanes in place of math and NumPy"


@contextmanager
def exact() -> Iterator[None]:
    """Trace in float64 with library functions, for analysis. Only `Plain` runs such a trace."""
    token = FLOATS.set(np.float64)
    try:
        yield
    finally:
        FLOATS.reset(token)


class Value:
    """An immutable array, with NumPy's operators, broadcasting and indexing.

    Operations on constants are worked out at once, so any lanes function can be tried on plain
    numbers: `tanh(0.5).numpy()`. Comparisons give masks, which count as 0 or 1 in arithmetic.
    """

    __array_ufunc__ = None  # so that `array * value` comes here

    def __init__(
        self, op: str, args: tuple[Value, ...], shape: Shape, kind: Kind, detail: Any = None
    ) -> None:
        self.op, self.args, self.shape, self.kind, self.detail = op, args, shape, kind, detail

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    def numpy(self, floats: type | None = None) -> NDArray[Any]:
        """Return the numbers of a constant."""
        if not self.is_constant:
            raise RuleError(NOT_NUMPY)
        return np.asarray(self.detail, self.kind.dtype(floats or FLOATS.get()))

    def __repr__(self) -> str:
        return f"Value({self.detail if self.is_constant else self.op}, shape={self.shape})"

    def __bool__(self) -> bool:
        if not self.is_constant:
            raise RuleError(
                "robots may disagree about a condition: use where(), &, |, ~, maximum() and "
                "clip() in place of if, and, or, not, max() and np.clip()"
            )
        return bool(self.detail)

    def __float__(self) -> float:
        return float(self.numpy())

    __hash__ = object.__hash__  # by identity, although == compares the numbers

    def __add__(self, other: Like) -> Value:
        return _arithmetic("add", self, other)

    def __radd__(self, other: Like) -> Value:
        return _arithmetic("add", other, self)

    def __sub__(self, other: Like) -> Value:
        return _arithmetic("sub", self, other)

    def __rsub__(self, other: Like) -> Value:
        return _arithmetic("sub", other, self)

    def __mul__(self, other: Like) -> Value:
        return _arithmetic("mul", self, other)

    def __rmul__(self, other: Like) -> Value:
        return _arithmetic("mul", other, self)

    def __truediv__(self, other: Like) -> Value:
        return on_floats("div", self, other)

    def __rtruediv__(self, other: Like) -> Value:
        return on_floats("div", other, self)

    def __mod__(self, other: Like) -> Value:
        return self - floor(self / other) * other

    def __pow__(self, power: int) -> Value:
        if not isinstance(power, int) or power < 1:
            raise RuleError("** takes a positive whole number: use sqrt(), or exp() and log()")
        return self if power == 1 else self ** (power - 1) * self

    def __neg__(self) -> Value:
        return on_floats("neg", self)

    def __abs__(self) -> Value:
        return on_floats("abs", self)

    def __matmul__(self, vector: Like) -> Value:
        return _dot(self, as_value(vector))

    def __rmatmul__(self, matrix: Like) -> Value:
        return _dot(as_value(matrix), self)

    def __lt__(self, other: Like) -> Value:
        return on_floats("lt", self, other, result=Kind.MASK)

    def __le__(self, other: Like) -> Value:
        return on_floats("le", self, other, result=Kind.MASK)

    def __gt__(self, other: Like) -> Value:
        return on_floats("lt", other, self, result=Kind.MASK)

    def __ge__(self, other: Like) -> Value:
        return on_floats("le", other, self, result=Kind.MASK)

    def __eq__(self, other: Like) -> Value:  # type: ignore[override]
        return on_floats("eq", self, other, result=Kind.MASK)

    def __ne__(self, other: Like) -> Value:  # type: ignore[override]
        return ~(self == other)

    def __and__(self, other: Like) -> Value:
        return _bitwise("and", self, other)

    def __or__(self, other: Like) -> Value:
        return _bitwise("or", self, other)

    def __xor__(self, other: Like) -> Value:
        return _bitwise("xor", self, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __lshift__(self, places: int) -> Value:
        return _bitwise("shl", self, places)

    def __rshift__(self, places: int) -> Value:
        return _bitwise("shr", self, places)

    def __invert__(self) -> Value:
        return self ^ True

    def sum(self, axis: int = -1) -> Value:
        """Add along one axis, by default the last."""
        return self._reduce("sum", axis)

    def mean(self, axis: int = -1) -> Value:
        return self.sum(axis) * (1 / self.shape[axis])

    def min(self, axis: int = -1) -> Value:
        return self._reduce("least", axis)

    def max(self, axis: int = -1) -> Value:
        return self._reduce("most", axis)

    def any(self, axis: int = -1) -> Value:
        return self.max(axis) > 0

    def all(self, axis: int = -1) -> Value:
        return self.min(axis) > 0

    def _reduce(self, op: str, axis: int) -> Value:
        axis = range(len(self.shape))[axis]
        shape = self.shape[:axis] + self.shape[axis + 1 :]
        if self.shape[axis] == 0:
            return as_value(np.full(shape, {"sum": 0, "least": np.inf, "most": -np.inf}[op]))
        return node(op, (as_value(self, Kind.FLOAT),), shape, Kind.FLOAT, axis)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Value]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Value:
        if any(isinstance(i, Value) for i in (index if isinstance(index, tuple) else (index,))):
            raise RuleError("robots may disagree about an index: use choose() or one_hot()")
        return self._pick(self._positions()[index])

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise RuleError(
            "values are immutable: build a new one with where(), stack() or concatenate()"
        )

    @property
    def T(self) -> Value:
        return self._pick(self._positions().T)

    def reshape(self, *shape: int) -> Value:
        return self._pick(self._positions().reshape(shape))

    def broadcast_to(self, shape: Shape) -> Value:
        return self._pick(np.broadcast_to(self._positions(), shape))

    def _positions(self) -> NDArray[np.intp]:
        return np.arange(self.size).reshape(self.shape)

    def _pick(self, positions: Any) -> Value:
        """Rearrange: each element of the result is the one at that flat position here."""
        positions = np.asarray(positions)
        if np.array_equal(positions, self._positions()):
            return self
        if self.op == "pick":
            return self.args[0]._pick(self.detail.take(positions))
        return node("pick", (self,), positions.shape, self.kind, positions)


def node(op: str, args: tuple[Value, ...], shape: Shape, kind: Kind, detail: Any = None) -> Value:
    """Record an operation, or work it out now if all its arguments are constants."""
    if 0 in shape:
        return Value("constant", (), shape, kind, np.zeros(shape))
    if not all(arg.is_constant for arg in args):
        return Value(op, args, shape, kind, detail)
    with np.errstate(all="ignore"):
        numbers = numpy_function(op, detail)(*(arg.numpy() for arg in args))
    return Value("constant", (), shape, kind, np.asarray(numbers))


def as_value(x: Like, kind: Kind | None = None) -> Value:
    """Make a value of numbers. With `kind`, also turn a mask into floats, or refuse a mismatch."""
    if isinstance(x, list | tuple) and any(isinstance(item, Value) for item in x):
        x = stack(x)
    if not isinstance(x, Value):
        numbers = np.array(x)
        if numbers.dtype == object and numbers.size and isinstance(numbers.flat[0], Value):
            raise RuleError(NOT_NUMPY)
        if numbers.dtype.kind not in "biuf":
            raise RuleError(f"expected numbers, got {x!r}")
        natural = Kind.MASK if numbers.dtype == np.bool_ else Kind.FLOAT
        return Value("constant", (), numbers.shape, kind or natural, numbers)
    if kind is None or x.kind is kind:
        return x
    if (x.kind, kind) == (Kind.MASK, Kind.FLOAT):
        return where(x, 1.0, 0.0)
    raise RuleError(f"expected a {kind.value}, got a {x.kind.value}: compare it, as in `x > 0`")


def elementwise(op: str, args: Iterable[Value], kind: Kind) -> Value:
    values = tuple(args)
    return node(op, values, np.broadcast_shapes(*(value.shape for value in values)), kind)


def on_floats(op: str, *args: Like, result: Kind = Kind.FLOAT) -> Value:
    return elementwise(op, (as_value(arg, Kind.FLOAT) for arg in args), result)


def _number_kind(*args: Like) -> Kind:
    has_bits = any(isinstance(arg, Value) and arg.kind is Kind.BITS for arg in args)
    return Kind.BITS if has_bits else Kind.FLOAT


def _arithmetic(op: str, a: Like, b: Like) -> Value:
    kind = _number_kind(a, b)
    return elementwise(op, (as_value(a, kind), as_value(b, kind)), kind)


def _bitwise(op: str, a: Value, b: Like) -> Value:
    kind = Kind.BITS if a.kind is Kind.BITS else Kind.MASK
    return elementwise(op, (as_value(a, kind), as_value(b, kind)), kind)


def _dot(matrix: Value, vector: Value) -> Value:
    if len(vector.shape) != 1 or matrix.shape[-1:] != vector.shape:
        raise RuleError(f"@ takes rows and a vector as long, not {matrix.shape} and {vector.shape}")
    return (matrix * vector).sum()


def where(mask: Like, a: Like, b: Like) -> Value:
    """Return `a` where the mask holds and `b` elsewhere. Both are always computed."""
    condition, kind = as_value(mask, Kind.MASK), _number_kind(a, b)
    if as_value(a).kind is as_value(b).kind is Kind.MASK:
        kind = Kind.MASK
    yes, no = as_value(a, kind), as_value(b, kind)
    if condition.is_constant and not condition.shape:
        return (yes if condition else no).broadcast_to(np.broadcast_shapes(yes.shape, no.shape))
    return elementwise("where", (condition, yes, no), kind)


def minimum(a: Like, b: Like) -> Value:
    """Return the smaller, or `b` if either is NaN."""
    return on_floats("min", a, b)


def maximum(a: Like, b: Like) -> Value:
    """Return the larger, or `b` if either is NaN."""
    return on_floats("max", a, b)


def sqrt(x: Like) -> Value:
    return on_floats("sqrt", x)


def floor(x: Like) -> Value:
    return on_floats("floor", x)


def truncate(x: Like) -> Value:
    """Turn floats in [0, 2**31) into bits."""
    return on_floats("truncate", x, result=Kind.BITS)


def count(bits: Value) -> Value:
    """Turn bits below 2**24 into floats."""
    return elementwise("count", (bits,), Kind.FLOAT)


def concatenate(parts: Iterable[Like], axis: int = 0) -> Value:
    """Join along an existing axis. A scalar counts as a vector of one."""
    values = [as_value(part) for part in parts]
    if not values:
        return as_value([])
    kind = values[0].kind if len({value.kind for value in values}) == 1 else Kind.FLOAT
    starts = np.cumsum([0] + [value.size for value in values])
    positions = [np.atleast_1d(v._positions() + s) for v, s in zip(values, starts, strict=False)]
    filled = tuple(as_value(value, kind) for value in values if value.size)
    return node("join", filled, (int(starts[-1]),), kind)._pick(np.concatenate(positions, axis))


def stack(parts: Iterable[Like]) -> Value:
    """Join along a new first axis, after broadcasting."""
    values = [as_value(part) for part in parts]
    shape = np.broadcast_shapes(*(value.shape for value in values))
    return concatenate(value.broadcast_to(shape) for value in values).reshape(len(values), *shape)


class Table:
    """A large read-only array that all robots share, such as a map. It is never compiled in."""

    def __init__(self, array: NDArray[Any]) -> None:
        if array.dtype not in (np.float32, np.uint8, np.uint16) or not 0 < array.size < 2**31:
            raise RuleError("a table holds from 1 to 2**31 float32, uint8 or uint16 numbers")
        self.array = np.ascontiguousarray(array)

    def lookup(self, *indices: Like) -> Value:
        """Read one element per robot. Indices are rounded down and clamped to the table."""
        position = as_value(0, Kind.BITS)
        for index, length in zip(indices, self.array.shape, strict=True):
            last = np.float32(length - 1)  # may round up past 2**24
            last = last if int(last) < length else np.nextafter(last, np.float32(0))
            position = position * length + truncate(minimum(maximum(index, 0), float(last)))
        return node("lookup", (position,), position.shape, Kind.FLOAT, self.array)


def in_order(roots: Iterable[Value]) -> list[Value]:
    """Return every value that `roots` depend on, each after its arguments."""
    ordered: dict[Value, None] = {}
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        value, ready = pending.pop()
        if ready:
            ordered[value] = None
        elif value not in ordered:
            pending.append((value, True))
            pending += [(arg, False) for arg in reversed(value.args)]
    return list(ordered)
