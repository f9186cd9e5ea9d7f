"""Networks that rewrite their weights or biases: DRNNs, multilevel networks and local rules."""

from math import exp, tanh

import numpy as np
import pytest


def sigmoid(x):
    return 1 / (1 + exp(-x))


def test_feedforward_has_no_memory(rig):
    genes = {"w_in": 2, "bias": -0.5, "w_out": 3, "bias_out": 0.1}
    outputs = rig("feedforward", genes=genes, neurons=1).run([[0.5], [1], [0.5]])[:, 0]
    assert outputs == pytest.approx([tanh(3 * tanh(drive) + 0.1) for drive in (0.5, 1.5, 0.5)])


@pytest.mark.parametrize(("x", "rule"), [(0.1, 0), (0.5, 1), (0.9, -1)])
def test_the_modulators_present_choose_a_drnn_synapses_rule(rig, x, rule):
    genes = {
        "modulator_in": 1, "window_in": [1, 0.3], "modulator": 2, "window": [0.7, 1],
        "table_in": np.reshape([1, 2, 1, 0], (4, 1, 1)), "table_out": 1, "eta": 0.2, "w0_in": 1,
    }  # fmt: skip
    network = rig("drnn", genes=genes, neurons=1, evolve_w0=True)
    network.step(x)
    assert network["w_in"][0] == pytest.approx([1 + rule * 0.2 * x * tanh(x)])


@pytest.mark.parametrize(
    ("settings", "doses", "first", "second"),
    [({}, {}, 0.5, tanh(0.5)), ({"emission": "evolved"}, {"dose": [0.9, 0.2, 1]}, 0.9, 0.2)],
)
def test_concentrations_move_weights_through_receptors(rig, settings, doses, first, second):
    genes = {
        "w_in": 1, "w_out": 1, "modulator": [0, 1, 0], "window": [[-1, 0], [-1, 0], [0.5, 1]],
        "receptors_in": [2, 0, 1, 1], "receptors_out": [1, 2, 2, 2], "eta": 0.1,
    }  # fmt: skip
    network = rig("drnn-concentration", genes=genes | doses, neurons=1, **settings)
    network.step(-0.5)  # the output is outside its window
    assert network["levels"] == pytest.approx([first, second, 0, 0])
    assert network["now_in"][0] == pytest.approx([1 + 0.1 * (first - second)])
    assert network["now_out"][0] == pytest.approx([1 + 0.1 * second])


def test_an_scn_rewrites_its_weights_from_its_state(rig):
    context = [[[3, 0], [0, 0]], [[1, 0], [2, 0]]]  # [state or 1][motor, state][x, 1]
    outputs = rig("scn", genes={"context": context}, neurons=1).run([[1], [0.5], [1]])[:, 0]
    drives = [1, 0.5 * (1 + 3 * sigmoid(2)), 1 + 3 * sigmoid(1)]
    assert outputs == pytest.approx([2 * sigmoid(drive) - 1 for drive in drives])


def test_an_escn_keeps_its_weights_until_it_decides_otherwise(rig):
    context = [[[0, 3], [0, 0], [0, 0]], [[0, -1], [2, 0], [4, -2]]]  # it decides when x > 0.5
    outputs = rig("escn", genes={"context": context}, neurons=1).run([[0], [1], *[[0]] * 20])[:, 0]
    assert outputs == pytest.approx([tanh(-0.5)] * 2 + [tanh((3 * sigmoid(2) - 1) / 2)] * 20)


def test_the_second_echelon_moves_only_on_events(rig):
    genes = {"w_event": 2, "w": 1, "w_out": 1, "gate_bias": 1}
    network = rig("echelons", genes=genes, neurons=1)
    outputs = network.run([[0]] * 8 + [[1]] * 12 + [[0]] * 8)[:, 0]
    lit = sigmoid(2 + 0.5)
    # A new prototype needs five steady inputs; a known one is nearest after three.
    memories = [0.5] * 12 + [lit] * 10 + [sigmoid(lit)] * 6
    assert outputs == pytest.approx(np.tanh(np.divide(memories, 2)))
    assert (network["known"], network["prototypes"][1, 0]) == (2, 1)


def test_a_closed_gate_keeps_the_second_echelon_from_the_motors(rig):
    network = rig("echelons", genes={"w_out": 1, "gate": -1, "gate_bias": 0.1}, neurons=1)
    assert network.run([[0], [0.2], [0]])[:, 0] == pytest.approx([tanh(0.25), 0, tanh(0.25)])


def test_gene_products_set_the_rates_of_learning_and_forgetting(rig):
    regulation = [[0.3, -0.2, 1, 2, 0.1], [0.5, 0.4, -1, 0, 1]]
    genes = {"w0_in": 2, "bias": -0.5, "regulation": regulation, "turnover": [0.5, 0.2]}
    network = rig("gene-regulated", genes=genes, neurons=1)
    w, loop, y, th, g1, g2 = 2, 0, 0, 0.25, 0, 0
    for x in (1, 0.2, 0.7, 1):
        u = w * x + loop * y - 0.5
        before, y = y, sigmoid(u)
        th += (y**2 - th) / 20
        g1, g2 = (
            g1 + 0.5 * (sigmoid(0.3 * g1 - 0.2 * g2 + u + 2 * th + 0.1) - g1),
            g2 + 0.2 * (sigmoid(0.5 * g1 + 0.4 * g2 - u + 1) - g2),
        )
        w += 0.1 * g1 * y * (y - th) * x - 0.01 * g2 * (w - 2)
        loop += 0.1 * g1 * y * (y - th) * before - 0.01 * g2 * loop
        assert network.step(x) == pytest.approx([2 * y - 1])
    assert network["w_in"][0] == pytest.approx([w])


def changes_by_rule(w, x, y):
    alike = tanh(2 - 4 * abs(x - y))
    hebbian = (1 - w) * x * y
    covariance = alike * (1 - w) if alike > 0 else alike * w
    return [hebbian, hebbian + w * (x - 1) * y, hebbian + w * x * (y - 1), covariance]


@pytest.mark.parametrize("rule", range(4))
@pytest.mark.parametrize(("excites", "x"), [(1, 0.8), (0, 0.8), (1, 0.3)])
@pytest.mark.parametrize("name", ["local-rules", "local-homeostatic"])
def test_each_synapse_follows_its_own_local_rule(rig, name, rule, excites, x):
    network = rig(
        name, genes={"excites": excites, "speed": [0, 2, 0], "rule": rule}, neurons=1, gain=4
    )
    network["w"] = [0, 0.6, 0]
    y = sigmoid(4 * 0.6 * x * (1 if excites else -1))
    urgency = 1 if name == "local-rules" else max(y - 0.8, 0.2 - y, 0)
    assert network.step(x) == pytest.approx([2 * y - 1])
    assert network["w"][0] == pytest.approx(
        [0, 0.6 + 0.6 * urgency * changes_by_rule(0.6, x, y)[rule], 0]
    )
