"""Find models, tasks and searches by name.

Adding a file to their package registers a class, and so does an installed package's entry point in
the group `neuromod.models`, `neuromod.tasks` and so on. Users' own files are in `plugins`.
"""

import copyreg
import pkgutil
import re
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from inspect import get_annotations, isfunction, signature
from pathlib import Path
from typing import Any, ClassVar, get_type_hints

from neuromod_core.errors import InputError, RuleError, suggest
from neuromod_core.plugins import Plugin, install, loaded_module, parse_reference, plugin_of


class _Portable(type):
    """A user's class is pickled with its source, which a worker on any machine can run."""

    def pickled(cls) -> Any:
        plugin = plugin_of(cls)
        return (_restored, (plugin, cls.__qualname__)) if plugin else cls.__qualname__


def _restored(plugin: Plugin, qualified_name: str) -> Any:
    return reduce(getattr, qualified_name.split("."), install(plugin))


copyreg.pickle(_Portable, _Portable.pickled)


class Named(metaclass=_Portable):
    """A class that users choose by `name`. Its annotation of `settings` gives their type."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if plugin_of(cls):
            _check_declaration(cls)
        if plugin_of(cls) and "name" not in vars(cls):
            cls.name = re.sub("(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()

    @classmethod
    def reference(cls) -> str:
        """Return what a file must say to choose this class."""
        plugin = plugin_of(cls)
        return f"{plugin.path}:{cls.__name__}" if plugin else cls.name

    @classmethod
    def settings_type(cls) -> Any:
        return get_type_hints(cls)["settings"]

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]


def _check_declaration(kind: type[Named]) -> None:
    """Refuse the slips in a user's class that would otherwise fail far from its file."""
    root = next(base for base in kind.__mro__ if Named in base.__bases__)
    if "settings" in vars(kind):
        raise RuleError("write `settings: YourSettings`, with a colon")
    own, least = (get_annotations(which).get("settings") for which in (kind, root))
    if isinstance(own, type) and isinstance(least, type) and not issubclass(own, least):
        raise RuleError(f"derive {own.__name__} from {least.__name__}")
    for name, method in vars(kind).items():
        is_pythons_own = name.startswith("__annotate")
        usual = None if is_pythons_own else getattr(root, name, None)
        if isfunction(method) and isfunction(usual):
            parameters = signature(usual).parameters.values()
            given = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
            try:
                signature(method).bind(*given)
            except TypeError:
                remedy = "; set things up in declare()" * (name == "__init__")
                raise RuleError(f"{name}() must take ({', '.join(given)}){remedy}") from None


class Registry[N: Named]:
    """The subclasses of `base` that set a `name` in one package, and those of entry points."""

    def __init__(self, noun: str, base: type[N], package: str) -> None:
        self.noun, self.base, self.package = noun, base, package

    def _is_kind(self, item: object) -> bool:
        return isinstance(item, type) and issubclass(item, self.base)

    def _classes(self, likely_name: str = "") -> Iterator[type[N]]:
        found = pkgutil.iter_modules(import_module(self.package).__path__)
        stem = likely_name.replace("-", "_")
        for module in sorted((info.name for info in found), key=lambda name: name[:4] != stem[:4]):
            for item in vars(import_module(f"{self.package}.{module}")).values():
                if self._is_kind(item) and "name" in vars(item):
                    yield item

    def _entry_points(self) -> dict[str, Any]:
        from importlib.metadata import entry_points  # slow, and most commands never get here

        group = f"neuromod.{self.package.rpartition('.')[2]}"
        return {_plain(entry.name): entry for entry in entry_points(group=group)}

    def names(self) -> list[str]:
        return sorted({item.name for item in self._classes()} | self._entry_points().keys())

    def find(self, name: str) -> type[N]:
        """Return the class of this name, or that of FILE.py:Name if the file has been loaded."""
        if name.strip().lower().endswith(".py"):
            raise InputError(f"{name}: also name the class, as in {name}:Mine")
        if parse_reference(name)[0]:
            return self._in_plugin(*parse_reference(name))
        wanted = _plain(name)
        for item in self._classes(wanted):
            if item.name == wanted:
                return item
        if entry := self._entry_points().get(wanted):
            return self._installed(wanted, entry)
        raise InputError(f"unknown {self.noun} '{name}'; {suggest(wanted, self.names())}")

    def _in_plugin(self, file: str, name: str) -> type[N]:
        module, short = loaded_module(file), Path(file).name
        if module is None:
            raise InputError(
                f"the {self.noun} {name} is in {short}, which is run only if you name it; "
                f"add --plugin {short}"
            )
        own = {
            key: item
            for key, item in vars(module).items()
            if self._is_kind(item) and plugin_of(item)
        }
        if name not in own:
            remedy = suggest(name, own) if own else f"derive a class from {self.base.__name__}"
            raise InputError(f"{short} has no {self.noun} called {name}; {remedy}")
        return own[name]

    def _installed(self, name: str, entry: Any) -> type[N]:
        place = f"the entry point {entry.name} = {entry.value}"
        try:
            kind: type[N] = entry.load()
        except (ImportError, AttributeError) as error:
            raise InputError(f"{place}: {error}; install its package again") from None
        if not self._is_kind(kind):
            raise InputError(f"{place} is no {self.noun}; derive it from {self.base.__name__}")
        kind.name = name
        return kind


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "-")
