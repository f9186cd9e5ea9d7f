"""The rules of a model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.controller import Controller
from neuromod_controller.genome import Genes, genes_of
from neuromod_core.agent import load_genes, start
from neuromod_core.errors import RuleError
from neuromod_core.lanes import Program, Role, Value, as_value, state, trace
from neuromod_core.lanes.native import Native
from neuromod_core.lanes.plain import Machine, Plain
from neuromod_core.model import Portrait

GENOMES, STEPS, PLAIN_STEPS = 8, 400, 10


class Subject:
    """A model behind some task's interface, stepped on made-up inputs."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint, self.space = blueprint, blueprint.space()
        self.model = blueprint.build(self.space.growth and self.space.growth.start)
        self.x = state(self.model.inputs)
        self.inputs = np.random.default_rng(0).random((STEPS, len(self.model.inputs))).round(1)

    @cached_property
    def programs(self) -> dict[str, Program]:
        model = self.model
        return {
            "decode": trace(model.decode),
            "reset": trace(lambda: start(model)),
            "reset_trial": trace(model.reset_trial),
            "step": trace(self._step),
            "tick": trace(model.clock.tick),
        }

    def _step(self) -> Value:
        outputs = self.model.step(self.x)
        if outputs is None:
            raise RuleError("step() returns nothing; return len(self.outputs) numbers")
        return as_value(outputs)

    @cached_property
    def compiled(self) -> Machine:
        return Native(self.programs.values())

    def genes(self, change: Callable[[Any], Any] = np.asarray) -> list[Genes]:
        genomes = self.space.random(np.random.default_rng(0), GENOMES)
        genomes[:, : self.space.free] = change(genomes[:, : self.space.free])
        return [genes_of(self.space, genome, self.model) for genome in genomes]

    def outputs(self, genes: Genes, inputs: Any, memory: Machine | None = None) -> NDArray[Any]:
        memory, programs, rows = memory or self.compiled, self.programs, []
        load_genes(self.model, genes, programs["decode"], memory)
        memory[self.model.clock.step] = 0
        memory.run(programs["reset"])
        for row in inputs:
            memory[self.x] = row
            rows.append(memory.result(programs["step"]))
            memory.run(programs["tick"])
        return np.array(rows)


def can_be_traced(subject: Subject) -> None:
    """Its methods can be traced."""
    model, programs = subject.model, subject.programs
    if not isinstance(trace(model.portrait).result, Portrait):
        raise RuleError("portrait() must return a Portrait, such as Portrait(self.y)")
    for method, program in programs.items():
        allowed = Role.DERIVED if method == "decode" else Role.STATE
        for field in program.updates:
            if field.role is not allowed:
                remedy = "derived()" if method == "decode" else "state(), and set it in reset()"
                raise RuleError(
                    f"{method}() may not change {field.name}; declare another with {remedy}"
                )


def gives_every_output(subject: Subject) -> None:
    """step() returns one number for each output."""
    shape, wanted = subject.programs["step"].result.shape, len(subject.model.outputs)
    if shape != (wanted,):
        raise RuleError(
            f"step() returns shape {shape}, and the task takes {wanted} outputs; "
            "return len(self.outputs) numbers"
        )


def uses_every_gene(subject: Subject) -> None:
    """It has genes, and reads every one."""
    genes = subject.model.fields_of(Role.GENE)
    if not genes:
        raise RuleError("there is nothing to evolve; declare a gene() in declare()")
    read = {field.name for program in subject.programs.values() for field in program.reads}
    if unused := sorted(genes.keys() - read - {"present"}):
        raise RuleError(f"{unused[0]} has no effect; use it or delete it")


def heeds_its_inputs(subject: Subject) -> None:
    """Its outputs depend on its inputs."""
    if subject.x.size and subject.x not in set(subject.programs["step"].reads):
        raise RuleError("step() ignores x; feed it to the network")


def stays_in_bounds(subject: Subject) -> None:
    """Its state stays finite and its outputs within ±1, even with extreme genes."""
    states = subject.model.fields_of(Role.STATE)
    for genes in [*subject.genes(), *subject.genes(np.round)]:
        outputs = subject.outputs(genes, subject.inputs)
        for name, field in states.items():
            if not np.isfinite(subject.compiled[field]).all():
                raise RuleError(
                    f"{name} is not finite within {STEPS} steps; clip() it, and never divide by 0"
                )
        if not (np.abs(outputs) <= 1.001).all():
            worst = outputs.flat[np.abs(outputs).argmax()]
            raise RuleError(f"an output reaches {worst:.3g}; pass them through tanh() or clip()")


def compiles_faithfully(subject: Subject) -> None:
    """Compiled and plain Python runs agree."""
    genes, inputs = subject.genes()[0], subject.inputs[:PLAIN_STEPS]
    runs = (subject.outputs(genes, inputs, memory) for memory in (subject.compiled, Plain()))
    if not np.array_equal(next(runs), next(runs), equal_nan=True):
        raise RuleError("they differ; look for a NaN that reaches min() or max()")


def repeats_itself(subject: Subject) -> None:
    """Built again from its genes, it behaves the same."""
    controller = Controller(subject.blueprint, subject.genes()[0])
    runs = (controller.respond(subject.inputs[:PLAIN_STEPS]) for _ in range(2))
    if not np.array_equal(next(runs), next(runs), equal_nan=True):
        raise RuleError("it differs each time; take random numbers from self.clock alone")


FIRST = (can_be_traced, gives_every_output, repeats_itself)
OTHERS = (uses_every_gene, heeds_its_inputs, stays_in_bounds, compiles_faithfully)
