"""Find models, tasks and searches by name. Adding a file to their package registers it."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any, ClassVar, Generic, TypeVar, get_type_hints

from neuromod_core.errors import InputError, suggest


class Named:
    """A class that users choose by `name`. Its annotation of `settings` gives their type."""

    name: ClassVar[str]

    @classmethod
    def settings_type(cls) -> Any:
        return get_type_hints(cls)["settings"]

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]


N = TypeVar("N", bound=Named)


class Registry(Generic[N]):
    """The subclasses of `base` that set a `name`, in the modules of one package."""

    def __init__(self, noun: str, base: type[N], package: str) -> None:
        self.noun, self.base, self.package = noun, base, package

    def _classes(self, likely_name: str = "") -> Iterator[type[N]]:
        found = pkgutil.iter_modules(import_module(self.package).__path__)
        stem = likely_name.replace("-", "_")
        for module in sorted((info.name for info in found), key=lambda name: name[:4] != stem[:4]):
            for item in vars(import_module(f"{self.package}.{module}")).values():
                if isinstance(item, type) and issubclass(item, self.base) and "name" in vars(item):
                    yield item

    def names(self) -> list[str]:
        return sorted({item.name for item in self._classes()})

    def find(self, name: str) -> type[N]:
        wanted = name.strip().lower().replace("_", "-")
        for item in self._classes(wanted):
            if item.name == wanted:
                return item
        raise InputError(f"unknown {self.noun} '{name}'; {suggest(wanted, self.names())}")
