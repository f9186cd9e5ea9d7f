"""Run programs as machine code, on one robot or on a vector of them."""

import ctypes
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.fingerprint import fingerprint, tables_of
from neuromod_core.lanes.jit import load_kernel, register_width
from neuromod_core.lanes.llvm_text import LlvmWriter
from neuromod_core.lanes.lowering import lower
from neuromod_core.lanes.parts import Field, Program
from neuromod_core.lanes.plain import Machine
from neuromod_core.lanes.value import Value

LANES = 16  # float32 numbers in an AVX-512 register; narrower processors use several registers
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)


class Kernels:
    """Programs compiled against one memory layout. Threads may share them, but not a memory.

    Memory is a float32 array [cell, lane]. Fields lie in the order in which the programs first
    name them, so a program's code, and its cache entry, do not depend on the programs after it.
    """

    def __init__(
        self, programs: Iterable[Program], width: int, first: Iterable[Value] = ()
    ) -> None:
        self.width, self.cells, self.scratch_cells = width, 0, 0
        self.offsets: dict[Value, int] = {}
        self.addresses: dict[Program, tuple[int, int]] = {}  # of the code, and of its tables
        self._keep_alive: list[Any] = []
        self._place(first)
        for program in programs:
            self._place([*program.reads, *program.updates])
            self.add(program, {})

    def add(self, program: Program, shared_offsets: Mapping[Value, int]) -> None:
        """Compile a program whose fields have their places, here or among shared scalars."""
        width = min(self.width, register_width())
        tables = tables_of(program)

        def text() -> str:
            writer = LlvmWriter(self.offsets, self.width, width, shared_offsets, tables)
            lower(program, writer, side_by_side=4 if self.width > 1 else 1)
            return writer.text()

        recipe = fingerprint(program, (self.offsets, shared_offsets)), self.width, width
        kernel = load_kernel(recipe, text)
        pointers = np.array([table.ctypes.data for table in tables], np.uintp)
        self._keep_alive.append((pointers, tables))
        self.addresses[program] = kernel.address, pointers.ctypes.data
        self.scratch_cells = max(self.scratch_cells, kernel.scratch_cells)

    def _place(self, fields: Iterable[Value]) -> None:
        for field in fields:
            if field not in self.offsets:
                self.offsets[field] = self.cells
                self.cells += field.size

    def cells_of(self, fields: Iterable[Value]) -> NDArray[np.intp]:
        """Return the rows of memory that hold these fields."""
        rows = [self.offsets[field] + np.arange(field.size) for field in fields]
        return np.concatenate([np.zeros(0, np.intp), *rows])

    def allocate(self) -> NDArray[np.float32]:
        """Return a zeroed memory, aligned for vector loads, with the scratch cells at its end."""
        count = (self.cells + self.scratch_cells) * self.width
        raw = np.zeros(count + 2 * LANES, np.float32)  # no other thread's data shares a cache line
        skip = -raw.ctypes.data % (4 * LANES) // 4
        return raw[skip : skip + count].reshape(-1, self.width)

    def calls(
        self,
        memory: NDArray[np.float32],
        programs: Iterable[Program],
        shared: NDArray[np.float32] | None = None,
    ) -> NDArray[np.uintp]:
        """Return a row per program: the address of its code, then its four arguments."""
        start, scalars = memory.ctypes.data, 0 if shared is None else shared.ctypes.data
        scratch = start + 4 * self.width * self.cells
        found = map(self.addresses.__getitem__, programs)
        return np.array([(code, start, scratch, own, scalars) for code, own in found], np.uintp)

    def bound(self, memory: NDArray[np.float32], program: Program) -> Callable[[], None]:
        """Return a function that runs the program on the memory, which must outlive it."""
        code, *arguments = self.calls(memory, [program])[0].tolist()
        return partial(_SIGNATURE(code), *arguments)


class Native(Machine):
    """A machine for one robot that runs the programs given, compiled."""

    def __init__(self, programs: Iterable[Program]) -> None:
        programs = list(programs)
        self._kernels = Kernels(programs, width=1)
        self._memory = self._kernels.allocate()
        self._views: dict[Value, NDArray[Any]] = {}
        self._calls = {program: self._kernels.bound(self._memory, program) for program in programs}

    def __getitem__(self, field: Value) -> NDArray[Any]:
        if field not in self._views:
            assert isinstance(field, Field)
            start = self._kernels.offsets.get(field)
            if start is None:  # no program uses it
                cells = np.zeros(field.size, np.float32)
            else:
                cells = self._memory[start : start + field.size, 0]
            self._views[field] = cells.view(field.kind.dtype()).reshape(field.shape)
        return self._views[field]

    def run(self, program: Program) -> None:
        self._calls[program]()
