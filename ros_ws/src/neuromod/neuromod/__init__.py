"""Evolve neuromodulated robot controllers. Every command is also a function here.

>>> import neuromod
>>> "gasnet" in neuromod.list()["models"]
True
"""

from typing import Any

from neuromod.commands import modules

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    for module in modules():
        if name in module.VERBS:
            return module.VERBS[name]
    raise AttributeError(f"module 'neuromod' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for module in modules() for name in module.VERBS]
