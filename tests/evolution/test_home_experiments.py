"""Every model has a shipped experiment, and the quick ones beat their task's trivial baseline."""

import pytest

from neuromod_controller.models import MODELS
from neuromod_core.files import read_yaml
from neuromod_evolution.evaluation import evaluate_in, evaluate_scripted
from neuromod_evolution.evolution import Evolution
from neuromod_evolution.experiment import EXPERIMENTS, load_experiment


def test_every_model_has_a_shipped_experiment():
    used = set()
    for name in EXPERIMENTS.names():
        controller = read_yaml(EXPERIMENTS.find(name)).get("controller", {})
        used.add(controller if isinstance(controller, str) else controller.get("model", "ctrnn"))
    assert set(MODELS.names()) <= used


@pytest.mark.parametrize(
    ("name", "baseline", "least"),
    [
        ("colour-panels-brain-centres", "non-learning", 0.8),
        ("event-stream-event-attention", "non-learning", 0),
        ("gridworld-actor-critic", "non-learning", 375),
        ("pattern-ctrnn-feedback", "always-on", 0.95),
        ("switching-six-node", "locked", 34),
        ("tmaze-reward-modulatory", "non-learning", 95),
    ],
)
def test_a_home_experiment_beats_its_baseline_on_unseen_lives(name, baseline, least):
    experiment = load_experiment(name)
    with Evolution(experiment, workers=1) as evolution:
        list(evolution.advance())
        test = evaluate_in(experiment, evolution.champion(), 64, workers=1, baseline=False)
    assert test.fitness > least > evaluate_scripted(experiment, baseline, 64, workers=1).fitness
