"""Write the report of a run or a controller."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.figure_files import save_figures
from neuromod_analysis.inspection.analysis import Analysis, analyze_surveyed, open_bank
from neuromod_analysis.inspection.answers import answers
from neuromod_analysis.inspection.survey import survey
from neuromod_analysis.page import write_page
from neuromod_analysis.picture import RED, TEAL, Figure
from neuromod_analysis.reporting import evidence
from neuromod_analysis.reporting.evidence import Episode, Physics
from neuromod_analysis.reporting.findings import findings
from neuromod_analysis.reporting.learning import learning_curves, read_history
from neuromod_analysis.reporting.meanwhile import meanwhile
from neuromod_analysis.reporting.replay import Replay, replay
from neuromod_analysis.reporting.subject import Subject
from neuromod_analysis.reporting.world import WorldPicture, framing
from neuromod_analysis.trace_files import check_trace_path, save_traces
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, to_yaml
from neuromod_core.wording import number
from neuromod_evolution.evaluation import Evaluation
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.recording import Recorder

_PATH_SIZE = 240, 180


@dataclass
class Report:
    """All that the page shows. What does not apply is left empty, and `notes` say why."""

    path: Path
    history: dict[str, Array] = field(default_factory=dict)
    learning: list[Figure] = field(default_factory=list)
    analysis: Analysis | None = None
    findings: dict[str, list[Figure]] = field(default_factory=dict)
    test: Evaluation | None = None
    physics: Physics = field(default_factory=Physics)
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
    is_shaped = False
    try:
        experiment = experiment_of(controller, source)
    except InputError as error:
        report.notes.append(f"No episodes could be run. {error}")
    else:
        is_shaped = "shaped" in experiment.outcome_shapes()
        _investigate(report, subject, experiment, workers, test)
    if report.history:
        report.learning = learning_curves(report.history, is_shaped)
    write_page(
        report.path,
        "report.html",
        subject=subject,
        report=report,
        answers=answers(report.analysis) if report.analysis else {},
        test=report.test and report.test.as_data(),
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
    experiment = experiment_of(subject.controller, subject.source)
    with Recorder(experiment, subject.controller) as recorder:
        save_traces((recorder.record(one.seed, one.steps) for one in report.episodes), path)


def _investigate(
    report: Report,
    subject: Subject,
    experiment: Experiment,
    workers: int | None,
    test: Evaluation | None,
) -> None:
    controller, effort = subject.controller, evidence.effort_for(experiment)
    with open_bank(experiment, controller) as bank:
        seen = survey(bank, effort)
        is_scored = test is not None and test.engine == experiment.engine.kind.name
        report.test = test if is_scored else evidence.scored(experiment, controller, seen, workers)
        episodes = evidence.episodes_of(report.test)
        report.episodes = evidence.for_replays(episodes)
        judge = partial(evidence.in_pybullet, controller, subject.source, episodes, report.episodes)
        has_body = controller.interface.drive is not None
        with meanwhile(judge if has_body else Physics, workers if has_body else 1) as physics:
            report.analysis = analyze_surveyed(bank, seen, effort, workers=workers)
            report.findings = findings(report.analysis)
            with Recorder(experiment, controller) as recorder:
                planar = [evidence.record_replay(recorder, one) for one in report.episodes]
                if has_body and report.test:
                    report.paths = [_path(recorder, one) for one in evidence.for_paths(episodes)]
            report.physics = physics()
    for position, (episode, recording) in enumerate(zip(report.episodes, planar, strict=True), 1):
        bodies = {"Planar": recording}
        if episode in report.physics.replays:
            bodies["PyBullet"] = replace(recording, **report.physics.replays[episode])
        name = f"replay-{position}"
        report.replays.append(replay(name, episode.label, bodies, controller.interface))


def _path(recorder: Recorder, episode: Episode) -> Figure:
    """Draw a whole episode, with the robot and the markers as they were at its end."""
    recording = recorder.record(episode.seed, 1, evidence.PATH_STEPS)
    steps, colour = len(recording.events), TEAL if episode.succeeded else RED
    end = [recording.frames[-1]._replace(step=steps, markers=recorder.simulation.markers())]
    world = WorldPicture(recording, framing([recording], *_PATH_SIZE), *_PATH_SIZE)
    world.draw_markers(end)
    world.draw_path(colour)
    world.draw_robot(end, colour, rays=False)
    caption = f"Fitness {number(episode.fitness)} in {episode.steps:,} steps"
    caption += f", of which {steps:,} are shown" if recording.cut_short else ""
    return Figure(f"path-{episode.number}", episode.label, world, caption)
