"""Run the episodes that a report shows, within a fixed amount of work."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from neuromod_analysis.drawing import view_of
from neuromod_analysis.inspection.survey import QUICK, Effort, Survey
from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_core.lanes.random import BALANCE
from neuromod_evolution.evaluation import Evaluation, evaluate_in
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.recording import Recorder, Recording
from neuromod_evolution.seeds import Purpose, episode_seeds
from sim_world.outlines import solids
from sim_world.task import Task

MOST_PATHS = MOST_PHYSICAL = 8
PATH_STEPS, REPLAY_STEPS = 12_000, 5000  # of all paths together, and of one replay
PHYSICS_STEPS = 2200  # with a few beams and a period of 0.1 s; fewer where a step costs more
_REPLAY_NUMBERS, _FEWEST_CHECKED, _PREPARED_EPISODES = 40_000, 3, 16


class Episode(NamedTuple):
    """A test episode, with its outcome on the planar engine if it has been run to its end."""

    number: int  # counted from 1
    seed: int
    succeeded: bool | None = None
    fitness: float = math.nan
    steps: int = REPLAY_STEPS

    @property
    def label(self) -> str:
        outcome = {True: "Success: episode", False: "Failure: episode", None: "Episode"}
        return f"{outcome[self.succeeded]} {self.number}"


class SpotCheck(NamedTuple):
    """The first few test episodes in PyBullet, and the same ones' mean fitness on planar."""

    episodes: int
    successes: int
    fitness: float
    planar_fitness: float


@dataclass(frozen=True)
class Physics:
    """What PyBullet showed. `absence` says why there is nothing, if so."""

    replays: dict[Episode, dict[str, Any]] = field(default_factory=dict)  # see `_own_parts`
    check: SpotCheck | None = None
    absence: str = ""


def effort_for(experiment: Experiment) -> Effort:
    """A task that has to prepare each episode's world, such as a map, gets few episodes."""
    prepares = experiment.task.kind.prepare is not Task.prepare
    return QUICK._replace(episodes=_PREPARED_EPISODES) if prepares else QUICK


def scored(
    experiment: Experiment, controller: Controller, survey: Survey, workers: int | None
) -> Evaluation | None:
    """Return the scores of as many test episodes as are affordable, if any are."""
    if not survey.is_whole:
        return None
    is_usual = effort_for(experiment) == QUICK
    most = experiment.engine.kind.usual_episodes if is_usual else _PREPARED_EPISODES
    affordable = int(QUICK.work / survey.work_per_episode) // BALANCE * BALANCE
    return evaluate_in(experiment, controller, min(max(affordable, BALANCE), most), workers=workers)


def episodes_of(test: Evaluation | None) -> list[Episode]:
    if test is None:
        return [Episode(1, int(episode_seeds(Purpose.TEST, 1, 0)[0]))]
    columns = (test.outcomes[name].tolist() for name in ("success", "fitness", "steps"))
    rows = enumerate(zip(test.seeds.tolist(), *columns, strict=True), 1)
    return [Episode(n, seed, bool(won), fit, int(steps)) for n, (seed, won, fit, steps) in rows]


def for_paths(episodes: list[Episode]) -> list[Episode]:
    """Return the worst failures, and then successes as they came, half of each if possible."""
    count = int(np.clip(PATH_STEPS // max(one.steps for one in episodes), 1, MOST_PATHS))
    failures = sorted((one for one in episodes if not one.succeeded), key=lambda one: one.fitness)
    successes = [one for one in episodes if one.succeeded]
    return (failures[: max((count + 1) // 2, count - len(successes))] + successes)[:count]


def for_replays(episodes: list[Episode]) -> list[Episode]:
    """Return the first success or else the best episode, and the worst."""
    ranked = sorted(episodes, key=lambda one: (one.succeeded, one.fitness))
    shown = next((one for one in episodes if one.succeeded), ranked[-1])
    return list(dict.fromkeys([shown, ranked[0]]))


def record_replay(
    recorder: Recorder, episode: Episode, most_steps: int = REPLAY_STEPS
) -> Recording:
    """Record as many frames as keep the page small."""
    numbers = sum(np.size(part) for part in recorder.agent.portrait() if part is not None)
    per_frame = min(numbers, 120) + 120 * bool(recorder.agent.model.interface.drive) + 20
    return recorder.record(episode.seed, _REPLAY_NUMBERS // per_frame, most_steps)


def _step_cost(recorder: Recorder, episode: Episode) -> float:
    """Estimate a PyBullet step's time, as a multiple of the cheapest. Clutter slows rays."""
    start = recorder.record(episode.seed, 1, 1)
    clutter = min(sum(map(len, solids(start.scene, view_of(start)))), 25)
    return start.task.period_s / 0.1 + len(start.beams) * clutter / 1000


def in_pybullet(
    controller: Controller, source: object, episodes: list[Episode], replayed: list[Episode]
) -> Physics:
    try:
        experiment = experiment_of(controller, source, engine="pybullet")
    except InputError as error:
        return Physics(absence=str(error).removeprefix(f"{source}: ").removeprefix("engine: "))
    with Recorder(experiment, controller) as recorder:
        left = max(int(PHYSICS_STEPS / _step_cost(recorder, episodes[0])), 1)
        replays: dict[Episode, Recording] = {}
        for episode in replayed:
            if not replays or episode.steps <= left:
                replays[episode] = record_replay(recorder, episode, left)
                left -= len(replays[episode].events)
        rows = []
        # Whether an episode counts may not depend on how it goes, so none of these is cut short.
        for episode in episodes[:MOST_PHYSICAL]:
            whole = replays.get(episode)
            if whole is None or whole.cut_short:
                if episode.succeeded is None or episode.steps > left:
                    break
                whole = recorder.record(episode.seed, 1)
                left -= len(whole.events)
            rows.append(
                [float(whole.outcomes[k]) for k in ("success", "fitness")] + [episode.fitness]
            )
    parts = {episode: _own_parts(recording) for episode, recording in replays.items()}
    if len(rows) < _FEWEST_CHECKED:
        return Physics(parts)
    success, fitness, planar = np.mean(rows, axis=0).tolist()
    return Physics(parts, SpotCheck(len(rows), round(success * len(rows)), fitness, planar))


def _own_parts(recording: Recording) -> dict[str, Any]:
    """Return what differs from the planar recording. The rest is too large to pass on."""
    return {name: part for name, part in vars(recording).items() if name not in ("task", "scene")}
