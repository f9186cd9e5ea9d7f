"""Grown features, their competitive rivals, their files, and the quick claims."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_analysis.claim import Bench, Verdict
from neuromod_analysis.claims import CLAIMS
from neuromod_core.errors import InputError
from neuromod_development.features import data
from neuromod_development.features.competitive import Competitive, train
from neuromod_development.features.description import load_network, save_network
from neuromod_development.features.growth import Mechanism, flipped, grow_features

DIGITS = data.toy_digits()


def grown(seed=0, patterns=DIGITS, **how):
    return grow_features(patterns, Mechanism(**how), seed)


def shares(network, patterns=DIGITS):
    return (network.encode(patterns) > 0).mean(axis=0)


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("full-features-settle", True),
        ("partial-features-are-larger", True),
        ("features-grow-with-threshold", False),
        ("survival-cures-confusion", True),
        ("secondary-layer-evens-code", True),
        ("grid-feature-size", True),
        ("noise-shrinks-features", False),
    ],
)
def test_the_claim_has_the_verdict_that_the_manual_gives(name, holds, tmp_path):
    finding = CLAIMS.find(name)().measure(Bench(tmp_path))
    assert finding.verdict == Verdict.of(holds), finding.ours


def test_a_claim_whose_data_are_missing_says_so_and_is_tried_again(cli, monkeypatch):
    monkeypatch.setattr(data, "find_spec", lambda name: None)
    (row,) = cli("reproduce", "features-win-on-dna", "--json").json["claims"]
    assert row["verdict"] == "inconclusive"
    assert "pip install" in row["ours"]
    assert not list(Path().rglob("findings/*.json"))


def test_grid_beats_competition_on_a_split_of_real_digits():
    pytest.importorskip("sklearn")
    training, test = data.handwritten_digits().split(1400, 0)
    grid = grown(0, training.patterns, variant="grid", locality=1, epochs=100)
    encoders = grid.encode, train("catc", training.patterns, epochs=20).encode
    ours, theirs = (data.accuracy(encode, training, test) for encode in encoders)
    assert ours > 0.8 > theirs > 0.3


def test_the_toy_digits_agree_with_what_is_published_of_them():
    rows = data.raw(DIGITS)
    assert np.flatnonzero(rows[3] != rows[8]).tolist() == [23]
    assert (rows[6] != rows[8]).sum() == 1
    assert (rows[5] > 0).sum() == 3 * (rows[1] > 0).sum()
    assert grown(survival="mid50", epochs=0).nodes == 10


@given(
    st.sampled_from(["plain", "typecast", "grid"]), st.integers(0, 1000), st.sampled_from([0, 0.1])
)
def test_a_network_that_settles_has_every_node_on_half_the_time(variant, seed, tolerance):
    patterns = np.random.default_rng(seed).random((20, 3, 8)) < 0.6
    how = {"variant": variant, "tolerance": tolerance, "locality": 0.5, "epochs": 300}
    network = grown(seed, patterns, **how)
    is_balanced = (abs(shares(network, patterns) - 0.5) <= tolerance + 1e-9).all()
    assert is_balanced or network.epochs is None
    (layer,), (again,) = network.layers, grown(seed, patterns, **how).layers
    np.testing.assert_array_equal(layer.weights, again.weights)
    assert layer.weights[np.arange(network.nodes), layer.places].all()
    assert not layer.weights[:, data.raw(patterns).all(axis=0)].any()


@pytest.mark.parametrize(
    "how",
    [
        {"function": "b", "threshold": "full"},
        {"function": "b", "threshold": "set", "alpha": 1},
        *({"weights": "minority", "threshold": kind} for kind in ("full", "set", "partial")),
    ],
)
def test_the_published_failures_keep_only_nodes_that_start_stable(how):
    places = grown(**how).layers[0].places
    assert places.tolist() == np.flatnonzero(data.raw(DIGITS).sum(axis=0) == 0).tolist()


def test_two_more_published_failures_keep_growing():
    assert grown(threshold="set").size > 12
    silent = grown(function="b", weights="minority")
    assert silent.size > 12
    assert shares(silent).mean() < 0.15


def test_typecast_nodes_are_ands_and_ors_and_impulse_is_an_or():
    rows = data.raw(DIGITS)
    impulse = grown(function="b", threshold="impulse", weights="minority")
    for network, kinds in ((grown(variant="typecast", locality=1), {1, -1}), (impulse, {-1})):
        (layer,) = network.layers
        matches = (rows[:, None] == layer.weights).sum(axis=2)
        expected = np.where(layer.beta > 0, matches == layer.sizes, matches > 0)
        np.testing.assert_array_equal(network.encode(DIGITS) > 0, expected)
        assert {*layer.beta} == kinds


def test_survival_rules_split_the_inputs_and_the_target_can_move():
    bias = abs((data.raw(DIGITS) > 0).mean(axis=0) - 0.5)
    assert bias[grown(survival="mid30", epochs=0).layers[0].places].max() <= 0.15
    assert bias[grown(survival="extreme30", epochs=0).layers[0].places].min() >= 0.35
    assert np.median(shares(grown(target=0.3, locality=1))) == pytest.approx(0.3)


def test_connections_are_local_and_can_wrap():
    patterns = np.random.default_rng(0).random((200, 40)) < 0.9
    for wraps in (False, True):
        (layer,) = grown(0, patterns, wraps=wraps, locality=0.03, tolerance=0.05).layers
        assert not layer.weights[0, 15:25].any()
        assert layer.weights[0, 25:].any() == wraps


def test_lite_moves_one_node_of_a_group_at_a_time_and_annealing_disturbs_stable_ones():
    before, after = (grown(variant="lite", lateral=1, epochs=n).layers[0] for n in (0, 1))
    assert (before.weights != after.weights).any(axis=1).sum() == 1
    stable = np.array([[1] * 40, [-1] * 40])
    assert grown(0, stable, variant="lite", lateral=0).epochs == 0
    assert grown(0, stable, variant="lite", lateral=0, annealing=True).epochs > 0


def test_flips_change_the_code_and_not_its_distances():
    plain, evened = (grown(secondary=flag).encode(DIGITS) for flag in (False, True))
    assert (plain != evened).any()
    np.testing.assert_array_equal(plain @ plain.T, evened @ evened.T)
    alike, how = np.array([[1] * 9, [-1] * 9]), {"variant": "grid", "epochs": 0, "lateral": 1}
    first, second = (grown(0, alike, opening_flips=f, **how).layers[0] for f in (False, True))
    assert abs(second.weights.sum()) == abs(first.weights.sum()) - 2


@given(st.integers(0, 49))
def test_noise_flips_exactly_so_many_inputs(count):
    changed = flipped(DIGITS, count, np.random.default_rng(0)) != DIGITS
    assert (changed.sum(axis=(1, 2)) == count).all()


def test_recall_has_the_published_order():
    def score(make):
        return np.mean([data.mean_recall(make(seed).encode, DIGITS, seed) for seed in range(3)])

    optimal, full = score(lambda _: Competitive.optimal(DIGITS)), score(grown)
    batc, catc, llc, random = (
        score(lambda seed, rule=rule: train(rule, DIGITS, seed))
        for rule in ("batc", "catc", "llc", "random")
    )
    assert optimal >= batc > full > llc
    assert min(catc, llc) > random


def test_so_many_units_win():
    assert ((train("llc", DIGITS, winners=6).encode(DIGITS) > 0).sum(axis=1) == 6).all()


@pytest.mark.parametrize("how", [{"secondary": True}, {"variant": "grid"}, {"survival": "mid0"}])
def test_a_saved_network_gives_the_same_code(how, tmp_path):
    network, noisy = grown(**how), flipped(DIGITS, 5, np.random.default_rng(0))
    save_network(network, tmp_path / "net.yaml")
    loaded = load_network(tmp_path / "net.yaml")
    np.testing.assert_array_equal(loaded.encode(noisy), network.encode(noisy))
    with pytest.raises(InputError, match="already exists"):
        save_network(network, tmp_path / "net.yaml")


def test_a_network_of_version_1_opens(root):
    network = load_network(root / "tests/fixtures/v1/network.yaml")
    assert (network.nodes, len(network.layers)) == (10, 2)
    assert (shares(network) == 0.5).all()


DESCRIPTION = """layers:
- {name: Eye, input: true, planes: [{size: [6, 4]}]}
- name: Pool
  defaults: {size: [3, 2], offset: {ratio: 2, origin: [0.5, 0.5]}, parameters: [0, 1, 1]}
  planes:
  - fields: [{source: Eye.0, pattern: local}]
  - fields: [{source: Eye.0, pattern: full, weights: continuous, initial: normal}]
  - fields: [{source: Eye.0_7}]
"""


def test_receptive_fields_are_built_from_a_description(tmp_path):
    (tmp_path / "net.yaml").write_text(DESCRIPTION, "utf-8-sig", newline="\r\n")
    (layer,) = load_network(tmp_path / "net.yaml").layers
    assert layer.sizes.tolist() == [4] * 6 + [24] * 6 + [1] * 6
    assert np.flatnonzero(layer.weights[1] == 1).tolist() == [2, 3, 8, 9]
    assert len(np.unique(layer.weights[6])) == 24
    assert (layer.weights[12:, 7] == 1).all()


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("Eye.0_7", "Eyes.0", "did you mean 'Eye.0'"),
        ("[6, 4]", "[6000, 4000]", "at most 4,096"),
        ("input: true", "input: false", "the first one alone"),
        ("layers:", "version: 2\nlayers:", "upgrade"),
        ("fields: [{source: Eye.0_7}]", "nodes: [{at: 6}]", "within the size"),
        ("fields: [{source: Eye.0_7}]", "nodes: [{at: 0, weights: {24: 1}}]", "no node 24"),
    ],
)
def test_a_faulty_description_is_refused(right, wrong, words, tmp_path):
    (tmp_path / "net.yaml").write_text(DESCRIPTION.replace(right, wrong))
    with pytest.raises(InputError, match=f"net.yaml.*{words}"):
        load_network(tmp_path / "net.yaml")


def test_faulty_patterns_are_refused():
    for slip in (
        lambda: grow_features([[0.5, 1]]),
        lambda: grow_features(np.ones((2, 5000))),
        lambda: grown(noise=50),
        lambda: grown().encode(np.ones((1, 49))),
        lambda: train("lcc", DIGITS),
    ):
        with pytest.raises(InputError):
            slip()
