"""`evolve` and `resume`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.live import LiveProgress
from neuromod.printing import amount, scores, show

if TYPE_CHECKING:
    from neuromod_evolution.runs import Run, Watcher


def evolve(
    experiment: str | Path,
    out: str | Path | None = None,
    seed: int | None = None,
    overrides: options.Overrides = (),
    workers: int | None = None,
    watcher: "Watcher | None" = None,
    scheduler: str | None = None,
) -> "Run":
    """Run an experiment into the folder `out`, by default a new one under `runs/`."""
    from neuromod_evolution.experiment import load_experiment, parse_overrides
    from neuromod_evolution.runs import start_run

    changes = dict(parse_overrides(overrides)) | ({} if seed is None else {"seed": seed})
    return start_run(load_experiment(experiment, changes), out, workers, watcher, scheduler)


def resume(
    folder: str | Path,
    workers: int | None = None,
    watcher: "Watcher | None" = None,
    scheduler: str | None = None,
) -> "Run":
    """Carry on with a run that was stopped. The result is that of an unbroken run."""
    from neuromod_evolution.runs import resume_run

    return resume_run(folder, workers, watcher, scheduler)


def evolve_command(
    experiment: options.Experiment,
    out: Annotated[Path | None, typer.Option(help="By default, a new folder in runs/.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="By default, the experiment's.")] = None,
    changes: options.Set = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Evolve a controller."""
    with LiveProgress() as watcher:
        run = evolve(experiment, out, seed, changes or (), workers, watcher, scheduler)
    _show_run(run, json)


def resume_command(
    folder: Annotated[Path, typer.Argument(help="The folder of a run.")],
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Carry on with a run that was stopped."""
    with LiveProgress() as watcher:
        run = resume(folder, workers, watcher, scheduler)
    _show_run(run, json)


def _show_run(run: "Run", as_json: bool) -> None:
    data = run.as_data()
    ending = "Reached the target in" if run.reached_target else "Ran"
    lines = [
        f"{ending} {run.generations:,} generations: {amount(run.steps)} steps "
        f"in {run.search_seconds:.1f} s.",
        scores(data["test"]),
        f"Champion: {run.champion}",
    ]
    if (elites := run.folder / "elites.csv").exists():
        lines.append(f"Others: {elites}; take one with: neuromod pick {run.folder} N --out FILE")
    show(data, "\n".join(lines), as_json)


def register(app: typer.Typer) -> None:
    app.command("evolve")(evolve_command)
    app.command("resume")(resume_command)


VERBS = {"evolve": evolve, "resume": resume}
