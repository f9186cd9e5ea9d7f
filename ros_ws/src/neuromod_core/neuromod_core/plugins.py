"""Users' own Python files, whose classes are named as in `./mine.py:Mine`.

Only `load_plugin` and `load_mentioned` read a file and run it. Looking a class up never does, so
data from elsewhere, such as a controller file, cannot choose what code runs.
"""

import linecache
import os
import re
import sys
import traceback
from hashlib import sha256
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from neuromod_core.errors import InputError, RuleError
from neuromod_core.files import located

LARGEST_BYTES = 10_000_000
_REFERENCE = re.compile(r"\s*(?P<file>.+\.py):(?P<name>\w+)\s*", re.IGNORECASE)


class Plugin(NamedTuple):
    """A file as it was when it was loaded."""

    path: Path
    source: bytes

    @property
    def module_name(self) -> str:
        """Copies of a file share one module, and an edited file gets a new one."""
        return f"neuromod_plugin_{sha256(self.path.name.encode() + self.source).hexdigest()[:16]}"


_loaded: dict[Plugin, None] = {}  # the latest last


def load_plugin(file: str | Path) -> ModuleType:
    """Run a Python file, so that the classes in it can be named."""
    path = Path(os.path.abspath(os.path.expanduser(parse_reference(str(file))[0] or file)))
    if not os.path.isfile(path) or path.suffix.lower() != ".py":
        raise InputError(f"{file}: no such Python file; check the path")
    if path.stat().st_size > LARGEST_BYTES:
        raise InputError(f"{file}: larger than the limit of {LARGEST_BYTES // 10**6} MB")
    return install(Plugin(path, path.read_bytes()))


def load_mentioned(data: Any, beside: Path = Path()) -> Any:
    """Load each file that `data` names as FILE.py:Name. Return the data with their full paths."""
    if isinstance(data, dict):
        return {key: load_mentioned(item, beside) for key, item in data.items()}
    if isinstance(data, list):
        return [load_mentioned(item, beside) for item in data]
    file, name = parse_reference(data) if isinstance(data, str) else ("", "")
    if not file:
        return data
    path = located(file, beside)
    if os.path.exists(path) or loaded_module(file) is None:  # --plugin may supply a moved file
        load_plugin(path)
    return f"{os.path.abspath(path)}:{name}"


def install(plugin: Plugin) -> ModuleType:
    """Run the source, unless this process has already."""
    _loaded.pop(plugin, None)
    _loaded[plugin] = None
    if plugin.module_name not in sys.modules:
        module = sys.modules[plugin.module_name] = ModuleType(plugin.module_name)
        module.__file__ = file = str(plugin.path)
        try:
            code = compile(plugin.source, file, "exec", dont_inherit=True)
            linecache.cache[file] = (0, None, decode_source(plugin.source).splitlines(True), file)
            exec(code, vars(module))
        except (Exception, SystemExit) as error:
            message = explained(error) or f"{plugin.path.name}: {error}; correct the Python there"
            del sys.modules[plugin.module_name], _loaded[plugin]
            raise InputError(message) from None
    return sys.modules[plugin.module_name]


def parse_reference(text: str) -> tuple[str, str]:
    """Split FILE.py:Name. Any other text gives two empty strings."""
    match = _REFERENCE.fullmatch(text)
    return (match["file"], match["name"]) if match else ("", "")


def loaded_module(file: str) -> ModuleType | None:
    """Return the module of the file loaded from this very path, or else of one of its name."""
    alike = [plugin for plugin in _loaded if plugin.path.name == Path(file).name]
    found = [plugin for plugin in alike if plugin.path == Path(file)] or alike
    return sys.modules[found[-1].module_name] if found else None


def plugin_of(kind: type) -> Plugin | None:
    """Return the file that defines a class, if that is a user's."""
    return next((p for p in reversed(_loaded) if p.module_name == kind.__module__), None)


def plugin_files() -> list[Path]:
    """Return the files that another process must load to know the same classes."""
    return [path for path in {plugin.path: None for plugin in _loaded} if path.is_file()]


def explained(error: BaseException) -> str | None:
    """Return one line that places an error in a user's file, if it arose there."""
    files = {str(plugin.path) for plugin in _loaded}
    if isinstance(error, SyntaxError) and error.filename in files:
        return f"{Path(error.filename).name}: line {error.lineno}: {error.msg}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in files]
    if not frames:
        blamed = error.__context__ if isinstance(error, RuleError) else None
        return explained(blamed) if blamed else None
    place = f"{Path(frames[-1].filename).name}: line {frames[-1].lineno}"
    if "__array_ufunc__" in str(error):  # NumPy's words for np.exp(value)
        return f"{place}: NumPy cannot take a traced value: use neuromod_core.lanes in its place"
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{place}: {kind}{error}"
