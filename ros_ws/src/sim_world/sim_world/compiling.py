"""Numba, for work that does not fit lanes. Importing it takes a while, so do that late."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile the function at its first call, free of the GIL, and keep the code on disk."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return cast("F", njit(cache=True, **options)(function))
    except RuntimeError:  # there is nowhere to write a cache
        return cast("F", njit(**options)(function))
