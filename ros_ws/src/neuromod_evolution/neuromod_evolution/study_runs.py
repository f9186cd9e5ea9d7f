"""Carry out many runs, each once: a folder keeps them under a digest of all that decides them."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from neuromod_core.errors import InputError
from neuromod_evolution.evolution import Evolution, champion_of
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.parcel import fingerprint
from neuromod_evolution.progress import Progress
from neuromod_evolution.results import Result, read_result, write_result
from neuromod_evolution.run_folder import RunFolder, holding
from neuromod_evolution.seeds import Purpose, episode_seeds
from neuromod_evolution.starting import starting_genomes
from neuromod_evolution.study import Study
from neuromod_evolution.workers import open_workers

SECONDS_PER_RUN = 0.2  # tracing, testing the champion and writing the folder


class Status(NamedTuple):
    done: int
    runs: int
    kept: int  # of those done, how many the folder already held
    workers: int
    seconds_left: float  # if every run uses its whole budget, until the first few have ended


Watcher = Callable[[Status], None]  # called before the first run, and after each


def run_study(
    study: Study,
    folder: str | Path,
    workers: int | None = None,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> dict[str, list[Result]]:
    """Return each arm's results under its label, in the order of the study's seeds."""
    episodes = study.settings.test_episodes
    results = run_experiments(study.experiments(), folder, workers, scheduler, episodes, watcher)
    return {arm.label: results[i :: len(study.arms)] for i, arm in enumerate(study.arms)}


def run_experiments(
    experiments: Sequence[Experiment],
    folder: str | Path,
    workers: int | None = None,
    scheduler: str | None = None,
    test_episodes: int | None = None,
    watcher: Watcher | None = None,
) -> list[Result]:
    """Return a result for each experiment, and evolve only those that the folder lacks."""
    folder = Path(folder).expanduser()
    jobs = _jobs(experiments, test_episodes)
    with open_workers(workers, scheduler) as pool, holding(folder):
        results, missing = _sorted_out(jobs, folder)
        outlook = _Forecast(missing, len(results), pool.count, watcher)
        for number, (progress, test) in pool.finishing(evolve, [job[1:] for job in missing]):
            job = missing[number]
            results[job.place] = _store(
                RunFolder(folder / job.place), job.experiment, progress, test
            )
            outlook.finish(job)
    return [results[job.place] for job in jobs]


def forecast(
    study: Study, folder: Path, workers: int | None = None, scheduler: str | None = None
) -> Status:
    """Return what is left of a study, without starting a run."""
    jobs = _jobs(study.experiments(), study.settings.test_episodes)
    results, missing = _sorted_out(jobs, folder)
    told: list[Status] = []
    with open_workers(workers, scheduler) as pool:
        _Forecast(missing, len(results), pool.count, told.append)
    return told[0]


class _Job(NamedTuple):
    family: str  # shared by the runs that differ only in their seed
    experiment: Experiment
    progress: Progress
    test_episodes: int

    @property
    def place(self) -> str:
        return f"runs/{self.family}/seed-{self.experiment.seed}"


def _sorted_out(jobs: list[_Job], folder: Path) -> tuple[dict[str, Result], list[_Job]]:
    """Return the results that the folder holds, by place, and the jobs that it lacks."""
    distinct = {job.place: job for job in jobs}
    results = {place: result for place in distinct if (result := read_result(folder / place))}
    return results, [job for place, job in distinct.items() if place not in results]


def _jobs(experiments: Sequence[Experiment], test_episodes: int | None) -> list[_Job]:
    jobs, families = [], {}
    for experiment in experiments:
        if any(stage.engine.kind.name == "ros" for stage in experiment.course):
            raise InputError("engine: a study's runs cannot share a ROS robot; use evolve for each")
        episodes = test_episodes or experiment.engine.kind.usual_episodes
        text = json.dumps([experiment.as_data() | {"seed": None}, episodes], sort_keys=True)
        if text not in families:
            origin = starting_genomes(experiment)
            digest = hashlib.sha256(text.encode() + (b"" if origin is None else origin.tobytes()))
            digest.update(fingerprint(experiment))
            name = f"{experiment.task.kind.name}-{experiment.controller.kind.name}"
            families[text] = f"{name}-{digest.hexdigest()[:12]}", origin
        family, origin = families[text]
        jobs.append(_Job(family, experiment, Progress(origin=origin), episodes))
    return jobs


def evolve(
    experiment: Experiment, progress: Progress, test_episodes: int
) -> tuple[Progress, dict[str, Any]]:
    """Search to the end on one core. Also return the champion's means on unseen episodes."""
    with Evolution(experiment, progress, workers=1) as evolution:
        for _ in evolution.advance():
            pass
        assert progress.champion
        seeds = episode_seeds(Purpose.TEST, test_episodes, experiment.seed)
        outcomes = evolution.engine.evaluate(progress.champion.genome[None], seeds)
    means = {name: float(array.mean(dtype=float)) for name, array in outcomes.items()}
    return progress, {"episodes": test_episodes, **means}


def _store(
    folder: RunFolder, experiment: Experiment, progress: Progress, test: dict[str, Any]
) -> Result:
    """Write a run folder like any other. Its result comes last, and marks it as whole."""
    champion = champion_of(experiment, progress)
    scores = {name: test[name] for name in ("episodes", "fitness", "success")}
    with folder.locked():
        folder.write_experiment(experiment)
        folder.save(experiment, progress)
        replace(champion, origin=champion.origin | {"test": scores}).save(folder.champion_file)
        return write_result(folder.path, experiment, progress, test)


class _Forecast:
    """Tells a watcher how long is left: from a trial of each arm, and then from the runs."""

    def __init__(self, jobs: list[_Job], kept: int, workers: int, watcher: Watcher | None) -> None:
        self._watcher, self._left = watcher, Counter(job.family for job in jobs)
        self._status = Status(kept, kept + len(jobs), kept, workers, 0)
        families = {job.family: job.experiment for job in jobs} if watcher else {}
        self._seconds = {name: most_seconds(experiment) for name, experiment in families.items()}
        self._began, self._expected_so_far = time.monotonic(), 0.0
        self._tell()

    def finish(self, job: _Job) -> None:
        self._left[job.family] -= 1
        self._expected_so_far += self._seconds.get(job.family, 0)
        self._status = self._status._replace(done=self._status.done + 1)
        self._tell()

    def _tell(self) -> None:
        if self._watcher is None:
            return
        status = self._status
        expected = sum(self._seconds[family] * count for family, count in self._left.items())
        if status.done - status.kept >= 2 * max(status.workers, 1):
            pace = (time.monotonic() - self._began) / self._expected_so_far
        else:
            pace = 1 / max(min(status.workers, self._left.total()), 1)
        self._watcher(status._replace(seconds_left=expected * pace))


def most_seconds(experiment: Experiment) -> float:
    """Time a few random genomes, and return how long one core needs for the whole budget."""
    seconds, steps = SECONDS_PER_RUN, 0.0
    for stage in experiment.course:
        problem, search = stage.problem(), stage.search.settings
        space, episodes = stage.space(), stage.engine.kind.usual_episodes
        genomes = space.random(np.random.default_rng(0), max(episodes**2 // 16_384, 1))
        with stage.open_engine(problem, space, 1) as engine:
            begin = time.perf_counter() - engine.setup_seconds
            seeds = episode_seeds(Purpose.TRAINING, max(episodes // 64, 1), 0)
            lengths = engine.evaluate(genomes, seeds)["steps"]
            per_step = (time.perf_counter() - engine.setup_seconds - begin) / float(lengths.sum())
        validated = search.candidates * (search.validation_episodes or episodes)
        generation = search.population * search.episodes + validated / search.validate_every
        own = search.generations * generation * float(lengths.mean())
        own = min(own, max(search.steps - steps, 0)) if search.steps else own
        seconds, steps = seconds + own * per_step, steps + own
    return seconds
