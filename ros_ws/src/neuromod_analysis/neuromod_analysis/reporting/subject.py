"""The controller that a page is about."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neuromod_analysis.page import check_page_path
from neuromod_controller.controller import CHAMPIONS, Controller, load_controller
from neuromod_core.errors import InputError
from neuromod_evolution.experiment import EXPERIMENTS
from neuromod_evolution.run_folder import RunFolder


@dataclass(frozen=True)
class Subject:
    """A controller as the user named it, and the folder of its run if it has one."""

    source: str | Path
    name: str
    controller: Controller
    run: RunFolder | None

    @classmethod
    def load(cls, source: str | Path) -> "Subject":
        path = Path(source).expanduser()
        if (
            os.path.isdir(path)
            and not (path / "champion.json").exists()
            and str(source) not in CHAMPIONS.names()
        ):
            raise InputError(f"{source}: holds no champion.json; give the folder of a run")
        controller = load_controller(source)
        run = RunFolder(path.parent if path.name == "champion.json" else path)
        if os.path.isfile(run.champion_file) and run.experiment_file.is_file():
            return cls(source, run.path.resolve().name, controller, run)
        return cls(source, path.stem, controller, None)

    def page(self, kind: str, out: str | Path | None) -> Path:
        """Return where a page goes: to `out`, into the run's folder, or into the present one."""
        usual = self.run.path / f"{kind}.html" if self.run else Path(f"{self.name}-{kind}.html")
        path = usual if out is None else Path(out).expanduser()
        check_page_path(path)
        return path

    @property
    def description(self) -> str:
        model = self.controller.blueprint.model.name
        task = self.controller.experiment.get("task", {}).get("name")
        robot = f", on {self.controller.interface.robot.name}" * bool(
            self.controller.interface.drive
        )
        return f"{model} controller for {task}{robot}"

    @property
    def engine(self) -> str:
        return str(self.controller.experiment.get("engine", {}).get("name", "planar"))

    @property
    def own_test(self) -> Any:
        """Return the scores with which its run ended, on the run's engine, if it did end."""
        return self.controller.origin.get("test")

    def commands(self) -> str:
        """Return the commands that repeat the run, and those that go on from it."""
        own = shlex.quote(str(self.source))
        if self.run:
            repeat = shlex.quote(str(self.run.experiment_file))
        elif self.source in CHAMPIONS.names() and self.name in EXPERIMENTS.names():
            repeat = f"{self.name} --seed {int(self.controller.experiment.get('seed', 0))}"
        else:
            repeat = "experiment.yaml  # saved from below"
        engine = " --engine pybullet" * bool(self.controller.interface.drive)
        lines = [f"evolve {repeat}", f"evaluate {own}{engine}", f"analyze {own}"]
        return "\n".join(f"neuromod {line}" for line in lines)
