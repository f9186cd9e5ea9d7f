"""Choose how one robot's programs run. The choice changes the speed and never the bits."""

from importlib.util import find_spec

from neuromod_core.lanes.parts import Program
from neuromod_core.lanes.plain import Machine, Plain


def quickest_machine(programs: list[Program]) -> Machine:
    """Compile the programs where LLVM is installed; a slim robot replays them in NumPy."""
    if find_spec("llvmlite") is None:
        return Plain(programs)
    from neuromod_core.lanes.native import Native

    return Native(programs)
