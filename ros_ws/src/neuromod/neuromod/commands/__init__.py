"""The verbs. Each module holds the function that Python calls and the command that prints it.

They import the rest of the project only when called, so that `--help` answers at once.
"""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType


def modules() -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(__path__):
        yield import_module(f"{__name__}.{found.name}")
