"""The claims about GasNets and modulation: the quick ones in full, and the others made tiny."""

import numpy as np
import pytest

from neuromod_analysis.claim import Bench, Verdict
from neuromod_analysis.claims import CLAIMS, buckley_gasnets, heerebout, pattern_runs
from neuromod_analysis.claims.orderings import faster, orderings
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.statistics import Times
from neuromod_evolution.study import parse_study

TINY = {"search.population": 4, "search.generations": 2, "search.episodes": 1}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("claims"), workers=1)


def changed(name, **attributes):
    return type("Tiny", (CLAIMS.find(name),), attributes)()


def tiny(name, changes=None):
    study = CLAIMS.find(name).study
    parse_study(study)
    small = study.get("set", {}) | TINY | {"search.validation_episodes": 2} | (changes or {})
    return changed(name, study=study | {"set": small, "seeds": 3, "test_episodes": 4})


@pytest.mark.parametrize(
    "name",
    [
        "gasnet-update",
        "nogas-in-gasnet",
        "nogas-in-ctrnn",
        "beer-oscillator",
        "oscillation-unlocks",
    ],
)
def test_the_quick_claims_reproduce(name, bench):
    assert CLAIMS.find(name)().measure(bench).verdict is Verdict.REPRODUCED


def test_orderings_hold_only_if_all_do():
    samples = {"high": range(20, 30), "low": range(10), "also low": range(1, 11)}
    assert orderings(samples, [("high", "low")]).holds
    assert not orderings(samples, [("low", "high")]).holds
    assert not orderings(samples, [("high", "low"), ("also low", "low")]).holds
    times = {"quick": Times(range(1, 11), [True] * 10), "never": Times([50] * 10, [False] * 10)}
    assert faster(times, [("quick", "never")]).holds
    assert not faster(times, [("never", "quick")]).holds


def test_pattern_runs_are_made_once_and_kept(bench, monkeypatch):
    claim = changed("gasnet-beats-nogas", patterns=1, generations=3)
    finding = claim.measure(bench)
    assert finding.ours.startswith("solved of 1: GasNet")
    monkeypatch.setattr(pattern_runs, "_solve", None)
    assert claim.measure(bench) == finding


def test_every_pattern_condition_is_a_different_network():
    settings = {
        parse_experiment({"task": "pattern-buckley", "controller": own}, name).controller
        for name, own in pattern_runs.CONDITIONS.items()
    }
    assert len(settings) == 3 + 6 + 9


@pytest.mark.parametrize(
    ("name", "solved", "verdict"),
    [
        ("gasnet-beats-nogas", {"GasNet": 29, "4-NoGas": 11}, Verdict.REPRODUCED),
        ("gasnet-beats-larger-nogas", {}, Verdict.NOT_REPRODUCED),
        ("larger-nogas-helps", {"8-NoGas": 22}, Verdict.INCONCLUSIVE),
        ("gas-must-multiply", {"M off": 40}, Verdict.NOT_REPRODUCED),
        ("gas-needs-no-space-or-slowness", {"Sp off": 30, "Sl off": 25}, Verdict.REPRODUCED),
        ("gas-needs-no-space-or-slowness", {"Sl off": 2}, Verdict.NOT_REPRODUCED),
        ("ctrnn-beats-recurrent", {"Recurrent": 5}, Verdict.REPRODUCED),
        ("ctrnn-augmentations", {"[M,0,0]": 40, "[M,St,F]": 5}, Verdict.REPRODUCED),
    ],
)
def test_pattern_verdicts_follow_the_counts(name, solved, verdict, bench, monkeypatch):
    def runs(bench, condition, count, generations):
        return [pattern_runs.PatternRun(n < solved.get(condition, 20), 9, 1) for n in range(count)]

    monkeypatch.setattr(buckley_gasnets, "pattern_runs", runs)
    assert CLAIMS.find(name)().measure(bench).verdict is verdict


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("oscillators-evolve", {}, "0 of 3 runs hold one"),
        ("oscillators-are-fitter", {}, "intact over lesioned"),
        ("oscillators-switch-faster", {}, "too few to compare"),
        ("plants-raise-frequency", {}, "0.000 against 0.000"),
        ("dual-route", {}, "with pure scents"),
        ("novelty-avoids-trap", {}, "novelty faster than reward"),
        ("modulator-placement", {"controller.ticks": 1}, "P(none > input-to-middle)"),
        (
            "receptor-plexus-original",
            {"search.population": 9, "controller.neurons": 2, "controller.most_neurons": 2},
            "0 of 3",
        ),
        (
            "modulation-solves-hard-maze",
            {"stages": [], "controller.neurons": 2, "controller.most_neurons": 2},
            "gate at 1",
        ),
    ],
)
def test_a_tiny_study_gives_a_finding_and_proves_nothing(name, changes, words, bench):
    finding = tiny(name, changes).measure(bench)
    assert words in finding.ours
    assert finding.verdict is not Verdict.REPRODUCED
    assert all(len(own) == 3 for own in finding.plot.series.values())


def test_switching_is_compared_once_there_are_oscillators(bench, monkeypatch):
    monkeypatch.setattr(heerebout, "_periods", lambda agents: np.full((len(agents), 2), 2))
    assert "for 3 oscillators" in tiny("oscillators-switch-faster").measure(bench).ours


def test_two_epochs_do_not_teach_xor(bench):
    task = {"task.epochs": 2, "task.pattern_steps": 50, "controller.neurons": 4}
    finding = changed("reward-stdp-learns-xor", lives=16, task=task).measure(bench)
    assert finding.verdict is Verdict.NOT_REPRODUCED
