"""Working files for users to start a model or a task from."""

import re
from pathlib import Path

from neuromod_core.errors import InputError, suggest
from neuromod_core.files import write_new

KINDS = ("model", "task")


def write_starter(kind: str, path: Path) -> str:
    """Write a starter whose class is named after the file. Return that as FILE.py:Name."""
    if kind not in KINDS:
        raise InputError(f"{kind}: no such kind of file; {suggest(kind, KINDS)}")
    if path.suffix != ".py":
        raise InputError(f"{path}: should be a Python file, such as mine.py")
    if path.exists() or not path.parent.is_dir():
        trouble = "already exists" if path.exists() else "is in a folder that does not exist"
        raise InputError(f"{path}: {trouble}; choose another name")
    text = (Path(__file__).parent / f"{kind}.py").read_text("utf-8")
    name = "".join(word[0].upper() + word[1:] for word in re.findall("[a-zA-Z0-9]+", path.stem))
    if not name.isidentifier() or (name != "Mine" and re.search(rf"\b{name}\b", text)):
        name = f"My{name}"
    file = re.sub(r"[^\w.-]", "_", path.name)  # it goes into a docstring
    write_new(path, re.sub("mine.py|Mine", lambda old: name if old[0] == "Mine" else file, text))
    return f"{path if path.is_absolute() else f'./{path}'}:{name}"
