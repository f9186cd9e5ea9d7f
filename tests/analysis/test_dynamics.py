"""The dynamics library, against values that follow from the equations by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_analysis.dynamics import wirings
from neuromod_analysis.dynamics.bifurcation import modulator_role, sweep
from neuromod_analysis.dynamics.burster import Neuron, burst
from neuromod_analysis.dynamics.complexity import complexity, covariance, integration
from neuromod_analysis.dynamics.inertness import inertness
from neuromod_analysis.dynamics.information import chance_coupling, coupling
from neuromod_analysis.dynamics.oscillation import Rhythm, period, rhythm
from neuromod_analysis.dynamics.propagation import sheet_links, transmission
from neuromod_analysis.dynamics.random_networks import is_stable, random_weights, scaled_to
from neuromod_analysis.dynamics.stability import equilibria, growth_by_horizon, linearised
from neuromod_analysis.dynamics.system import System, tanh_jacobian, tanh_network

seeds = st.integers(0, 2**32 - 1)


def test_a_self_exciting_neuron_has_two_attractors_and_a_repeller():
    found = equilibria(tanh_network([[2]]))
    assert [one.kind for one in found] == ["stable node", "stable node", "unstable node"]
    assert sorted(one.state[0] for one in found) == pytest.approx(
        [-0.957504, 0, 0.957504], abs=1e-6
    )


@pytest.mark.parametrize(
    ("w", "tau", "leading", "kind"),
    [
        ([[0, -2], [2, 2.5]], [1, 1], 0.25 + 1.561j, "unstable spiral"),
        ([[0, -2], [2, 2.5]], [1, 10], -0.425 + 0.263j, "stable spiral"),
        ([[1.5, -2], [2, 0]], [1, 10], 0.2 + 0.557j, "unstable spiral"),
        ([[2, 0], [0, 0]], [1, 1], 1, "saddle"),
        ([[1, -1], [1, 1]], [1, 1], 1j, "marginal spiral"),
    ],
)
def test_the_origin_is_classified_by_its_eigenvalues(w, tau, leading, kind):
    origin = linearised(tanh_network(w, tau=tau), [0, 0])
    first = origin.eigenvalues[0]
    assert (complex(first.real, abs(first.imag)), origin.kind) == (
        pytest.approx(leading, abs=1e-3),
        kind,
    )


def test_a_stable_flow_can_be_an_unstable_euler_map():
    flow = tanh_network([[-3]])
    assert linearised(flow, [0]).stability == "stable"
    stepped = linearised(flow.euler(1), [0])
    assert (stepped.stability, stepped.period) == ("unstable", pytest.approx(2))


@given(seeds)
def test_differences_give_the_formula_of_the_jacobian(seed):
    rng = np.random.default_rng(seed)
    w, (bias, y), tau = rng.normal(size=(4, 4)), rng.normal(size=(2, 4)), rng.uniform(1, 9, 4)
    formula = tanh_jacobian(w, 1 - np.tanh(w @ y + bias) ** 2, tau)
    assert tanh_network(w, bias, tau).jacobian(y) == pytest.approx(formula, abs=1e-8)


def test_a_network_can_be_stable_briefly_and_unstable_later():
    growth = growth_by_horizon(tanh_jacobian([[0, 0], [0, 2]], tau=[1, 10]), [1, 10])
    assert growth == pytest.approx({1: -1, 10: 0.1})


def test_a_sweep_finds_both_hopf_points_of_the_spiking_neuron():
    along = sweep(lambda drive: Neuron(drive=drive).system(), np.linspace(0, 0.8, 17))
    assert [(one.kind, one.parameter) for one in along.bifurcations] == [
        ("hopf", pytest.approx(0.15835, abs=1e-4)),
        ("hopf", pytest.approx(0.59396, abs=1e-4)),
    ]


def test_a_sweep_stops_at_a_fold():
    along = sweep(lambda bias: tanh_network([[2]], bias), np.linspace(0, -1, 21), [1])
    fold = math.atanh(0.5**0.5) - 2**0.5
    assert [one[:2] for one in along.bifurcations] == [(pytest.approx(fold, abs=1e-3), "fold")]
    assert min(along.parameters) > fold


def test_a_map_flips():
    along = sweep(lambda r: System(lambda y: r * y * (1 - y), 1, False), [2.5, 2.8, 3.1], [0.6])
    assert [one[:2] for one in along.bifurcations] == [(pytest.approx(3), "flip")]


@pytest.mark.parametrize(
    ("gamma", "role"), [(0.5, "tuning"), (0.95, "priming"), (1.1, "reconfiguration")]
)
def test_a_modulator_is_named_by_how_near_it_comes_to_a_bifurcation(gamma, role):
    assert modulator_role(lambda g: tanh_network([[g, -1], [1, 1]]), 0.4, gamma, 10) == role


@given(seeds)
def test_scaled_weights_lose_stability_at_a_liveliness_of_one(seed):
    w = random_weights(np.random.default_rng(seed), 5, 4, 1) + np.eye(4)
    assert is_stable(scaled_to(w, 0.99)).all()
    assert not is_stable(scaled_to(w, 1.01)).any()


def test_a_large_mean_weight_destabilises():
    rng = np.random.default_rng(0)
    low, high = (is_stable(random_weights(rng, 50, 50, 0.1, 0.2, mean)) for mean in (0.08, 0.12))
    assert low.mean() > 0.9 > 0.1 > high.mean()


@pytest.mark.parametrize(
    ("w", "inert"),
    [
        ([[-0.01, 5], [0.2, -0.01]], True),
        ([[-0.01, 5], [0.21, -0.01]], False),
        ([[0, 9, -4], [-9, 0, 2], [4, -2, 0]], True),
        ([[0, 9, 0], [0, 0, 9], [0, 0, 0]], None),
    ],
)
def test_inertness_is_proved_refuted_or_left_open(w, inert):
    assert inertness(w).inert is inert


def test_a_counterexample_really_has_an_unstable_equilibrium():
    w = [[1.5, -2], [2, -1.5]]
    assert linearised(tanh_network(w), [0, 0]).stability == "stable"
    assert equilibria(tanh_network(w, inertness(w).bias))[-1].growth > 0


def test_modulating_recovery_gives_regular_bursts_of_seven():
    bursts = burst("gamma", duration=2500).bursts()[1:-1]
    assert {len(spikes) for spikes in bursts} == {7}
    assert np.diff([spikes[0] for spikes in bursts]) == pytest.approx(436, abs=3)


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (np.ones(200), Rhythm("steady")),
        (np.tile([0, 1, 0, -1], 50), Rhythm("oscillating", 4)),
        (np.sin(np.arange(200) * math.tau / 37.2), Rhythm("oscillating", 37)),
        (np.arange(200) / 500, Rhythm("drifting")),
        (np.random.default_rng(0).random(200), Rhythm("irregular")),
    ],
)
def test_rhythms_are_told_apart(series, expected):
    assert rhythm(series) == expected


def test_a_period_holds_for_all_channels_together():
    steps = np.arange(100)
    assert period(np.column_stack([steps % 2, steps % 3])) == 6
    assert period(steps % 13) == 0


def test_coupling_finds_the_delay_and_exceeds_chance():
    cause, noise = np.random.default_rng(0).normal(size=(2, 4000))
    effect = noise - np.roll(cause, 7)
    found = coupling(cause, effect, 10)
    assert (found.delay, found.nats) == (7, pytest.approx(math.log(2) / 2, abs=0.03))
    assert chance_coupling(cause, effect, 10, 19).max() < 0.01
    assert coupling(cause, 0 * cause).nats == 0
    assert math.isfinite(coupling(cause, cause).nats)


def test_a_signal_crosses_a_link_and_no_gap():
    w = np.array([[[0, 0], [1, 0]], [[0, 0], [0, 0]]], float)
    linked, apart = transmission(w, np.zeros((2, 2)), np.random.default_rng(0), 700)
    assert linked > 0.95 > 0.3 > apart


@pytest.mark.parametrize(("topology", "links"), [("lattice", 202), ("random", 240), ("full", 3540)])
def test_sheets_have_their_links(topology, links):
    own = sheet_links(np.random.default_rng(0), topology)
    assert (own.sum(), own.trace()) == (links, 0)


def test_two_correlated_nodes_have_half_their_information_as_complexity():
    pair, nats = np.array([[4, 1.2], [1.2, 1]]), -math.log(1 - 0.6**2) / 2
    assert (integration(pair), complexity(pair)) == pytest.approx((nats, nats / 2))
    assert complexity(np.eye(5)) == 0


def test_continuous_covariance_balances_its_noise():
    w = np.array([[0, 1], [0.5, 0]])
    drift = (w / 2 - np.eye(2)) @ covariance(w, continuous=True)
    assert drift + drift.T == pytest.approx(-np.eye(2))


def test_the_ring_has_its_known_measures():
    ring = wirings.ring()
    assert wirings.clustering(ring) == pytest.approx(2 / 3)
    assert wirings.path_length(ring) == pytest.approx(13.255, abs=1e-3)
    assert integration(covariance(ring)) == pytest.approx(13.03, abs=0.01)


@pytest.mark.parametrize(
    "make", [lambda _: wirings.torus(), wirings.clique_ring, wirings.hierarchy]
)
def test_rewiring_keeps_degrees_and_loses_clustering(make):
    rng = np.random.default_rng(0)
    links = make(rng)
    moved = wirings.rewired(rng, links, 0.1)
    assert links.mean() == pytest.approx(0.03, abs=0.003)
    assert np.array_equal(moved.sum(1), links.sum(1))
    assert (moved.trace(), wirings.is_connected(moved)) == (0, True)
    assert wirings.clustering(moved) < wirings.clustering(links)
    assert wirings.small_world_index(rng, moved) > 3


def test_the_complexity_of_clusters_comes_from_membership():
    rng, group = np.random.default_rng(0), np.arange(126) // 14
    tight, loose = (
        wirings.spatial_weights(wirings.clustered_places(rng, s), 0.001) for s in (0.001, 0.1)
    )
    within = wirings.shuffled_rows(rng, tight, group[:, None] == group)
    networks = [loose, wirings.shuffled_rows(rng, tight), within, tight]
    scores = [integration(covariance(w)) for w in networks]
    assert scores == sorted(scores)
    assert scores[-1] == pytest.approx(7.4, abs=0.5)
