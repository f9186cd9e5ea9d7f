"""Competing synapses and focal blockade, against their equations; and the quick claims."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from neuromod_analysis.claim import Bench, Verdict
from neuromod_analysis.claims import CLAIMS
from neuromod_core.errors import InputError
from neuromod_development.synapses import blockade as focal
from neuromod_development.synapses.competition import LUMBRICAL, Muscle, compete, reinnervate
from neuromod_development.synapses.ranking import FIBRES, RANKINGS, Synapses, fates


@pytest.mark.parametrize(
    "name",
    [
        "single-innervation",
        "motor-units-even-out",
        "paralysis-slows-competition",
        "paralysis-favours-return",
        "intrinsic-withdrawal",
        "partial-block-least-stable",
        "only-partial-block-loses",
    ],
)
def test_the_claim_is_reproduced(name, tmp_path):
    finding = CLAIMS.find(name)().measure(Bench(tmp_path))
    assert finding.verdict == Verdict.REPRODUCED, finding.ours


@pytest.mark.parametrize(("activity", "power"), [(None, 1), (1, 1), (0.5, 2 / 3), (0, 1 / 3)])
def test_terminals_follow_a_stiff_solver(activity, power):
    start, k = Muscle.newborn(1, neurons=2, fibres=100, reach=1), LUMBRICAL

    def rates(_, both):
        size, held = both.reshape(2, 2, 100)
        free_a = k.a0 - (held + size * (activity is None)).sum(axis=1, keepdims=True)
        binding = k.alpha * held * (k.b0 - size.sum(axis=0)) * size**power
        return np.ravel([binding - k.beta * size, k.gamma * free_a / 100 - k.delta * held / size])

    exact = solve_ivp(rates, (0, 2), np.ravel([start.sizes, start.resource]), "LSODA", rtol=1e-6)
    found = compete(start, 2, activity).end.sizes
    np.testing.assert_allclose(found.ravel(), exact.y[:200, -1], atol=0.01)
    assert found.mean() > 4 * start.sizes.mean()


def test_a_run_can_be_carried_on_and_leaves_its_start_alone():
    start = Muscle.newborn(0, fibres=60)
    before, whole = start.sizes.copy(), compete(start, 20)
    first = compete(start, 8)
    np.testing.assert_array_equal(compete(first.end, 12).end.sizes, whole.end.sizes)
    np.testing.assert_array_equal(whole.at(8.001), first.end.sizes > 0)
    np.testing.assert_array_equal(start.sizes, before)


def test_equal_terminals_never_separate_and_the_larger_of_two_wins():
    sizes = np.full((2, 100), 0.05)
    assert compete(Muscle.of(sizes)).shared(100) == 1
    sizes[0, ::2] = sizes[1, 1::2] = 0.051
    np.testing.assert_array_equal(compete(Muscle.of(sizes)).end.sizes > 0, sizes > 0.05)


def test_every_fibre_is_counted_once_after_reinnervation():
    assert sum(reinnervate(paralysed=True).values()) == pytest.approx(1)


@pytest.mark.parametrize("block", focal.BLOCKS)
def test_receptors_rest_at_the_fixed_point_and_the_bound_is_where_stability_ends(block):
    rates, (p, q) = focal.Rates(1.5, 3, 0.8, 1.2), focal.BLOCKS[block]
    assert focal.blockade(block, 80, rates).bound[-1] == pytest.approx(
        focal.fixed_point(block, rates), 1e-3
    )

    def change(free, bound):
        binding = rates.g * free * bound**p - rates.a * bound
        return np.array([rates.b * bound**-q - binding - rates.d * free, binding])

    point = np.array([focal.stability_bound(block, 2.5, rates), 2.5])
    jacobian = [(change(*point + step) - change(*point - step)) / 2e-6 for step in 1e-6 * np.eye(2)]
    assert np.linalg.det(jacobian) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("law", "rest"), [("linear", 0.5), ("saturating", (5**0.5 - 1) / 2)])
def test_other_laws_rest_where_production_meets_decay(law, rest):
    """Under a partial block F = R^(2/3) there, so F = 1 - F, or F = 1 / (1 + F)."""
    free = [focal.blockade(block, 60, law=law).free[-1] for block in ("total", "partial")]
    assert free == pytest.approx([1, rest], 1e-3)


def test_production_is_capped():
    rest = focal.blockade("total", 40, focal.Rates(b=4, cap=1))
    assert rest.free[-1] == pytest.approx(1, 0.01)


@pytest.mark.parametrize(
    ("word", "slip"),
    [
        ("activity", lambda: compete(Muscle.newborn(), activity=2)),
        ("duration", lambda: compete(Muscle.newborn(), -1)),
        ("overfill", lambda: Muscle.newborn(neurons=30, reach=1)),
        ("sizes", lambda: Muscle.of([[np.nan]])),
        ("did you mean 'partial'", lambda: focal.blockade("partal")),
        ("above 0", lambda: focal.blockade("none", start=(1, 0))),
    ],
)
def test_a_slip_is_refused(word, slip):
    with pytest.raises(InputError, match=word):
        slip()


@pytest.fixture
def synapses():
    rng, (target, source) = np.random.default_rng(0), np.indices((5, 12)).reshape(2, -1)
    return Synapses(source, target, rng.normal(size=60), rng.random(12)[source])


@pytest.mark.parametrize("method", RANKINGS)
def test_a_ranking_holds_each_connection_once(method, synapses):
    order = RANKINGS[method](synapses, np.random.default_rng(0))
    assert sorted(order) == list(range(60))
    worth = {"magnitude": abs(synapses.weight), "saliency": synapses.saliency}.get(method)
    assert worth is None or (np.diff(worth[order]) >= 0).all()


def test_competition_caps_the_inputs_of_a_neuron_and_favours_the_salient(synapses):
    stays = np.isinf(fates(synapses, np.random.default_rng(0))[0])
    assert {*np.bincount(synapses.target[stays], minlength=5)} <= {*range(1, FIBRES + 1)}
    assert synapses.saliency[stays].mean() > 2 * synapses.saliency[~stays].mean()
    order = RANKINGS["competition"](synapses, np.random.default_rng(0))
    assert stays[order[-stays.sum() :]].all()
