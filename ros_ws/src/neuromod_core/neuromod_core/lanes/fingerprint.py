"""All that a program's machine code depends on. Listing it is far quicker than lowering it."""

from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.parts import Program
from neuromod_core.lanes.value import Value


@cache
def _own_source() -> bytes:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).digest()


def tables_of(program: Program) -> list[NDArray[Any]]:
    """Return the tables that it looks things up in. Their numbers are not compiled in."""
    return list({id(v.detail): v.detail for v in program.values if v.op == "lookup"}.values())


def fingerprint(program: Program, layouts: Sequence[Mapping[Value, int]]) -> str:
    """Return a digest of every operation and constant, each field's place, and the compiler."""
    numbers = {value: number for number, value in enumerate(program.values)}
    tables = {id(table): number for number, table in enumerate(tables_of(program))}

    def described(value: Value) -> tuple[object, ...]:
        detail = value.detail
        if value.op == "field":
            detail = [layout.get(value) for layout in layouts]
        elif value.op == "lookup":
            detail = tables[id(detail)], detail.dtype.str
        elif isinstance(detail, np.ndarray):
            detail = detail.dtype.str, detail.shape, detail.tobytes().hex()
        args = [numbers[arg] for arg in value.args]
        return value.op, value.kind.value, value.shape, args, detail

    updates = [(described(f), numbers.get(f), numbers[new]) for f, new in program.updates.items()]
    listing = repr([*map(described, program.values), updates])
    return sha256(_own_source() + listing.encode()).hexdigest()
