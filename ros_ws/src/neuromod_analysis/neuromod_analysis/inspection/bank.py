"""Sixteen episodes at once, stepped from Python so that their state can be read and changed."""

import math
from typing import NamedTuple

import numpy as np

from neuromod_analysis.dynamics.system import Array
from neuromod_controller.controller import Controller
from neuromod_controller.genome import Literal
from neuromod_core.agent import load_genes
from neuromod_core.lanes import Program, Role, Value, as_value, trace
from neuromod_core.lanes.native import LANES
from neuromod_core.lanes.plain import Plain
from neuromod_evolution.engines.planar import Planar
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import problem_for
from neuromod_evolution.seeds import Seeds

_CALL_WORK = 60_000  # stepping from Python takes as long as this many operations on lanes


class Look(NamedTuple):
    """What the last step left, each [lane, element]. Stacked looks have a sample axis in front."""

    inputs: Array
    outputs: Array
    activity: Array
    state: Array  # the model's fields, one after the other
    cue: Array  # the task's `remembered` state, if it has one


class Moment(NamedTuple):
    """All that is needed to go back in time."""

    seeds: Seeds
    step: int
    memory: Array
    running: Array
    scores: Array


class Bank:
    """A controller in its world, on the planar engine's own kernels."""

    def __init__(self, experiment: Experiment, controller: Controller) -> None:
        self.experiment, self.controller = experiment, controller
        self.problem = problem = problem_for(controller, experiment)
        self._engine = engine = Planar(
            experiment.engine.settings, problem, Literal(controller.model()), 1
        )
        self.model = model = problem.blueprint.build(controller.size, engine.clock)
        self.task, fields = engine.world.task, model.fields_of(Role.STATE).values()
        self._look = look = trace(self._traced_look)
        copy = trace(lambda: [field + 0 for field in fields])  # so that all state has a place
        self._kernels, reset, think = engine.compile(model, look, copy)
        self._memory = self._kernels.allocate()
        self._programs = (engine.reset, reset, engine.sense, think, engine.act, engine.report, look)
        self._calls = {p: self._kernels.bound(self._memory, p) for p in self._programs}
        self._state_rows = self._rows(*fields)
        self._look_rows = [self._rows(field) for field in look.result]
        self._score_rows = self._rows(*(engine.report.result[k] for k in ("fitness", "success")))
        self.work_per_step = _work(engine.sense, think, engine.act)  # of one robot
        self._load(controller)

    @property
    def work_per_round(self) -> int:
        return LANES * self.work_per_step + _CALL_WORK

    def close(self) -> None:
        self._engine.close()

    def _traced_look(self) -> tuple[Value, ...]:
        chain, task = self._engine.chain, self.task
        cue = getattr(task, task.remembered) if task.remembered else as_value([])
        return chain.inputs, chain.outputs, self.model.portrait().activity, cue

    def _rows(self, *fields: Value) -> Array:
        return self._kernels.cells_of(field for field in fields if field.size)

    def _cell(self, field: Value) -> Array:
        return self._memory[self._kernels.offsets[field]]

    def _load(self, controller: Controller) -> None:
        decoded = Plain()
        load_genes(self.model, controller.genes, trace(self.model.decode), decoded)
        for field in self.model.fields.values():
            if field in self._kernels.offsets:
                self._memory[self._rows(field)] = decoded[field].reshape(-1, 1)

    def begin(self, seeds: Seeds) -> None:
        """Start an episode in each lane."""
        self.task.prepare(seeds)
        self._cell(self._engine.clock.seed).view(np.uint32)[:] = seeds
        self._cell(self._engine.fresh)[:] = 1
        for program in self._programs[:2]:
            self._calls[program]()
        self.seeds, self.step, self.running = seeds, 0, np.ones(LANES, np.float32)
        self.scores = np.zeros((2, LANES), np.float32)  # fitness and success, of ended episodes

    def run(self, until: float = math.inf) -> None:
        """Step until this step, or until all episodes have ended."""
        sense, think, act, report = map(self._calls.__getitem__, self._programs[2:6])
        over, left = self._cell(self._engine.world.over), self.running.any()
        while left and self.step < until:
            sense()
            think()
            act()
            self.step += 1
            if over.dot(self.running):
                report()
                ended = over * self.running > 0
                self.scores[:, ended] = self._memory[self._score_rows][:, ended]
                self.running[ended] = 0
                left = self.running.any()

    def think(self, inputs: Array, steps: int = 1) -> None:
        """Step the networks alone, with these inputs [lane, input] held."""
        engine, think = self._engine, self._calls[self._programs[3]]
        self._memory[self._rows(engine.chain.inputs)] = np.atleast_2d(inputs).T
        self.events[:] = 0
        clock = self._cell(engine.clock.step)
        for _ in range(steps):
            think()
            clock += 1

    def look(self) -> Look:
        self._calls[self._look]()
        inputs, outputs, activity, cue = (self._memory[rows].T for rows in self._look_rows)
        return Look(inputs, outputs, activity, self.state, cue)

    @property
    def events(self) -> Array:
        return self._cell(self._engine.chain.ports.event)

    @property
    def state(self) -> Array:
        return self._memory[self._state_rows].T

    @state.setter
    def state(self, rows: Array) -> None:
        self._memory[self._state_rows] = rows.T

    def moment(self) -> Moment:
        cells = self._memory[: self._kernels.cells]
        return Moment(self.seeds, self.step, cells.copy(), self.running.copy(), self.scores.copy())

    def return_to(self, moment: Moment) -> None:
        self.task.prepare(moment.seeds)
        self.seeds, self.step, self._memory[: self._kernels.cells] = moment[:3]
        self.running, self.scores = moment.running.copy(), moment.scores.copy()


def _work(*programs: Program) -> int:
    """Count the elementary operations: a measure of time that is the same on every machine."""
    free = ("constant", "field", "pick", "join")
    return sum(value.size for p in programs for value in p.values if value.op not in free)
