import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from neuromod_evolution import statistics
from neuromod_evolution.statistics import Times

samples = st.lists(st.integers(0, 9), min_size=1, max_size=12)


def censored(times, budget):
    return Times(np.minimum(times, budget), times < budget)


def test_holm_steps_down_and_keeps_the_order():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert statistics.holm([]) == []


def test_greater_asks_whether_the_first_is_better():
    good, bad = np.arange(10, 20), np.arange(10)
    for test, a, b in [
        (statistics.mann_whitney, good, bad),
        (statistics.wilcoxon, good, bad),
        (statistics.mcnemar, good > 10, bad > 8),
        (statistics.fisher, good > 10, bad > 8),
        (statistics.log_rank, censored(bad, 15), censored(good, 15)),
    ]:
        assert test(a, b, "greater") < 0.01 < 0.99 < test(b, a, "greater"), test
        assert test(a, a) == pytest.approx(1), test


def test_runs_that_all_tie_or_all_fail_show_nothing():
    assert statistics.mann_whitney([1, 1], [1, 1]) == 1
    assert statistics.log_rank(Times([5, 6], [False] * 2), Times([7, 8], [False] * 2)) == 1


def test_a_score_that_is_no_number_loses():
    assert statistics.superiority([-5, -6], [np.nan, np.nan]).value == 1


def test_log_rank_agrees_with_scipy_on_many_runs():
    rng = np.random.default_rng(0)
    a, b = (censored(rng.exponential(scale, 300).round(1), 2) for scale in (1, 1.2))
    theirs = stats.logrank(*(stats.CensoredData.right_censored(t, ~s) for t, s in (a, b)))
    assert stats.norm.isf(statistics.log_rank(a, b, "greater")) == pytest.approx(
        theirs.statistic, rel=0.03
    )


@pytest.mark.parametrize("runs", [6, 20])
def test_identical_arms_give_false_positives_within_the_level(runs):
    """Of 1,000 comparisons at 5%, over 66 come out positive once in a hundred tries."""
    times = np.random.default_rng(runs).lognormal(size=(1000, 2, runs))
    ranked = sum(statistics.mann_whitney(a, b) < 0.05 for a, b in times)
    timed = sum(statistics.log_rank(censored(a, 2), censored(b, 2)) < 0.05 for a, b in times)
    assert 20 < ranked <= 66
    assert 20 < timed <= 66


def test_intervals_hold_the_truth_about_95_times_in_100():
    pairs = np.random.default_rng(0).normal([[1], [0]], size=(200, 2, 20))
    for estimate, truth in [
        (statistics.superiority, stats.norm.cdf(2**-0.5)),
        (lambda a, b: statistics.median(a), 1),
        (lambda a, b: statistics.share_difference(a > 0, b > 0), stats.norm.cdf(1) - 0.5),
    ]:
        found = [estimate(a, b) for a, b in pairs]
        assert 0.91 <= np.mean([low <= truth <= high for _, low, high in found]) < 1


@given(samples, samples)
def test_superiority_is_the_share_of_pairs_won(a, b):
    chance, low, high = statistics.superiority(a, b)
    assert chance == pytest.approx(np.mean(np.sign(np.subtract.outer(a, b)) / 2 + 0.5))
    assert 0 <= low <= chance <= high <= 1
    assert low < high


def test_unsolved_runs_leave_a_median_without_an_upper_end():
    times = Times([1, 2, 3, 4, 9, 9], [True] * 4 + [False] * 2).or_never()
    assert statistics.median(times) == (3.5, 1, np.inf)
    ratio = statistics.median_ratio(times, [1, 2, 1, 2, 2, 2])
    assert (ratio.value, ratio.high) == (1.75, np.inf)
    assert f"{statistics.median_difference([3, 3], [1, 1]):.1f}" == "2.0 (-inf to inf)"


def test_three_runs_each_cannot_make_a_time_significant():
    solved, unsolved = Times([1, 2, 3], [True] * 3), Times([9] * 3, [False] * 3)
    assert statistics.log_rank(solved, unsolved) == pytest.approx(2 / 20)
    assert statistics.log_rank(solved, unsolved, "greater") == pytest.approx(1 / 20)
