"""Spell a lowered program in LLVM's assembly language, with one vector element per robot."""

import itertools
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.lowering import Address
from neuromod_core.lanes.operations import Kind
from neuromod_core.lanes.parts import Field
from neuromod_core.lanes.value import Value

_ELEMENTS = {Kind.FLOAT: "float", Kind.MASK: "i1", Kind.BITS: "i32"}
_TABLE_ELEMENTS = {"float32": "float", "uint8": "i8", "uint16": "i16"}
_ON_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_COMPARISONS = {"lt": "olt", "le": "ole", "eq": "oeq", "min": "olt", "max": "ogt"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "floor": "floor"}
_CASTS = {
    "truncate": ("fptosi", Kind.FLOAT),
    "count": ("sitofp", Kind.BITS),
    "float_of_bits": ("bitcast", Kind.BITS),
    "bits_of_float": ("bitcast", Kind.FLOAT),
}
_PART = "#"  # a line that holds this is written once for each register of a cell
_LARGEST_STACK_BUFFER = 256  # cells; larger ones go to the scratch memory, as stacks are small


class _Buffer(NamedTuple):
    pointer: str
    start: int
    kind: Kind


def _literal(number: Any, kind: Kind) -> str:
    if kind is Kind.FLOAT:  # LLVM spells a float by the bits of the equal double
        return "0x" + struct.pack(">d", float(number)).hex()
    return str(int(number))


class LlvmWriter:
    """Writes `void kernel(memory, scratch, tables, shared)`. No instruction has a fast-math flag.

    A cell holds one number for each of `lanes` robots, in registers of `width`. The fields in
    `shared_offsets` are the same for all robots, and are read from the scalars at `shared`.
    """

    def __init__(
        self,
        offsets: Mapping[Value, int],
        lanes: int,
        width: int,
        shared_offsets: Mapping[Value, int],
        tables: Sequence[NDArray[Any]],
    ) -> None:
        self.offsets, self.shared_offsets, self.tables = offsets, shared_offsets, tables
        self.width, self.parts = width, lanes // width
        self.unroll_budget = 32 if lanes == 1 else 160 if self.parts == 1 else 48
        self.scratch_cells = 0
        self._numbers = itertools.count()
        self._block = "entry"
        self._globals: dict[str, str] = {}
        self._declarations: dict[str, None] = {}
        self._allocations: list[str] = []
        self._lines: list[str] = []

    def text(self) -> str:
        return "\n".join(
            [
                *(f"{name} = private constant {data}" for data, name in self._globals.items()),
                f"@scratch_cells = constant i64 {self.scratch_cells}",
                *self._declarations,
                "define void @kernel(ptr noalias %memory, ptr noalias %scratch, "
                "ptr noalias %tables, "
                'ptr noalias %shared) nounwind "min-legal-vector-width"="512" {',
                "entry:",
                *self._allocations,
                *self._lines,
                "ret void\n}\n",
            ]
        )

    def field(self, field: Field) -> _Buffer:
        if field in self.shared_offsets:
            return _Buffer("%shared", self.shared_offsets[field], field.kind)
        return _Buffer("%memory", self.offsets[field], field.kind)

    def buffer(self, kind: Kind, size: int) -> _Buffer:
        if size > _LARGEST_STACK_BUFFER:
            self.scratch_cells += size
            return _Buffer("%scratch", self.scratch_cells - size, kind)
        name = self._name()
        cells = f"[{size} x {self._cell_type()}]"
        self._allocations.append(f"{name} = alloca {cells}, align {4 * self.width}")
        return _Buffer(name, 0, kind)

    @contextmanager
    def loop(self, start: int, stop: int) -> Iterator[str]:
        before, counter, following = self._block, self._name(), self._name()
        head, tail, after = (f"{part}{counter[1:]}" for part in ("head", "tail", "after"))
        self._enter(head)
        self._lines.append(f"{counter} = phi i64 [{start}, %{before}], [{following}, %{tail}]")
        yield counter
        self._enter(tail)
        self._lines.append(f"{following} = add nsw i64 {counter}, 1")
        more = self._emit(f"icmp ne i64 {following}, {stop}")
        self._lines.append(f"br i1 {more}, label %{head}, label %{after}\n{after}:")
        self._block = after

    def load(self, buffer: _Buffer, address: Address) -> str:
        if buffer.pointer == "%shared":
            place = address._replace(start=address.start + buffer.start)
            number = self._emit(f"load float, ptr {self._pointer('float', buffer.pointer, place)}")
            return self._spread(number, Kind.FLOAT)
        if buffer.kind is not Kind.MASK:
            return self._emit(f"load {self._type(buffer.kind)}, {self._cell(buffer, address)}")
        wide = self.load(buffer._replace(kind=Kind.BITS), address)
        return self._emit(f"icmp slt {self._type(Kind.BITS)} {wide}, zeroinitializer")

    def store(self, buffer: _Buffer, address: Address, number: str) -> None:
        kind = buffer.kind
        if kind is Kind.MASK:  # so that every cell has one size
            kind = Kind.BITS
            number = self._emit(f"sext {self._type(Kind.MASK)} {number} to {self._type(kind)}")
        # Else LLVM turns a `when` into masked stores, which AMD processors are slow at.
        store = "store volatile" if buffer.pointer == "%memory" else "store"
        self._for_each_part(f"{store} {self._type(kind)} {number}, {self._cell(buffer, address)}")

    def constant(self, numbers: NDArray[Any], kind: Kind, address: Address) -> str:
        element = _ELEMENTS[kind]
        if not address.strides:
            return f"splat ({element} {_literal(numbers[address.start], kind)})"
        literals = [_literal(number, kind) for number in numbers]
        return self._spread(self._read_global(element, literals, address), kind)

    def _spread(self, number: str, kind: Kind) -> str:
        vector, element = self._type(kind), _ELEMENTS[kind]
        first = self._emit(f"insertelement {vector} poison, {element} {number}, i32 0")
        zeros = f"{self._type(Kind.BITS)} zeroinitializer"
        return self._emit(f"shufflevector {vector} {first}, {vector} poison, {zeros}")

    def position(self, positions: NDArray[Any], address: Address) -> str:
        number = self._read_global("i32", list(map(str, positions.tolist())), address)
        return self._emit(f"zext i32 {number} to i64")

    def compute(self, op: str, kind: Kind, args: Sequence[str]) -> str:
        vector, operands = self._type(kind), ", ".join(args)
        if op in _COMPARISONS:
            mask = self._emit(f"fcmp {_COMPARISONS[op]} {self._type(Kind.FLOAT)} {operands}")
            return mask if kind is Kind.MASK else self.compute("where", kind, (mask, *args))
        if op == "where":
            mask, yes, no = args
            return self._emit(
                f"select {self._type(Kind.MASK)} {mask}, {vector} {yes}, {vector} {no}"
            )
        if op in _INTRINSICS:
            function = f"{vector} @llvm.{_INTRINSICS[op]}.v{self.width}f32"
            self._declarations[f"declare {function}({vector})"] = None
            return self._emit(f"call {function}({vector} {operands})")
        if op in _CASTS:
            instruction, source = _CASTS[op]
            return self._emit(f"{instruction} {self._type(source)} {operands} to {vector}")
        renamed = {"neg": "fneg", **_ON_FLOATS} if kind is Kind.FLOAT else {"shr": "lshr"}
        return self._emit(f"{renamed.get(op, op)} {vector} {operands}")

    def lookup(self, table: NDArray[Any], position: str) -> str:
        number = next(n for n, known in enumerate(self.tables) if known is table)
        slot = self._emit(f"getelementptr ptr, ptr %tables, i64 {number}")
        base, element = self._emit(f"load ptr, ptr {slot}"), _TABLE_ELEMENTS[table.dtype.name]
        places = self._emit(
            f"getelementptr {element}, ptr {base}, {self._type(Kind.BITS)} {position}"
        )
        vector, pointers = f"<{self.width} x {element}>", f"<{self.width} x ptr>"
        suffix = f"v{self.width}{np.dtype(table.dtype).kind.replace('u', 'i')}{8 * table.itemsize}"
        function, mask = (
            f"{vector} @llvm.masked.gather.{suffix}.v{self.width}p0",
            self._type(Kind.MASK),
        )
        self._declarations[f"declare {function}({pointers}, i32, {mask}, {vector})"] = None
        found = self._emit(
            f"call {function}({pointers} {places}, i32 {table.itemsize}, "
            f"{mask} splat (i1 1), {vector} poison)"
        )
        if element == "float":
            return found
        return self._emit(f"uitofp {vector} {found} to {self._type(Kind.FLOAT)}")

    def _type(self, kind: Kind) -> str:
        return f"<{self.width} x {_ELEMENTS[kind]}>"

    def _name(self) -> str:
        return f"%v{next(self._numbers)}"

    def _emit(self, instruction: str) -> str:
        name = self._name() + (f".{_PART}" if _PART in instruction else "")
        self._for_each_part(f"{name} = {instruction}")
        return name

    def _for_each_part(self, line: str) -> None:
        parts = self.parts if _PART in line else 1
        self._lines += [line.replace(_PART, str(part)) for part in range(parts)]

    def _cell_type(self) -> str:
        return f"[{self.parts} x {self._type(Kind.FLOAT)}]"

    def _enter(self, block: str) -> None:
        self._lines.append(f"br label %{block}\n{block}:")
        self._block = block

    def _pointer(self, element: str, base: str, address: Address) -> str:
        for counter, stride in address.strides:
            offset = self._emit(f"mul nsw i64 {counter}, {stride}")
            base = self._emit(f"getelementptr {element}, ptr {base}, i64 {offset}")
        if address.start:
            base = self._emit(f"getelementptr {element}, ptr {base}, i64 {address.start}")
        return base

    def _cell(self, buffer: _Buffer, address: Address) -> str:
        address = address._replace(start=address.start + buffer.start)
        cell = self._pointer(self._cell_type(), buffer.pointer, address)
        pointer = self._emit(f"getelementptr {self._type(Kind.FLOAT)}, ptr {cell}, i64 {_PART}")
        return f"ptr {pointer}, align {4 * self.width}"

    def _read_global(self, element: str, literals: list[str], address: Address) -> str:
        data = f"[{len(literals)} x {element}] [{element} {f', {element} '.join(literals)}]"
        name = self._globals.setdefault(data, f"@numbers{len(self._globals)}")
        return self._emit(f"load {element}, ptr {self._pointer(element, name, address)}")
