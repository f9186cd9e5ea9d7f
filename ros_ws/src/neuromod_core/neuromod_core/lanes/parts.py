"""Parts hold named fields (genes and state); tracing their methods gives programs."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from neuromod_core.errors import RuleError
from neuromod_core.lanes.operations import Kind
from neuromod_core.lanes.value import Like, Value, as_value, in_order, where


@dataclass(frozen=True)
class Axis:
    """One dimension of a field.

    `twins[i]` is the left-right mirror image of element `i`. Genes are tied accordingly when a
    controller is mirrored. Evolution changes the size of an axis that `grows`.
    """

    size: int
    twins: tuple[int, ...] | None = None
    grows: bool = False

    def __len__(self) -> int:
        return self.size


class Role(Enum):
    GENE = "gene"
    DERIVED = "derived"
    STATE = "state"


class Field(Value):
    """A named piece of one robot's memory. As a value, it is the content when a program starts."""

    def __init__(
        self,
        role: Role,
        axes: tuple[Axis | int, ...],
        kind: Kind = Kind.FLOAT,
        *,
        span: tuple[float, float] = (0, 1),
        log: bool = False,
        options: int = 0,
    ) -> None:
        self.axes = tuple(axis if isinstance(axis, Axis) else Axis(axis) for axis in axes)
        super().__init__("field", (), tuple(map(len, self.axes)), kind)
        self.role, self.span, self.log, self.options, self.name = role, span, log, options, ""
        self.kept: Any = None  # if a mask, elements outside it are zero whatever is assigned


def gene(*axes: Axis | int, span: tuple[float, float], log: bool = False) -> Value:
    """Declare evolved numbers within `span`, searched on a logarithmic scale if `log`."""
    if not span[0] <= span[1] or (log and span[0] <= 0):
        raise RuleError(f"a gene's span runs from low to high, above 0 if log: got {span}")
    return Field(Role.GENE, axes, span=span, log=log)


def choice(*axes: Axis | int, options: int) -> Value:
    """Declare evolved whole numbers from 0 to `options - 1`, which mutate by being redrawn."""
    return Field(Role.GENE, axes, span=(0, options - 1), options=options)


def derived(*axes: Axis | int) -> Value:
    """Declare numbers that `decode` works out from the genes, once per genome."""
    return Field(Role.DERIVED, axes)


def state(*axes: Axis | int) -> Value:
    """Declare numbers that change during an episode. They start at zero."""
    return Field(Role.STATE, axes)


_WRITTEN: ContextVar[dict[Field, Value] | None] = ContextVar("written", default=None)


def read(field: Field) -> Value:
    """Return what the field holds at this point of the trace."""
    return (_WRITTEN.get() or {}).get(field, field)


def write(field: Field, new: Like) -> None:
    """Record that the field now holds `new`."""
    written, value = _WRITTEN.get(), as_value(new, field.kind)
    if written is None:
        raise RuleError(f"{field.name} can be assigned only while a method is being traced")
    try:
        written[field] = value = value.broadcast_to(field.shape)
    except ValueError:
        raise RuleError(f"{field.name} has shape {field.shape}, not {value.shape}") from None
    if field.kept is not None:
        written[field] = where(field.kept, value, 0)


class Part:
    """An object whose attributes may be fields. Assigning to one is recorded by the trace."""

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {}

    def fields_of(self, role: Role) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if field.role is role}

    def clear(self) -> None:
        """Set all state to zero."""
        for field in self.fields_of(Role.STATE).values():
            write(field, 0)

    if not TYPE_CHECKING:  # so that type checkers still notice misspelt attributes

        def __getattr__(self, name: str) -> Value:
            field = self.fields.get(name)
            return object.__getattribute__(self, name) if field is None else read(field)

        def __setattr__(self, name: str, value: Any) -> None:
            if isinstance(value, Field) and not value.name:
                value.name, self.fields[name] = name, value
            elif name in self.fields:
                write(self.fields[name], value)
            elif _WRITTEN.get() is not None:
                raise RuleError(f"self.{name} would be lost after a step: declare it with state()")
            else:
                object.__setattr__(self, name, value)


def when(mask: Value, action: Callable[[], object]) -> None:
    """Keep the assignments that `action` makes only for the robots where `mask` holds."""
    written = _WRITTEN.get()
    if written is None:
        raise RuleError("when() works only while a method is being traced")
    before = dict(written)
    action()
    for field, value in written.items():
        if value is not (old := before.get(field, field)):
            written[field] = where(mask, value, old)


class Program:
    """New contents for some fields, all computed from the old contents of the fields.

    `result` is what the traced function returned, with a field in place of each value.
    """

    def __init__(self, updates: dict[Field, Value], result: Any = None) -> None:
        self.updates = {f: value for f, value in updates.items() if value is not f and f.size}
        self.result = result
        self.values = in_order(self.updates.values())
        self.reads = [value for value in self.values if isinstance(value, Field)]

    def without(self, *frozen: Value) -> Program:
        """Return the program that leaves these fields as they are."""
        left_out = set(frozen)
        return Program({f: v for f, v in self.updates.items() if f not in left_out}, self.result)


def map_values(function: Callable[[Any], Any], tree: Any) -> Any:
    """Apply `function` to every value within nested dicts, lists and (named) tuples."""
    if isinstance(tree, Value):
        return function(tree)
    if isinstance(tree, dict):
        return {key: map_values(function, item) for key, item in tree.items()}
    if isinstance(tree, list | tuple):
        items = [map_values(function, item) for item in tree]
        return type(tree)(*items) if hasattr(tree, "_fields") else type(tree)(items)
    return tree


def trace(*functions: Callable[[], Any]) -> Program:
    """Call the functions in turn, and record their assignments and the last one's result."""
    written: dict[Field, Value] = {}

    def keep(value: Value) -> Field:
        field = Field(Role.STATE, value.shape)
        write(field, value)
        return field

    token = _WRITTEN.set(written)
    try:
        results = [function() for function in functions]
        result = map_values(keep, results[-1])
        return Program(written, result)
    finally:
        _WRITTEN.reset(token)
