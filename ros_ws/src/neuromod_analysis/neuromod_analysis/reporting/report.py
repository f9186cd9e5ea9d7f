"""Write the report of a run or a controller."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from neuromod_analysis.figure_files import save_figures
from neuromod_analysis.inspection.analysis import Analysis, analyze_in
from neuromod_analysis.inspection.answers import answers
from neuromod_analysis.inspection.survey import QUICK, TooLong
from neuromod_analysis.page import number, write_page
from neuromod_analysis.picture import RED, TEAL, Figure
from neuromod_analysis.reporting import evidence
from neuromod_analysis.reporting.evidence import Episode, Physics
from neuromod_analysis.reporting.findings import findings
from neuromod_analysis.reporting.learning import learning_curves, read_history
from neuromod_analysis.reporting.replay import Replay, replay
from neuromod_analysis.reporting.subject import Subject
from neuromod_analysis.reporting.world import WorldPicture, framing
from neuromod_analysis.trace_files import check_trace_path, save_traces
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, to_yaml
from neuromod_evolution.evaluation import Evaluation
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.recording import Recorder, Recording

_PATH_WIDTH, _PATH_HEIGHT = 240, 180


@dataclass
class Report:
    """All that the page shows. What does not apply is left empty, and `notes` say why."""

    path: Path
    history: Any = None
    learning: list[Figure] = field(default_factory=list)
    analysis: Analysis | None = None
    findings: dict[str, list[Figure]] = field(default_factory=dict)
    test: Evaluation | None = None
    physics: Physics = field(default_factory=lambda: Physics({}, []))
    paths: list[Figure] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)  # those replayed
    notes: list[str] = field(default_factory=list)

    def figures(self) -> list[Figure]:
        replayed = [figure for one in self.replays for figure in one.worlds + one.views]
        found = [figure for figures in self.findings.values() for figure in figures]
        return self.learning + self.paths + replayed + found


def write_report(
    source: str | Path,
    out: str | Path | None = None,
    *,
    figures: str | Path | None = None,
    traces: str | Path | None = None,
    workers: int | None = None,
    test: Evaluation | None = None,
) -> Report:
    """Write the report of a run folder, a controller file or a shipped champion.

    `figures` is a new folder for them as SVG and PDF, and `traces` a new .csv or .npz file for the
    replayed episodes. `test` saves scoring the champion again, if a run has just done so.
    """
    subject = Subject.load(source)
    report, controller = Report(subject.page("report", out)), subject.controller
    if figures is not None:
        check_is_new(Path(figures))
    if traces is not None:
        check_trace_path(Path(traces))
    if subject.run and subject.run.history_file.exists():
        report.history = read_history(subject.run.history_file)
        report.learning = learning_curves(report.history)
    try:
        experiment = experiment_of(controller, source)
    except InputError as error:
        report.notes.append(f"No episodes could be run on the planar engine. {error}")
    else:
        _investigate(report, subject, experiment, workers, test)
    write_page(
        report.path,
        "report.html",
        subject=subject,
        report=report,
        answers=answers(report.analysis) if report.analysis else {},
        test=report.test and report.test.as_data(),
        physical=_physical_scores(report.physics.pairs),
        experiment=to_yaml(controller.experiment),
    )
    if figures is not None:
        save_figures(report.figures(), Path(figures))
    if traces is not None:
        _save_traces(report, subject, Path(traces))
    return report


def _save_traces(report: Report, subject: Subject, path: Path) -> None:
    """Record the replayed episodes again, this time with every step."""
    if not report.episodes:
        raise InputError(f"--traces: there are none to save. {' '.join(report.notes)}")
    with Recorder(
        experiment_of(subject.controller, subject.source), subject.controller
    ) as recorder:
        save_traces((recorder.record(one.seed, one.steps) for one in report.episodes), path)


def _investigate(
    report: Report,
    subject: Subject,
    experiment: Experiment,
    workers: int | None,
    test: Evaluation | None,
) -> None:
    controller = subject.controller
    report.test = test if test and test.engine == "planar" else None
    try:
        report.analysis = analyze_in(experiment, controller, QUICK, workers=workers)
        report.findings = findings(report.analysis)
        report.test = report.test or evidence.planar_test(
            experiment, controller, report.analysis, workers
        )
    except TooLong:
        report.notes.append("Episodes are too long to analyse here; neuromod analyze does more.")
    if report.test is None:
        return
    episodes = evidence.episodes_of(report.test)
    report.episodes = evidence.for_replays(episodes)
    if controller.interface.drive:
        report.physics = evidence.in_pybullet(controller, subject.source, episodes, report.episodes)
    with Recorder(experiment, controller) as recorder:
        for position, episode in enumerate(report.episodes, 1):
            bodies = {"Planar": evidence.record_replay(recorder, episode)}
            if episode in report.physics.replays:
                bodies["PyBullet"] = report.physics.replays[episode]
            report.replays.append(
                replay(f"replay-{position}", episode.label, bodies, controller.interface)
            )
        if controller.interface.drive:
            shown = evidence.for_paths(episodes)
            report.paths = [
                _path(one, recorder.record(one.seed, 8, evidence.PATH_STEPS)) for one in shown
            ]


def _path(episode: Episode, recording: Recording) -> Figure:
    view, colour = (
        framing([recording], _PATH_WIDTH, _PATH_HEIGHT),
        TEAL if episode.succeeded else RED,
    )
    world = WorldPicture(recording, view, _PATH_WIDTH, _PATH_HEIGHT)
    last = recording.frames[-1]._replace(step=len(recording.events))
    world.draw_markers([last])
    world.draw_path(colour)
    world.draw_robot([last], colour, rays=False)
    caption = f"Fitness {number(episode.fitness)} in {episode.steps:,} steps"
    return Figure(f"path-{episode.number}", episode.label, world, caption)


def _physical_scores(pairs: Iterable[tuple[Episode, Recording]]) -> dict[str, Any] | None:
    rows = [
        (own.outcomes["success"], own.outcomes["fitness"], planar.succeeded, planar.fitness)
        for planar, own in pairs
    ]
    if not rows:
        return None
    names = ("success", "fitness", "planar_success", "planar_fitness")
    return dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True), episodes=len(rows))
