"""Analyse a controller, and write the page with the answers and their pictures."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neuromod_analysis.figure_files import save_figures
from neuromod_analysis.inspection.analysis import Analysis, analyze_in
from neuromod_analysis.inspection.answers import answers
from neuromod_analysis.inspection.survey import THOROUGH
from neuromod_analysis.page import write_page
from neuromod_analysis.reporting.findings import findings
from neuromod_analysis.reporting.subject import Subject
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new
from neuromod_evolution.experiment import Overrides
from neuromod_evolution.pairing import experiment_of

MOST_EPISODES, MOST_EFFORT = 100_000, 10_000


@dataclass(frozen=True)
class Explanation:
    path: Path
    answers: dict[str, str]
    analysis: Analysis

    def as_data(self) -> dict[str, Any]:
        return {"page": str(self.path), "answers": self.answers, **self.analysis.as_data()}

    def equilibria(self) -> list[str]:
        """Return a line for each equilibrium that was found."""
        return [
            f"{one.kind}, multiplier {abs(one.eigenvalues[0]):.3g}"
            + (f", period {one.period:.3g}" if one.period else "")
            + f", at {' '.join(f'{level:.3f}' for level in one.state)}"
            for one in self.analysis.attractors.equilibria
        ]


def write_analysis(
    source: str | Path,
    out: str | Path | None = None,
    *,
    effort: float = 1,
    episodes: int | None = None,
    seed: int = 0,
    hold: Mapping[str, float] | Iterable[str] = (),
    overrides: Overrides = (),
    figures: str | Path | None = None,
    workers: int | None = None,
) -> Explanation:
    """`hold` maps inputs to the values under which equilibria are sought, or lists "NAME=VALUE"."""
    if episodes is not None and not 2 <= episodes <= MOST_EPISODES:
        raise InputError(f"--episodes: should be from 2 to {MOST_EPISODES:,}, got {episodes}")
    if not 0 < effort <= MOST_EFFORT:
        raise InputError(f"--effort: should be above 0 and at most {MOST_EFFORT:,}, got {effort}")
    held = dict(hold) if isinstance(hold, Mapping) else dict(map(_held_input, hold))
    subject = Subject.load(source)
    path, experiment = (
        subject.page("analysis", out),
        experiment_of(subject.controller, source, overrides),
    )
    if figures is not None:
        check_is_new(Path(figures))
    analysis = analyze_in(
        experiment,
        subject.controller,
        THOROUGH._replace(work=effort * THOROUGH.work),
        seed=seed,
        episodes=episodes,
        hold=held,
        workers=workers,
    )
    words, pictures = answers(analysis), findings(analysis)
    write_page(path, "analysis.html", subject=subject, answers=words, findings=pictures)
    if figures is not None:
        save_figures((one for own in pictures.values() for one in own), Path(figures))
    return Explanation(path, words, analysis)


def _held_input(text: str) -> tuple[str, float]:
    name, _, level = text.rpartition("=")
    try:
        if name.strip() and math.isfinite(float(level)):
            return name.strip(), float(level)
    except ValueError:
        pass
    raise InputError(f"--hold {text}: write it as INPUT=NUMBER, such as light_left=1")
