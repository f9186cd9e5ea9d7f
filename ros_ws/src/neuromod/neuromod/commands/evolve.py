"""`evolve` and `resume`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.live import LiveProgress
from neuromod.printing import amount, scores, show
from neuromod_core.wording import counted

if TYPE_CHECKING:
    from neuromod_evolution.runs import Run, Watcher

Report = Annotated[
    bool, typer.Option(help="End by writing report.html, which takes a second or two.")
]


def evolve(
    experiment: str | Path,
    out: str | Path | None = None,
    seed: int | None = None,
    overrides: options.Overrides = (),
    workers: int | None = None,
    watcher: "Watcher | None" = None,
    scheduler: str | None = None,
    report: bool = True,
) -> "Run":
    """Run an experiment into the folder `out`, by default a new one under `runs/`."""
    from neuromod_evolution.experiment import load_experiment, parse_overrides
    from neuromod_evolution.runs import start_run

    changes = dict(parse_overrides(overrides)) | ({} if seed is None else {"seed": seed})
    run = start_run(load_experiment(experiment, changes), out, workers, watcher, scheduler)
    return _reported(run, workers) if report else run


def resume(
    folder: str | Path,
    workers: int | None = None,
    watcher: "Watcher | None" = None,
    scheduler: str | None = None,
    report: bool = True,
) -> "Run":
    """Carry on with a run that was stopped. The result is that of an unbroken run."""
    from neuromod_evolution.runs import resume_run

    run = resume_run(folder, workers, watcher, scheduler)
    return _reported(run, workers) if report else run


def _reported(run: "Run", workers: int | None) -> "Run":
    """Write the run's report. The run is safe on disk by now, so nothing here may fail it."""
    if os.environ.get("NEUROMOD_NO_REPORT"):
        return run
    try:
        from neuromod_analysis.reporting.report import write_report

        return replace(run, report=write_report(run.folder, workers=workers, test=run.test).path)
    except (Exception, KeyboardInterrupt) as error:
        reason = " ".join(str(error).split()) or type(error).__name__
        advice = f"try again with: neuromod report {run.folder}"
        print(
            f"neuromod: the run is saved, but not its report ({reason}); {advice}", file=sys.stderr
        )
        return run


def evolve_command(
    experiment: options.Experiment,
    out: Annotated[Path | None, typer.Option(help="By default, a new folder in runs/.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="By default, the experiment's.")] = None,
    changes: options.Set = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    report: Report = True,
    json: options.Json = False,
) -> None:
    """Evolve a controller."""
    with LiveProgress() as watcher:
        run = evolve(
            experiment, out, seed, changes or (), workers, watcher, scheduler, report=False
        )
    _show_run(_reported(run, workers) if report else run, json)


def resume_command(
    folder: Annotated[Path, typer.Argument(help="The folder of a run.")],
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    report: Report = True,
    json: options.Json = False,
) -> None:
    """Carry on with a run that was stopped."""
    with LiveProgress() as watcher:
        run = resume(folder, workers, watcher, scheduler, report=False)
    _show_run(_reported(run, workers) if report else run, json)


def _show_run(run: "Run", as_json: bool) -> None:
    data = run.as_data()
    ending = "Reached the target in" if run.reached_target else "Ran"
    lines = [
        f"{ending} {counted(run.generations, 'generation')}: {amount(run.steps)} steps "
        f"in {run.search_seconds:.1f} s.",
        scores(data["test"]),
        f"Champion: {run.champion}",
    ]
    if run.report:
        lines.append(f"Report: {run.report}")
    if (elites := run.folder / "elites.csv").exists():
        lines.append(f"Others: {elites}; take one with: neuromod pick {run.folder} N --out FILE")
    show(data, "\n".join(lines), as_json)


def register(app: typer.Typer) -> None:
    app.command("evolve")(evolve_command)
    app.command("resume")(resume_command)


VERBS = {"evolve": evolve, "resume": resume}
