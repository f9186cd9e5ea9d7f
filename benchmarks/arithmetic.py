"""Count the arithmetic of a traced program, to set a measured time beside."""

from neuromod_core.lanes import Program
from neuromod_core.lanes.operations import REDUCTIONS

_MOVES = ("field", "constant", "pick", "join")


def operations(program: Program) -> int:
    """Return how many elementary operations one robot needs: every add, compare and select is 1."""
    return sum(
        value.args[0].size - value.size if value.op in REDUCTIONS else value.size
        for value in program.values
        if value.op not in _MOVES
    )
