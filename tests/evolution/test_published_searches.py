"""The GAs of Soltoggio and of Heerebout and Phaf."""

import numpy as np
import pytest

from neuromod_evolution.experiment import parse_experiment


def search_for(algorithm, model="ctrnn", **settings):
    data = {
        "task": "tmaze-reward",
        "controller": model,
        "search": {"algorithm": algorithm, **settings},
    }
    experiment = parse_experiment(data, "test")
    space = experiment.problem().blueprint.space()
    return experiment.search.kind(experiment.search.settings, space), np.random.default_rng(0)


def bred(search, genomes, scores, rng):
    search.tell(genomes, np.asarray(scores, float), {}, rng)
    return search.ask(rng)


def numbered(search):
    """Return genomes that hold their own number, in hundredths, at every locus."""
    numbers = np.arange(search.settings.population, dtype=np.float32) / 100
    return np.repeat(numbers[:, None], search.space.length, axis=1)


def test_each_segment_of_the_ring_is_filled_by_its_best_with_one_copy_unchanged():
    search, rng = search_for("soltoggio", population=20, crossover=0)
    genomes, scores, offsets = numbered(search), rng.permutation(20), set()
    for _ in range(30):
        children = bred(search, genomes, scores, rng)
        parents = np.median(children * 100, axis=1).round().astype(int)
        unchanged = np.flatnonzero((children == genomes[parents]).all(axis=1))
        assert np.diff(unchanged).tolist() == [5, 5, 5]
        for segment in (unchanged[:, None] + np.arange(5)) % 20:
            assert set(parents[segment]) == {segment[scores[segment].argmax()]}
        offsets.add(unchanged[0])
    assert len(offsets) == 5


def test_soltoggios_mutations_are_mostly_tiny_and_seldom_large():
    search, rng = search_for("soltoggio")
    genomes = np.full((10_000, search.space.length), 0.5, np.float32)
    search.mutate(genomes, rng)
    for size in (0.1, 0.001):  # exp(-180 u) > size if u < -log(size) / 180
        for moved in (genomes > 0.5 + size, genomes < 0.5 - size):
            assert moved.mean() == pytest.approx(-np.log(size) / 180 / 2, rel=0.08)


def test_soltoggios_crossover_takes_the_genes_beyond_one_cut():
    search, rng = search_for("soltoggio", population=50, crossover=1, precision=1e6)
    children = bred(search, numbered(search), np.zeros(50), rng)
    cuts = (np.diff(children.round(3), axis=1) != 0).sum(axis=1)
    assert cuts.max() == 1
    assert 30 <= cuts.sum() <= 40


def test_soltoggios_children_gain_and_lose_neurons():
    search, rng = search_for("soltoggio", "modulatory", population=2000)
    genomes = search.ask(rng)
    search.mutate(genomes, rng)
    assert np.bincount(search.space.sizes(genomes))[1:] / 2000 == pytest.approx(
        [0.06, 0.88, 0.06], abs=0.02
    )


def test_heerebouts_weights_start_within_a_tenth_and_move_in_poisson_steps():
    search, rng = search_for("heerebout", "dual-route", population=400)
    genomes = search.ask(rng)
    before = 20 * genomes - 10
    assert abs(before).max() == pytest.approx(0.1, abs=0.002)
    search.mutate(genomes, rng)
    moves = 20 * genomes - 10 - before
    assert moves * 10 == pytest.approx((moves * 10).round(), abs=1e-3)
    assert (abs(moves).mean(), moves.mean()) == pytest.approx((0.13, 0), abs=0.005)
    assert (abs(moves) < 0.05).mean() == pytest.approx(np.exp(-1.3), abs=0.02)


def test_in_heerebouts_ga_half_survive_and_each_pair_of_parents_has_two_children():
    search, rng = search_for("heerebout", population=100, mean_steps=0)
    children = (bred(search, numbered(search), np.arange(100), rng) * 100).round()
    survivors, first, second = np.split(children, [50, 75])
    assert len(set(survivors[:, 0])) == 50
    assert {99, 0} & set(survivors[:, 0]) == {99}
    assert not np.ptp(first + second, axis=1).any()  # siblings share out their parents' genes
    assert (np.ptp(first, axis=1) > 0).mean() > 0.9
    assert first.mean() == pytest.approx(75, abs=8)  # the best of three
