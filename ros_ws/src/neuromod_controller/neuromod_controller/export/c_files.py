"""The source and the header of an export."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from neuromod_controller.controller import Controller
from neuromod_controller.export import self_test
from neuromod_controller.export.c_text import TYPES, CWriter, identifier, initialiser, literal
from neuromod_core.errors import InputError
from neuromod_core.files import write_atomically
from neuromod_core.lanes import Field, Program, Role, as_value

BANNER = "/* Written by neuromod export"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


class Export(NamedTuple):
    source: Path
    header: Path
    ram_bytes: int  # the size of the struct, to within its padding


def export_c(controller: Controller, folder: Path, name: str = "controller") -> Export:
    """Write NAME.c and NAME.h, in which every public name starts with `name`."""
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
        raise InputError(f"--name {name}: should be a C name: a letter, then letters, digits or _")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder as --out")
    source, header = folder / f"{name}.c", folder / f"{name}.h"
    for path in (source, header):
        if path.exists() and not (path.is_file() and path.read_bytes().startswith(BANNER.encode())):
            raise InputError(f"{path}: is no earlier export; choose another --out or --name")
    facts: dict[str, Any] = _facts(controller) | {
        "banner": BANNER,
        "name": name,
        "NAME": name.upper(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for path, template in ((source, "source.txt"), (header, "header.txt")):
        write_atomically(path, _TEMPLATES.get_template(template).render(facts))
    return Export(source, header, facts["ram_bytes"])


def _facts(controller: Controller) -> dict[str, Any]:
    """Return all that the templates fill in."""
    agent, interface = controller.agent(), controller.interface
    test, clock, beams = self_test.SelfTest(agent), agent.model.clock, agent.beams
    programs = {
        "reset": agent.reset_program,
        "step": agent.step_program,
        "stimulate": test.stimulate,
        "listen": test.listen,
    }
    changing = [field for program in programs.values() for field in program.updates]
    # Genes that a model rewrites must be put in its struct first.
    restored = {f: as_value(agent.memory[f], f.kind) for f in changing if f.role is not Role.STATE}
    programs["restore"] = Program(restored)
    public = agent.ports.fields | agent.chain.fields | clock.fields | test.fields
    members = _member_names(public, changing)
    writer = CWriter(members, agent.memory)
    bodies = {key: writer.body(program) for key, program in programs.items()}
    cells = [(field.kind, field.size) for field in members] + list(writer.work.items())
    return {
        "model": identifier(agent.model.name),
        "robot": identifier(interface.robot.name),
        "interface": interface,
        "period_s": literal(np.float32(interface.period_s)),
        "beams": len(beams),
        "bearings": initialiser(beams.bearing_deg.astype(np.float32)),
        "signals": _distinct([identifier(signal.name).upper() for signal in interface.signals]),
        "commands": [identifier(output) for output in interface.outputs],
        "members": {
            name: f"{TYPES[field.kind]} {name}{f'[{max(field.size, 1)}]' if field.shape else ''};"
            for field, name in members.items()
        },
        "work": [f"{TYPES[kind]} work_{kind.value}[{n}];" for kind, n in writer.work.items()],
        "ram_bytes": sum(np.dtype(kind.dtype()).itemsize * size for kind, size in cells),
        "constants": writer.constants,
        "bodies": bodies,
        "calls": set(re.findall(r"\bnm_(\w+)\(", "".join(bodies.values()))),
        "test": {
            "steps": self_test.STEPS,
            "seed": self_test.SEED,
            "digest": test.expected_digest(),
        },
    }


def _member_names(public: dict[str, Field], changing: list[Field]) -> dict[Field, str]:
    members = {field: name for name, field in public.items()}
    own = [field for field in dict.fromkeys(changing) if field not in members]
    names = _distinct([f"net_{identifier(field.name)}" for field in own])
    return members | dict(zip(own, names, strict=True))


def _distinct(names: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        while name in found:
            name += "_"
        found[name] = None
    return list(found)
