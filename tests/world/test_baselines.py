"""Scripted policies score what the rules of their tasks imply."""

import numpy as np
import pytest

DERIVED = [
    ("tmaze-reward", "non-learning", {}, 60),
    ("tmaze-reward", "optimal", {}, 98.8),
    ("tmaze-reward", "non-learning", {"maze": "double", "homing": True}, 80),
    ("tmaze-reward", "optimal", {"maze": "double", "homing": True}, 194),
    ("tmaze-reward", "memoryless", {"homing": True}, 30),
    ("tmaze-two-rewards", "stay-or-switch", {}, 18.8),
    ("tmaze-two-rewards", "non-learning", {}, 12),
    ("colour-panels", "non-learning", {}, 0.5),
    ("colour-panels", "learning", {}, 37 / 40),  # two guesses, then two surprises
    ("survival", "never", {}, 500),
    ("xor", "non-learning", {"epochs": 2, "pattern_steps": 20}, 1 / 3),
    ("xor", "learning", {"epochs": 2, "pattern_steps": 20}, 1),
    ("pattern", "always-on", {}, 11 / 18),
    ("pattern-buckley", "always-off", {}, 8 / 20),
]


def assert_mean(sample, expected):
    """Within four standard errors."""
    error = sample.std(dtype=float) / len(sample) ** 0.5
    assert sample.mean(dtype=float) == pytest.approx(expected, abs=4 * error + 1e-4 * expected)


@pytest.mark.parametrize(("task", "policy", "settings", "expected"), DERIVED, ids=str)
def test_a_baseline_scores_as_derived(scripted, task, policy, settings, expected):
    assert_mean(scripted(task, policy, 512, **settings)["fitness"], expected)


@pytest.mark.parametrize(
    ("task", "settings", "flights", "per_flight"),
    [("bee", {}, 300, 190 / 300), ("bee", {"scenario": 4}, 300, 0.4), ("bee-niv", {}, 100, 0.45)],
)
def test_a_bee_that_does_not_learn_gets_the_mean(scripted, task, settings, flights, per_flight):
    lives = scripted(task, "non-learning", **settings)
    assert (lives["visits"] == flights).all()
    assert_mean(lives["fitness"] / (flights - lives["misses"]), per_flight)


def test_a_learning_bee_lies_between_the_bounds(scripted):
    assert 220 < scripted("bee", "learning", 64)["fitness"].mean() < 270


def test_scripted_foraging_scores_about_57000(scripted):
    assert scripted("foraging", "unmix")["fitness"].mean() == pytest.approx(57_000, rel=0.15)


def test_without_memory_the_strict_maze_is_a_toss_up(scripted):
    assert scripted("tmaze-light", "memoryless")["success"].mean() > 0.58  # its place is a memory
    trials = scripted("tmaze-strict", "memoryless", 4096)
    in_an_arm = trials["progress"] > 80
    assert in_an_arm.mean() > 0.8
    assert_mean(trials["success"][in_an_arm], 0.5)


@pytest.mark.parametrize(
    ("task", "policy", "low", "high"),
    [
        ("resources", "one-action", 0, 0.02),
        ("resources", "try-then-top-up", 0.94, 0.96),
        ("shuffled-actions", "learning", 10, 11),
        ("zone", "avoid-all", 0, 1),
        ("zone", "stay-inside", 5, 7),
        ("survival", "when-hungry", 1200, 1400),
        ("event-stream", "habituating", 0.95, 1),
        ("peg", "straight", 0, 0.1),
        ("peg", "stay-behind", 0.85, 1),
        ("triangle", "slanted-edge", 0.9, 1),
    ],
)
def test_a_baseline_lies_within_its_bounds(scripted, task, policy, low, high):
    assert low <= np.mean(scripted(task, policy, 128)["fitness"]) <= high
