"""The verbs. Each module holds the function that Python calls and the command that prints it.

They import the rest of the project only when called, so that `--help` answers at once.
"""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

_USUAL_ORDER = ("catalogue", "evolve", "evaluate", "watch", "analyze", "compare", "shadow", "drive")


def modules() -> Iterator[ModuleType]:
    """Yield them along a user's path, from describing to driving, and then the rest."""
    names = (found.name for found in pkgutil.iter_modules(__path__))
    for name in dict.fromkeys([*_USUAL_ORDER, *names]):
        yield import_module(f"{__name__}.{name}")
