"""The planar engine: kinematics on lanes, on all cores. It does the searching."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.genome import Genomes
from neuromod_core.agent import start, think
from neuromod_core.beams import Beams
from neuromod_core.chain import Chain, Ports
from neuromod_core.errors import RuleError
from neuromod_core.lanes import Clock, Program, Role, state, trace, when
from neuromod_core.lanes.native import LANES, Kernels
from neuromod_core.model import Model
from neuromod_evolution.engine import Engine, EngineSettings, Outcomes
from neuromod_evolution.seeds import Seeds
from sim_world.world import World

# Past this, a copy of the genes per lane overflows the fastest cache. A second kernel then reads
# a single copy, whenever all lanes run the same genome.
MOST_CACHED_GENES = 256
# The calling thread hears no Ctrl-C while it works, so it leaves larger batches to the others.
MOST_UNBROKEN_EPISODES = 20_000


class PlanarSettings(EngineSettings):
    every_beam: bool = False
    """Cast all of a lidar's beams, and not only a few for each sector."""


class Planar(Engine):
    """Fast kinematics in the plane, 16 robots per instruction."""

    name = "planar"
    settings: PlanarSettings
    usual_episodes = 1024

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.lane_steps = 0  # made so far, idle ones included
        self._threads = ThreadPoolExecutor(self.workers)
        self._batches: dict[int, _Batch] = {}
        with self.setting_up():
            self._trace_world()

    def _trace_world(self) -> None:
        interface = self.problem.blueprint.interface
        self.clock, self.fresh = Clock(), state()
        beams = Beams.of(interface, sparse=not self.settings.every_beam)
        ports = Ports(interface, beams)
        self.world = world = World(self.problem.task(self.clock), beams, ports)
        self.chain = chain = Chain(interface, beams, ports)
        self.reset = trace(
            *(lambda f=f: when(self.fresh > 0, f) for f in (world.reset, chain.clear))
        )
        self.sense = trace(world.measure, world.observe, chain.sense).without(world.distances_m)
        self.act = trace(chain.act, world.drive, world.move, world.advance)
        self.report = trace(world.outcomes)
        growth = self.problem.blueprint.build().growth
        self._largest = growth.most if growth else 0

    def compile(self, model: Model, *more: Program) -> tuple[Kernels, Program, Program]:
        """Return the kernels of the world, the model and `more`, and the model's reset and step."""
        reset = trace(lambda: when(self.fresh > 0, lambda: start(model)))
        step = trace(lambda: think(model, self.chain))
        if written := [
            f.name for p in (reset, step) for f in p.updates if f.role is not Role.STATE
        ]:
            raise RuleError(f"{written[0]} is constant in life: copy it to a state() in reset()")
        world = [self.reset, self.sense, self.act, self.report]
        header = [self.clock.seed, self.fresh, self.world.over]
        return Kernels([*world, step, reset, *more], LANES, header), reset, step

    def _batch(self, size: int) -> "_Batch":
        if size not in self._batches:
            with self.setting_up():
                self._batches[size] = _Batch(self, size)
        return self._batches[size]

    def evaluate(self, genomes: Genomes, seeds: Seeds) -> Outcomes:
        genomes = np.require(genomes, np.float32, ["C", "W"])
        seeds = np.require(np.atleast_2d(seeds), np.uint32, ["C", "W"])
        if genomes.shape[1] != self.encoding.length or len(seeds) not in (1, len(genomes)):
            raise ValueError(f"genomes {genomes.shape} and seeds {seeds.shape} do not fit")
        with self.setting_up():
            self.world.task.prepare(seeds)
        # Padding costs its square, and each size a compilation: round sizes up a little.
        sizes = self.encoding.sizes(genomes)
        grain = np.where(sizes > 16, 4, 2)
        sizes = np.minimum(-(-sizes // grain) * grain, self._largest)
        groups = [
            (self._batch(size), np.flatnonzero(sizes == size), np.zeros(1, np.int64))
            for size in np.unique(sizes).tolist()[::-1]
        ]
        fields, shape = self.report.result, (len(genomes), seeds.shape[1])
        results = np.empty((sum(f.size for f in fields.values()), shape[0] * shape[1]), np.float32)

        def work(thread: int) -> int:
            return sum(
                b.run(thread, genomes, own, seeds, queue, results) for b, own, queue in groups
            )

        helps = results.shape[1] <= MOST_UNBROKEN_EPISODES
        others = [self._threads.submit(work, thread) for thread in range(helps, self.workers)]
        try:
            self.lane_steps += (work(0) if helps else 0) + sum(own.result() for own in others)
        finally:
            for _, _, queue in groups:  # after Ctrl-C, the threads find nothing left to take
                queue[0] = results.shape[1]
        outcomes, row = {}, 0
        for name, field in fields.items():
            outcomes[name] = results[row : row + field.size].T.reshape(*shape, *field.shape)
            row += field.size
        return outcomes

    def close(self) -> None:
        self._threads.shutdown()


class _Batch:
    """The kernels for networks of one size, with a memory for each thread."""

    def __init__(self, engine: Planar, size: int) -> None:
        from neuromod_evolution.lane_loop import run_jobs  # Numba takes a while to import

        model = engine.problem.blueprint.build(size, engine.clock)
        lanes, reset, step = engine.compile(model)
        needed = list({f: None for f in (*step.reads, *reset.reads) if f.role is not Role.STATE})
        genome = state(engine.encoding.length)
        decode = trace(lambda: engine.encoding.express(genome, model), model.decode)
        decode = Program(
            {field: decode.updates[field] for field in needed if field in decode.updates}
        )
        decoder = Kernels([decode], 1, [genome, *needed])
        outcomes = lanes.cells_of(engine.report.result.values())
        rows = decoder.cells_of(needed), lanes.cells_of(needed), outcomes
        alike = step
        if len(rows[0]) > MOST_CACHED_GENES:
            alike = Program(step.updates)
            lanes.add(alike, {field: decoder.offsets[field] for field in needed})
        stages = [engine.reset, reset, engine.sense, step, alike, engine.act, engine.report]
        self._run_jobs, self._keep_alive, self._memories = run_jobs, (lanes, decoder), []
        for _ in range(engine.workers):
            cells, scalars = lanes.allocate(), decoder.allocate()
            calls = np.vstack(
                [decoder.calls(scalars, [decode]), lanes.calls(cells, stages, scalars)]
            )
            self._memories.append((calls, cells, scalars.reshape(-1), rows))
        nothing, no_seeds = np.zeros((0, 0), np.float32), np.zeros((1, 0), np.uint32)
        self.run(0, nothing, np.zeros(0, np.intp), no_seeds, np.zeros(1, np.int64), nothing)

    def run(self, thread: int, *jobs: NDArray[Any]) -> int:
        return int(self._run_jobs(*self._memories[thread], *jobs))
