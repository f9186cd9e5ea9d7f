"""Carry out a run in a folder, from its start or from its checkpoint."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_evolution.checking import rehearse
from neuromod_evolution.elites import write_elites
from neuromod_evolution.evaluation import Evaluation, evaluate_in
from neuromod_evolution.evolution import Evolution
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.idleness import idleness
from neuromod_evolution.parcel import fingerprint
from neuromod_evolution.run_folder import RunFolder

CHECKPOINT_SECONDS = 2
HABIT_SECONDS = 4  # of search, after which the champion should at least be going somewhere
Watcher = Callable[[Evolution], None]  # called after every generation, and within slow ones


@dataclass(frozen=True)
class Run:
    """A finished run. `test` is the champion on episodes that the search never saw."""

    folder: Path
    champion: Path
    controller: Controller
    generations: int
    steps: int
    search_seconds: float
    reached_target: bool
    test: Evaluation
    report: Path | None = None

    def as_data(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "champion": str(self.champion),
            "report": self.report and str(self.report),
            "generations": self.generations,
            "steps": self.steps,
            "search_seconds": self.search_seconds,
            "reached_target": self.reached_target,
            "test": self.test.as_data(),
        }


def start_run(
    experiment: Experiment,
    out: str | Path | None = None,
    workers: int | None = None,
    watcher: Watcher | None = None,
    scheduler: str | None = None,
) -> Run:
    """Evolve into the folder `out`, by default a new one under `runs/`."""
    rehearse(experiment)
    with Evolution(experiment, None, workers, scheduler) as evolution:
        folder = RunFolder.unused(experiment.name) if out is None else RunFolder(out)
        with folder.created(experiment):
            return _carry_out(evolution, folder, watcher)


def resume_run(
    path: str | Path,
    workers: int | None = None,
    watcher: Watcher | None = None,
    scheduler: str | None = None,
) -> Run:
    """Carry on with a run, to the very result that it would have had unbroken."""
    folder = RunFolder(path)
    experiment = folder.experiment()
    with (
        folder.locked(),
        Evolution(experiment, folder.progress(experiment), workers, scheduler) as evolution,
    ):
        return _carry_out(evolution, folder, watcher)


def _hold_to_its_files(evolution: Evolution, folder: RunFolder) -> None:
    experiment, progress = evolution.experiment, evolution.progress
    digest = sha256(fingerprint(experiment)).hexdigest()
    if progress.files_digest not in ("", digest):
        names = dict.fromkeys(plugin.path.name for plugin in experiment.plugins())
        suspects = " or ".join([*names, *(["a map"] if experiment.files() else [])])
        raise InputError(
            f"{folder.path}: {suspects} has changed since the run began; change it back, "
            f"or begin a new run from this one with --set start={folder.path}"
        )
    progress.files_digest = digest


def _carry_out(evolution: Evolution, folder: RunFolder, watcher: Watcher | None) -> Run:
    experiment, progress = evolution.experiment, evolution.progress
    _hold_to_its_files(evolution, folder)
    saved_at, saved_champion = time.monotonic(), None
    habit_is_known = watcher is None
    try:
        for _ in evolution.advance():
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                folder.save(experiment, progress)
                if progress.champion and progress.champion is not saved_champion:
                    evolution.champion().save(folder.champion_file)
                saved_at, saved_champion = time.monotonic(), progress.champion
            if not habit_is_known and progress.champion and progress.seconds > HABIT_SECONDS:
                with evolution.engine.setting_up():  # it is nearly all compiling
                    evolution.warnings += idleness(evolution.stage, evolution.champion())
                habit_is_known = True
            if watcher:
                watcher(evolution)
        folder.save(experiment, progress)
        champion = evolution.champion()
        champion.save(folder.champion_file)
        write_elites(evolution, folder)
        evolution.engine.close()
        test = evaluate_in(experiment, champion, workers=evolution.engine.workers)
        scores = {"episodes": test.episodes, "fitness": test.fitness, "success": test.success}
        champion = replace(champion, origin=champion.origin | {"test": scores})
        champion.save(folder.champion_file)
    except BaseException as trouble:
        trouble.add_note(f"carry on with: neuromod resume {folder.path}")
        raise
    return Run(
        folder.path,
        folder.champion_file,
        champion,
        progress.generations,
        progress.steps,
        progress.seconds,
        evolution.reached_target,
        test,
    )
