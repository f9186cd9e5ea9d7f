"""What each primitive operation means, in NumPy. Every other back end must give these bits."""

from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np


class Kind(Enum):
    """What the elements of a value are."""

    FLOAT = "float"
    MASK = "mask"
    BITS = "bits"  # unsigned 32-bit integers that wrap round: hashes and table positions

    def dtype(self, floats: type = np.float32) -> type:
        return {Kind.FLOAT: floats, Kind.MASK: np.bool_, Kind.BITS: np.uint32}[self]


ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "floor": np.floor,
    # As processors do it: the second operand wins ties and NaN.
    "min": lambda a, b: np.where(a < b, a, b),
    "max": lambda a, b: np.where(a > b, a, b),
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "where": np.where,
    "truncate": lambda a: a.astype(np.int32).view(np.uint32),
    "count": lambda a: a.view(np.int32).astype(np.float32),
    "float_of_bits": lambda a: a.view(np.float32),
    "bits_of_float": lambda a: a.view(np.uint32),
}

# Library functions differ between machines, so only `exact` traces hold them.
EXACT: dict[str, Callable[..., Any]] = {
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "atan2": np.arctan2,
}

# The elementwise operation that each reduction applies, from the first element to the last.
REDUCTIONS = {"sum": "add", "least": "min", "most": "max"}


def numpy_function(op: str, detail: Any) -> Callable[..., Any]:
    """Return the function of the argument arrays that computes one node of a trace."""
    match op:
        case "sum":  # np.sum adds in pairs, which rounds differently
            return lambda a: np.add.accumulate(a, detail).take(-1, detail)
        case "least":
            return lambda a: a.min(detail)
        case "most":
            return lambda a: a.max(detail)
        case "pick":
            return lambda a: a.take(detail)
        case "join":
            return lambda *parts: np.concatenate(parts, axis=None)
        case "lookup":
            return lambda position: detail.take(position).astype(np.float32)
    return ELEMENTWISE.get(op) or EXACT[op]
