"""The GasNet family, against figures worked out independently of the code."""

from math import exp, pi, tanh

import numpy as np
import pytest

# Neuron 0 is always on and emits; neuron 1 lies 0.2 away and listens to it.
PAIR = {
    "w": [[0, 0], [1, 0]], "bias": [1, 0], "k0": 1, "gas_type": [2, 1], "rise": 4, "fall": 10,
    "radius": 0.4, "place_x": [0.3, 0.5],
}  # fmt: skip


def pair(rig, without=(), changes=None, **settings):
    genes = {name: value for name, value in PAIR.items() if name not in without} | (changes or {})
    network = rig("gasnet-reduced", (), ("a", "b"), genes, neurons=2, **settings)
    network["y"] = [0.5, 0]
    return network


def test_the_reduced_gasnet_gives_the_test_vector(rig):
    network, outputs = pair(rig), [0.462117, 0.835609, 0.929034, 0.970226, 0.987661]
    for output, gas in zip(outputs, [0.25, 0.5, 0.75, 1, 1], strict=True):
        assert network.step() == pytest.approx([0.761594, output], abs=1e-6)
        assert network["gas"][0] == pytest.approx(gas)


def test_lowering_gas_moves_the_gain_towards_minus_four(rig):
    network = pair(rig, changes={"gas_type": [0, 1]})
    gain = 1 - exp(-0.25) * 0.25 * 5
    assert network.run([()] * 2)[1, 1] == pytest.approx(tanh(gain * tanh(1)))


def test_frozen_gas_leaves_the_resting_gain(rig):
    assert pair(rig, frozen=True).run([()] * 5)[-1, 1] == pytest.approx(tanh(tanh(1)))


def test_without_multiplication_gas_adds_to_the_bias(rig):
    outputs = pair(rig, multiplicative=False).run([()] * 2)
    assert outputs[:, 1] == pytest.approx([tanh(1 + 0.5), tanh(1.584101 + tanh(2))], abs=1e-6)


def test_without_space_the_coupling_is_a_gene_and_a_neuron_ignores_its_own_gas(rig):
    network = pair(
        rig, ("radius", "place_x"), {"coupling": 0.5, "w": [[1, 0], [1, 0]]}, spatial=False
    )
    first = tanh(1.5)
    assert network.run([()] * 2)[1] == pytest.approx([tanh(first + 1), tanh(1.375 * first)])


def test_fast_gas_is_at_full_strength_after_one_step(rig):
    assert pair(rig, ("rise", "fall"), slow=False).run([()] * 2)[1, 1] == pytest.approx(
        0.987661, abs=1e-6
    )


@pytest.mark.parametrize(
    ("name", "settings", "count"),
    [
        ("nogas", {"neurons": 4}, 24),
        ("nogas", {"neurons": 8}, 80),
        ("gasnet-reduced", {"neurons": 4}, 48),
        ("gasnet-reduced", {"neurons": 4, "spatial": False}, 52),
        ("gasnet-reduced", {"neurons": 4, "slow": False}, 40),
    ],
)
def test_gene_counts_follow_the_thesis(rig, name, settings, count):
    assert rig.blueprint_of(name, (), **settings).space().length == count


def test_nogas_is_a_gasnet_that_emits_nothing(rig):
    plain = rig("nogas", seed=1)
    gassy = rig("gasnet-reduced", genes=plain.genes | {"gas_type": 1}, seed=2)
    rows = np.random.default_rng(0).random((30, 1))
    assert gassy.run(rows) == pytest.approx(plain.run(rows), abs=1e-12)


# Neuron 1 is on and emits at once. Neuron 0, the output, lies 0.1 to its east and reads the input
# with gain 0.25, which is entry 8 of 13.
CLASSIC = {
    "place_x": [0.6, 0.5],
    "place_y": 0.5,
    "self_link": 1,
    "resting": 8,
    "bias": [0, 1],
    "sensor": [0, 1],
}
GAS = {"trigger": [0, 1], "ramp": 1}


def classic(rig, name, genes, steps=3, **settings):
    network = rig(name, genes=CLASSIC | genes, neurons=2, **settings)
    return network.run([[0.2]] * steps)[:, 0]


@pytest.mark.parametrize(
    ("start", "width", "radius", "weight"),
    [
        ([1.9 * pi, 1], [0.2 * pi, 1], [0.2, 0.2], 1),  # the positive arc wraps round to the east
        ([1, 1.9 * pi], [1, 0.2 * pi], [0.2, 0.2], -1),
        ([1.9 * pi] * 2, [0.2 * pi] * 2, [0.2, 0.2], 0),  # in both, the links cancel
        ([1.9 * pi, 1], [0.2 * pi, 1], [0.09, 0.2], 0),  # out of reach
    ],
)
def test_arcs_wire_the_classic_network(rig, start, width, radius, weight):
    arcs = {"arc_start": start, "arc_width": width, "arc_radius": [[0, 0], radius]}
    outputs = classic(rig, "nogas-classic", arcs, 2)
    assert outputs == pytest.approx([tanh(0.25 * 0.2), tanh(0.25 * (0.2 + weight * tanh(1)))])


# exp(-2 * 0.1 / 0.5) = 0.670, so gas 1 makes q 8 + 0.670 * 5 = 11.4, and gas 2 makes it 2.6.
@pytest.mark.parametrize(("gas", "gain"), [(0, 2), (1, -1)])
def test_classic_gas_moves_a_neuron_through_the_table_of_gains(rig, gas, gain):
    outputs = classic(rig, "gasnet", GAS | {"gas_type": gas, "radius": 0.5})
    assert outputs == pytest.approx([tanh(0.05), tanh(0.05), tanh(gain * 0.2)])


@pytest.mark.parametrize(("centre_x", "gain"), [(0.9, 1), (0.55, 1), (0.1, 0.25)])
def test_a_plexus_cloud_is_flat_at_half_strength_around_its_centre(rig, centre_x, gain):
    cloud = {"centre_x": centre_x, "centre_y": 0.5, "radius": 0.35}  # q = 8 + 0.5 * 5 inside
    assert classic(rig, "gasnet-plexus", GAS | cloud)[-1] == pytest.approx(tanh(gain * 0.2))


@pytest.mark.parametrize(("coupling", "gain"), [(0.1, 0.25), (0.3, 0.5), (0.9, 4)])
def test_non_spatial_gas_reaches_by_its_coupling(rig, coupling, gain):
    genes = GAS | {"coupling": [[0, coupling], [0, 0]]}
    assert classic(rig, "gasnet-nonspatial", genes)[-1] == pytest.approx(tanh(gain * 0.2))


@pytest.mark.parametrize(
    ("action", "halves", "expected"),
    [
        ("raise", 0, tanh(0.05)),
        ("raise", 1, tanh(0.1)),  # q = 8 + 0.335 * 5
        ("raise", 2, tanh(0.4)),
        ("lower", 2, tanh(-0.2)),
        ("switch", 1, tanh(0.05)),
        ("switch", 2, 1),
    ],
)
def test_receptors_decide_what_the_gas_does(rig, action, halves, expected):
    genes = GAS | {"radius": 0.5, "receptors": halves}
    assert classic(rig, "gasnet-receptor", genes, receptors=[action])[-1] == pytest.approx(expected)


def test_a_retaining_receptor_blends_in_the_last_output(rig):
    genes = CLASSIC | GAS | {"radius": 0.5, "receptors": 2}
    network = rig("gasnet-receptor", genes=genes, neurons=2, receptors=["retain"])
    assert network.run([[0.2], [0.2], [0]])[-1] == pytest.approx(exp(-0.4) * tanh(0.05))


def test_a_switch_lasts_twenty_steps_after_the_gas_has_gone(rig):
    genes = CLASSIC | {"radius": 0.5, "receptors": 2, "ramp": 1}
    network = rig("gasnet-receptor", genes=genes, neurons=2, receptors=["switch"])
    network["gas"] = [0, 1]
    assert (network.run([[0.2]] * 25)[:, 0] == 1).tolist() == [True] * 20 + [False] * 5
