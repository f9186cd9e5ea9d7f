"""Spiking trees, automata, STDP, the detector of passing obstacles, and the quick claims."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_analysis.claim import Bench, Verdict
from neuromod_analysis.claims import CLAIMS
from neuromod_analysis.claims.adams_growth import REFERENCE_TRAINS, with_thicker_ends
from neuromod_core.errors import InputError
from neuromod_core.robot import load_robot
from neuromod_development.neurites.automaton import (
    STEP_MS,
    Arbor,
    Automaton,
    automaton_of,
    chain,
    diffuse,
)
from neuromod_development.neurites.growth import DOWN, UP, Cells, grow
from neuromod_development.neurites.membrane import Branch, area_um2, soma_voltage_mv
from neuromod_development.neurites.passing import Correlator, Dendrites, random_pass
from neuromod_development.neurites.rules import Rules
from neuromod_development.neurites.stdp import Stdp, compete
from neuromod_development.neurites.trees import (
    BUSHY,
    TARGETS,
    Train,
    binary_tree,
    grow_tree,
    spikes_ms,
    tree_of,
)
from neuromod_evolution.growing import evolve_tree

seeds = st.integers(0, 2**32)
BEARINGS = np.arange(360)
QUICK = [
    "active-pulse-gives-two-waves",
    "colliding-waves-cancel",
    "forks-block-inward-waves",
    "ga-finds-retina-structure",
    "interaction-gives-robustness",
    "passive-pulse-spreads",
    "rules-grow-retina",
    "rules-scale-up",
    "waves-reinforce-by-phase",
]


@pytest.mark.parametrize("name", QUICK)
def test_the_claim_is_reproduced(name, tmp_path):
    finding = CLAIMS.find(name)().measure(Bench(tmp_path))
    assert finding.verdict == Verdict.REPRODUCED, finding.ours


def test_trees_built_as_described_fire_in_the_published_patterns_but_early(tmp_path):
    finding = CLAIMS.find("tree-size-sets-pattern")().measure(Bench(tmp_path))
    assert finding.verdict == Verdict.NOT_REPRODUCED
    assert all(f"{size} at a time" in finding.ours for size in (1, 2, 3))


@pytest.mark.parametrize(("length_um", "area"), [(50, 15_740), (80, 24_430), (100, 29_576)])
def test_trees_built_as_the_reference_cells_were_give_their_spikes(length_um, area):
    stems = (with_thicker_ends(binary_tree(length_um)),) * 4
    current_na, wanted = REFERENCE_TRAINS[length_um]
    assert area_um2(stems) == pytest.approx(area, abs=1)
    assert spikes_ms(stems, current_na) == pytest.approx(wanted, rel=0.005, abs=1.5)


def test_solving_equal_sisters_once_changes_nothing():
    stem = binary_tree(60, forks=1)
    unequal = [stem._replace(length_um=60 + 1e-11 * number) for number in range(3)]
    merged, apart = soma_voltage_mv([stem] * 3, 0.1), soma_voltage_mv(unequal, 0.1)
    assert merged.max() > 0
    np.testing.assert_allclose(merged, apart, atol=1e-3)


def test_a_grown_tree_becomes_branches_by_ralls_rule():
    assert area_um2(grow_tree().stems) == pytest.approx(area_um2([binary_tree(80)] * 4))
    at_once = grow_tree(BUSHY._replace(first=0, levels=1), stems=1, stem_um=0.6)
    assert at_once.stems == (Branch(320, 0.5),) * 2
    assert grow_tree(BUSHY._replace(stop=0)).stems == ()


def test_the_error_adds_count_onset_and_spacing():
    target = Train(0.1, (10, 20, 30, 40))
    assert target.error(target.times_ms) == 0
    assert target.error((30, 50, 60)) == pytest.approx(0.25 + 0.2 + np.log(2) / 2)
    assert target.error((10,)) == np.inf
    assert grow_tree(BUSHY._replace(speed=0.36), stems=8).fitness(TARGETS["stellate"]) == 0


def test_a_search_for_a_tree_returns_genes_that_give_its_fitness():
    genes, curve = evolve_tree("stellate", generations=1)
    assert tree_of(genes).fitness(TARGETS["stellate"]) == curve[-1] > 0


def random_arbor(rng):
    parents = np.maximum(np.arange(40) - rng.choice([1, 1, 1, 1, 5], 40), -1)
    return Arbor(parents, rng.choice([1, 1.5], 40))


@given(seeds)
def test_passive_neurites_keep_their_total_unless_they_leak(seed):
    rng = np.random.default_rng(seed)
    arbor, start = random_arbor(rng), rng.integers(65_536, size=40)
    u = diffuse(arbor, start, 50)
    assert (u.sum(axis=1) == start.sum()).all()
    assert start.min() <= u.min() <= u.max() <= start.max()
    assert diffuse(arbor, start, 1, leak=0.5)[1].sum() == pytest.approx(start.sum() / 2, abs=40)


@given(seeds)
def test_active_neurites_follow_their_equations(seed):
    rng = np.random.default_rng(seed)
    arbor, place = random_arbor(rng), rng.integers(40)
    links = np.eye(40) + (arbor.parents == np.arange(40)[:, None])
    links += links.T
    weights = (np.linalg.matrix_power(links, 3) > 0) * (2 * arbor.diameters) ** 2
    u, v = 100 * (links[place] > 0), np.zeros(40)
    for found in Automaton(arbor).run(40, [(0, place)]).u:
        rises = 5 * weights @ u > (100 + 4 * v) * weights.sum(axis=1)
        v = (v + np.where(rises, 10, -4)).clip(0, 100)
        u = (u + np.where(rises, 40, -20)).clip(0, 100) * (v < 100)
        assert found.tolist() == u.tolist()


@pytest.mark.parametrize(("leak", "spikes"), [(0, 1), (1.5, 0)])
def test_a_spike_crosses_a_grown_synapse_that_is_strong_enough(leak, spikes):
    sender = Cells("sender", (0, 0, 3), Rules(stop=8), axons=[DOWN])
    automaton = automaton_of(grow([sender, Cells("hearer", (0, 0, 0), Rules(leak=leak), (), [UP])]))
    assert len(automaton.arbor) == 2 + 28  # the somas, and 3 units less the gap at the synapse
    assert automaton.run(80, [(0, 0)]).spikes[:, :2].sum(axis=0).tolist() == [1, spikes]


@given(seeds)
def test_traces_give_the_sum_over_all_pairs_of_spikes(seed):
    arrivals, rule = np.random.default_rng(seed).random((400, 1)) < 0.02, Stdp()
    automaton = Automaton(chain(30), [30], [20], 0.2)
    halves = [automaton.run(200, [(5, 1), (90, 1)], own, rule) for own in np.split(arrivals, 2)]
    fired = np.flatnonzero(np.concatenate([own.spikes[:, 0] for own in halves]))
    s = STEP_MS * (fired[:, None] + 0.5 - np.flatnonzero(arrivals))
    change = (np.where(s > 0, rule.rise, -rule.fall) * np.exp(-abs(s) / rule.tau_ms)).sum()
    assert len(fired) >= 3
    assert automaton.weights[0] == pytest.approx(0.2 + change)


def test_competition_brings_the_output_rate_down():
    weights, spikes = compete(20, 60)
    assert (spikes < 2000).sum() > 5 * (spikes > 58_000).sum() > 0
    assert 0 <= weights.min() < weights.mean() < 0.6


@pytest.mark.parametrize("kind", [Dendrites, Correlator])
def test_a_detector_tells_the_way_and_votes_the_same_scan_by_scan(kind):
    lidar, rng = load_robot("turtlebot3-burger").lidar, np.random.default_rng(0)
    passes, detector = [random_pass(lidar, BEARINGS, rng) for _ in range(30)], kind(BEARINGS)
    votes = [detector.votes(own.scans_m) for own in passes]
    told = [
        np.sign(v.sum()) == 2 * own.is_leftward - 1 for v, own in zip(votes, passes, strict=True)
    ]
    assert np.mean(told) > 0.75
    detector, as_published = kind(BEARINGS), np.nan_to_num(passes[1].scans_m, posinf=0)
    assert [detector.votes(scan)[0] for scan in as_published] == kind(BEARINGS).votes(
        passes[1].scans_m
    ).tolist()
    assert votes[1].any()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Arbor(np.array([1, -1]), np.ones(2)),
        lambda: Automaton(chain(5), [0], [5]),
        lambda: Automaton(chain(5)).run(3, [(0, 5)]),
        lambda: Automaton(chain(5), [6], [0]).run(3, inputs=np.ones((3, 1))),
        lambda: diffuse(chain(2), [70_000, 0], 1),
        lambda: soma_voltage_mv([Branch(0, 1)], 0.1),
        lambda: compete(0, 1),
        lambda: evolve_tree("stelate"),
        lambda: Dendrites(np.arange(30)),
        lambda: Correlator(BEARINGS).votes(np.ones(359)),
    ],
)
def test_a_mistake_is_refused_before_compiled_code_sees_it(mistake):
    with pytest.raises(InputError):
        mistake()
