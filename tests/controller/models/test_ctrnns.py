"""CTRNNs and their variants."""

from math import tanh

import numpy as np
import pytest

from neuromod_controller.genome import genes_of
from neuromod_core.errors import InputError
from neuromod_core.lanes.native import Native

ROWS = np.random.default_rng(0).random((30, 1))


def test_beers_oscillator_has_its_period_and_range(rig):
    genes = {"w": [[4.5, 1], [-1, 4.5]], "bias": [-2.75, -1.75], "tau": 1}
    network = rig("ctrnn", (), genes=genes, neurons=2, dt=0.01, machine=Native)
    network["s"] = [0.1, 0]
    output = (network.run([()] * 16_000)[7000:, 0] + 1) / 2
    rises = np.flatnonzero((output[:-1] < 0.5) & (output[1:] >= 0.5))
    assert np.diff(rises).mean() * 0.01 == pytest.approx(29.0, abs=0.3)
    assert (output.min(), output.max()) == pytest.approx((0.189, 0.811), abs=0.002)


def test_buckleys_form_with_time_constants_of_one_is_nogas(rig):
    plain = rig("nogas", seed=1)
    genes = {name: plain.genes[name] for name in ("w", "w_in", "bias")}
    network = rig("ctrnn", genes=genes | {"gain": plain.genes["k0"], "tau": 1}, form="buckley")
    assert network.run(ROWS) == pytest.approx(plain.run(ROWS), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "dt"),
    [
        ("ctrnn", 0.1),
        ("ctrnn-homeostatic", 0.1),
        ("ctrnn-feedback", 0.1),
        ("ctrnn-augmented", None),
    ],
)
def test_a_step_integrates_the_derivative(rig, name, dt):
    network = rig(name, seed=1, **({"dt": dt} if dt else {}))
    network.run(ROWS[:3])
    rates = network.ask(network.model.derivative, 0.5)
    expected = {field: network[field] + (dt or 1) * rate for field, rate in rates.items()}
    network.step(0.5)
    assert expected
    for field, numbers in expected.items():
        assert network[field] == pytest.approx(numbers.clip(-16, 16) if "now" in field else numbers)


def test_centre_crossing_biases_cancel_half_of_the_incoming_weights(rig):
    blueprint = rig.blueprint_of("ctrnn", neurons=5, centre_crossing=True, mean_input=0.25)
    space = blueprint.space()
    for genome in space.random(np.random.default_rng(0), 4):
        genes = genes_of(space, genome, blueprint.build())
        wanted = -genes["w"].sum(axis=1) / 2 - 0.25 * genes["w_in"][:, 0]
        assert genes["bias"] == pytest.approx(wanted.clip(-16, 16), abs=1e-4)


def test_centre_crossing_biases_of_tanh_neurons_are_zero(rig):
    assert not rig("ctrnn", seed=0, form="buckley", centre_crossing=True).genes["bias"].any()


def test_start_noise_draws_the_first_state(rig):
    for name, field in (("ctrnn", "s"), ("nogas", "y"), ("ctrnn-augmented", "y")):
        assert rig(name, start_noise=0.5, luck=0.9)[field] == pytest.approx(0.4)


# sigmoid(±log 9) is 0.9 or 0.1, so rho = (0.75 - 0.9) / 0.25 or (0.25 - 0.1) / 0.25.
@pytest.mark.parametrize(("bias", "rho"), [(np.log(9), -0.6), (-np.log(9), 0.6), (1, 0)])
def test_homeostasis_acts_only_outside_the_calm_band_and_for_one_trial(rig, bias, rho):
    network = rig("ctrnn-homeostatic", genes={"w": -2, "bias": bias}, neurons=1)
    network.step(0)
    assert network["bias_now"] == pytest.approx([bias + rho / 20])
    assert network["w_now"][0] == pytest.approx([-2 + rho * 2 / 40])
    network.new_trial()
    assert (network["bias_now"][0], network["w_now"][0, 0]) == (bias, -2)


def test_homeostasis_in_buckleys_form_moves_the_bias_alone(rig):
    network = rig("ctrnn-homeostatic", genes={"w": 0.5}, neurons=1, form="buckley")
    network["s"] = 0.8
    network.step(0)
    assert (network["bias_now"][0], network["w_now"][0, 0]) == pytest.approx((-0.6 / 20, 0.5))


def test_a_feedback_unit_gives_the_published_jacobian(rig):
    network, columns = rig("ctrnn-feedback", genes={"w": 1.5}, neurons=1, feedback=4), []
    for y, h in 1e-6 * np.eye(2):
        network["y"], network["h"] = y, h
        columns.append(
            [rate[0] / 1e-6 for rate in network.ask(network.model.derivative, 0).values()]
        )
    assert np.transpose(columns) == pytest.approx(np.array([[0.5, -4], [4, -1.1]]))


OFF = {"multiplicative": False, "structured": False, "fast": False}


def test_without_its_augmentations_it_is_buckleys_ctrnn(rig):
    plain = rig("ctrnn", seed=1, form="buckley")
    assert rig("ctrnn-augmented", genes=plain.genes, **OFF).run(ROWS) == pytest.approx(
        plain.run(ROWS)
    )


def test_structure_keeps_44_of_64_links(rig):
    links = rig("ctrnn-augmented", genes={"w": 1})["links"]
    assert links.sum() == 44
    assert links[0].tolist() == [1, 1, 1, 1, 1, 0, 0, 0]  # all electrical, and its own gas level
    assert links[4].tolist() == [0, 1, 1, 1, 0, 1, 1, 1]  # all but its own neuron and itself


def test_gas_neurons_set_the_gain_of_fast_electrical_ones(rig):
    genes = {"w": [[0.5, 0.8], [0.3, 0.2]], "gain": 2, "tau": 4}
    network = rig("ctrnn-augmented", genes=genes, neurons=2, structured=False)
    network["y"] = [0.6, -0.5]
    network.step(0)
    assert network["y"] == pytest.approx([tanh(1.6 * 0.3), -0.5 + (tanh(2 * 0.08) + 0.5) / 4])


def test_an_odd_number_of_augmented_neurons_is_refused(rig):
    with pytest.raises(InputError, match="multiple of 2"):
        rig("ctrnn-augmented", neurons=5)
