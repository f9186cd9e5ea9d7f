"""From a file, or its data, to a checked experiment."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from neuromod_core.errors import InputError, blaming, suggest
from neuromod_core.files import Shelf, is_yaml_file, read_yaml
from neuromod_core.lanes import Clock
from neuromod_core.model import NetworkSettings
from neuromod_core.plugins import load_mentioned
from neuromod_core.robot import load_robot
from neuromod_core.settings import Settings, check_version, merged, validate
from neuromod_evolution.experiment.checked import VERSION, Experiment
from neuromod_evolution.experiment.fit import check_fit
from neuromod_evolution.experiment.overrides import Overrides, overridden, parse_overrides
from neuromod_evolution.experiment.paths import front_end_located, full_path, with_maps_located
from neuromod_evolution.experiment.sections import SECTIONS, as_section, choose
from neuromod_evolution.gym.foreign import GymTask
from neuromod_evolution.search import SearchSettings

EXPERIMENTS = Shelf("experiment", Path(__file__).parent.parent / "experiments", ".yaml")


class _Outline(Settings):
    version: Literal[1] = 1
    seed: int = Field(0, ge=0, lt=2**63)
    task: Any
    robot: Any = "khepera"
    controller: Any = None
    front_end: Any = None
    encoding: Any = None
    search: Any = None
    engine: Any = None
    start: str | Path | None = None
    stages: list[dict[str, Any]] = Field([], max_length=100)


def load_experiment(
    name: str | Path, overrides: Overrides = (), *, settle: bool = True
) -> Experiment:
    """Load a file or a shipped experiment. `overrides` maps dotted keys, or lists "KEY=VALUE".

    Without `settle`, no features are grown, and the experiment is for reading and not for running.
    """
    path = EXPERIMENTS.find(name)
    source = name if path.parent == EXPERIMENTS.folder else path
    data = read_yaml(path)
    with blaming(source):
        data = load_mentioned(data, path.parent)
    return parse_experiment(data, source, overrides, path.parent, settle=settle)


def parse_experiment(
    data: dict[str, Any],
    source: object,
    overrides: Overrides = (),
    beside: Path = Path(),
    *,
    settle: bool = True,
) -> Experiment:
    """Check the data of an experiment. Files that it names are looked for from `beside`.

    Python files are run if the overrides name them, and never because the data does.
    """
    data, name = merged({}, data), Path(str(source)).stem
    check_version(data, VERSION, source)
    changes = dict(parse_overrides(overrides))
    if changes.keys() - {"seed"}:
        source = f"{source} with --set"
    named = changes.get("front_end.name", changes.get("front_end", data.get("front_end")))
    front_end_file = named if is_yaml_file(named) else None
    with blaming(source):
        if isinstance(data.get("task"), dict):
            data["task"] = with_maps_located(data["task"], beside)
        if data.get("front_end"):
            data["front_end"] = front_end_located(data["front_end"], beside)
        data = overridden(_usual_sections(data) | data, load_mentioned(changes))
        _check_sections(data)
    outline = validate(_Outline, data, source)
    sections: dict[str, Any] = {
        section: choose(section, getattr(outline, section), source) for section in SECTIONS
    }
    if sections["task"].kind is GymTask:
        if sections["engine"].kind.name not in ("planar", "gymnasium"):
            raise InputError(f"{source}: engine: Gymnasium brings its own physics; leave this out")
        sections["engine"] = choose("engine", "gymnasium", source)
    robot = load_robot(outline.robot, source, beside)
    experiment = Experiment(name, outline.seed, robot=robot, **sections)
    front_end, task = experiment.front_end, experiment.task
    with blaming(source):
        world = task.kind(task.settings, robot, Clock())
        with blaming(front_end_file or "front_end"):
            if settle and (settled := front_end.kind.settled(front_end.settings, world)):
                data["front_end"], front_end = settled, choose("front_end", settled, source)
                experiment = replace(experiment, front_end=front_end)
            if front_end_file:  # so that the file is named if it does not fit
                front_end.kind.fitted(front_end.settings, world.interface())
        check_fit(experiment)
        start = full_path(outline.start, beside) if outline.start else None
    alone: dict[str, Any] = data | {"start": None, "stages": []}
    stages = tuple(
        _stage(experiment, alone, changes, f"{source}: stage {number}", beside, settle)
        for number, changes in enumerate(outline.stages, 1)
    )
    return replace(experiment, start=start, stages=stages)


def _usual_sections(data: dict[str, Any]) -> dict[str, Any]:
    """Return the defaults of a task that the general ones cannot solve."""
    name = as_section("task", data.get("task")).get("name")
    if not isinstance(name, str) or data.keys() >= {"robot", "controller"}:
        return {}
    with blaming("task.name"):
        usual = SECTIONS["task"][1].find(name).usual_experiment
    if not usual:
        return {}
    shipped, pair = read_yaml(EXPERIMENTS.find(usual)), {"controller", "search"}
    return {key: shipped[key] for key in ("robot", *(() if pair & data.keys() else pair))}


def _check_sections(data: dict[str, Any]) -> None:
    """A forgotten indent, or `--set population=50`, leaves a setting outside its section."""
    common = {"search": SearchSettings.model_fields, "controller": NetworkSettings.model_fields}
    for section, keys in common.items():
        for key in (SECTIONS[section][0], *keys):
            if key in data:
                raise InputError(f"{key}: unknown key; did you mean '{section}.{key}'?")


def _stage(
    final: Experiment,
    data: dict[str, Any],
    changes: dict[str, Any],
    source: str,
    beside: Path,
    settle: bool,
) -> Experiment:
    with blaming(source):
        for key, _ in parse_overrides(changes):
            if (section := key.partition(".")[0]) not in (*SECTIONS, "robot"):
                raise InputError(f"{key}: unknown key; {suggest(section, (*SECTIONS, 'robot'))}")
        data = overridden(data, changes, beside)
    stage = replace(parse_experiment(data, source, beside=beside, settle=settle), name=final.name)
    if not stage.shares_genomes_with(final):
        raise InputError(f"{source}: changes the network or its inputs; keep those in all stages")
    return stage
