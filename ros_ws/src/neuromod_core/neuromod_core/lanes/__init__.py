"""The vocabulary of models and tasks: NumPy-like maths for one robot, traced once.

A traced `Program` runs on 16 robots per instruction (`native`) or on NumPy alone (`plain`), and
both give the same bits. docs/lanes.md is the guide.
"""

from neuromod_core.lanes.maths import (
    atan2,
    choose,
    clip,
    cos,
    exp,
    fade,
    hypot,
    log,
    one_hot,
    sigmoid,
    sign,
    sin,
    tanh,
    wrap,
)
from neuromod_core.lanes.parts import (
    Axis,
    Field,
    Part,
    Program,
    Role,
    choice,
    derived,
    gene,
    state,
    trace,
    when,
)
from neuromod_core.lanes.random import Clock
from neuromod_core.lanes.value import (
    Like,
    Table,
    Value,
    as_value,
    concatenate,
    exact,
    floor,
    maximum,
    minimum,
    sqrt,
    stack,
    where,
)

__all__ = [
    "Axis", "Clock", "Field", "Like", "Part", "Program", "Role", "Table", "Value", "as_value",
    "atan2", "choice", "choose", "clip", "concatenate", "cos", "derived", "exact", "exp", "fade",
    "floor", "gene", "hypot", "log", "maximum", "minimum", "one_hot", "sigmoid", "sign", "sin",
    "sqrt", "stack", "state", "tanh", "trace", "when", "where", "wrap",
]  # fmt: skip
