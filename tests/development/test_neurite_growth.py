"""The rules of growth one by one, the retina, and the staged search."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_core.errors import InputError
from neuromod_development.neurites.genomes import RuleSpace, Stage
from neuromod_development.neurites.growth import DOWN, UP, Cells, grow
from neuromod_development.neurites.retina import (
    INTERACTIVE,
    INTRINSIC,
    RetinaRules,
    grow_retina,
    laplacian,
    retina_stage,
)
from neuromod_development.neurites.rules import GENES, Rules, values_of
from neuromod_evolution.growing import evolve_rules
from neuromod_evolution.searches.genesis import Genesis, GenesisSettings

STILL = Rules(stop=0)
seeds = st.integers(0, 2**32)


def axons(*somas, rules=STILL, phase=0):
    return Cells("input", somas, rules, axons=[DOWN], phase=phase)


def dendrite(phase=0, **rules):
    return Cells("output", (0, 0, 0), Rules(**rules), dendrites=[UP], phase=phase)


def tips(tissue):
    """Return where the last cell's neurites end."""
    nodes = tissue.nodes
    is_end = ~np.isin(np.arange(len(nodes)), nodes["parent"])
    return nodes["at"][is_end & (nodes["cell"] == len(tissue.cells) - 1)]


def test_a_lone_tip_goes_straight_until_it_stops():
    np.testing.assert_allclose(tips(grow([dendrite(speed=0.3, stop=10)])), [[0, 0, 3]])


@given(seeds)
def test_a_tip_turns_by_the_sum_of_all_gradients_within_reach(seed):
    unlike, like = np.random.default_rng(seed).uniform(-3, 3, (2, 40, 3)) * [1, 1, 0.3]
    others = Cells("other", like, STILL, dendrites=[UP])
    tissue = grow([axons(*unlike), others, dendrite(stop=1, attract=2, repel=0.5, decay=1.5)])

    def pull(sources):
        r = np.linalg.norm(sources, axis=1)
        return ((1 - r / 2).clip(0) / (1 + r) ** 1.5 / r) @ sources

    heading = UP + 2 * pull(unlike) - 0.5 * pull(like)
    np.testing.assert_allclose(tips(tissue), [0.2 * heading / np.linalg.norm(heading)], atol=1e-4)


def test_a_fan_opens_round_the_heading_and_a_cell_keeps_to_32_tips():
    ends = tips(grow([dendrite(speed=1, stop=2, first=1, levels=1, fan=4, angle=90)]))
    np.testing.assert_allclose(ends, [[1, 0, 1], [0, 1, 1], [-1, 0, 1], [0, -1, 1]], atol=1e-9)
    assert len(tips(grow([dendrite(levels=3, fan=9)]))) == 1 + 3 * 8


@pytest.mark.parametrize(("split", "synapses"), [(0, 0), (3, 1)])
def test_a_source_at_the_side_draws_a_branch(split, synapses):
    tissue = grow([axons((0.8, 0, 0.7)), dendrite(split=split)])
    assert len(tissue.synapses) == synapses


def test_a_tip_stops_at_its_synapse_unless_it_is_still_to_branch():
    row = axons((0, 0, 1), (0, 0, 2))
    (synapse,) = grow([row, dendrite(leak=0.5)]).synapses
    assert (synapse["pre"], synapse["weight"]) == (0, pytest.approx(np.exp(-0.5 * 0.8)))
    assert grow([row, dendrite(levels=1, first=31)]).synapses["pre"].tolist() == [0, 1]


def test_activity_slows_a_cell_that_has_synapses():
    ends = [
        tips(grow([axons((0, 0, 0.4)), dendrite(levels=1, first=31, regulate=regulate)]))[0, 2]
        for regulate in (0, 3)
    ]
    assert ends == pytest.approx([3.2, 0.2 * (4 + 12 * (1 - 3 * 0.5 / 5))], abs=0.15)


def test_pruning_takes_the_weak_synapse_with_its_branch_and_its_cell():
    cells = [axons((0, 0, 1), (0, 0, 3)), dendrite(levels=1, first=31, leak=1, prune=0.5)]
    tissue = grow(cells)
    assert (tissue.formed["pre"].tolist(), tissue.synapses["pre"].tolist()) == ([0, 1], [0])
    kept = tissue.nodes[tissue.kept]
    assert {*kept["cell"]} == {0, 2}
    assert kept["length"].max() == pytest.approx(0.8)


@pytest.mark.parametrize(("phase", "synapses"), [(0, 0), (1, 1)])
def test_a_finished_tree_attracts_along_its_whole_length(phase, synapses):
    passing = axons((0.9, 0, 9), rules=Rules(speed=0.36, stop=31))  # it ends out of reach
    assert len(grow([passing, dendrite(phase, attract=3, stop=8)]).synapses) == synapses


@given(seeds)
def test_any_genome_grows_sound_trees_and_synapses_and_the_same_each_time(seed):
    space = RuleSpace(retina_stage(3).genes)
    rules = RetinaRules.of(space.values(space.random(np.random.default_rng(seed), 1)[0]))
    tissue, again = (grow_retina(rules, 4, 0.3, seed).tissue for _ in range(2))
    nodes, synapses = tissue.nodes, tissue.formed
    assert np.array_equal(nodes["at"], again.nodes["at"])
    grown = nodes[nodes["parent"] >= 0]
    before = nodes[grown["parent"]]
    assert (before["cell"] == grown["cell"]).all()
    strides = np.linalg.norm(grown["at"] - before["at"], axis=1)
    np.testing.assert_allclose(strides, grown["length"] - before["length"], atol=1e-9)
    gaps = nodes["at"][synapses["axon"]] - nodes["at"][synapses["dendrite"]]
    assert (np.linalg.norm(gaps, axis=1) < 0.25).all()
    assert len({*synapses[["pre", "post"]].tolist()}) == len(synapses)


@pytest.mark.parametrize(
    "cells",
    [
        dendrite(speed=np.nan),
        dendrite(fan=0),
        axons((np.inf, 0, 0)),
        dendrite()._replace(dendrites=[(0, 0, 0)]),
        axons(*np.zeros((100_001, 3))),
    ],
)
def test_cells_that_cannot_grow_are_refused(cells):
    with pytest.raises(InputError):
        grow([cells])


def test_a_perfect_retina_is_a_laplacian_and_a_silent_one_scores_a_half():
    images = np.random.default_rng(0).random((2, 7, 7))
    np.testing.assert_allclose(grow_retina(INTRINSIC, 7).edges(images), laplacian(images))
    silent = grow_retina(RetinaRules(STILL, STILL, STILL))
    assert (silent.structure(), silent.function()) == (0, 0.5)


def test_a_retina_grows_round_a_dead_cone():
    retina, image = grow_retina(INTERACTIVE, 7, dead=[24]), np.ones((7, 7))
    image.flat[24] = 0
    assert np.flatnonzero(abs(retina.edges(image)) > 1e-9).tolist() == [12]  # it has no centre


def test_the_stages_have_87_147_and_192_bits_and_each_starts_as_the_last_one_ended():
    spaces = [RuleSpace(retina_stage(stage).genes) for stage in (1, 2, 3)]
    assert [space.bits.sum() for space in spaces] == [87, 147, 192]
    first = spaces[0].values(spaces[0].random(np.random.default_rng(0), 1)[0])
    later = RuleSpace(spaces[2].genes, first)
    assert RetinaRules.of(later.values(later.origin[0])) == RetinaRules.of(first)


def test_every_level_of_a_gene_has_a_locus():
    for name, gene in GENES.items():
        levels = np.linspace(gene.low, gene.high, 2**gene.bits)
        loci = np.float32([[gene.locus(level)] for level in levels])
        np.testing.assert_allclose(values_of({name: gene}, loci)[:, 0], levels)


def gray_flips(space, genomes, origin):
    """Count, per gene, the bits in which genomes differ from the origin."""
    levels, start = ((own * 2**space.bits).astype(int) for own in (genomes, origin))
    return np.bitwise_count(levels ^ levels >> 1 ^ start ^ start >> 1)


def test_a_new_stage_shakes_new_bits_ten_times_as_much_as_old_ones():
    space = RuleSpace(retina_stage(2).genes, dict.fromkeys(retina_stage(1).genes, 2))
    space.origin = space.origin.clip(0.01, 0.99)
    search = Genesis(GenesisSettings(population=2000), space, space.origin)
    flips = gray_flips(space, search.ask(np.random.default_rng(0)), space.origin)
    assert not flips[0].any()
    rates = [
        flips[:, own].sum() / space.bits[own].sum() / 2000 for own in (~space.is_new, space.is_new)
    ]
    assert rates == pytest.approx([0.01, 0.1], rel=0.1)


def test_parents_breed_in_proportion_to_their_lead_over_the_worst():
    space, rng = RuleSpace(GENES), np.random.default_rng(0)
    search = Genesis(GenesisSettings(population=40, crossover=0, flips=0), space)
    parents = search.ask(rng)
    search.tell(parents, np.r_[13.0, 11, [10] * 38], {}, rng)
    children = search.ask(rng)[1:]
    counts = [(~gray_flips(space, children, own).any(axis=1)).sum() for own in parents[:2]]
    assert counts in ([29, 10], [30, 9])


@pytest.mark.parametrize("algorithm", ["genesis", "ga", "cma-es"])
def test_any_search_runs_the_stages_and_scores_each_genome_once(algorithm):
    asked = []

    def fitness(genes):
        asked.append(tuple(genes.values()))
        return -abs(genes["stop"] - 20) - abs(genes.get("attract", 0) - 1)

    stages = [Stage({n: GENES[n] for n in own}, fitness) for own in (["stop"], ["stop", "attract"])]
    first, second = evolve_rules(stages, algorithm=algorithm)
    assert (first.genes, second.genes) == ({"stop": 20}, {"stop": 20, "attract": 1})
    assert len(asked) == len({*asked})
