"""Spell lowered programs in C99, for one robot."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes import Field, Program
from neuromod_core.lanes.lowering import Address, lower
from neuromod_core.lanes.operations import Kind

TYPES = {Kind.FLOAT: "float", Kind.MASK: "uint8_t", Kind.BITS: "uint32_t"}
_SIGNS = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "lt": "<", "le": "<=", "eq": "==",
    "and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>",
}  # fmt: skip
_FORMS = {op: f"({{}} {sign} {{}})" for op, sign in _SIGNS.items()} | {
    "neg": "(-{})",
    "where": "({} ? {} : {})",
    "truncate": "(uint32_t)(int32_t){}",
    "count": "(float)(int32_t){}",
}  # any other operation is a function of the template
_LONGEST_EXPRESSION = 60  # characters; a longer one gets a variable


def identifier(text: str) -> str:
    """Return the text with all that C would not take in a name replaced."""
    return re.sub(r"[^0-9A-Za-z]+", "_", text)


def literal(number: Any) -> str:
    """Spell a NumPy scalar so that C reads back the same bits."""
    if number.dtype.kind != "f":
        return f"UINT32_C({number})" if number.dtype == np.uint32 else str(int(number))
    if not np.isfinite(number):
        return {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}[str(number)]
    return f"{number!s}f"


def initialiser(numbers: NDArray[Any]) -> str:
    listed = ", ".join(map(literal, numbers.ravel()))
    if len(listed) <= _LONGEST_EXPRESSION:
        return f"{{{listed}}}"
    lines = re.findall(r"(.{1,94}(?:,|$)) ?", listed)
    return "{\n    " + "\n    ".join(lines) + "\n}"


@dataclass(eq=False)
class _Buffer:
    name: str
    kind: Kind
    size: int
    is_array: bool
    first: int = 0  # the statements between which a temporary holds its numbers
    last: int = 0


class CWriter:
    """Writes the bodies of functions that take a pointer `c` to a struct.

    Fields in `members` are those members of the struct. Any other field never changes, and
    becomes a constant with the numbers that it has in `memory`. Temporary arrays take turns in
    the struct's work space, so that the stack stays small.
    """

    unroll_budget = 4

    def __init__(self, members: Mapping[Field, str], memory: Any) -> None:
        self.members, self.memory = members, memory
        self.constants: dict[tuple[str, str], str] = {}  # names, by declared type and content
        self.work: dict[Kind, int] = {}  # how many cells of work space there are
        self._numbers = itertools.count()
        self._lines: list[str] = []
        self._temporaries: list[_Buffer] = []
        self._depth = self._statement = 0

    def body(self, program: Program) -> str:
        self._lines, self._temporaries = [], []
        lower(program, self)
        return textwrap.indent("\n".join([*self._declarations(), *self._lines]), "    ")

    def field(self, field: Field) -> _Buffer | Field:
        if field not in self.members:
            return field
        return _Buffer(f"c->{self.members[field]}", field.kind, field.size, bool(field.shape))

    def buffer(self, kind: Kind, size: int) -> _Buffer:
        buffer = _Buffer(f"t{next(self._numbers)}", kind, size, size > 1, first=self._statement)
        self._temporaries.append(buffer)
        return buffer

    @contextmanager
    def loop(self, start: int, stop: int) -> Iterator[str]:
        counter = f"i{self._depth}"
        self._emit(f"for (int32_t {counter} = {start}; {counter} < {stop}; {counter}++) {{")
        self._depth += 1
        yield counter
        self._depth -= 1
        self._emit("}")
        self._statement += not self._depth

    def load(self, buffer: _Buffer | Field, address: Address) -> str:
        if isinstance(buffer, Field):
            return self._read(self.memory[buffer].ravel(), address, buffer.name)
        buffer.last = self._statement
        return f"{buffer.name}[{_index(address)}]" if buffer.is_array else buffer.name

    def store(self, buffer: _Buffer, address: Address, number: str) -> None:
        self._emit(f"{self.load(buffer, address)} = {number};")
        self._statement += not self._depth

    def constant(self, numbers: NDArray[Any], kind: Kind, address: Address) -> str:
        return self._read(numbers, address, "numbers")

    def position(self, positions: NDArray[Any], address: Address) -> str:
        narrow = positions.astype(np.min_scalar_type(positions.max()))
        return self._read(narrow, address, "positions")

    def compute(self, op: str, kind: Kind, args: Sequence[str]) -> str:
        text = _FORMS[op].format(*args) if op in _FORMS else f"nm_{op}({', '.join(args)})"
        if len(text) <= _LONGEST_EXPRESSION:
            return text
        name = f"v{next(self._numbers)}"
        self._emit(f"const {TYPES[kind]} {name} = {text};")
        return name

    def lookup(self, table: NDArray[Any], position: str) -> str:
        return f"(float){self._array(table, 'table')}[{position}]"

    def _emit(self, line: str) -> None:
        self._lines.append("    " * self._depth + line)

    def _read(self, numbers: NDArray[Any], address: Address, label: str) -> str:
        if address.strides:
            return f"{self._array(numbers, label)}[{_index(address)}]"
        text = literal(numbers[address.start])
        return f"({text})" if text.startswith("-") else text

    def _array(self, numbers: NDArray[Any], label: str) -> str:
        element = {"float32": "float", "bool": "uint8_t"}.get(numbers.dtype.name)
        key = (element or f"{numbers.dtype.name}_t", initialiser(numbers))
        return self.constants.setdefault(key, f"{identifier(label)}_{len(self.constants)}")

    def _declarations(self) -> Iterator[str]:
        """Give each temporary array the first stretch of work space that is free while it lives."""
        living: dict[_Buffer, int] = {}
        for buffer in self._temporaries:
            kind = buffer.kind
            if not buffer.is_array:
                yield f"{TYPES[kind]} {buffer.name};"
                continue
            living = {other: at for other, at in living.items() if other.last >= buffer.first}
            taken = sorted((at, other.size) for other, at in living.items() if other.kind is kind)
            start = 0
            for at, size in taken:
                if start + buffer.size <= at:
                    break
                start = at + size
            living[buffer] = start
            self.work[kind] = max(self.work.get(kind, 0), start + buffer.size)
            yield f"{TYPES[kind]} *const {buffer.name} = c->work_{kind.value} + {start};"


def _index(address: Address) -> str:
    terms = [name if stride == 1 else f"{stride} * {name}" for name, stride in address.strides]
    return " + ".join([*terms, str(address.start)] if address.start or not terms else terms)
