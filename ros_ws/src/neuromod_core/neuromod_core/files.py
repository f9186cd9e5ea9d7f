"""Read users' YAML and JSON, and write files so that a crash never leaves half of one."""

import json
import os
import re
import uuid
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import yaml

from neuromod_core.errors import InputError, suggest

LARGEST_YAML_BYTES = 1_000_000
LARGEST_JSON_BYTES = 64_000_000
MOST_YAML_VALUES, DEEPEST_YAML = 200_000, 50  # with aliases expanded


class _Loader(yaml.SafeLoader):
    """Reads numbers as YAML 1.2 does (1e-3 is one, 010 is ten) and refuses a repeated key."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, form) for tag, form in forms if not tag.endswith(("int", "float", "stamp"))]
        for first, forms in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if (name := key.value.lower().replace("-", "_")) in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(name)
                if key.tag.endswith(":bool"):  # a key such as `off` is a name
                    key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


for _tag, _form in {
    "int": r"[-+]?\d[\d_]*$",
    "float": r"[-+]?((\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?|\.(inf|Inf|INF|nan|NaN|NAN))$",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(_form), "-+.0123456789")
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


def _count_values(root: yaml.Node | None) -> None:
    pending, counted = [(root, 0)], 0
    while pending:
        (node, depth), counted = pending.pop(), counted + 1
        if depth > DEEPEST_YAML:
            raise RecursionError
        if counted + len(pending) > MOST_YAML_VALUES:
            raise ValueError(f"it expands to over {MOST_YAML_VALUES:,} values")
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            pending += [(value, depth + 1) for _, value in node.value]


def _slip(error: yaml.MarkedYAMLError) -> str:
    """Say where the YAML is wrong, and name the causes that an editor does not show."""
    mark = error.problem_mark
    line = f"line {mark.line + 1}: " if mark else ""
    if "character '\\t'" in str(error.problem):
        return f"{line}a tab; write spaces"
    if "character '>'" in str(error.problem):
        return f"{line}a bare >; write it in quotes"
    text = (mark and mark.buffer) or ""
    if found := re.search(r"^[^#\n]*\xa0", text, re.MULTILINE):
        line = f"line {text.count('\n', 0, found.start()) + 1}: "
        return f"{line}a no-break space, as in text copied from a web page; write plain spaces"
    return f"{line}{error.problem}; correct the YAML there"


def parse_yaml(text: str | bytes, source: object) -> Any:
    """Parse one YAML document. `source` names it in errors."""
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        _count_values(root)
        return None if root is None else loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{source}: {_slip(error)}") from None
    except yaml.YAMLError:
        raise InputError(f"{source}: not a text file in UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply; flatten it") from None
    except (ValueError, TypeError, LookupError, AttributeError) as error:  # from explicit tags
        raise InputError(
            f"{source}: cannot be read ({error}); write the values out plainly"
        ) from None


def _parse_json(text: bytes, source: object) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: cut off or not JSON ({error}); copy the file again") from None


def _read_mapping(path: Path, parse: Callable[[bytes, object], Any], limit: int) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    if len(text) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 10**6} MB; check the path")
    data = parse(text, path)
    if not isinstance(data, dict):
        raise InputError(f"{path}: holds no settings; write them as lines of 'key: value'")
    return data


def located(name: str | Path, beside: Path = Path()) -> Path:
    """Return where a file that a user names would be, looked for from the folder `beside`."""
    if "\0" in str(name):
        raise InputError(f"{str(name)!r:.40} is no file name; correct it")
    return beside / os.path.expanduser(name)


def is_yaml_file(name: object) -> bool:
    """Return whether this is the name of a YAML file, where that of a class could also stand."""
    return isinstance(name, str | Path) and Path(name).suffix.lower() in (".yaml", ".yml")


def read_yaml(path: Path) -> dict[str, Any]:
    return _read_mapping(path, parse_yaml, LARGEST_YAML_BYTES)


def read_json(path: Path) -> dict[str, Any]:
    return _read_mapping(path, _parse_json, LARGEST_JSON_BYTES)


def to_yaml(data: dict[str, Any]) -> str:
    return yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True)


def write_atomically(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace the file in one step. If `durable`, the content also survives a power cut."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def check_is_new(path: Path) -> None:
    """Raise InputError unless a file can be made at `path` without replacing anything."""
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists; delete it, or choose another --out")
    if not os.path.isdir(path.parent):
        raise InputError(f"{path.parent}: no such folder; make it, or choose another --out")


def write_new(path: Path, content: str | bytes) -> None:
    """Write a file that users may go on to edit, and so never over an existing one."""
    check_is_new(path)
    write_atomically(path, content)


class Shelf:
    """A folder of shipped files, which users name without folder or suffix."""

    def __init__(self, noun: str, folder: Path, suffix: str) -> None:
        self.noun, self.folder, self.suffix = noun, folder, suffix

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(f"*{self.suffix}"))

    def find(self, name: str | Path, beside: Path = Path()) -> Path:
        """Return the file `name`, looked for from the folder `beside`, or else the shipped one."""
        path = located(name, beside)
        if os.path.exists(path) and not path.is_dir():
            return path
        if str(name).lower() in self.names():
            return self.folder / f"{str(name).lower()}{self.suffix}"
        if os.path.isdir(path):
            raise InputError(f"{name}: a folder, and no {self.noun} file; name the file in it")
        remedy = "check the path" if path.suffix else suggest(str(name), self.names())
        raise InputError(f"{name}: no such {self.noun} file or shipped {self.noun}; {remedy}")
