"""Models in which one signal reaches everywhere: hormones, rewards and brain centres."""

from math import exp

import numpy as np
import pytest

from neuromod_core.lanes.native import Native

CHAIN = {"threshold": 0.4, "p0": 1, "decay": 0.5, "secretion": 0.2}


def chain(rig, genes, **settings):
    """One neuron a layer, with weights of 0.5 and every chance decided at 0.5."""
    return rig("secretors", genes=CHAIN | genes, neurons=1, luck=0.5, **{"ticks": 1} | settings)


def test_spikes_cross_one_layer_a_tick_and_secretors_raise_the_signal(rig):
    network = chain(rig, {})
    assert network.run([[1]] * 4)[:, 0].tolist() == [-1, -1, 1, 1]
    assert network["levels"] == pytest.approx([0.2 + 0.1 + 0.05])
    assert chain(rig, {}, ticks=10).step(1) == pytest.approx([2 * 0.8 - 1])


@pytest.mark.parametrize(
    ("genes", "fires"),
    [
        ({"receptor": -1}, [1, -1]),  # a drive of 0.5 (1 - c), where c is 0.19 and then 0.285
        ({"receptor": 1, "threshold": [0.4, 0.62]}, [-1, 1]),
        ({"receptor": 1, "p0": [1, 0.4], "acts_on_chance": 1}, [-1, 1]),  # a chance of 0.4 (1 + c)
        ({"receptor": 1, "p0": [1, 0.4]}, [-1, -1]),
    ],
)
def test_receptors_change_sensitivity_or_the_chance_of_firing(rig, genes, fires):
    assert chain(rig, genes | {"secretion": 0.19}).run([[1]] * 4)[2:, 0].tolist() == fires


def test_secretor_networks_weaken_a_synapse_that_caused_a_spike(rig):
    network = chain(rig, {"alpha": 0.1}, modulators=[])
    network.run([[1], [0]])
    assert network["w_in"][0] == pytest.approx([0.5 - 0.1 * 0.8])


def test_eating_releases_a_hormone_that_each_neuron_answers_in_its_own_way(rig):
    genes = {"w_in": 1, "bias": -1, "tag": [0, 1, 2, 3], "w_out": [1, 0, 0, 0], "bias_out": -0.5}
    network = rig("hormone", outputs=("eat",), genes=genes)
    assert (network.step(0.7), network["h"].tolist()) == (-1, [0, 0, 0, 0])
    assert (network.step(2), network["level"]) == (1, 1)
    network.step(0.7)
    assert network["h"].tolist() == [0, 1, 1, 1]
    network.run([[0.7]] * 459)  # the last of them saw 0.995 ** 459 = 0.1002
    assert network["h"].tolist() == [0, 0, 1, 1]
    network.step(0.7)
    assert not network["h"].any()


@pytest.mark.parametrize("reward", [1, -1, 0])
@pytest.mark.parametrize(
    ("settings", "rate"), [({}, 0.1), ({"rule": "mstdpet"}, 0.625 / 25), ({"relative": True}, 0.1)]
)
def test_reward_sets_the_sign_of_timing_plasticity(rig, reward, settings, rate):
    network = rig("reward-stdp", ("x", "reward"), neurons=1, fan_out=2, luck=0.02, **settings)
    network["w_in"], network["u"] = [4, -1], 15  # 15 k² + 4 - 1 = 16.6 mV in the second step
    network.run([[1, 0], [0, 0]])
    assert network["f"] == [1]
    network.step(0, reward)
    assert network["w_in"][0] == pytest.approx(np.add([4, -1], reward * rate * exp(-1 / 20)))


def test_a_steady_reward_stops_counting_in_the_relative_form(rig):
    network = rig("reward-stdp", ("x", "reward"), neurons=1, fan_out=1, relative=True)
    network.run([[0, 2]] * 50)
    assert network["usual_reward"] == pytest.approx(2 * (1 - 0.99**50))


def test_inputs_fire_at_40_hz(rig):
    network, spikes = rig("reward-stdp", ("x", "reward"), neurons=1, machine=Native), 0
    for _ in range(1000):
        network.step(1, 0)
        spikes += network["f_in"].sum()
    assert spikes / 30 == pytest.approx(40, abs=4)


def test_the_critic_passes_reward_back_and_the_actor_follows(rig):
    network = rig("actor-critic", ("s0", "s1", "reward"), ("a", "b"), luck=0.5)
    network["preferences"] = [[1, 0], [0, 1]]
    for reward in (0, 1):
        assert network.run([[1, 0, reward], [0, 1, 0]]).tolist() == [[1, -1], [-1, 1]]
        network.new_trial()
    # s1 got delta = 1 at the end of the trial, and then s0 got 0.9 * 0.4.
    assert network["values"] == pytest.approx([0.4 * 0.36, 0.4])
    assert network["preferences"] == pytest.approx(np.diag([1 + 0.3 * 0.36, 1.3]))


def test_actions_are_drawn_from_the_softmax(rig):
    network = rig("actor-critic", ("s", "reward"), ("a", "b", "c"), machine=Native)
    network["preferences"] = np.log([[1], [2], [5]])
    assert (network.run([[1, 0]] * 4000) > 0).mean(0) == pytest.approx(
        [1 / 8, 2 / 8, 5 / 8], abs=0.025
    )


def test_brain_centres_follow_their_equations(rig):
    def relaxed(s, drive):
        return 0.5 * s + 0.5 / (1 + exp(-8 * (drive - 0.5)))

    network = rig("brain-centres", ("red", "good", "bad"), ("find", "flee"), driver_weight=1)
    find = flee = vta = raphe = forebrain = red = 0
    w = np.full(4, 0.1)
    for good, bad in [(1, 0)] * 4 + [(0, 1)] * 2:
        level, drives = vta + raphe + forebrain, w * red
        w = w + 0.05 * level * red * (np.array([find, flee, vta, raphe]) - 0.3) + 0.0005 * (0.1 - w)
        find, flee = (
            relaxed(find, (1 + level) * (drives[0] - 0.5 * flee) + good - bad),
            relaxed(flee, (1 + level) * (drives[1] - 0.5 * find) + bad - good),
        )
        vta, raphe = relaxed(vta, drives[2] + good - bad), relaxed(raphe, drives[3] + bad - good)
        forebrain, red = relaxed(forebrain, good + bad), relaxed(red, 1)
        assert network.step(1, good, bad) == pytest.approx([2 * find - 1, 2 * flee - 1])
    assert network["w"][:, 0] == pytest.approx(w)


@pytest.mark.parametrize("driver", [0, 1])
def test_a_colour_comes_to_predict_its_driver(rig, driver):
    network = rig("brain-centres", ("red", "good", "bad"), ("find", "flee"))
    assert network.run([[1, 0, 0]] * 5).max() < -0.8
    network.run([[1, 1 - driver, driver]] * 20 + [[0, 0, 0]] * 10)
    assert network.run([[1, 0, 0]] * 8)[-1] == pytest.approx([1, -1][:: 1 - 2 * driver], abs=0.1)


@pytest.mark.parametrize(("habituates", "winner"), [(True, [-1, 1]), (False, [1, -1])])
def test_a_rare_event_beats_a_frequent_one_by_habituation(rig, habituates, winner):
    network = rig("event-attention", ("object", "bump"), ("inspect", "flee"), habituates=habituates)
    assert network.run([[1, 0]] * 30).tolist() == [[1, -1]] * 30
    assert network.step(1, 1).tolist() == winner


def test_attention_and_the_two_levels_follow_their_equations(rig):
    network = rig("event-attention", ("object", "bump"), ("inspect", "flee"))
    network.run([[1, 0], [1, 1], [0, 0]])
    assert network["attention"] == pytest.approx([0.5625 + 0.4375 / 50, 0.75 + 0.25 / 50])
    assert network["levels"] == pytest.approx([0.9 * (0.9 + 0.75), 0.9])
