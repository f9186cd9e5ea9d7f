"""The experiment file: task, robot, controller, search and engine."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import Encoding, GenomeSpace
from neuromod_controller.models import MODELS
from neuromod_core.beams import Beams
from neuromod_core.errors import InputError, blaming, suggest
from neuromod_core.files import Shelf, located, parse_yaml, read_yaml
from neuromod_core.lanes import Clock, trace
from neuromod_core.model import Model, NetworkSettings
from neuromod_core.plugins import Plugin, load_mentioned, plugin_of
from neuromod_core.registry import Named, Registry
from neuromod_core.robot import ROBOTS, Robot, load_robot
from neuromod_core.settings import Settings, check_version, merged, plain_key, validate
from neuromod_development.encoding import Embryo, Scheme
from neuromod_development.encodings import ENCODINGS
from neuromod_development.front_end import FrontEnd
from neuromod_development.front_ends import FRONT_ENDS
from neuromod_evolution.developing import DevelopingEngine
from neuromod_evolution.engine import Engine
from neuromod_evolution.engines import ENGINES
from neuromod_evolution.gym.foreign import GymTask
from neuromod_evolution.problem import Problem
from neuromod_evolution.progress import Progress
from neuromod_evolution.search import Search, SearchSettings
from neuromod_evolution.searches import SEARCHES
from sim_world.task import Task
from sim_world.tasks import TASKS

EXPERIMENTS = Shelf("experiment", Path(__file__).parent / "experiments", ".yaml")
VERSION = 1
MOST_LOCI, MOST_EPISODES = 250_000_000, 20_000_000  # in one generation; about 1 GB each
Overrides = Mapping[str, Any] | Iterable[str]


class _Tasks(Registry[Task]):
    """Our tasks, and other people's Gymnasium environments."""

    def find(self, name: str) -> type[Task]:
        return GymTask if plain_key(name) == GymTask.name else TASKS.find(name)


# Per section: the key that names its class, where that is looked up, and the default.
SECTIONS: dict[str, tuple[str, Registry[Any], str | None]] = {
    "task": ("name", _Tasks(TASKS.noun, Task, TASKS.package), None),
    "controller": ("model", MODELS, "ctrnn"),
    "front_end": ("name", FRONT_ENDS, "none"),
    "encoding": ("name", ENCODINGS, "direct"),
    "search": ("algorithm", SEARCHES, "ga"),
    "engine": ("name", ENGINES, "planar"),
}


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


@dataclass(frozen=True)
class Chosen[N: Named]:
    """A model, task, search or engine, with its checked settings."""

    kind: type[N]
    settings: Any


@dataclass(frozen=True)
class Experiment:
    """A checked experiment, with every default filled in."""

    name: str
    seed: int
    task: Chosen[Task]
    robot: Robot
    controller: Chosen[Model]
    front_end: Chosen[FrontEnd]
    encoding: Chosen[Scheme]
    search: Chosen[Search]
    engine: Chosen[Engine]
    start: str | None = None  # a run folder or a controller, whose genomes the search begins with
    stages: tuple["Experiment", ...] = ()  # run first, each handing its genomes to the next

    @property
    def course(self) -> tuple["Experiment", ...]:
        """The stages, and last the experiment itself."""
        return (*self.stages, self)

    def shares_genomes_with(self, other: "Experiment") -> bool:
        """Return whether a genome gives the same network in both."""

        def meaning(blueprint: Blueprint) -> tuple[Any, ...]:
            settings = blueprint.settings.model_dump(exclude={"brake", "forgets"})
            interface = blueprint.interface
            return blueprint.model.reference(), settings, interface.input_names, interface.outputs

        mine, theirs = (meaning(own.problem().blueprint) for own in (self, other))
        return mine == theirs and self.encoding.kind is other.encoding.kind

    def plugins(self) -> list[Plugin]:
        """Return the users' own files that its classes come from."""
        kinds = (getattr(stage, section).kind for stage in self.course for section in SECTIONS)
        return list(filter(None, map(plugin_of, kinds)))

    def problem(self) -> Problem:
        task = self.task.kind(self.task.settings, self.robot, Clock())
        interface = task.interface(brake=self.controller.settings.brake)
        with blaming("front_end"):
            interface = self.front_end.kind.fitted(self.front_end.settings, interface)
        blueprint = Blueprint(self.controller.kind, self.controller.settings, interface)
        return Problem(self.task.kind, self.task.settings, self.robot, blueprint)

    def space(self) -> GenomeSpace:
        """Return the space that its search works in."""
        blueprint = self.problem().blueprint
        blueprint.build()  # so that a fault of the model is not blamed on the encoding
        with blaming("encoding"):
            return self.encoding.kind.space(blueprint)

    def outcome_shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the task's named outcomes, each with its shape in one episode."""
        fields = trace(self.problem().task().outcomes).result
        return {name: field.shape for name, field in fields.items()} | {"steps": ()}

    def files(self) -> list[Path]:
        """Return the files, such as maps, that the tasks of all stages read."""
        tasks = (stage.task.settings for stage in self.course)
        return sorted({path for own in tasks if hasattr(own, "files") for path in own.files()})

    def open_search(self, space: GenomeSpace, progress: Progress) -> Search:
        search = self.search.kind(self.search.settings, space, progress.origin)
        search.state = dict(progress.search)
        return search

    def open_engine(
        self, problem: Problem, encoding: Encoding, workers: int | None = None
    ) -> Engine:
        if isinstance(encoding, Embryo):
            return DevelopingEngine(self.open_engine(problem, encoding.direct, workers), encoding)
        return self.engine.kind(self.engine.settings, problem, encoding, workers)

    def as_data(self) -> dict[str, Any]:
        """Return data that stands alone: the robot is written out in full."""
        data: dict[str, Any] = {"version": VERSION, "seed": self.seed}
        for section, (key, _, _) in SECTIONS.items():
            chosen = getattr(self, section)
            data[section] = {key: chosen.kind.reference(), **chosen.settings.as_data()}
        for section in ("front_end", "encoding"):  # most experiments have neither
            if data[section]["name"] == SECTIONS[section][2]:
                del data[section]
        data["robot"] = self.robot.as_data()
        stages = [_differences(data, stage.as_data()) for stage in self.stages]
        return data | {k: v for k, v in (("start", self.start), ("stages", stages)) if v}


def _differences(base: dict[str, Any], stage: dict[str, Any]) -> dict[str, Any]:
    """Return the overrides that turn the data of an experiment into that of one of its stages."""
    changes = {}
    for section in (*SECTIONS, "robot"):
        old, new = (own.get(section, {"name": None}) for own in (base, stage))
        same_class = section == "robot" or old[key := SECTIONS[section][0]] == new[key]
        if old != new:
            changes[section] = {k: v for k, v in new.items() if not same_class or v != old.get(k)}
    return changes


def load_experiment(name: str | Path, overrides: Overrides = ()) -> Experiment:
    """Load a file or a shipped experiment. `overrides` maps dotted keys, or lists "KEY=VALUE"."""
    path = EXPERIMENTS.find(name)
    source = name if path.parent == EXPERIMENTS.folder else path
    data = read_yaml(path)
    with blaming(source):
        data = load_mentioned(data, path.parent)
    return parse_experiment(data, source, overrides, path.parent)


def parse_experiment(
    data: dict[str, Any], source: object, overrides: Overrides = (), beside: Path = Path()
) -> Experiment:
    """Check the data of an experiment. Files that it names are looked for from `beside`.

    Python files are run if the overrides name them, and never because the data does.
    """
    data, name = merged({}, data), Path(str(source)).stem
    check_version(data, VERSION, source)
    changes = dict(parse_overrides(overrides))
    if changes.keys() - {"seed"}:
        source = f"{source} with --set"
    with blaming(source):
        if isinstance(data.get("task"), dict):
            data["task"] = _with_maps_located(data["task"], beside)
        if data.get("front_end"):
            data["front_end"] = _front_end_located(data["front_end"], beside)
        data = overridden(_usual_sections(data) | data, load_mentioned(changes))
        _check_sections(data)
    outline = validate(_Outline, data, source)
    sections: dict[str, Any] = {
        section: _chosen(section, getattr(outline, section), source) for section in SECTIONS
    }
    if sections["task"].kind is GymTask:
        if sections["engine"].kind.name not in ("planar", "gymnasium"):
            raise InputError(f"{source}: engine: Gymnasium brings its own physics; leave this out")
        sections["engine"] = _chosen("engine", "gymnasium", source)
    robot = load_robot(outline.robot, source, beside)
    experiment = Experiment(name, outline.seed, robot=robot, **sections)
    front_end, task = experiment.front_end, experiment.task
    with blaming(source):
        world = task.kind(task.settings, robot, Clock())
        with blaming("front_end"):
            if settled := front_end.kind.settled(front_end.settings, world):
                data["front_end"] = settled
                experiment = replace(experiment, front_end=_chosen("front_end", settled, source))
        _check_fit(experiment)
        start = _located(outline.start, beside) if outline.start else None
    alone: dict[str, Any] = data | {"start": None, "stages": []}
    stages = tuple(
        _stage(experiment, alone, changes, f"{source}: stage {number}", beside)
        for number, changes in enumerate(outline.stages, 1)
    )
    return replace(experiment, start=start, stages=stages)


def _usual_sections(data: dict[str, Any]) -> dict[str, Any]:
    """Return the defaults of a task that the general ones cannot solve."""
    name = _as_section("task", data.get("task")).get("name")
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


def _located(name: str | Path, beside: Path) -> str:
    """Return the full path of a file or folder. What is neither may be a shipped name."""
    path = located(name, beside)
    return os.path.abspath(path) if os.path.exists(path) else str(name)


def _front_end_located(given: Any, beside: Path) -> Any:
    """Return the section that a file holds, or the section with the full path of its bag."""
    if isinstance(given, str | Path) and Path(given).suffix.lower() in (".yaml", ".yml"):
        return merged({}, read_yaml(located(given, beside)))
    section = _as_section("front_end", given)
    return section | ({"bag": _located(str(section["bag"]), beside)} if section.get("bag") else {})


def _with_maps_located(task: dict[str, Any], beside: Path) -> dict[str, Any]:
    """Return a task's section with full paths in `maps`, which is one path or glob, or a list."""
    task = merged({}, task)
    if not task.get("maps"):
        return task
    names = task["maps"] if isinstance(task["maps"], list | tuple) else [task["maps"]]
    return task | {"maps": [os.path.abspath(located(str(n), beside)) for n in names]}


def _stage(
    final: Experiment, data: dict[str, Any], changes: dict[str, Any], source: str, beside: Path
) -> Experiment:
    with blaming(source):
        for key, _ in parse_overrides(changes):
            if (section := key.partition(".")[0]) not in (*SECTIONS, "robot"):
                raise InputError(f"{key}: unknown key; {suggest(section, (*SECTIONS, 'robot'))}")
        data = overridden(data, changes, beside)
    stage = replace(parse_experiment(data, source, beside=beside), name=final.name)
    if not stage.shares_genomes_with(final):
        raise InputError(f"{source}: changes the network or its inputs; keep those in all stages")
    return stage


def parse_overrides(overrides: Overrides) -> list[tuple[str, Any]]:
    """Return (dotted key, value) pairs, with those that choose a class or a robot first."""
    pairs = (
        list(overrides.items()) if isinstance(overrides, Mapping) else list(map(_pair, overrides))
    )
    choosing = {
        "robot",
        *SECTIONS,
        *(f"{section}.{key}" for section, (key, *_) in SECTIONS.items()),
    }
    tidy: dict[str, Any] = {}
    for key, value in pairs:  # a section that is given twice keeps the settings of both
        tidy = merged(tidy, {".".join(map(plain_key, str(key).split("."))): value})
    return sorted(tidy.items(), key=lambda pair: pair[0] not in choosing)


def _pair(override: str) -> tuple[str, Any]:
    key, equals, text = override.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {override}: write it as KEY=VALUE, such as search.population=200")
    is_glob = text.startswith("*")  # which YAML would take for an alias
    return key, text if is_glob else parse_yaml(text, f"--set {key}")


def _as_section(section: str, given: Any) -> dict[str, Any]:
    """A section may be given by its name alone."""
    key = "base" if section == "robot" else SECTIONS[section][0]
    if isinstance(given, dict) or given is None:
        return merged({}, given or {})
    return {key: given}


def overridden(data: dict[str, Any], changes: Overrides, beside: Path = Path()) -> dict[str, Any]:
    """Return an experiment's data, changed. Files in the changes are looked for from `beside`."""
    for key, value in parse_overrides(changes):
        data = _overridden(data, key.split("."), value, beside)
    return data


def _overridden(data: dict[str, Any], path: list[str], value: Any, beside: Path) -> dict[str, Any]:
    section, *keys = path
    for key in reversed(keys):
        value = {key: value}
    if section == "start" and isinstance(value, str | Path):
        return data | {"start": _located(value, beside)}
    if section == "robot" and isinstance(value, str | Path):
        return data | {"robot": ROBOTS.find(value, beside).resolve()}
    if section == "robot":
        old, new = _as_section("robot", data.get("robot", "khepera")), _as_section("robot", value)
        if "base" in new and "base" not in old:  # a robot written out in full would hide the base
            old = {}
        return data | {"robot": merged(old, new)}
    if section not in SECTIONS:
        return data | {section: value}
    if section == "front_end":
        value = _front_end_located(value, beside)
    (key, registry, _), new = SECTIONS[section], _as_section(section, value)
    old = _as_section(section, data.get(section))
    if section == "task":
        new = _with_maps_located(new, beside)
    if key in new:  # the file's settings were for another class, and only shared ones carry over
        with blaming(f"{section}.{key}"):
            known = registry.find(str(new[key])).settings_type().model_fields
        old = {name: setting for name, setting in old.items() if name in known}
    return data | {section: merged(old, new)}


def _chosen(section: str, given: Any, source: object) -> Chosen[Any]:
    key, registry, default = SECTIONS[section]
    settings = _as_section(section, given)
    name = settings.pop(key, default)
    if not isinstance(name, str):
        raise InputError(f"{source}: {section}.{key}: give one of {', '.join(registry.names())}")
    with blaming(f"{source}: {section}.{key}"):
        kind = registry.find(name)
    return Chosen(kind, validate(kind.settings_type(), settings, source, section))


def _check_fit(experiment: Experiment) -> None:
    """Refuse what cannot work together, before any work starts."""
    problem, search = experiment.problem(), experiment.search.settings
    Beams.of(problem.blueprint.interface)
    experiment.engine.kind.check(problem.task())
    space = experiment.space()
    experiment.search.kind.check(search, space)
    for key, names in search.named_outcomes().items():
        for name in names:
            if name not in (known := experiment.outcome_shapes()):
                raise InputError(f"search.{key}: no outcome '{name}'; {suggest(name, known)}")
    loci = search.population * space.length
    if loci > MOST_LOCI:
        raise InputError(
            f"search.population: that makes {loci:,} genes, over the limit of {MOST_LOCI:,}; "
            "lower it or controller.neurons"
        )
    validated = search.candidates * (search.validation_episodes or 0)
    if max(search.population * search.episodes, validated) > MOST_EPISODES:
        raise InputError(
            f"search.episodes: over the limit of {MOST_EPISODES:,} episodes a generation; "
            "lower it or search.population"
        )
