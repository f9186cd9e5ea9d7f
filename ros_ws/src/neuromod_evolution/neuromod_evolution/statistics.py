"""Tests and effect sizes for comparing runs. Each sample holds one figure per independent run.

Intervals are 95% ones. With `alternative="greater"`, a test asks whether the first is better.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, stats

from neuromod_evolution.intervals import Z95, share_interval

Alternative = Literal["two-sided", "greater"]
RESAMPLES = 4000
FEWEST_RESAMPLED = 6  # runs; with fewer, a bootstrap interval is far too narrow, so gets no ends
MOST_ENUMERATED = 20_000  # ways to split the runs into two arms, as for 8 runs each


class Estimate(NamedTuple):
    """A figure and its interval. `f"{estimate:.2f}"` gives "0.81 (0.65 to 0.91)"."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return "{} ({} to {})".format(*(format(figure, spec or ".3g") for figure in self))


class Times(NamedTuple):
    """When each run found a solution, or else when it gave up."""

    times: Sequence[float]
    solved: Sequence[bool]

    def or_never(self) -> NDArray[np.float64]:
        """Return the times, with infinity for the runs that gave up."""
        return np.where(self.solved, self.times, np.inf)


def holm(p_values: ArrayLike) -> list[float]:
    """Return p-values corrected so that the chance of any false positive is within the level."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1).tolist()


def mann_whitney(a: ArrayLike, b: ArrayLike, alternative: Alternative = "two-sided") -> float:
    """Return the p-value of the rank test. Runs that share seeds make it err on the safe side."""
    a, b = _ranks(a, b)
    if np.ptp([*a, *b]) == 0:
        return 1.0
    return float(stats.mannwhitneyu(a, b, alternative=alternative).pvalue)


def log_rank(a: Times, b: Times, alternative: Alternative = "two-sided") -> float:
    """Return the p-value of the log-rank test; "greater" asks whether `a` is faster.

    It uses the permutation variance (Peto and Peto 1972), as the usual one gives too many false
    positives with tens of runs, and for a few runs the permutations themselves. That supposes that
    both arms have the same budget.
    """
    times, solved = np.concatenate([a.times, b.times]), np.concatenate([a.solved, b.solved])
    moments, solutions = np.unique(times[solved], return_counts=True)
    still_running = len(times) - np.sort(times).searchsorted(moments)
    hazard = np.concatenate([[0], np.cumsum(solutions / still_running)])
    scores = solved - hazard[moments.searchsorted(times, "right")]
    variance = len(a.times) * len(b.times) / len(times) * scores.var(ddof=1)
    if variance < 1e-12:
        return 1.0
    lead = scores[: len(a.times)].sum()
    if math.comb(len(times), len(a.times)) <= MOST_ENUMERATED:
        leads = np.sum(list(itertools.combinations(scores, len(a.times))), axis=1)
        if alternative == "two-sided":
            leads, lead = abs(leads), abs(lead)
        return float(np.mean(leads >= lead - 1e-9))
    z = lead / math.sqrt(variance)
    return float(stats.norm.sf(z) if alternative == "greater" else 2 * stats.norm.sf(abs(z)))


def wilcoxon(a: ArrayLike, b: ArrayLike, alternative: Alternative = "two-sided") -> float:
    """Return the p-value of the signed-rank test, for the same champions in two conditions."""
    differences = np.subtract(a, b)
    if not differences.any():
        return 1.0
    return float(stats.wilcoxon(differences, alternative=alternative).pvalue)


def mcnemar(a: ArrayLike, b: ArrayLike, alternative: Alternative = "two-sided") -> float:
    """Return the p-value of McNemar's exact test, for paired runs that are solved or not."""
    wins, losses = int(np.greater(a, b).sum()), int(np.less(a, b).sum())
    if not wins + losses:
        return 1.0
    return float(stats.binomtest(wins, wins + losses, alternative=alternative).pvalue)


def fisher(a: ArrayLike, b: ArrayLike, alternative: Alternative = "two-sided") -> float:
    """Return the p-value of Fisher's exact test, for runs that are solved or not."""
    table = [np.bincount(np.asarray(sample, int), minlength=2)[::-1] for sample in (a, b)]
    return float(stats.fisher_exact(table, alternative=alternative).pvalue)


def superiority(a: ArrayLike, b: ArrayLike) -> Estimate:
    """Return the chance that a run of `a` beats a run of `b`, with ties counting half.

    The interval is Newcombe's (2006, method 5), which stays honest when the samples do not overlap.
    """
    a, b = _ranks(a, b)
    chance = float((a.mean() - (len(a) + 1) / 2) / len(b))
    others = (len(a) + len(b)) / 2 - 1

    def excess(x: float) -> float:
        variance = x * (1 - x) * (1 + others * ((1 - x) / (2 - x) + x / (1 + x))) / a.size / b.size
        return abs(x - chance) - Z95 * math.sqrt(variance)

    inside = min(max(chance, 1e-9), 1 - 1e-9)
    low, high = (
        optimize.brentq(excess, end, inside) if abs(end - chance) > 1e-9 else end
        for end in (0.0, 1.0)
    )
    return Estimate(chance, low, high)


def median(sample: ArrayLike) -> Estimate:
    """Return the median, between order statistics. Under six runs, the interval has no ends."""
    ordered = np.concatenate([[-np.inf], np.sort(np.asarray(sample, float)), [np.inf]])
    outside = int(stats.binom.ppf(0.025, len(ordered) - 2, 0.5))
    return Estimate(
        float(np.median(ordered)), float(ordered[outside]), float(ordered[-1 - outside])
    )


def share(hits: ArrayLike) -> Estimate:
    hits = np.asarray(hits, float)
    return Estimate(float(hits.mean()), *share_interval(hits))


def share_difference(a: ArrayLike, b: ArrayLike) -> Estimate:
    """Return the share of hits in `a` less that in `b`, with Newcombe's (1998) score interval."""
    first, second = share(a), share(b)
    difference = first.value - second.value
    down = math.hypot(first.value - first.low, second.high - second.value)
    up = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(difference, difference - down, difference + up)


def median_difference(a: ArrayLike, b: ArrayLike) -> Estimate:
    return _bootstrap(np.subtract, a, b)


def median_ratio(a: ArrayLike, b: ArrayLike) -> Estimate:
    return _bootstrap(np.divide, a, b)


def _bootstrap(combine: Callable[[Any, Any], Any], *samples: ArrayLike) -> Estimate:
    """Combine two medians, with a seeded percentile interval. One that is undefined widens it."""
    rng, arrays = np.random.default_rng(0), [np.asarray(sample, float) for sample in samples]
    with np.errstate(all="ignore"):
        value = combine(*map(np.median, arrays))
        drawn = combine(*(np.median(rng.choice(x, (RESAMPLES, len(x))), axis=1) for x in arrays))
    if min(map(len, arrays)) < FEWEST_RESAMPLED:
        return Estimate(float(value), -math.inf, math.inf)
    low = np.quantile(np.where(np.isnan(drawn), -np.inf, drawn), 0.025, method="lower")
    high = np.quantile(np.where(np.isnan(drawn), np.inf, drawn), 0.975, method="higher")
    return Estimate(float(value), float(low), float(high))


def _ranks(a: ArrayLike, b: ArrayLike) -> list[NDArray[np.float64]]:
    """Return each sample's ranks among both. What is not a number comes last."""
    both = np.concatenate([a, b], dtype=float)
    return np.split(stats.rankdata(np.where(np.isnan(both), -np.inf, both)), [np.size(a)])
