"""`neuromod prune`, and what becomes of the controllers that it writes."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import neuromod
from neuromod_analysis.claim import Bench
from neuromod_analysis.claims import CLAIMS
from neuromod_analysis.inspection.anatomy import Anatomy
from neuromod_analysis.inspection.lesions import operating
from neuromod_analysis.pruning import Wiring, held_at_zero
from neuromod_controller.controller import load_controller
from neuromod_evolution.evaluation import evaluate_in
from neuromod_evolution.pairing import experiment_of


def connections(controller):
    anatomy = Anatomy(controller)
    return len(anatomy.links(anatomy.born))


@pytest.mark.parametrize("name", ["tmaze-light-ctrnn", "tmaze-strict-gasnet"])
def test_a_champion_shrinks_keeps_its_fitness_and_exports_bit_for_bit(name, cli, root, tmp_path):
    told = cli("prune", name, "--out", "small.json", "--workers", 1, "--json").json
    small = load_controller("small.json")
    assert told["connections_before"] == connections(load_controller(name))
    assert told["connections_before"] > told["connections_after"] == connections(small)
    assert told["fitness_after"] >= 0.95 * told["fitness_before"]
    assert neuromod.evaluate("small.json", workers=1, baseline=False).fitness == pytest.approx(
        told["fitness_after"]
    )
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    c = runpy.run_path(str(root / "tests/controller/test_export.py"))
    assert len(np.unique(c["assert_same_bits"](small, c["compiled"](small, tmp_path), 1000))) > 2


@pytest.mark.parametrize("name", ["tmaze-light-ctrnn", "tmaze-strict-gasnet", "foraging-drnn"])
def test_the_saved_cuts_are_those_that_were_tried(name):
    champion = load_controller(name)
    experiment = experiment_of(champion, name)
    wiring = Wiring(experiment, champion)
    cuts = wiring.ranked("random")[:4]
    intact, saved = (
        evaluate_in(experiment, own, 16, workers=1, baseline=False)
        for own in (champion, wiring.without(cuts))
    )
    with operating(experiment, champion, held_at_zero(cuts), 1) as run:
        (tried,) = run([held_at_zero(cuts)], saved.seeds)["fitness"]
    np.testing.assert_array_equal(saved.outcomes["fitness"], tried)
    assert saved.fitness != intact.fitness
    assert {len(cut) for cut in cuts} == {2}  # all three are mirrored


def test_cuts_last_through_more_evolution(root):
    path = root / "tests/fixtures/v1/pruned.json"
    start = load_controller(path)
    changes = {"start": path, "controller.cut": start.blueprint.settings.cut}
    changes |= {"front_end": path.with_name("features.yaml"), "search.generations": 10}
    champion = load_controller(neuromod.evolve("avoid-features", overrides=changes).champion)
    assert connections(champion) == connections(start) < 4 * (4 + 8)


def test_slips_are_refused_and_nothing_is_written(cli):
    prune = "prune", "tmaze-light-ctrnn", "--out", "small.json"
    cli(*prune, "--method", "salency").refused("--method", "'saliency'")
    cli(*prune, "--keep", 95).refused("--keep", "0.95")
    cli(*prune, "--episodes", 1).refused("--episodes")
    cli(*prune, "--seed", -1).refused("--seed")
    assert not Path("small.json").exists()
    Path("small.json").write_text("mine")
    cli(*prune).refused("already exists")
    assert Path("small.json").read_text() == "mine"


def test_the_study_of_methods_runs_when_made_tiny(tmp_path):
    claim = CLAIMS.find("competition-prunes-best")()
    search = {"population": 8, "generations": 2, "episodes": 2, "validation_episodes": 2}
    base = {"task": {"name": "avoid", "steps": 30}, "controller": {"neurons": 2}, "search": search}
    claim.study = {"experiment": base, "arms": {"tiny": {}}, "seeds": 1}
    claim.episodes = claim.generations = 2
    finding = claim.measure(Bench(tmp_path, 1))
    assert finding.verdict == "not reproduced"  # as one controller proves nothing
    assert np.isfinite([*finding.plot.series.values()]).sum() == 8
