"""The generation loop: ask, evaluate, tell, and now and then validate. It writes no file."""

import math
import time
from collections.abc import Generator, Iterator
from typing import Any, Self

import numpy as np

from neuromod_controller.controller import Controller
from neuromod_controller.genome import Genomes, genes_of
from neuromod_development.encoding import Embryo
from neuromod_evolution.cluster import ClusterEngine
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.progress import Champion, Generation, Progress, Stage
from neuromod_evolution.search import Scores, scores_of
from neuromod_evolution.seeds import Purpose, Seeds, episode_seeds
from neuromod_evolution.starting import starting_genomes

SLICE_SECONDS = 3  # a slow batch is evaluated in slices this long, so that a kill loses little


def champion_of(experiment: Experiment, progress: Progress) -> Controller:
    assert progress.champion, "no generation has been validated yet"
    genome, generation, fitness, success = progress.champion
    origin = {"generation": generation, "validation": {"fitness": fitness, "success": success}}
    return controller_of(experiment, genome, origin)


def controller_of(experiment: Experiment, genome: Genomes, origin: dict[str, Any]) -> Controller:
    blueprint = experiment.problem().blueprint
    space = experiment.space()
    if isinstance(space, Embryo):  # from which it can be grown again
        origin = origin | {"genome": genome.tolist()}
    genes = genes_of(space, genome, blueprint.build(space.sizes(genome[None])[0]))
    return Controller(blueprint, genes, experiment.as_data(), origin)


class Evolution:
    """One search on one engine. Iterate over `advance()`, then take the `champion()`."""

    def __init__(
        self,
        experiment: Experiment,
        progress: Progress | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.experiment, self._workers, self._scheduler = experiment, workers, scheduler
        self.progress = progress or Progress(origin=starting_genomes(experiment))
        self.warnings: list[str] = []
        self._open_stage()

    def _open_stage(self) -> None:
        self.stage = stage = self.experiment.course[self.progress.stage.number]
        self.settings, self.problem = stage.search.settings, stage.problem()
        self.space = stage.space()
        self.search = stage.open_search(self.space, self.progress)
        self.engine = (
            stage.open_engine(self.problem, self.space, self._workers)
            if self._scheduler is None
            else ClusterEngine(stage, self.space, self._scheduler)
        )
        self._judging_episodes = stage.engine.kind.judging_episodes(stage.engine.settings)
        self._slice_episodes = self._judging_episodes // 2
        self._counted_until = self._busy_time()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.engine.close()

    @property
    def reached_target(self) -> bool:
        champion = self.progress.champion
        return self.stage is self.experiment and bool(champion and self._meets_target(champion))

    @property
    def finished(self) -> bool:
        return self.stage is self.experiment and self._stage_is_over()

    def _stage_is_over(self) -> bool:
        progress = self.progress
        if progress.unvalidated or progress.partial or not progress.champion:
            return False
        may_stop = self.settings.stop_at_target or self.stage is not self.experiment
        is_solved = may_stop and self._meets_target(progress.champion)
        return is_solved or self._is_spent(progress.generations)

    def _next_stage(self) -> None:
        """Hand on the champion and, unless genes are to be frozen at its values, the population."""
        progress, number = self.progress, self.progress.stage.number + 1
        assert progress.champion
        settings = self.experiment.course[number].search.settings
        survivors = [] if settings.frozen else [self._best(settings.population)]
        progress.origin = np.vstack([progress.champion.genome, *survivors])
        progress.stage = Stage(number, progress.generations)
        progress.search, progress.champion = {}, None
        self.engine.close()
        self._open_stage()

    def advance(self) -> Iterator[Progress]:
        """Search to the end. Yield after each generation, and every few seconds within one.

        Whenever it yields, the progress can be saved and carried on from.
        """
        progress = self.progress
        self._forecast()
        while not self.finished:
            if self.stage is not self.experiment and self._stage_is_over():
                self._next_stage()
                self._forecast()
            row = progress.unvalidated or (yield from self._train())
            if self._needs_validation(row.generation):
                progress.unvalidated = row
                yield from self._validate(row.generation)
                progress.unvalidated = None
            self._count_time()
            row = row._replace(steps=progress.steps, seconds=progress.seconds)
            if champion := progress.champion:
                row = row._replace(
                    champion_fitness=champion.fitness, champion_success=champion.success
                )
            progress.history.append(row)
            yield progress

    def _forecast(self) -> None:
        """Tell the engine how many episodes this stage may still take, and start the clock."""
        settings = self.settings
        if (left := settings.generations - self._of_stage(self.progress.generations)) > 0:
            validation = settings.candidates * (
                settings.validation_episodes or self._judging_episodes
            )
            self.engine.forecast(
                left * settings.population * settings.episodes
                + math.ceil(left / settings.validate_every) * validation
            )
        self._counted_until = self._busy_time()

    def champion(self) -> Controller:
        """Return the best controller that has been validated so far."""
        return champion_of(self.stage, self.progress)

    def _train(self) -> Generator[Progress, None, Generation]:
        settings, seed, done = self.settings, self.experiment.seed, self.progress.generations
        if settings.restart_every and self._of_stage(done) % settings.restart_every == 0:
            self.search.state = {}
        rng = np.random.default_rng([seed, done])
        genomes = self.search.ask(rng)
        sharers = self.search.episode_sharers
        groups = -(-len(genomes) // sharers)
        seeds = episode_seeds(Purpose.TRAINING, groups * settings.episodes, seed, done)
        if groups > 1:
            seeds = seeds.reshape(groups, -1).repeat(sharers, axis=0)[: len(genomes)]
        outcomes, scores = yield from self._score(self.search.pinned(genomes), seeds)
        best, mean = float(scores.max()), float(scores.mean())
        success = float(outcomes["success"][scores.argmax()].mean())
        self.search.tell(genomes, scores, outcomes, rng)
        self.progress.search = dict(self.search.state)
        return Generation(done + 1, 0, best, mean, success, math.nan, math.nan, 0)

    def _score(
        self, genomes: Genomes, seeds: Seeds
    ) -> Generator[Progress, None, tuple[Outcomes, Scores]]:
        settings, progress = self.settings, self.progress
        first = settings.heat_episodes or settings.episodes
        if first >= settings.episodes:
            outcomes = yield from self._evaluate(genomes, seeds)
            return outcomes, scores_of(outcomes, settings.scoring)
        progress.heat = heat = progress.heat or (
            yield from self._evaluate(genomes, seeds[..., :first])
        )
        order = np.argsort(-scores_of(heat, settings.scoring), kind="stable")
        finalists = order[: math.ceil(settings.finalists * len(genomes))]
        rest = (seeds[finalists] if seeds.ndim > 1 else seeds)[..., first:]
        final = yield from self._evaluate(genomes[finalists], rest)
        progress.heat = {}
        # For those who are out, the heat stands in for the final, but never lifts them over it.
        repeated = np.arange(settings.episodes) % first
        outcomes = {name: array[:, repeated] for name, array in heat.items()}
        for name, array in final.items():
            outcomes[name][finalists, first:] = array
        scores, out = scores_of(outcomes, settings.scoring), order[len(finalists) :]
        scores[out] = np.minimum(scores[out], np.nextafter(scores[finalists].min(), -np.inf))
        return outcomes, scores

    def _of_stage(self, generation: int) -> int:
        return generation - self.progress.stage.after_generations

    def _best(self, count: int) -> Genomes:
        return self.search.pinned(self.search.best(count))

    def _needs_validation(self, generation: int) -> bool:
        periods = (self.settings.validate_every, self.settings.restart_every)
        is_due = any(period and self._of_stage(generation) % period == 0 for period in periods)
        return is_due or self._is_spent(generation) or self.progress.unvalidated is not None

    def _is_spent(self, generations: int) -> bool:
        settings = self.settings
        out_of_steps = settings.steps is not None and self.progress.steps >= settings.steps
        return self._of_stage(generations) >= settings.generations or out_of_steps

    def _validate(self, generation: int) -> Iterator[Progress]:
        count = self.settings.validation_episodes or self._judging_episodes
        seeds = episode_seeds(Purpose.VALIDATION, count, self.experiment.seed)
        genomes, origin = self._best(self.settings.candidates), self.progress.origin
        if origin is not None and not self.progress.champion:  # never end up worse than the start
            genomes = np.vstack([origin[0], genomes])
        outcomes = yield from self._evaluate(genomes, seeds)
        means = (outcomes[name].mean(axis=1, dtype=float) for name in ("fitness", "success"))
        rivals = [self.progress.champion] if self.progress.champion else []
        for genome, fitness, success in zip(genomes, *means, strict=True):
            rivals.append(Champion(genome.copy(), generation, float(fitness), float(success)))
        self.progress.champion = max(
            rivals, key=lambda c: (self._meets_target(c), not math.isnan(c.fitness), c.fitness)
        )

    def _meets_target(self, champion: Champion) -> bool:
        return self.settings.is_met_by(champion.fitness, champion.success)

    def _evaluate(self, genomes: Genomes, seeds: Seeds) -> Generator[Progress, None, Outcomes]:
        progress, episodes = self.progress, seeds.shape[-1]
        while True:
            earlier, begin = progress.partial, self._busy_time()
            start = len(earlier.get("steps", ()))
            rows = slice(start, start + max(self._slice_episodes // episodes, 1))
            batch = genomes[rows]
            outcomes = self.engine.evaluate(batch, seeds[rows] if seeds.ndim > 1 else seeds)
            rate = len(batch) * episodes / max(self._busy_time() - begin, 1e-6)
            self._slice_episodes = int(rate * SLICE_SECONDS)
            if earlier:
                outcomes = {k: np.concatenate([earlier[k], new]) for k, new in outcomes.items()}
            if start + len(batch) == len(genomes):
                progress.partial = {}
                progress.steps += int(outcomes["steps"].sum(dtype=np.float64))
                return outcomes
            progress.partial = outcomes
            self._count_time()
            yield progress

    def _busy_time(self) -> float:
        """A clock that stands still while the engine compiles."""
        return time.perf_counter() - self.engine.setup_seconds

    def _count_time(self) -> None:
        before, self._counted_until = self._counted_until, self._busy_time()
        self.progress.seconds += self._counted_until - before
