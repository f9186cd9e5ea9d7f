"""`analyze` and `report`."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import show

if TYPE_CHECKING:
    from neuromod_analysis.reporting.analysis_page import Explanation
    from neuromod_analysis.reporting.report import Report

Out = Annotated[
    Path | None, typer.Option(help="The page. By default, in the run's folder or else this one.")
]
Figures = Annotated[
    Path | None, typer.Option(help="Also save every figure as SVG and PDF, in this new folder.")
]


def analyze(
    controller: str | Path,
    out: str | Path | None = None,
    *,
    effort: float = 1,
    episodes: int | None = None,
    seed: int = 0,
    hold: Mapping[str, float] | list[str] | None = None,
    overrides: options.Overrides = (),
    figures: str | Path | None = None,
    workers: int | None = None,
) -> "Explanation":
    """Find out why a controller works, and write a page with the answers and their pictures."""
    from neuromod_analysis.reporting.analysis_page import write_analysis

    return write_analysis(
        controller, out, effort=effort, episodes=episodes, seed=seed, hold=hold or {},
        overrides=overrides, figures=figures, workers=workers,
    )  # fmt: skip


def report(
    folder: str | Path,
    out: str | Path | None = None,
    *,
    figures: str | Path | None = None,
    traces: str | Path | None = None,
    workers: int | None = None,
) -> "Report":
    """Write the report of a run, or of a controller file or shipped champion."""
    from neuromod_analysis.reporting.report import write_report

    return write_report(folder, out, figures=figures, traces=traces, workers=workers)


def analyze_command(
    controller: options.Controller,
    out: Out = None,
    effort: Annotated[
        float, typer.Option(help="Allow so many times the usual work, for long episodes.")
    ] = 1,
    episodes: Annotated[
        int | None,
        typer.Option(help="Try every lesion on so many. By default, what the effort allows."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Which set of test episodes to use.")] = 0,
    hold: Annotated[
        list[str] | None,
        typer.Option(metavar="INPUT=VALUE", help="List the equilibria with this input held."),
    ] = None,
    changes: options.Set = None,
    figures: Figures = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Say why a controller works: lesions, modulation, memory and attractors."""
    explanation = analyze(
        controller, out, effort=effort, episodes=episodes, seed=seed, hold=hold,
        overrides=changes or (), figures=figures, workers=workers,
    )  # fmt: skip
    paragraphs = [
        f"{question}\n{textwrap.indent(textwrap.fill(answer, 96, break_on_hyphens=False), '  ')}"
        for question, answer in explanation.answers.items()
    ]
    if hold:
        paragraphs += [textwrap.indent(line, "    ") for line in explanation.equilibria()]
    show(explanation.as_data(), "\n".join([*paragraphs, f"Pictures: {explanation.path}"]), json)


def report_command(
    folder: Annotated[
        str, typer.Argument(help="The folder of a run, a controller file or a shipped champion.")
    ],
    out: Out = None,
    figures: Figures = None,
    traces: Annotated[
        Path | None, typer.Option(help="Also save the replayed episodes, as FILE.csv or FILE.npz.")
    ] = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Write one self-contained page about a run: verdict, replay, curves and analysis."""
    path = report(folder, out, figures=figures, traces=traces, workers=workers).path
    written = {"report": path, "figures": figures, "traces": traces}
    show(written, "\n".join(f"{k.title()}: {v}" for k, v in written.items() if v), json)


def register(app: typer.Typer) -> None:
    app.command("analyze")(analyze_command)
    app.command("report")(report_command)


VERBS = {"analyze": analyze, "report": report}
