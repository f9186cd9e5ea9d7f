"""What every registered model must do. The C export has its own test over the registry."""

import numpy as np
import pytest

from neuromod_controller.controller import Controller, load_controller
from neuromod_controller.genome import genes_of
from neuromod_controller.models import MODELS
from neuromod_core.errors import InputError
from neuromod_core.interface import Signal, sector_pair, signal_pair
from neuromod_core.lanes import Role, trace
from neuromod_core.lanes.native import Native
from neuromod_core.lanes.plain import Plain

WHEELS = ("left", "right")
VARIANTS = {
    "ctrnn": [{"form": "buckley", "start_noise": 1}],
    "ctrnn-augmented": [{"multiplicative": False, "structured": False, "fast": False}],
    "ctrnn-homeostatic": [{"form": "buckley"}],
    "design-space": [
        {"range": "distance", "property": "weight", "effect": "accumulate", "time": "held"},
        {"source": "dedicated", "property": "rate", "effect": "gate", "time": "delayed"},
    ],
    "drnn": [{"reach": "presynaptic", "tables": "neuron", "evolve_w0": True}],
    "gasnet-receptor": [{"receptors": ["raise", "lower", "retain", "switch"]}],
    "gasnet-reduced": [{"multiplicative": False, "spatial": False, "slow": False}],
    "reward-stdp": [{"rule": "mstdpet", "relative": True}],
}
CASES = [
    pytest.param(name, settings, id=f"{name}{number or ''}")
    for name in MODELS.names()
    for number, settings in enumerate([{}, *VARIANTS.get(name, [])])
]
every_model = pytest.mark.parametrize(("name", "settings"), CASES)


def inputs_for(name):
    """Return four sectors, a signal, and whatever the model needs by name."""
    sectors = [sector for bearing in (15, 60) for sector in sector_pair(bearing, 30, 0.05)]
    names = ("floor", *MODELS.find(name).needs)
    twins = {f"{n[:-4]}right": n for n in names if n.endswith("left")}
    twins |= {left: right for right, left in twins.items()}
    return [*sectors, *(Signal(name=n, twin=twins.get(n)) for n in names)]


def readings(name, steps):
    return np.random.default_rng(1).uniform(-0.3, 1, (steps, len(inputs_for(name))))


def assert_symmetric(network, rows):
    outputs = network.run(rows)
    network.load(network.genes)
    mirrored = network.run(rows[:, network.model.inputs.twins])
    np.testing.assert_allclose(mirrored, outputs[:, ::-1], atol=1e-6)


def grows(name):
    return "most_neurons" in MODELS.find(name).settings_type().model_fields


@pytest.fixture
def build(rig, name, settings):
    return lambda **options: rig(name, inputs_for(name), WHEELS, **settings, **options)


@every_model
def test_compiled_code_and_numpy_give_the_same_bits(build, name):
    plain, native = build(seed=2, machine=Plain), build(seed=2, machine=Native)
    for rows in np.split(readings(name, 40), 2):
        np.testing.assert_array_equal(native.run(rows), plain.run(rows))
        plain.new_trial(), native.new_trial()
    for field in plain.model.fields_of(Role.STATE):
        np.testing.assert_array_equal(native[field], plain[field], field)


@every_model
def test_extreme_genes_and_inputs_keep_outputs_in_range_and_state_finite(build, name):
    network, rng = build(seed=0, machine=Native), np.random.default_rng(0)
    space = network.blueprint.space()
    for loci in (0, 1, 0.5, *rng.integers(2, size=(3, space.length))):
        genome = space.random(rng, 1)[0]
        genome[: space.free] = np.broadcast_to(loci, space.length)[: space.free]
        network.load(genes_of(space, genome, network.model))
        held = np.repeat(rng.choice([-10, 0, 10], (4, len(inputs_for(name)))), 60, axis=0)
        assert np.abs(network.run(held)).max() <= 1 + 1e-5
        assert all(np.isfinite(network[field]).all() for field in network.model.fields)


@every_model
def test_saving_and_loading_change_nothing(build, name, tmp_path):
    network = build(seed=3, machine=Plain)
    Controller(network.blueprint, network.genes).save(tmp_path / "saved.json")
    loaded = load_controller(tmp_path / "saved.json")
    assert loaded.blueprint == network.blueprint
    for gene, numbers in network.genes.items():
        np.testing.assert_array_equal(loaded.genes[gene], numbers, gene)
    rows = readings(name, 8)
    np.testing.assert_array_equal(loaded.respond(rows), network.run(rows))


@every_model
def test_a_mirrored_network_answers_mirrored_inputs_with_mirrored_outputs(build, name):
    try:
        network = build(seed=4, luck=0.02, mirrored=True)
    except InputError as error:
        assert "mirrored" in str(error)  # noqa: PT017
        pytest.skip("it has no left and right")
    assert_symmetric(network, readings(name, 10))


@pytest.mark.parametrize(("name", "settings"), [case for case in CASES if grows(case.values[0])])
def test_padding_a_growing_network_has_no_effect(build, name):
    options = {"seed": 5, "machine": Plain, "neurons": 8}
    snug, padded, rows = build(**options), build(**options, size=12), readings(name, 25)
    assert padded["present"].tolist() == [1] * 8 + [0] * 4
    np.testing.assert_array_equal(padded.run(rows), snug.run(rows))


@every_model
def test_the_portrait_and_the_named_state_fit_the_network(build, name):
    network = build(seed=6, machine=Plain)
    network.run(readings(name, 5))
    portrait = network.memory.result(trace(network.model.portrait))
    count = len(portrait.activity)
    assert count
    assert np.abs(portrait.activity).max() <= 1 + 1e-5
    for links, sources in (
        (portrait.weights, count),
        (portrait.input_weights, len(inputs_for(name))),
    ):
        assert links is None or links.shape == (count, sources)
    for levels in (portrait.modulators, portrait.gas):
        assert levels is None or ((levels >= 0) & (levels <= 1)).all()
    states = network.model.fields_of(Role.STATE)
    assert set(network.model.modulatory_state) <= set(states)
    for field, rate in network.ask(network.model.derivative, *readings(name, 1)[0]).items():
        assert rate.shape == states[field].shape


@pytest.mark.parametrize("name", ["ctrnn", "gasnet", "gasnet-reduced", "drnn", "design-space"])
@pytest.mark.parametrize("settings", [{"mirrored": True, "neurons": 3}], ids=[""])
def test_an_odd_number_of_neurons_can_be_mirrored(build, name):
    assert_symmetric(build(seed=7, luck=0.3), readings(name, 10))


@pytest.mark.parametrize("name", [name for name in MODELS.names() if MODELS.find(name).needs])
def test_a_task_without_a_needed_input_is_refused_by_name(rig, name):
    with pytest.raises(InputError, match=f"{name} needs an input called"):
        rig(name, signal_pair("light"), WHEELS)
