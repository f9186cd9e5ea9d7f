"""The controller file: one JSON document that travels from the search to the robot."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import Genes
from neuromod_controller.models import MODELS
from neuromod_core.agent import Agent, load_genes, start
from neuromod_core.errors import InputError, blaming
from neuromod_core.files import Shelf, located, read_json, write_atomically
from neuromod_core.interface import Interface
from neuromod_core.lanes import Role, state, trace
from neuromod_core.lanes.plain import Plain
from neuromod_core.model import MOST_NEURONS, Model
from neuromod_core.settings import Settings, check_version, validate

CHAMPIONS = Shelf("controller", Path(__file__).parent / "champions", ".json")
FORMAT, VERSION = "neuromod-controller", 1
_CHECK_STEPS, _CHECK_TOLERANCE = 12, 1e-4
_OTHER_FILE = "not a controller file; give a run's champion.json"


class _ModelEntry(Settings):
    name: str
    version: int
    size: int | None = Field(None, ge=1, le=MOST_NEURONS)
    settings: dict[str, Any]


class _Check(Settings):
    inputs: list[list[float]] = Field(min_length=1, max_length=1000)
    outputs: list[list[float]]


class _Document(Settings):
    format: Literal["neuromod-controller"]
    version: Literal[1]
    model: _ModelEntry
    interface: Interface
    genes: dict[str, Any]
    check: _Check
    experiment: dict[str, Any]
    origin: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Controller:
    """A blueprint with its genes, the experiment that made it, and notes on how it did there."""

    blueprint: Blueprint
    genes: Genes
    experiment: dict[str, Any] = field(default_factory=dict)
    origin: dict[str, Any] = field(default_factory=dict)

    @property
    def interface(self) -> Interface:
        return self.blueprint.interface

    @property
    def size(self) -> int | None:
        """The size of the model's growing axis, if it has one."""
        return len(self.genes["present"]) if "present" in self.genes else None

    def model(self) -> Model:
        return self.blueprint.build(self.size)

    def agent(self, **options: Any) -> Agent:
        """Return the controller ready to step; `options` are those of `Agent`."""
        agent = Agent(self.model(), self.genes, **options)
        agent.reset()
        return agent

    def respond(self, inputs: Any) -> list[list[float]]:
        """Return the model's outputs for a series of scaled inputs, from the start of a life."""
        model = self.model()
        x = state(model.inputs)
        memory = Plain()
        load_genes(model, self.genes, trace(model.decode), memory)
        memory.run(trace(lambda: start(model)))
        step, tick = trace(lambda: model.step(x)), trace(model.clock.tick)
        outputs = []
        for row in inputs:
            memory[x] = row
            outputs.append(memory.result(step).tolist())
            memory.run(tick)
        return outputs

    def to_data(self) -> dict[str, Any]:
        model, count = self.blueprint.model, len(self.interface.inputs)
        inputs = np.random.default_rng(0).integers(0, 9, (_CHECK_STEPS, count)) / 8
        return {
            "format": FORMAT,
            "version": VERSION,
            "model": {
                "name": model.reference(),
                "version": model.version,
                "size": self.size,
                "settings": self.blueprint.settings.as_data(),
            },
            "origin": self.origin,
            "experiment": self.experiment,
            "interface": self.interface.as_data(),
            "genes": {name: _shortest(numbers) for name, numbers in self.genes.items()},
            "check": {"inputs": inputs.tolist(), "outputs": _shortest(self.respond(inputs))},
        }

    def save(self, path: str | Path) -> None:
        lines = (f" {json.dumps(key)}: {json.dumps(item)}" for key, item in self.to_data().items())
        write_atomically(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def from_data(cls, data: dict[str, Any], source: object) -> "Controller":
        """Check a parsed controller file, and replay the trace stored in it."""
        if data.get("format") != FORMAT:
            raise InputError(f"{source}: {_OTHER_FILE}")
        check_version(data, VERSION, source)
        document = validate(_Document, data, source)
        entry = document.model
        with blaming(f"{source}: model.name"):
            kind = MODELS.find(entry.name)
        if entry.version != kind.version:
            raise InputError(
                f"{source}: model.version: made for version {entry.version} of {kind.name}, "
                f"and this is version {kind.version}; use the release that made it"
            )
        settings = validate(kind.settings_type(), entry.settings, source, "model.settings")
        blueprint = Blueprint(kind, settings, document.interface)
        with blaming(source):
            genes = checked_genes(blueprint.build(entry.size), document.genes)
            controller = cls(blueprint, genes, document.experiment, document.origin)
            controller._replay(document.check)
        return controller

    def _replay(self, check: _Check) -> None:
        try:
            agrees = np.allclose(self.respond(check.inputs), check.outputs, 0, _CHECK_TOLERANCE)
        except ValueError:
            agrees = False
        if not agrees:
            raise InputError(
                "check: the genes do not give the outputs stored with them; "
                "the file has been changed, so copy it again"
            )


def load_controller(name: str | Path) -> Controller:
    """Load a controller file, the champion of a run folder, or a shipped champion by name."""
    in_run = located(name) / "champion.json"
    if os.path.isfile(in_run.with_name("experiment.yaml")) and not os.path.isfile(in_run):
        raise InputError(f"{name}: has no champion yet; carry on with: neuromod resume {name}")
    path = CHAMPIONS.find(in_run if os.path.isfile(in_run) else name)
    if path.suffix.lower() in (".yaml", ".yml", ".npz", ".csv"):
        raise InputError(f"{path}: {_OTHER_FILE}")
    return Controller.from_data(read_json(path), path)


def _shortest(numbers: Any) -> Any:
    """Return nested lists of the shortest decimals that give these float32 numbers back."""
    return np.asarray(numbers, np.float32).astype(str).astype(float).tolist()


def checked_genes(model: Model, stored: Mapping[str, Any]) -> Genes:
    genes = {}
    for name, declared in model.fields_of(Role.GENE).items():
        try:
            with np.errstate(over="ignore"):
                genes[name] = np.array(stored[name], np.float32).reshape(declared.shape)
            if not np.isfinite(genes[name]).all():
                raise ValueError
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(
                f"genes.{name}: should be finite numbers of shape {declared.shape}; "
                "copy the file again"
            ) from None
    return genes
