"""Many episodes of a task side by side on lanes, stepped by actions from outside."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.beams import Beams
from neuromod_core.camera import field_radii
from neuromod_core.chain import Chain, Ports
from neuromod_core.errors import InputError
from neuromod_core.lanes import Like, Part, Program, Value, state, trace, when
from neuromod_core.lanes.native import LANES, Kernels
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.seeds import Seeds
from sim_world.world import World


class Worlds:
    """What lies outside a network: it observes that network's inputs, and takes its outputs."""

    def __init__(self, experiment: Experiment, count: int) -> None:
        if experiment.engine.kind.name != "planar":
            raise InputError("engine: Gymnasium environments run on planar; set it to that")
        problem = experiment.problem()
        self.interface, self.count = problem.blueprint.interface, count
        self._task = task = problem.task()
        beams = Beams.of(self.interface, sparse=not experiment.engine.settings.every_beam)
        ports = Ports(self.interface, beams)
        world, chain = World(task, beams, ports), Chain(self.interface, beams, ports)
        self.action_count = ports.command.size
        self._fresh, self._action, late = state(), state(self.action_count), self._time_limit()

        def take_action() -> None:
            outputs = len(self.interface.outputs)
            chain.outputs = self._action[:outputs]
            if self.interface.placed_pixels:
                chain.gaze = self._action[outputs:].reshape(2, -1) * field_radii(self.interface)

        starts = (lambda f=f: when(self._fresh > 0, f) for f in (world.reset, chain.clear))
        self._reset, report = trace(*starts), trace(world.outcomes)
        self._act = trace(take_action, chain.act, world.drive, world.move, world.advance)
        self._sense = trace(world.measure, world.observe, chain.sense).without(world.distances_m)
        self._report, self._outcomes = report, report.result
        self._shown = [chain.inputs, world.over, late.flag, ports.event, *self._outcomes.values()]
        first = [task.clock.seed, self._fresh, self._action, *self._shown]
        programs = [self._reset, self._act, self._sense, report]
        self._kernels = kernels = Kernels(programs, LANES if count > 1 else 1, first)
        self._blocks = [kernels.allocate() for _ in range(0, count, kernels.width)]
        self._calls = {p: [kernels.bound(block, p) for block in self._blocks] for p in programs}
        self._seeds = np.zeros(count, np.uint32)
        self._rows = slice(2 + self.action_count, sum(field.size for field in first))

    def _time_limit(self) -> "_Late":
        """Note when the task itself says that time is up."""
        late, out_of_time = _Late(), self._task.out_of_time

        def noting(steps: Like) -> Value:
            late.flag = mask = out_of_time(steps)
            return mask

        self._task.out_of_time = noting  # type: ignore[method-assign]
        return late

    def begin(self, which: NDArray[np.bool_], seeds: Seeds) -> None:
        """Start the episodes of these seeds in the worlds chosen."""
        self._seeds[which] = seeds
        self._task.prepare(self._seeds)
        self._write(0, np.stack([self._seeds.view(np.float32), which.astype(np.float32)]))
        self._run(self._reset)

    def act(self, actions: NDArray[np.float32]) -> None:
        self._write(2, actions.T)
        self._run(self._act)

    def observe(self) -> tuple[NDArray[Any], NDArray[Any], Outcomes]:
        """Return the inputs, the rows (over, out of time, event), and the outcomes so far."""
        self._run(self._sense)
        self._run(self._report)
        cells = np.concatenate([block[self._rows] for block in self._blocks], 1)[:, : self.count]
        inputs, outcomes = len(self.interface.inputs), {}
        row = inputs + 3
        for name, field in self._outcomes.items():
            outcomes[name] = cells[row : row + field.size].T.reshape(self.count, *field.shape)
            row += field.size
        return cells[:inputs].T.copy(), cells[inputs : inputs + 3], outcomes

    def _write(self, row: int, cells: NDArray[np.float32]) -> None:
        width = self._kernels.width
        for number, block in enumerate(self._blocks):
            own = cells[:, number * width : (number + 1) * width]
            block[row : row + len(own), : own.shape[1]] = own

    def _run(self, program: Program) -> None:
        for call in self._calls[program]:
            call()


class _Late(Part):
    def __init__(self) -> None:
        self.flag = state()
