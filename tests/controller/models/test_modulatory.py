"""Modulatory neurons in all their forms, and Niv's bee."""

from math import exp, tanh

import numpy as np
import pytest

from neuromod_core.errors import InputError

# Weights are 10 g³: the output hears x by 1.25, and is modulated by 5.12 from a neuron that
# hears the cue by 10. The rule is A = 0.125, B = -0.008, C = 0.027, D = 0.001, at a rate of 2.
GENES = {
    "links": [[0.2, 0.8], [0, 0]], "links_in": [[0.5, 0, 0], [0, 1, 0]], "is_modulatory": 1,
    "rule": [0.5, -0.2, 0.3, 0.1], "eta": 2,
}  # fmt: skip
OUTPUT = tanh(1.25 * 0.8 / 2)
CHANGE = 2 * (0.125 * 0.8 * OUTPUT - 0.008 * 0.8 + 0.027 * OUTPUT + 0.001)


@pytest.mark.parametrize("cue", [0, 0.1, -0.1])
def test_modulation_gates_and_reverses_learning_but_drives_nothing(rig, cue):
    network = rig("modulatory", ("x", "cue"), genes=GENES, noise=0)
    assert network.run([[0.8, cue]] * 2)[:, 0] == pytest.approx([OUTPUT] * 2)
    gate = tanh(5.12 * tanh(10 * cue / 2) / 2)
    assert network["w_in"][0] == pytest.approx([1.25 + gate * CHANGE, 0, 0])
    assert not network["w"].any()  # the self-link of 0.08 is absent, and stays so


@pytest.mark.parametrize(("plasticity", "gate"), [("plastic", 1), ("fixed", 0)])
def test_the_controls_replace_the_gate(rig, plasticity, gate):
    network = rig("modulatory", ("x", "cue"), genes=GENES, noise=0, plasticity=plasticity)
    network.step(0.8, 0)
    assert network["w_in"][0, 0] == pytest.approx(1.25 + gate * CHANGE)


def test_weights_stay_within_ten(rig):
    network = rig("modulatory", ("x", "cue"), genes=GENES | {"eta": 100})
    network.run([[1, 1]] * 5)
    assert network["w_in"][0, 0] == 10


def test_a_first_generation_has_a_modulatory_neuron(rig):
    assert all(rig("modulatory", seed=seed).genes["is_modulatory"][1] for seed in range(8))


def test_the_reward_free_form_is_deaf_to_reward(rig):
    def outputs(name, reward):
        return rig(name, ("x", "reward"), seed=1).run([[0.5, reward]] * 5).tolist()

    assert outputs("modulatory", 0) != outputs("modulatory", 1)
    assert outputs("modulatory-reward-free", 0) == outputs("modulatory-reward-free", 1)
    genes = GENES | {"links_in": [[0.5, 0], [0, 0]]}
    network = rig("modulatory-reward-free", ("reward", "x"), genes=genes, noise=0)
    assert network.step(1, 0.8) == pytest.approx([OUTPUT])


@pytest.mark.parametrize("restricted", [True, False])
def test_restriction_confines_learning_to_the_decision_neuron(rig, restricted):
    genes = {"links": 0.5, "links_in": 0.5, "rule": [0, 0, 0, 1], "eta": 1}
    network = rig("modulatory-restricted", genes=genes, noise=0, restricted=restricted)
    outputs, first = network.run([[1]] * 2)[:, 0], tanh(1.25)
    assert outputs == pytest.approx(
        [first, tanh(1.25 + 1.25 * first / 2)]
    )  # the decision biases it
    learnt = 1.25 + tanh(1.25 * first / 2)
    assert network["w_in"][:, 0] == pytest.approx([1.25 if restricted else learnt, learnt, 1.25])


MAPPED = ("in_0", "in_1", "in_2", "alone")


def test_edges_expand_one_to_one_or_all_to_all(rig):
    # Senders: the output map, a second map, a single neuron, the input map, `alone`, the constant.
    genes = {
        "edges": [[0, 1, 0.5, -1, 0, 0], [0, 0, 0, 1, 0.5, 0], [0, 0, 0, 1, 0, 0]],
        "one_to_one": [[1] * 6, [0] * 6, [1] * 6],
        "is_map": [1, 0],
    }
    network = rig("modulatory-maps", MAPPED, ("a", "b", "c"), genes)
    w, w_in = network["w"], network["w_in"]
    assert w[:3, 3:6] == pytest.approx(10 * np.eye(3))
    assert w[:3, 6:].tolist() == [[1.25, 0, 0]] * 3
    assert w_in[:3, :3] == pytest.approx(-10 * np.eye(3))
    assert w_in[3:].tolist() == [[10, 10, 10, 1.25, 0]] * 3 + [[10, 10, 10, 0, 0]] + [[0] * 5] * 2


def test_the_synapses_of_one_edge_learn_separately(rig):
    genes = {"edges": [0, 0.5, 0, 0], "rule": [0, 1, 0, 0], "eta": 1}
    network = rig("modulatory-maps", MAPPED, ("a", "b", "c"), genes, nodes=1, plasticity="plastic")
    network.step(0, 1, 0.5, 0)
    assert network["w_in"][0, :3] == pytest.approx([1.25, 2.25, 1.75])


# Changes of view learn by eta * A * change * P, and only while there is nectar.
TD_BEE = {
    "exists": [[[0, 0]], [[1, 1]]], "w0": 0.2, "rules": [[0] * 4, [-1, 0, 0, 0]], "eta": 0.5,
    "waits_for_reward": 1, "slope": 10, "offset": 1,
}  # fmt: skip
BEE_INPUTS = ("blue", "yellow", "landed", "reward")


def test_nivs_bee_learns_the_nectar_of_the_colour_that_it_lands_on(rig):
    bee = rig("niv", BEE_INPUTS, genes=TD_BEE)
    for predicted in (0.5, 0.65, 0.725):  # half of the way to 0.8 each time
        bee.run([[1, 0, 0, 0], [1, 0, 1, 0.8]])
        assert bee["w"][:, 0] == pytest.approx(np.array([[0, 0], [predicted, 0.2]]))
        bee.new_trial()


def test_nivs_bee_turns_away_when_the_view_gets_worse(rig):
    bee = rig("niv", BEE_INPUTS, genes=TD_BEE | {"w0": [0.8, 0.3]})
    chances = (bee.run([[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]])[:, 0] + 1) / 2
    assert chances == pytest.approx([1 / (1 + exp(10 * p + 1)) for p in (0.8, 0, -0.5)])


def test_a_group_can_wait_for_the_other(rig):
    genes = {"exists": 1, "rules": [[0, 0, 0, 1], [0] * 4], "eta": 0.1, "waits_for_other": 1}
    bee = rig("niv", BEE_INPUTS, genes=genes)
    bee.run([[1, 0, 0, 0]] * 4)  # the view changes in the first step alone
    assert bee["w"][0, 0] == pytest.approx([0.1, 0.1])


def test_a_misspelt_colour_is_named(rig):
    with pytest.raises(InputError, match="no input 'blu'; did you mean 'blue'"):
        rig("niv", BEE_INPUTS, colours=["blu"])
