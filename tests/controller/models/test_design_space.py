"""Every option of the design space, on networks small enough to work out by hand."""

from contextlib import suppress
from math import sqrt, tanh
from typing import get_args

import numpy as np
import pytest

from neuromod_controller.models.design_space.axes import PROPERTIES, ChannelSettings, DesignSettings
from neuromod_core.errors import InputError
from neuromod_core.interface import Signal, signal_pair
from neuromod_core.settings import validate

# The input `reward` reaches everyone at once, so that m is the receptor times the last reward.
DIRECT = {"source": "external", "range": "global", "time": "instant"}
AXES = ("source", "signal", "range", "pool", "time", "property", "effect", "group")


def levels(rig, rewards, genes=None, neurons=1, **settings):
    genes = {"enabled_1": 1} | (genes or {})
    network = rig("design-space", ["reward"], genes=genes, neurons=neurons, **DIRECT | settings)
    return np.array([(network.step(reward), network["level_1"])[1] for reward in rewards])


OWN = {"bias": np.arctanh([0.6, -0.4, 0.2])}  # three neurons with steady outputs


@pytest.mark.parametrize(
    ("settings", "genes", "expected"),
    [
        ({"source": "ordinary"}, {}, 0.4),
        ({"source": "window"}, {"window_1": [0, 1]}, 0.8),
        ({"source": "window", "signal": "flag"}, {"window_1": [0, 1]}, 2),
        ({"source": "receiver"}, {"own_threshold_1": [-1, 0, 0.5]}, [0.4, 0.8, 0.6]),
        ({"source": "dedicated"}, {"w_1": [1, 0, 0, 2, 0.1]}, tanh(0.6 + 1 + 0.1)),
        ({"source": "network"}, {"w_1": [[0, 0, 2, 0], [3, 0, 0, 0.1]]}, tanh(1) + tanh(0.1)),
        ({"signal": "flag"}, {}, 1),
        ({"range": "wired"}, {"links_1": [[1], [0], [-0.5]]}, [0.5, 0, -0.25]),
        ({"range": "group"}, {"belongs_1": [1, 0, 1]}, [0.5, 0, 0.5]),
        ({"range": "group", "group": "hidden"}, {}, [0, 0.5, 0.5]),
        ({"source": "ordinary", "range": "address"}, {}, [0, 0.6, 0.6]),
        (
            {"source": "window", "range": "hops"},
            {"window_1": [0.5, 1], "w": np.eye(3, 4, -1) * 3},
            [0, 0.6, 0.3],
        ),
        (
            {"source": "window", "range": "distance"},
            {"window_1": [0.5, 1], "places_1": [[0, 0], [0.06, 0.08], [0.5, 0]], "radius_1": 0.4},
            [0.6, 0.45, 0],
        ),
        ({"source": "ordinary", "pool": "any"}, {}, 1),
        ({"source": "ordinary", "pool": "threshold"}, {"least_1": 0.3}, 0.1),
    ],
)
def test_sources_ranges_and_pools(rig, settings, genes, expected):
    assert levels(rig, [0.5], OWN | genes, 3, **settings)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "genes", "expected"),
    [
        ({"time": "instant"}, {}, [1, 0.8, 0, 0, 0, 0.5]),
        ({"time": "delayed", "delay": 2}, {}, [0, 0, 1, 0.8, 0, 0]),
        (
            {"time": "fading"},
            {"rise_1": 2, "duration_1": 5},
            [0.5, 0.65, 0.52, 0.416, 0.3328, 0.4164],
        ),
        ({"time": "held"}, {"duration_1": 3}, [1, 0.8, 0.8, 0.8, 0, 0.5]),
        ({"time": "latched"}, {}, [1, 0.8, 0.8, 0.8, 0.8, 0.5]),
    ],
)
def test_time_courses(rig, settings, genes, expected):
    assert levels(rig, [1, 0.8, 0, 0, 0, 0.5], genes, **settings)[:, 0] == pytest.approx(expected)


def outputs(rig, receptors, genes=None, steps=2, **settings):
    """Return the last outputs of two neurons, on the inputs (0.5, -0.2) and a steady reward."""
    genes = {"w": [[0, 0, 1, 2, 0], [0, 0, 0.6, 0, 0]], "bias": [0.3, 0]} | (genes or {})
    for number, receptor in enumerate(np.atleast_1d(receptors), 1):
        genes |= {f"enabled_{number}": 1, f"receptors_{number}": receptor}
    inputs = [*signal_pair("x"), Signal(name="reward")]
    network = rig(
        "design-space", inputs, ("a", "b"), genes, neurons=2, luck=0.2, **DIRECT | settings
    )
    return network.run([[0.5, -0.2, 1]] * steps)[-1]


@pytest.mark.parametrize(
    ("effect", "genes", "bias"),
    [
        ("add", {}, 1.8),
        ("scale", {}, 0.75),
        ("gate", {}, 0.45),
        ("select", {"alternatives_1": [[-1], [2]]}, -1),
        ("replace", {}, 1.5),
        ("accumulate", {}, 3.3),
    ],
)
def test_effects(rig, effect, genes, bias):
    assert outputs(rig, 1.5, genes, 3, property="bias", effect=effect)[0] == pytest.approx(
        tanh(0.1 + bias)
    )


@pytest.mark.parametrize(
    ("effects", "bias"),
    [
        (("add", "add"), 0.3 - 3 + 1.5),
        (("scale", "scale"), 0.3 * -2 * 2.5),
        (("replace", "replace"), -0.75),
        (("select", "select"), 2),  # the larger signal chooses
        (("add", "scale"), 0.3 * 2.5 - 3),
    ],
)
def test_channels_that_share_a_property_combine(rig, effects, bias):
    first, second = (DIRECT | {"property": "bias", "effect": effect} for effect in effects)
    genes = {f"alternatives_{n}": [[-1], [2]] for n in (1, 2) if "select" in effects}
    assert outputs(rig, [-3, 1.5], genes, **first, more_channels=[second])[0] == pytest.approx(
        tanh(0.1 + bias)
    )


FED = {"w": [[0, 2, 0, 0, 0], [0, 1, 0, 0, 0]], "bias": [0, 0.5]}  # neuron 0 hears neuron 1 alone
SENT = tanh(0.5)


@pytest.mark.parametrize(
    ("name", "genes", "expected"),
    [
        ("weight", {"bias": 0}, tanh(0.1 + 0.5 * (tanh(0.1) + tanh(0.3) + 1.3))),
        ("gain", {}, tanh(1.5 * 0.1 + 0.3)),
        ("layer-gain", {}, tanh(2 * 0.1 + 0.3)),
        ("output", FED, tanh(2 * 1.5 * SENT)),
        ("sensors", {}, tanh(1.5 * 0.1 + 0.3)),
        ("motors", {}, 1.5 * tanh(0.4)),
    ],
)
def test_continuous_properties(rig, name, genes, expected):
    assert outputs(rig, 0.5, genes, property=name)[0] == pytest.approx(expected)


TERMS = {"w": [[0, 0, 1, 2, 0.2]] * 2, "bias": 0}  # after one step: 0, 0, 0.5, -0.4, 0.2


@pytest.mark.parametrize(
    ("name", "genes", "expected"),
    [
        ("quorum", TERMS, [tanh(0.3)] * 3 + [0]),
        ("shape", {}, [tanh(0.4), 1, 0.4, 0.4]),
        ("domain", {"bias": 1}, [tanh(1.1), 0, tanh(1.1), 0]),
        ("pooling", TERMS, np.tanh([0.3, 0.06, -0.4, 0.5, 0, 0.3, 0, sqrt(0.45)])),
        ("firing", {}, [tanh(0.4), 0, 1, 0]),
        ("split", FED, np.tanh(2 * np.array([SENT, SENT / 2, SENT * 2 / 3, SENT - 0.1, SENT]))),
        ("link", FED | {"w": [0, 2, 1, 0, 0], "bias": 0}, np.tanh([2 * SENT + 0.5, SENT + 0.5])),
        ("sensor-swap", {}, np.tanh([0.4, 1.1])),
        ("motor-swap", {}, np.tanh([0.4, 0.3])),
        ("wiring", {"spare": [0, 0, 0, 0, 1]}, np.tanh([0.4, 0.3, 1.4])),
        ("subnets", FED, np.tanh([2 * SENT, 0, SENT])),
        ("delay", FED, np.tanh([2 * SENT, 0])),
    ],
)
def test_discrete_properties(rig, name, genes, expected):
    count = len(PROPERTIES[name].options)
    sizes = (np.arange(count) + 0.5) * 4 / count
    found = [outputs(rig, size, genes, property=name, effect="select")[0] for size in sizes]
    assert found == pytest.approx(list(expected), abs=1e-6)


def test_the_median_and_geometric_mean_of_an_even_number_of_terms(rig):
    genes = {"enabled_1": 1, "w": [1, 1, 2, 0.5]}
    for size, expected in ((2.2, 0.55), (3.2, (0.3 * 0.6 * 1.6 * 0.5) ** 0.25)):
        settings = DIRECT | {"property": "pooling", "effect": "select", "neurons": 1}
        network = rig(
            "design-space", ["a", "b", "reward"], genes=genes | {"receptors_1": size}, **settings
        )
        network["y"], network["level_1"] = 0.3, 1
        assert network.step(0.6, -0.8 if size > 3 else 0.8, 1) == pytest.approx([tanh(expected)])


@pytest.mark.parametrize(
    ("settings", "receptor", "first", "second"),
    [
        ({"property": "rate", "effect": "gate"}, 2, 0, 0.2),
        ({"property": "rule", "effect": "select"}, 2, 0.1, -0.1),
        ({"property": "rule", "effect": "select"}, 3, 0.1, 0),
    ],
)
def test_modulated_learning(rig, settings, receptor, first, second):
    genes = {"enabled_1": 1, "receptors_1": receptor, "terms": [0, 0, 0, 1], "eta": 0.1}
    network = rig("design-space", ["reward"], genes=genes, neurons=1, **DIRECT | settings)
    network.run([[1], [1]])
    assert network["learnt"] == pytest.approx(first + second)


@pytest.mark.parametrize(
    ("name", "level"),  # after two steps; alone it would be 0.5 and then 0.75
    [("strength", 1.25), ("rise", 0.625), ("duration", 0.75), ("receptor", 0.75 * 2)],
)
def test_one_channel_modulates_another(rig, name, level):
    second = DIRECT | {"property": name, "effect": "scale"}
    settings = {"time": "fading", "property": "bias", "more_channels": [second]}
    assert outputs(rig, [1, 1], {"rise_1": 2}, 3, **settings)[0] == pytest.approx(tanh(0.4 + level))


def test_a_second_channel_lengthens_a_hold(rig):
    genes = {"duration_1": 2, "enabled_2": 1, "receptors_2": 1}
    second = DIRECT | {"property": "duration", "effect": "scale"}
    held = levels(rig, [1, 1, 0, 0, 0, 0], genes, time="held", more_channels=[second])
    assert held[:, 0].tolist() == [1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("corner", "words"),
    [
        ({"property": "shape", "effect": "add"}, "effect: shape is one of a list"),
        ({"property": "layer-gain", "effect": "scale"}, "effect: layer-gain rests at 0"),
        ({"source": "ordinary", "signal": "flag"}, "signal: a flag that is always up"),
        ({"range": "address", "signal": "flag"}, "signal: a flag has no size"),
        ({"source": "dedicated", "range": "hops"}, "range: .* no links to hop along"),
        ({"property": "sensors", "range": "hops"}, "range: no link leads to a sensor"),
        ({"source": "external", "range": "distance"}, "range: an external signal has no place"),
        ({"property": "sensors", "range": "group", "group": "hidden"}, "group: no sensor belongs"),
        ({"property": "rise"}, "property: rise changes the first channel"),
        ({"time": "latched", "more_channels": [{"property": "rise"}]}, "time: latched has no rise"),
        (
            {"property": "sensors", "more_channels": [{"property": "rise", "range": "hops"}]},
            "no link leads to a sensor",
        ),
    ],
)
def test_impossible_corners_are_refused_with_the_reason(corner, words):
    with pytest.raises(InputError, match=words):
        validate(DesignSettings, corner, "study.yaml", "controller")


@pytest.mark.parametrize("name", [n for n, own in PROPERTIES.items() if own.of != "channel"])
@pytest.mark.parametrize("seed", range(2))
def test_any_design_is_symmetric_and_with_its_channel_off_is_the_base_network(rig, name, seed):
    rng = np.random.default_rng([seed, list(PROPERTIES).index(name)])
    design = possible_design(rng, name) | {"neurons": 4, "mirrored": True}
    inputs, rows = [*signal_pair("x"), Signal(name="reward")], rng.uniform(-1, 1, (6, 3))
    network = rig("design-space", inputs, ("left", "right"), seed=seed, luck=0.7, **design)
    straight = network.run(rows)
    network.load(network.genes)
    assert network.run(rows[:, [1, 0, 2]])[:, ::-1] == pytest.approx(straight, abs=1e-6)
    network.load(network.genes | {"enabled_1": 0, "eta": 0})
    y = np.zeros(4)
    for row in rows:
        y = np.tanh(
            np.add.accumulate(network.genes["w"] * [*y, *row], 1)[:, -1] + network.genes["bias"]
        )
        assert network.step(*row).tolist() == y[:2].tolist()


def possible_design(rng, name):
    while True:
        fields = ChannelSettings.model_fields
        design = {axis: str(rng.choice(get_args(fields[axis].annotation))) for axis in AXES}
        with suppress(InputError):
            return validate(ChannelSettings, design | {"property": name}, "").as_data()
