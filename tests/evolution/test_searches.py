"""What every registered search must do, on a toy problem, and what sets each one apart."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neuromod_evolution.covariance import Gaussian, folded
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.progress import Progress, read_checkpoint, to_checkpoint
from neuromod_evolution.searches import SEARCHES
from neuromod_evolution.searches.diverse import pareto_fronts
from neuromod_evolution.searches.gradient import centred_ranks

every_search = pytest.mark.parametrize("name", SEARCHES.names())


def opened(name, progress=None, controller=None, **settings):
    controller = controller or {"model": "ctrnn", "neurons": 2, "mirrored": True}
    search = {"algorithm": name, "population": 40, **settings}
    data = {"task": "tmaze-light", "controller": controller, "search": search}
    experiment = parse_experiment(data, "toy")
    return experiment.open_search(experiment.problem().blueprint.space(), progress or Progress())


def nearness(genomes):
    return -((genomes - np.linspace(0.2, 0.8, genomes.shape[1])) ** 2).sum(axis=1)


def advance(search, generations, score=nearness):
    """Run these generations, and return the last one's genomes."""
    for generation in generations:
        rng = np.random.default_rng(generation)
        genomes = search.ask(rng)
        scores = score(search.pinned(genomes)).astype(float)
        figures = {"fitness": scores, "success": scores > -0.1, "steps": np.ones(len(scores))}
        figures |= {"progress": genomes[:, 0], "nearness": scores}
        outcomes = {name: np.float32(column)[:, None] for name, column in figures.items()}
        search.tell(genomes, scores, outcomes, rng)
    return genomes


@every_search
def test_a_search_improves_on_a_toy_problem(name):
    search = opened(name)
    first = nearness(advance(search, [0])).max()
    found = []
    for generation in range(1, 150):
        genomes = advance(search, [generation])
        found.append(nearness(search.best(3)).max())
    assert genomes.dtype == np.float32
    assert 0 <= genomes.min() <= genomes.max() <= 1
    assert max(found) > first * (0.8 if name == "novelty" else 0.5)  # novelty ignores the score


@every_search
def test_a_search_carries_on_exactly_from_its_checkpoint(name, tmp_path):
    unbroken = opened(name)
    advance(unbroken, range(7))
    file = tmp_path / "checkpoint.npz"
    file.write_bytes(to_checkpoint(Progress(search=unbroken.state), {}))
    resumed = opened(name, read_checkpoint(file)[0])
    resumed.ask(np.random.default_rng(7))  # a generation that was cut short
    assert np.array_equal(advance(resumed, range(7, 14)), advance(unbroken, range(7, 14)))
    assert np.array_equal(resumed.best(3), unbroken.best(3))


@every_search
def test_a_search_survives_scores_that_are_no_numbers(name):
    search = opened(name)
    advance(search, [0], lambda genomes: np.full(len(genomes), -np.inf))
    genomes = advance(search, range(1, 5), lambda g: np.where(g[:, 1] > 0.5, -np.inf, nearness(g)))
    assert np.isfinite(genomes).all()
    assert np.isfinite(search.best(2)).all()


@every_search
def test_a_search_begins_near_its_origin_and_keeps_frozen_genes(name):
    origin = np.full((1, opened(name).space.length), 0.9, np.float32)
    search = opened(name, Progress(origin=origin), frozen="bias")
    assert np.median(advance(search, [0])) > 0.75
    genomes = search.pinned(advance(search, range(1, 5)))
    assert (genomes[:, search.space.loci["bias"]] == np.float32(0.9)).all()
    assert np.ptp(genomes[:, search.space.loci["w_in"]]) > 0


@every_search
def test_a_search_handles_networks_that_grow(name):
    search = opened(name, controller={"model": "gasnet", "neurons": 4, "mirrored": True})
    sizes = search.space.sizes(advance(search, range(3)))
    assert 2 <= sizes.min() <= 4 <= sizes.max() <= 10


@pytest.mark.parametrize("separable", [False, True])
def test_cma_needs_about_as_many_generations_as_hansens_own(separable):
    cma = pytest.importorskip("cma")
    rng, size = np.random.default_rng(1), 10
    axes = np.eye(size) if separable else np.linalg.qr(rng.standard_normal((size, size)))[0]

    def ellipsoid(points):
        return ((np.asarray(points) @ axes * np.logspace(0, 2, size)) ** 2).sum(axis=-1)

    options = {"popsize": 20, "seed": 1, "verbose": -9, "CMA_diagonal": separable}
    theirs = cma.CMAEvolutionStrategy(np.full(size, 0.5), 0.1, options)
    while ellipsoid(theirs.mean) > 1e-9:
        points = theirs.ask()
        theirs.tell(points, ellipsoid(points).tolist())
    ours = Gaussian.round(np.full(size, 0.5), 0.1, separable)
    for _ in range(int(1.3 * theirs.countiter)):
        noise = rng.standard_normal((20, size))
        shaped = ours.shaped(noise)
        order = np.argsort(ellipsoid(ours.centre + ours.sigma * shaped))
        ours = ours.updated(noise[order], shaped[order])
    assert ellipsoid(ours.centre) < 1e-9


def test_cma_starts_again_once_it_has_shrunk_to_a_point():
    search = opened("sep-cma-es")
    spreads = [advance(search, [generation]).std(axis=0).max() for generation in range(200)]
    narrowest = int(np.argmin(spreads))
    assert spreads[narrowest] < 1e-5
    assert max(spreads[narrowest:]) > 0.01


def test_pgpe_narrows_the_genes_that_matter():
    search = opened("pgpe", population=100)
    advance(search, range(100), lambda genomes: -abs(genomes[:, 0] - 0.5))
    assert search.state["sigma"][0] < 0.5 * search.state["sigma"][1:].min()


@pytest.mark.parametrize("name", ["map-elites", "cma-mae", "novelty"])
def test_diversity_searches_spread_along_an_outcome_that_the_score_narrows(name):
    key = "behaviour" if name == "novelty" else "measures"
    search = opened(name, **{key: "progress"})
    genomes = advance(search, range(120))
    kept = genomes if name == "novelty" else search.elites()
    assert np.ptp(kept[:, 0]) > 0.7


def test_nsga2_spreads_its_front_between_two_aims():
    search = opened("nsga2", objectives={"fitness": "max", "progress": "max"})
    advance(search, range(100))
    front = search.elites()
    assert front[0, 0] < 0.35
    assert front[-1, 0] > 0.95
    assert (np.diff(front[:, 0]) >= 0).all()


def test_crossover_mixes_parents_and_elites_pass_unchanged():
    search = opened("tournament", crossover=1, elites=2, mutation_rate=0, reset_rate=0)
    parents = advance(search, [0])
    best, children = search.best(2), advance(search, [1])
    assert np.array_equal(children[:2], best)
    shared = (children[2:, None] == parents).mean(axis=2)
    assert shared.sum(axis=1) == pytest.approx(1)
    assert np.median(shared.max(axis=1)) < 0.8


@given(arrays(float, (12, 2), elements=st.integers(0, 4)))
def test_a_front_holds_what_only_earlier_fronts_beat(merits):
    fronts = pareto_fronts(merits)
    for row, front in zip(merits, fronts, strict=True):
        beaten_by = (merits >= row).all(axis=1) & (merits > row).any(axis=1)
        assert front == fronts[beaten_by].max(initial=-1) + 1


@given(arrays(float, 8, elements=st.integers(-2, 2)))
def test_ranks_are_centred_and_equal_for_equal_scores(scores):
    ranks = centred_ranks(scores)
    assert ranks.sum() == pytest.approx(0, abs=1e-6)
    assert np.array_equal(np.sign(ranks[:, None] - ranks), np.sign(scores[:, None] - scores))


def test_points_are_reflected_into_the_unit_range():
    assert folded(np.array([-0.25, 0.25, 1.25, 2.25])).tolist() == [0.25, 0.25, 0.75, 0.25]
