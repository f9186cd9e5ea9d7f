"""The controller that a page is about."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from neuromod_analysis.page import check_page_path
from neuromod_controller.controller import CHAMPIONS, Controller, load_controller
from neuromod_core.errors import InputError
from neuromod_core.settings import Settings, validate
from neuromod_evolution.experiment import EXPERIMENTS, load_experiment
from neuromod_evolution.run_folder import RunFolder


class Scores(Settings):
    """How a run's champion did at the end, on unseen episodes and on the run's own engine."""

    model_config = ConfigDict(allow_inf_nan=True)
    episodes: int
    fitness: float
    success: float


@dataclass(frozen=True)
class Subject:
    """A controller as the user named it, and the folder of its run if it has one."""

    source: str | Path
    name: str
    controller: Controller
    run: RunFolder | None
    own_test: Scores | None

    @classmethod
    def load(cls, source: str | Path) -> "Subject":
        path = Path(source).expanduser()
        run = RunFolder(path.parent if path.name == "champion.json" else path)
        is_run = os.path.isfile(run.champion_file) and run.experiment_file.is_file()
        is_shipped = str(source).lower() in CHAMPIONS.names()
        if os.path.isdir(path) and not (is_shipped or run.champion_file.exists()):
            raise InputError(f"{source}: holds no champion.json; give the folder of a run")
        controller = load_controller(path)
        stored = controller.origin.get("test")
        scores = None if stored is None else validate(Scores, stored, source, "origin.test")
        name = run.path.resolve().name if is_run else path.stem
        return cls(source, name, controller, run if is_run else None, scores)

    def page(self, kind: str, out: str | Path | None) -> Path:
        """Return where a page goes: to `out`, into the run's folder, or into the present one."""
        usual = self.run.path / f"{kind}.html" if self.run else Path(f"{self.name}-{kind}.html")
        path = usual if out is None else Path(out).expanduser()
        check_page_path(path)
        return path

    def chosen(self, section: str) -> Any:
        """Return the name of its experiment's task or engine."""
        given = self.controller.experiment.get(section)
        return given.get("name") if isinstance(given, dict) else given

    @property
    def description(self) -> str:
        interface = self.controller.interface
        body = f", on {interface.robot.name}" if interface.drive else ""
        return f"{self.controller.blueprint.model.name} controller for {self.chosen('task')}{body}"

    def commands(self) -> str:
        """Return the command that repeats the run, and those that go on from it."""
        own = shlex.quote(str(self.source))
        engine = " --engine pybullet" if self.controller.interface.drive else ""
        lines = [f"evolve {self._recipe()}", f"evaluate {own}{engine}", f"analyze {own}"]
        return "\n".join(f"neuromod {line}" for line in lines)

    def _recipe(self) -> str:
        if self.run:
            return shlex.quote(str(self.run.experiment_file))
        stored = self.controller.experiment
        shipped = load_experiment(self.name).as_data() if self.name in EXPERIMENTS.names() else {}
        if isinstance(seed := stored.get("seed"), int) and shipped | {"seed": seed} == stored:
            return f"{self.name} --seed {seed}"
        return "experiment.yaml  # saved from below"
