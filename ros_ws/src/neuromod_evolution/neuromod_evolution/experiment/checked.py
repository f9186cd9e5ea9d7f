"""A checked experiment, and the problem, search and engine that it stands for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import Encoding, GenomeSpace
from neuromod_core.errors import blaming
from neuromod_core.lanes import Clock, trace
from neuromod_core.model import Model
from neuromod_core.plugins import Plugin, plugin_of
from neuromod_core.robot import Robot
from neuromod_development.encoding import Embryo, Scheme
from neuromod_development.front_end import FrontEnd
from neuromod_evolution.developing import DevelopingEngine
from neuromod_evolution.engine import Engine
from neuromod_evolution.experiment.sections import SECTIONS, Chosen
from neuromod_evolution.problem import Problem
from neuromod_evolution.progress import Progress
from neuromod_evolution.search import Search
from sim_world.task import Task

VERSION = 1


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
