"""An outcome depends on the problem, the genome and the seed, and on nothing else."""

import platform

import numpy as np
import pytest

from neuromod_controller.genome import genes_of
from neuromod_core.agent import Agent
from neuromod_core.beams import Beams
from neuromod_core.lanes import jit
from neuromod_core.lanes.plain import Plain
from neuromod_evolution.episodes import play
from neuromod_evolution.experiment import load_experiment
from sim_world.simulation import Simulation

CASES = {
    "growing": ("tmaze-strict-gasnet", {}),
    "unequal lives": ("foraging-drnn", {"task.steps": 400}),
    "shared genes": ("tmaze-light-ctrnn", {"controller.neurons": 20}),
}
SEEDS = np.arange(100, 121, dtype=np.uint32)


def evaluated(name, overrides, rows=slice(None), seeds=SEEDS, workers=1):
    experiment = load_experiment(name, overrides)
    problem = experiment.problem()
    space, rng = problem.blueprint.space(), np.random.default_rng(0)
    genomes = space.random(rng, 7)
    if space.growth:
        space.add_neuron(genomes[2], space.growth.start, rng)
    with experiment.open_engine(problem, space, workers) as engine:
        return engine.evaluate(genomes[rows], seeds), genomes, problem


@pytest.fixture(scope="module", params=CASES.values(), ids=CASES)
def case(request):
    return request.param, *evaluated(*request.param)


def test_threads_and_order_change_nothing(case):
    arguments, outcomes, *_ = case
    backwards = evaluated(*arguments, slice(None, None, -1), SEEDS[::-1], workers=2)[0]
    np.testing.assert_equal({k: v[::-1, ::-1] for k, v in backwards.items()}, outcomes)
    assert len(np.unique(outcomes["fitness"])) > 7


def test_lanes_agree_with_plain_numpy(case):
    _, outcomes, genomes, problem = case
    blueprint, space = problem.blueprint, problem.blueprint.space()
    beams, model = (
        Beams.of(blueprint.interface, sparse=True),
        blueprint.build(space.sizes(genomes)[2]),
    )
    simulation = Simulation(problem.task(), beams, machine=Plain)
    list(play(simulation, Agent(model, genes_of(space, genomes[2], model), beams), int(SEEDS[3])))
    np.testing.assert_equal(simulation.outcomes(), {k: v[2, 3] for k, v in outcomes.items()})


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_a_processor_with_narrower_vectors_gives_the_same_bits(case, monkeypatch):
    monkeypatch.setenv("NEUROMOD_CPU", "x86-64-v2")
    np.testing.assert_equal(evaluated(*case[0])[0], case[1])


def test_the_code_for_the_other_register_width_gives_the_same_bits(monkeypatch):
    wanted, other = evaluated(*CASES["shared genes"])[0], {8: 16, 16: 8}[jit.register_width()]
    monkeypatch.setattr("neuromod_core.lanes.native.register_width", lambda: other)
    np.testing.assert_equal(evaluated(*CASES["shared genes"])[0], wanted)


def test_pybullet_gives_the_same_for_any_workers_and_order():
    arguments = "tmaze-light-ctrnn", {"engine": "pybullet"}
    alone = evaluated(*arguments, slice(3), SEEDS[:3])[0]
    shared = evaluated(*arguments, slice(2, None, -1), SEEDS[2::-1], workers=2)[0]
    np.testing.assert_equal({k: v[::-1, ::-1] for k, v in shared.items()}, alone)
    assert len(np.unique(alone["fitness"])) > 3
