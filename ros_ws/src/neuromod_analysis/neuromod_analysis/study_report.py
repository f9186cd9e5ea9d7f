"""A study's answer for people: sentences, tables and one page, beside its CSV files."""

import json
import math
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from neuromod_analysis import charts
from neuromod_analysis.page import check_page_path, percent, write_page
from neuromod_analysis.picture import MUTED, TEAL, Figure
from neuromod_core.errors import InputError
from neuromod_core.files import write_atomically
from neuromod_core.wording import counted, number
from neuromod_evolution.comparison import Comparison
from neuromod_evolution.results import Result, times_to_solution
from neuromod_evolution.statistics import Estimate
from neuromod_evolution.study import VERSION, Arm
from neuromod_evolution.tables import write_table

PAGE, MARKER = "report.html", "study.json"
TABLES = ("runs", "curves", "arms", "comparisons")
_CURVE_POINTS = 200
Rows = list[list[str]]  # the header first


def check_study_folder(folder: Path) -> None:
    """Raise InputError if writing the report here would replace anything but an earlier one."""
    if (folder / MARKER).is_file() and b'"neuromod-study"' in (folder / MARKER).read_bytes()[:99]:
        return check_page_path(folder / PAGE)
    for name in (PAGE, MARKER, "champion.json", *(f"{table}.csv" for table in TABLES)):
        if os.path.lexists(folder / name):
            raise InputError(f"{folder}: holds {name}, and is no study's; choose another --out")
    return None


def write_study_report(comparison: Comparison) -> None:
    folder = comparison.folder
    write_atomically(folder / MARKER, json.dumps({"format": "neuromod-study", "version": VERSION}))
    for name, rows in comparison.tables().items():
        write_table(folder / f"{name}.csv", rows)
    sections = [
        {
            "title": condition,
            "verdict": verdict(comparison, condition),
            "arms": arm_rows(comparison, condition),
            "contrasts": contrast_rows(comparison, condition),
            "figures": _figures(comparison, condition, f"{place}-"),
        }
        for place, condition in enumerate(comparison.conditions, 1)
    ]
    write_page(
        folder / PAGE,
        "study.html",
        study=comparison.study,
        sections=sections,
        method=method(comparison),
    )


def verdict(comparison: Comparison, condition: str) -> str:
    """Say which arms beat which."""
    beaten: dict[str, list[str]] = {}
    own = [one for one in comparison.contrasts if one.condition == condition]
    for one in own:
        if one.significant:
            beaten.setdefault(one.arm, []).append(one.rival)
    if not own:
        return "There is one arm, and so nothing to test."
    if not beaten:
        return "No difference is clear. That does not show that there is none: more seeds may tell."
    verb = "is faster than" if comparison.is_timed else "beats"
    wins = sorted(beaten.items(), key=lambda win: -len(win[1]))
    rest = "" if all(one.significant for one in own) else " No other difference is clear."
    return "; ".join(f"{arm} {verb} {' and '.join(rivals)}" for arm, rivals in wins) + f".{rest}"


def method(comparison: Comparison) -> str:
    settings = comparison.study.settings
    test = (
        "Log-rank tests on steps to solution, with unsolved runs censored,"
        if comparison.is_timed
        else f"Mann-Whitney tests on {settings.measure},"
    )
    runs = len(settings.seeds)
    intervals = ", with 95% intervals" if runs >= 6 else "; their intervals need six"
    return (
        f"Medians of {counted(runs, 'run')}, each scored on unseen episodes{intervals}. "
        f"{test} two-sided and Holm-corrected at {percent(settings.level)}."
    )


def arm_rows(comparison: Comparison, condition: str) -> Rows:
    measure, rows = comparison.study.settings.measure, []
    for one in comparison.summaries:
        if one.condition != condition:
            continue
        row = {"arm": one.arm, "steps": _steps(one.steps), "fitness": _range(one.fitness, number)}
        row["success"] = _range(one.success, percent)
        if not comparison.is_timed and measure not in ("fitness", "success"):
            row[f"tested {measure}"] = _range(one.measure, number)
        if one.solved and one.steps_to_solution:
            row["solved"] = f"{round(one.solved.value * one.runs)} of {one.runs}"
            row["steps to solution"] = _range(one.steps_to_solution, _steps)
        rows.append(row)
    header = list({key: None for row in rows for key in row})
    return [header, *([row.get(key, "–") for key in header] for row in rows)]


def contrast_rows(comparison: Comparison, condition: str) -> Rows:
    effect = "times as fast" if comparison.is_timed else "difference"
    rows = [
        [
            f"{one.arm} {'>' if one.significant else 'vs'} {one.rival}",
            f"{one.superiority:.2f}",
            _range(one.effect, _ratio if comparison.is_timed else number),
            f"{one.p_holm:.2g}",
        ]
        for one in comparison.contrasts
        if one.condition == condition
    ]
    return [["comparison", "chance of winning", effect, "corrected p"], *rows] if rows else []


def _range(estimate: Estimate, show: Callable[[float], str]) -> str:
    value, low, high = estimate
    return show(value) if math.isinf(low) else f"{show(value)} ({show(low)} to {show(high)})"


def _steps(count: float) -> str:
    if math.isinf(count):
        return "unsolved"
    return f"{float(f'{count / 1e6:.3g}'):,g} M" if count >= 1e6 else f"{count:,.0f}"


def _ratio(ratio: float) -> str:
    return f"{ratio:.2f}" if 0 < ratio < math.inf else "unknown"


def _figures(comparison: Comparison, condition: str, prefix: str) -> list[Figure]:
    arms, measure = comparison.conditions[condition], comparison.study.settings.measure
    runs = {arm.name: comparison.results[arm.label] for arm in arms}
    last = max(run.spent["steps"] for own in runs.values() for run in own)
    steps = np.linspace(0, last, _CURVE_POINTS)
    figures = [
        Figure(
            f"{prefix}{name}",
            f"The champion's {name}",
            charts.curves(
                [_learning(label, own, steps, column) for label, own in runs.items()],
                "robot steps",
                name,
                percent=name == "success",
            ),
            "On validation episodes: the median run, and the middle half of the runs.",
        )
        for column, name in enumerate(("fitness", "success"), 1)
    ]
    if solving := [_solving(arm, runs[arm.name], steps) for arm in arms if _has_target(arm)]:
        picture = charts.curves(solving, "robot steps", "runs solved", percent=True)
        figures.append(
            Figure(f"{prefix}solved", "Time to solution", picture, "Runs at the target.")
        )
    shown = "fitness" if comparison.is_timed else measure
    samples = {label: [run.test[shown] for run in own] for label, own in runs.items()}
    picture = charts.columns(samples, shown, percent=shown == "success")
    caption = "One dot is one run's champion on unseen episodes; the bar is the median."
    figures.append(Figure(f"{prefix}runs", "Every run", picture, caption))
    if effects := [
        charts.Estimate(f"{c.arm} vs {c.rival}", *c.superiority, TEAL if c.significant else MUTED)
        for c in comparison.contrasts
        if c.condition == condition
    ]:
        picture = charts.intervals(effects, "chance that the first wins", 0.5, percent=True)
        caption = (
            "With 95% intervals, uncorrected. Grey differences are not clear after correction."
        )
        figures.append(Figure(f"{prefix}effects", "Effect sizes", picture, caption))
    return figures


def _has_target(arm: Arm) -> bool:
    return bool(arm.experiment.search.settings.has_target)


def _learning(label: str, runs: list[Result], steps: np.ndarray, column: int) -> charts.Series:
    """A run that has ended keeps its last champion. The curve begins once all runs have one."""
    heights = []
    for run in runs:
        curve = np.reshape(run.curve, (-1, 3))
        heights.append(
            np.append(np.nan, curve[:, column])[curve[:, 0].searchsorted(steps, "right")]
        )
    return charts.Series(label, steps, *np.quantile(heights, [0.5, 0.25, 0.75], axis=0))


def _solving(arm: Arm, runs: list[Result], steps: np.ndarray) -> charts.Series:
    times = times_to_solution(runs).or_never()
    return charts.Series(arm.name, steps, (times <= steps[:, None]).mean(axis=1))
