"""The claims about tasks: the quick one in full, and the others' plumbing at a tiny size."""

import pytest

from neuromod_analysis.claim import Bench, Verdict
from neuromod_analysis.claims import CLAIMS, task_robots
from neuromod_core.settings import merged
from neuromod_evolution.study import parse_study

RUN = ["ctrnn-learns-with-fixed-weights", "drnn-transfers-better"]
PARSED = [
    "context-helps-in-zone",
    "cue-is-remembered",
    "gas-speeds-evolution",
    "gasnet-remembers-sooner",
    "modulated-bees-learn",
    "plasticity-solves-single-maze",
    "restricted-modulation-helps",
]
TINY = {"population": 9, "generations": 1, "episodes": 1, "validation_episodes": 2}


def test_the_tasks_score_as_derived(tmp_path, monkeypatch):
    claim = CLAIMS.find("tasks-score-as-derived")
    monkeypatch.setattr(claim, "lives", 512)
    assert claim().measure(Bench(tmp_path, 1)).verdict is Verdict.REPRODUCED


@pytest.mark.parametrize("name", PARSED)
def test_a_study_has_twenty_runs_an_arm(name):
    study = parse_study(CLAIMS.find(name).study, name)
    assert len(study.experiments()) == 20 * len(study.arms) >= 60


@pytest.mark.parametrize("name", RUN)
def test_unevolved_networks_reproduce_nothing(name, tmp_path, monkeypatch):
    claim = CLAIMS.find(name)
    changes = {"seeds": 2, "steps": None, "test_episodes": 2, "set": {"search": TINY}}
    monkeypatch.setattr(claim, "study", merged(claim.study, changes))
    monkeypatch.setattr(task_robots.DrnnTransfers, "least_nominal", 1e-9)
    monkeypatch.setattr(task_robots, "PERTURBATIONS", {"peg size": {"task.size": (1.3,)}})
    finding = claim().measure(Bench(tmp_path, 1))
    assert finding.verdict is not Verdict.REPRODUCED
    assert finding.ours
