"""`compare`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.live import LiveStudy, duration
from neuromod.printing import show, table

if TYPE_CHECKING:
    from neuromod_evolution.comparison import Comparison
    from neuromod_evolution.study import Study
    from neuromod_evolution.study_runs import Watcher


def compare(
    study: str | Path,
    out: str | Path | None = None,
    overrides: options.Overrides = (),
    workers: int | None = None,
    scheduler: str | None = None,
    watcher: "Watcher | None" = None,
) -> "Comparison":
    """Carry out the runs that the folder `out`, by default studies/NAME, lacks, and test them."""
    from neuromod_analysis.study_report import write_study_report
    from neuromod_evolution.comparison import Comparison
    from neuromod_evolution.study_runs import run_study

    loaded, folder = _located(study, out, overrides)
    try:
        results = run_study(loaded, folder, workers, scheduler, watcher)
    except BaseException as trouble:
        trouble.add_note("finished runs are kept, and the same command carries on")
        raise
    comparison = Comparison(loaded, results, folder)
    write_study_report(comparison)
    return comparison


def _located(
    study: str | Path, out: str | Path | None, overrides: options.Overrides
) -> tuple["Study", Path]:
    from neuromod_analysis.study_report import check_study_folder
    from neuromod_evolution.study import load_study

    loaded = load_study(study, overrides)
    folder = Path(out or Path("studies", loaded.name)).expanduser()
    check_study_folder(folder)
    return loaded, folder


def compare_command(
    study: Annotated[str, typer.Argument(help="A study file, or the name of a shipped one.")],
    out: Annotated[Path | None, typer.Option(help="By default, studies/NAME.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Such as seeds=5, or task.stem=2."),
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say how long it would take.")
    ] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Run each arm of a study on many seeds, and test which is better."""
    if estimate:
        from neuromod_evolution.study_runs import forecast

        status = forecast(*_located(study, out, changes or ()), workers, scheduler)
        text = f"{status.runs - status.done} runs to go: about {duration(status.seconds_left)}."
        return show(status._asdict(), text, json)
    with LiveStudy() as watcher:
        comparison = compare(study, out, changes or (), workers, scheduler, watcher)
    return show(comparison.as_data(), _text(comparison), json)


def _text(comparison: "Comparison") -> str:
    from neuromod_analysis.study_report import PAGE, arm_rows, contrast_rows, method, verdict

    paragraphs = []
    for condition in comparison.conditions:
        heading = ": ".join(filter(None, (condition, verdict(comparison, condition))))
        tables = (arm_rows(comparison, condition), contrast_rows(comparison, condition))
        paragraphs += [textwrap.fill(heading, 100), *(table(rows) for rows in tables if rows)]
    closing = f"{textwrap.fill(method(comparison), 100)}\nReport: {comparison.folder / PAGE}"
    return "\n\n".join([*paragraphs, closing])


def register(app: typer.Typer) -> None:
    app.command("compare")(compare_command)


VERBS = {"compare": compare}
