"""Networks built by hand, whose mechanism `analyze` must name."""

from dataclasses import replace

import numpy as np
import pytest

from neuromod_analysis.inspection.analysis import analyze_in
from neuromod_analysis.inspection.answers import answers, listed
from neuromod_analysis.inspection.lesions import Lesion, judged, run_lesions
from neuromod_analysis.inspection.survey import QUICK
from neuromod_controller.controller import Controller
from neuromod_core.interface import Signal
from neuromod_core.lanes import Role, stack, state, where
from neuromod_evolution.evaluation import evaluate_in
from neuromod_evolution.experiment import Chosen, parse_experiment
from neuromod_evolution.recording import Recorder
from sim_world.task import Task, TaskSettings


class Recall(Task):
    """A cue of ±1 shows in steps 5 to 9. The output's sign must match it on step 60."""

    name, outputs, remembered = "recall", ("answer",), "cue"

    def declare(self):
        self.cue, self.right = state(), state()

    def inputs(self):
        return [Signal(name="cue"), Signal(name="hiss")]

    def reset(self):
        self.cue = 1 - 2 * self.clock.balanced(2)

    def sense(self, pose):
        shows = (self.clock.step >= 5) & (self.clock.step < 10)
        return stack([self.cue * shows, self.clock.uniform("hiss")])

    def advance(self, step):
        self.right = where(step.command[0] * self.cue > 0.01, 1, 0)
        return self.out_of_time(60)

    def outcomes(self):
        return {"fitness": self.right, "success": self.right}


def built(model, links=(), cue_to=(), **genes):
    """Return a network of four neurons, of which 0 answers. `links` maps (from, to) to weights."""
    settings = model if isinstance(model, dict) else {"model": model}
    usual = parse_experiment(
        {"task": "tmaze-reward", "controller": settings | {"neurons": 4}}, "test"
    )
    experiment = replace(usual, task=Chosen(Recall, TaskSettings()))
    blueprint = experiment.problem().blueprint
    own = {
        k: np.zeros(f.shape, np.float32) for k, f in blueprint.build().fields_of(Role.GENE).items()
    }
    for (source, target), weight in dict(links).items():
        own["w"][target, source] = weight
    for target, weight in dict(cue_to).items():
        own["w_in"][target, 0] = weight
    usual_genes = {"k0": 3, "gas_type": 1, "radius": 0.1, "rise": 1, "fall": 20} | genes
    for name in usual_genes.keys() & own.keys():
        own[name] += usual_genes[name]
    return experiment, Controller(blueprint, own)


def explained(*arguments, **genes):
    analysis = analyze_in(*built(*arguments, **genes), QUICK, workers=1)
    return analysis, answers(analysis)


def vital(analysis, *kinds):
    return {one.label for one in analysis.damages_of(*kinds) if one.verdict == "matters"}


LATCH = {"links": {(2, 2): 1, (2, 0): 1, (2, 3): 1}, "cue_to": {2: 4}}


def test_one_latch_neuron_is_named_and_its_echo_is_not():
    analysis, said = explained("nogas", **LATCH)
    assert "The cue is held in neuron 2," in said["Memory"]
    assert "success goes from 100% to 0%. It is a latch" in said["Memory"]
    assert analysis.memory.shown == (6, 10)
    assert analysis.memory.information["neuron 3"][-1] == pytest.approx(1)
    assert vital(analysis, "neuron", "sensor", "link") == {
        *("neuron 0", "neuron 2", "cue", "link 2 → 2", "link 2 → 0", "link cue → 2")
    }
    assert "It does not oscillate" in said["Dynamics"]
    assert "2 stable nodes and 1 saddle" in said["Dynamics"]
    assert analysis.attractors.echo == 6  # the next cue overwrites any past


@pytest.mark.parametrize(("episodes", "verdict"), [(16, "unclear"), (32, "spare")])
def test_a_few_unharmed_episodes_do_not_show_that_a_part_is_spare(episodes, verdict):
    outcomes = dict.fromkeys(("fitness", "success"), np.ones((2, episodes)))
    assert judged([Lesion("neuron", "neuron 0", {})], outcomes)[0].verdict == verdict


def test_a_leaky_memory_is_a_fading_trace():
    analysis, said = explained("nogas", {(2, 2): 0.98, (2, 0): 1}, {2: 0.02}, k0=[3, 1, 1, 1])
    assert "held in neuron 2," in said["Memory"]
    assert "fading trace" in said["Memory"]
    assert analysis.memory.lasts == pytest.approx(np.log(0.25) / np.log(0.98), abs=8)


def test_a_memory_in_gas_alone_is_named():
    """The cue fires neuron 2 briefly. Its slow gas turns the gain of neuron 0 from -1 to over 0."""
    analysis, said = explained(
        "gasnet-reduced", {(1, 0): 1}, {2: 4}, bias=[0, 3, 0, 0], k0=[-1, 0, 0, 0],
        gas_type=[1, 1, 2, 1], place_x=[0, 1, 0, 1], fall=200,
    )  # fmt: skip
    assert analysis.success == 1
    assert "The cue is held in the gas of neuron 2," in said["Memory"]
    assert said["Modulation"].startswith(
        "It really uses its gas: with gas off, success goes from 100% to 50%"
    )


def test_a_useless_gas_is_called_so():
    analysis, said = explained(
        "gasnet-reduced", **LATCH, gas_type=[1, 1, 1, 2], place_x=[0, 1, 0, 1]
    )
    assert said["Modulation"] == "It does not need its gas: with gas off, fitness stays 1."
    assert "held in neuron 2," in said["Memory"]
    assert vital(analysis, "modulation", "modulator") == set()


def test_a_gas_that_only_sets_a_gain_is_called_a_constant():
    _, said = explained(
        "gasnet-reduced", **LATCH, k0=[0, 0, 3, 0], bias=[0, 3, 0, 0], gas_type=[1, 2, 1, 1],
        place_x=[0, 0, 1, 1],
    )  # fmt: skip
    assert said["Modulation"].startswith("It needs its gas only as a constant")


def test_an_oscillator_of_period_four_is_named():
    analysis, said = explained("nogas", {(2, 3): 1, (3, 2): -1}, {2: 4}, bias=[0, 0, 0.1, 0.1])
    assert "it oscillates with period 4." in said["Dynamics"]
    assert "in neurons 2 and 3, and never reaches the outputs" in said["Dynamics"]
    assert analysis.attractors.equilibria[0].period == pytest.approx(4)
    assert "no sign that the network holds the cue" in said["Memory"]


def test_episodes_that_outlast_the_effort_are_said_to():
    experiment, controller = built("nogas", **LATCH)
    said = answers(analyze_in(experiment, controller, QUICK._replace(work=1)))
    assert "too long to try lesions" in said["What matters"]
    assert "too long to trace the cue" in said["Memory"]
    assert "2 stable nodes" in said["Dynamics"]


@pytest.mark.parametrize("model", ["drnn", "gasnet"])
def test_no_lesion_changes_nothing_and_frozen_state_stays_as_born(model, unevolved):
    experiment, controller = unevolved({"name": "tmaze-reward", "trials": 3}, model)
    frozen = {name: (slice(None), np.nan) for name in controller.model().modulatory_state}
    whole = evaluate_in(experiment, controller, 16, workers=1, baseline=False)
    outcomes = run_lesions(experiment, controller, [Lesion("", "", frozen)], whole.seeds, 1)
    assert np.array_equal(outcomes["fitness"][0], whole.outcomes["fitness"])
    recorder = Recorder(experiment, controller)
    recorder.agent = controller.agent(frozen=frozen)
    by_agent = [recorder.record(seed, 1).outcomes["fitness"] for seed in whole.seeds[:4].tolist()]
    assert np.array_equal(outcomes["fitness"][1, :4], by_agent)


def test_labels_are_listed_as_people_would():
    assert listed(["neuron 10", "neuron 2", "neuron 3"]) == "neurons 2, 3 and 10"
    assert listed(["gas of neuron 2", "neuron 3"]) == "gas of neuron 2 and neuron 3"
    assert listed(list("abcdef"), 3) == "a, b, c and 3 more"
