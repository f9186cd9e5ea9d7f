"""Heerebout and Phaf's networks."""

import numpy as np
import pytest

from neuromod_core.interface import signal_pair


@pytest.mark.parametrize(("name", "count"), [("dual-route", 19), ("dual-route-context", 37)])
def test_mirrored_foragers_have_19_and_37_genes(rig, name, count):
    scents = [*signal_pair("a"), *signal_pair("b")]
    assert rig.blueprint_of(name, scents, ("left", "right"), mirrored=True).space().length == count


def test_the_indirect_route_is_one_step_slower_and_can_silence_a_motor(rig):
    genes = {"w_direct": 3, "w_in": 1, "w_out": -8}
    outputs = rig("dual-route", genes=genes, neurons=1).run([[1], [1], [2]])[:, 0]
    assert (outputs + 1) / 2 == pytest.approx([3 / 4, 0, 2 / 3])


@pytest.mark.parametrize(("delay", "cycle"), [(1, [0.5, 0]), (2, [0.5, 0.5, 0, 0])])
def test_negative_feedback_through_the_context_oscillates(rig, delay, cycle):
    genes = {"w_in": 1, "w_context": 2, "w_back": -4}
    network, hidden = rig("dual-route-context", genes=genes, neurons=1, loop_delay=delay), []
    for _ in range(3 * len(cycle)):
        network.step(1)
        hidden += network["h"].tolist()
    assert hidden == cycle * 3


def switched(rig, at, **settings):
    network = rig("six-node", ("a", "b"), ("a", "b"), {"scales": 1}, **settings)
    network.run([[(step + 1) / at, 0] for step in range(at)])
    return network, network.run([[0, 1]] * 40)


def test_oscillation_frees_the_first_winner_within_two_steps(rig):
    latencies = []
    for at in range(28, 36):
        a, b = switched(rig, at)[1].T
        latencies.append(np.flatnonzero((a >= 0.01) | (b < 0.01)).max(initial=-1) + 1)
    assert latencies == [0, 2, 2, 1, 0, 2, 2, 1]


def test_without_its_inhibitory_neurons_the_circuit_stays_locked(rig):
    network, _ = switched(rig, 30, oscillates=False)
    assert network["n"][:2] == pytest.approx(np.array([[0.583, 0], [0.700, 0]]), abs=1e-3)
