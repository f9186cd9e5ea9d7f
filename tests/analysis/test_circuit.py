"""Registered models as dynamical systems."""

from dataclasses import replace

import numpy as np
import pytest

from neuromod_analysis.dynamics.bifurcation import sweep
from neuromod_analysis.dynamics.circuit import Circuit
from neuromod_analysis.dynamics.stability import equilibria
from neuromod_analysis.inspection.anatomy import Anatomy
from neuromod_analysis.scent_probe import periods, scents_of, switch_efficacy, turn
from neuromod_controller.models import MODELS
from neuromod_core.errors import InputError

HOME_TASKS = {"brain-centres": "colour-panels", "event-attention": "event-stream"}


def with_genes(controller, **genes):
    blank = {name: 0 * own for name, own in controller.genes.items()}
    return replace(controller, genes=blank | {k: blank[k] + v for k, v in genes.items()})


@pytest.mark.parametrize("model", MODELS.names())
def test_every_model_steps_as_it_does_on_a_robot_and_has_named_parts(model, unevolved):
    for task in (HOME_TASKS.get(model, "bee-niv"), "foraging", "tmaze-light", "navigate"):
        try:
            _, controller = unevolved(task, model)
            break
        except InputError:
            continue
    circuit, anatomy = Circuit.of(controller), Anatomy(controller)
    inputs = np.random.default_rng(0).random((3, len(controller.interface.inputs)))
    states, outputs = circuit.run(np.repeat(circuit.born(), 2, axis=0), inputs)
    assert outputs[:, 1] == pytest.approx(np.array(controller.respond(inputs)), abs=5e-3)
    assert circuit.activity(states)[0] == pytest.approx(
        anatomy.portrait(states[0]).activity, abs=1e-3
    )
    covered = np.concatenate([[], *(site.cells for site in anatomy.sites())])
    assert set(covered) == set(range(circuit.size))
    if circuit.obstacle:
        with pytest.raises(InputError, match="cannot be linearised"):
            circuit.system()
    else:
        system = circuit.system(inputs[0], states[0])
        assert np.isfinite(system.jacobian(np.zeros((2, system.size)))).all()


def test_a_ctrnn_has_the_jacobian_of_beers_form(unevolved):
    _, controller = unevolved("tmaze-light", {"model": "ctrnn", "neurons": 3, "dt": 0.5})
    w, bias, tau = (controller.genes[name].astype(float) for name in ("w", "bias", "tau"))
    circuit, s = Circuit.of(controller), np.array([0.5, -1, 0]) - bias
    o = 1 / (1 + np.exp(-s - bias))
    formula = (w * o * (1 - o) - np.eye(3)) / tau[:, None]
    assert circuit.system(flow=True).jacobian(s) == pytest.approx(formula, abs=1e-7)
    assert circuit.system().jacobian(s) == pytest.approx(np.eye(3) + formula / 2, abs=1e-7)


def test_a_held_input_folds_a_latch_away(unevolved):
    _, random = unevolved("tmaze-light", {"model": "nogas", "neurons": 2})
    latch = with_genes(random, w=np.diag([1, 0]), k0=2, w_in=np.outer([-1, 0], np.eye(10)[8]))
    circuit = Circuit.of(latch)
    assert [one.stability for one in equilibria(circuit.system())] == ["stable", "stable", "saddle"]
    along = sweep(
        lambda level: circuit.system({"light_left": level}), np.linspace(0, 1, 11), [1, 0]
    )
    assert [one[:2] for one in along.bifurcations] == [(pytest.approx(0.5328, abs=1e-3), "fold")]
    with pytest.raises(InputError, match="is a map"):
        circuit.system(flow=True)
    with pytest.raises(InputError, match="did you mean 'light_left'"):
        circuit.inputs({"ligt_left": 1})


@pytest.mark.parametrize(
    ("model", "obstacle"), [("modulatory", "noisy"), ("echelons", "abruptly"), ("gasnet", None)]
)
def test_a_model_says_why_it_cannot_be_linearised(model, obstacle, unevolved):
    said = Circuit.of(unevolved("foraging", model)[1]).obstacle
    assert obstacle in said if obstacle else said is None


def test_a_held_forager_shows_its_period_its_turn_and_its_switch(unevolved):
    _, random = unevolved("foraging", {"model": "nogas", "neurons": 2})
    plant, predator = (scents_of(random, stimulus) for stimulus in ("plant", "predator"))
    assert plant["scent_b_left"] == 2 * plant["scent_a_left"] == pytest.approx(1.4 / 3.25)
    seeker = with_genes(random, w_in=[[0, 0, 0, 0], [0, 0, 1, 0]])
    right = [np.tanh(own["scent_b_left"]) for own in (plant, predator)]
    assert periods(seeker) == {"plant": 1, "predator": 1}
    assert turn(seeker, "plant") == pytest.approx(right[0] / 2)
    assert turn(seeker, "plant", without="w_in") == 0
    assert switch_efficacy(seeker) == pytest.approx(-np.diff(right) / [4, 2])
    assert periods(with_genes(random, w=[[0, -1], [1, 0]], k0=4, bias=0.1))["plant"] == 4
