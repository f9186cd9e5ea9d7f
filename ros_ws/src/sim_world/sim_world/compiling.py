"""Numba, for work that does not fit lanes. Importing it takes a while, so do that late."""

import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.extending import is_jitted

from neuromod_core.lanes.jit import digest_of, recall, remember

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


class _KernelCache(NullCache):
    """Keeps a function with the kernels. Numba's own cache crashes if damaged or on a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _digest(self, signature: Any, codegen: Any) -> str:
        function, tools = self._function, (numba.__version__, sys.version, codegen.magic_tuple())
        callees = (own.py_func for own in function.__globals__.values() if is_jitted(own))
        files = sorted({inspect.getfile(own) for own in (function, *callees)})
        source = b"".join(Path(file).read_bytes() for file in files)
        name = function.__module__, function.__qualname__
        return digest_of(source, name, signature, _OPTIONS, tools)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        code = recall(self._digest(sig, target_context.codegen()))
        return code and CompileResult._rebuild(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # which are addresses in this process
            remember(self._digest(sig, cres.codegen), dumps(cres._reduce()))


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compile the function at its first call, free of the GIL, and keep the code on disk.

    The cache notices changes to its own file, and to those of compiled functions imported by name.
    """
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    if not function.__closure__ and not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        dispatcher._cache = _KernelCache(function)
    return cast("F", dispatcher)
