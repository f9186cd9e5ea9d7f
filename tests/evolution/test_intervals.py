import numpy as np
import pytest
from scipy import stats

from neuromod_evolution.intervals import mean_interval, share_interval
from neuromod_evolution.seeds import Purpose, episode_seeds


@pytest.mark.parametrize(("wins", "count"), [(0, 10), (7, 10), (128, 128), (1000, 1024)])
def test_the_interval_of_a_share_is_wilsons(wins, count):
    wanted = stats.binomtest(wins, count).proportion_ci(method="wilson")
    assert share_interval(np.arange(count) < wins) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("count", [2, 4, 30, 1024])
def test_the_interval_of_a_mean_is_students(count):
    sample = np.random.default_rng(count).normal(size=count)
    wanted = stats.ttest_1samp(sample, 0).confidence_interval()
    assert mean_interval(sample) == pytest.approx(wanted, rel=1e-3)


def test_training_validation_and_test_seeds_never_meet():
    training, validation, test = (
        {int(s) for seed in range(20) for s in episode_seeds(purpose, 5000, seed)}
        for purpose in Purpose
    )
    assert len(training | validation | test) == len(training) + len(validation) + len(test)
