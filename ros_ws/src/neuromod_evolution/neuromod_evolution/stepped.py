"""Engines whose worlds are stepped from Python, one episode at a time, in a process per core."""

import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from loky import get_reusable_executor

from neuromod_controller.genome import Encoding, Genomes, genes_of
from neuromod_core.agent import Agent
from neuromod_core.beams import Beams
from neuromod_core.lanes.native import Native
from neuromod_evolution.engine import Engine, Outcomes
from neuromod_evolution.episodes import play
from neuromod_evolution.problem import Problem
from neuromod_evolution.seeds import Seeds
from neuromod_evolution.workers import serve_parent
from sim_world.task import Task

CHUNKS_PER_WORKER = 8  # so that workers finish together although episodes differ in length


class SteppedEngine(Engine):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._recipe = (uuid.uuid4().hex, type(self), self.settings, self.problem, self.encoding)
        self._started = False

    @classmethod
    def open_world(cls, settings: Any, task: Task, beams: Beams) -> tuple[Any, Callable[[], None]]:
        """Return a `Simulation` or its like, and the function that closes it."""
        raise NotImplementedError

    def _map(self, chunks: list[tuple[Genomes, Seeds]]) -> list[list[Outcomes]]:
        if self.workers == 1:
            return [run_chunk(self._recipe, *chunk) for chunk in chunks]
        pool = get_reusable_executor(self.workers, timeout=20, initializer=serve_parent)
        futures = [pool.submit(run_chunk, self._recipe, *chunk) for chunk in chunks]
        try:
            return [future.result() for future in futures]
        except KeyboardInterrupt:
            pool.shutdown(wait=False, kill_workers=True)
            raise

    def evaluate(self, genomes: Genomes, seeds: Seeds) -> Outcomes:
        seeds = np.broadcast_to(seeds, (len(genomes), np.shape(seeds)[-1]))
        if not self._started:
            with self.setting_up():  # start every worker, and compile in it
                self._map([(genomes[:1], seeds[:1, :0])] * self.workers)
                self._started = True
        chunks = chunked(genomes, seeds, self.workers * CHUNKS_PER_WORKER)
        episodes = [episode for chunk in self._map(chunks) for episode in chunk]
        return {
            name: np.reshape([episode[name] for episode in episodes], seeds.shape + first.shape)
            for name, first in episodes[0].items()
        }


def chunked(genomes: Genomes, seeds: Seeds, count: int) -> list[tuple[Genomes, Seeds]]:
    """Cut a batch, with a row of seeds per genome, into about `count` that keep its order."""
    pieces = min(-(-count // len(genomes)), seeds.shape[1])
    return [
        (genomes[group], part)
        for group in np.array_split(np.arange(len(genomes)), min(len(genomes), count))
        for part in np.array_split(seeds[group], pieces, axis=1)
    ]


class _Worker:
    """One world, and an agent for each size of network."""

    def __init__(
        self, kind: type[SteppedEngine], settings: Any, problem: Problem, encoding: Encoding
    ) -> None:
        self.blueprint, self.encoding = problem.blueprint, encoding
        self.beams = Beams.of(problem.blueprint.interface)
        self.simulation, self.close = kind.open_world(settings, problem.task(), self.beams)
        self.agents: dict[int, Agent] = {}

    def agent(self, genome: Genomes) -> Agent:
        size = int(self.encoding.sizes(genome[None])[0])
        if size not in self.agents:
            self.agents[size] = Agent(self.blueprint.build(size), None, self.beams, Native)
        agent = self.agents[size]
        agent.load(genes_of(self.encoding, genome, agent.model))
        return agent


_workers: dict[str, _Worker] = {}  # this process's, for the latest engine only


def run_chunk(recipe: tuple[Any, ...], genomes: Genomes, seeds: Seeds) -> list[Outcomes]:
    """Run each genome on its row of seeds, in this process."""
    key, *arguments = recipe
    if key not in _workers:
        while _workers:
            _workers.popitem()[1].close()
        _workers[key] = _Worker(*arguments)
    worker, episodes = _workers[key], []
    for genome, own_seeds in zip(genomes, seeds, strict=True):
        agent = worker.agent(genome)
        for seed in own_seeds.tolist():
            for _ in play(worker.simulation, agent, seed):
                pass
            episodes.append(worker.simulation.outcomes())
    return episodes
