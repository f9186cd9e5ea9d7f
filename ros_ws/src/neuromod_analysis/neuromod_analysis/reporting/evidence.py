"""Run the episodes that a report shows, within a fixed amount of work."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neuromod_analysis.inspection.analysis import Analysis
from neuromod_analysis.inspection.survey import QUICK
from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_evolution.evaluation import Evaluation, evaluate_in
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.recording import Recorder, Recording

MOST_PATHS = MOST_PHYSICAL = 8
PATH_STEPS, REPLAY_STEPS = 12_000, 5000  # of all paths together, and of one replay
PHYSICS_STEPS = 2000  # with a few beams and a period of 0.1 s; fewer where a step costs more
_REPLAY_NUMBERS = 40_000


class Episode(NamedTuple):
    """A test episode, with its outcome on the planar engine."""

    number: int  # counted from 1
    seed: int
    succeeded: bool
    fitness: float
    steps: int

    @property
    def label(self) -> str:
        return f"{'Success' if self.succeeded else 'Failure'}: episode {self.number}"


@dataclass(frozen=True)
class Physics:
    """What PyBullet showed. `absence` says why there is nothing, if so."""

    replays: dict[Episode, Recording]
    pairs: list[tuple[Episode, Recording]]  # whole episodes, from the first test episode on
    absence: str = ""


def planar_test(
    experiment: Experiment, controller: Controller, analysis: Analysis, workers: int | None
) -> Evaluation:
    affordable = int(2 * QUICK.work / analysis.survey.work_per_episode) // 16 * 16
    episodes = int(np.clip(affordable, 16, experiment.engine.kind.usual_episodes))
    return evaluate_in(experiment, controller, episodes, workers=workers)


def episodes_of(test: Evaluation) -> list[Episode]:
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


def in_pybullet(
    controller: Controller, source: object, episodes: list[Episode], replayed: list[Episode]
) -> Physics:
    try:
        experiment = experiment_of(controller, source, engine="pybullet")
    except InputError as error:
        return Physics({}, [], str(error).removeprefix(f"{source}: ").removeprefix("engine: "))
    with Recorder(experiment, controller) as recorder:
        cost = controller.interface.period_s / 0.1 + len(recorder.beams) / 60
        left, pairs = int(PHYSICS_STEPS / cost), []
        replays = {one: record_replay(recorder, one, left) for one in replayed}
        for episode in episodes[:MOST_PHYSICAL]:
            if episode.steps > left:
                break
            # None is cut short: which episodes count must not depend on how they go in PyBullet.
            is_known = episode in replays and not replays[episode].cut_short
            pairs.append(
                (episode, replays[episode] if is_known else recorder.record(episode.seed, 1))
            )
            left -= len(pairs[-1][1].events)
    return Physics(replays, pairs)
