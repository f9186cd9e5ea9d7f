"""Buckley (2008) on how signals cross networks, and on the complexity of their activity."""

import math
from functools import cache

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.dynamics.information import coupling, passed_gain
from neuromod_analysis.dynamics.system import Array
from neuromod_evolution.intervals import mean_interval

NEAR_THRESHOLD = 0.5  # the lattice's own is 0.545


@cache
def _lattices(spread: float, bias_spread: float = 0) -> Array:
    from neuromod_analysis.dynamics.propagation import sheet_transmission

    return sheet_transmission(
        np.random.default_rng([int(10 * spread), int(bias_spread)]), spread, bias_spread
    )


def _mean_text(sample: Array, digits: int = 2) -> str:
    figures = (sample.mean(), *(mean_interval(sample) or ()))
    return "{} ({} to {})".format(*(f"{figure:.{digits}f}" for figure in figures))


def _beats(samples: dict[str, Array], best: str) -> Finding:
    from neuromod_evolution.statistics import mann_whitney

    p = max(mann_whitney(samples[best], own, "greater") for k, own in samples.items() if k != best)
    means = ", ".join(f"{_mean_text(own)} with {name}" for name, own in samples.items())
    plot = Plot("correlation", {name: own.tolist() for name, own in samples.items()})
    return Finding(Verdict.of(p < 0.01), f"The mean correlation is {means}; p = {p:.1g}.", plot)


class PropagationPeaks(Claim):
    """A signal crosses a lattice best when its weights are near the limit of stability.

    A square wave drives one corner of a 15 x 4 sheet. The score is its correlation with the
    opposite corner at the best delay, in 50 networks at each spread of weights.
    """

    name = "propagation-peaks"
    source = "Buckley 2008, Fig. 11.2"
    published = "a peak just below the May-Wigner threshold"
    criterion = "a spread of 0.5 beats 0.1 and 2 (one-sided Mann-Whitney, p < 0.01)"

    def measure(self, bench: Bench) -> Finding:
        spreads = (0.1, NEAR_THRESHOLD, 2)
        return _beats({f"spread {s}": _lattices(s) for s in spreads}, f"spread {NEAR_THRESHOLD}")


class BiasSpreadHarms(Claim):
    """Biases away from the centre keep a signal from crossing a lattice.

    As for propagation-peaks, at a spread of 0.5, with biases of 0 and of standard deviation 1.
    """

    name = "bias-spread-harms"
    source = "Buckley 2008, Fig. 11.4"
    published = "transmission falls as biases spread"
    criterion = "no biases beat biases (one-sided Mann-Whitney, p < 0.01)"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        samples = {"no biases": _lattices(NEAR_THRESHOLD), "biases": _lattices(NEAR_THRESHOLD, 1)}
        return _beats(samples, "no biases")


class SmallWorlds(Claim):
    """Rewiring a ring into a small world shortens its paths but adds no complexity.

    Rings of 256 nodes, each fed by its 10 nearest; 10 networks at each chance of rewiring.
    """

    name = "small-worlds"
    source = "Buckley 2008, Fig. 13.3"
    published = "complexity only declines"
    criterion = "mean C4 falls at each step; at a chance of 0.1, paths are under half as long"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.dynamics.complexity import complexity, covariance
        from neuromod_analysis.dynamics.wirings import path_length, rewired, ring

        rng = np.random.default_rng(0)
        rings = {p: [rewired(rng, ring(), p) for _ in range(10)] for p in (0, 0.01, 0.1, 1)}
        c4 = {p: np.array([complexity(covariance(w), 4) for w in own]) for p, own in rings.items()}
        before, after = path_length(ring()), np.array([path_length(w) for w in rings[0.1]])
        falls = all(np.diff([own.mean() for own in c4.values()]) < 0)
        return Finding(
            Verdict.of(falls and after.mean() < before / 2),
            f"C4 is {', '.join(_mean_text(own, 3) for own in c4.values())}; paths shorten from "
            f"{before:.2f} to {_mean_text(after)}.",
            Plot("C4 (nats)", {f"p = {p}": own.tolist() for p, own in c4.items()}),
        )


class SpaceRaisesComplexity(Claim):
    """Weights that fall with distance raise complexity, and most in few dimensions.

    30 networks of 128 nodes in 1, 2 and 3 dimensions, over length scales half a decade apart.
    The measure is integration, to which C4 is proportional at this size. The source gives no
    scaling of the weights, and the order of the peaks depends on ours.
    """

    name = "space-raises-complexity"
    source = "Buckley 2008, Fig. 13.8"
    published = "a peak that shrinks with dimension, above shuffled controls"
    criterion = "peaks ordered 1 > 2 > 3; the second beats both shuffles (sign test, p < 0.01)"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.dynamics import wirings
        from neuromod_analysis.dynamics.complexity import covariance, integration
        from neuromod_evolution.statistics import mcnemar

        def scores(networks: list[Array]) -> Array:
            return np.array([integration(covariance(w)) for w in networks])

        rng, powers = np.random.default_rng(0), np.arange(-3, 0.1, 0.5)
        places = {d: rng.random((30, 128, d)) for d in (1, 2, 3)}
        curves = {
            d: np.array([scores([wirings.spatial_weights(p, 10**k) for p in own]) for k in powers])
            for d, own in places.items()
        }
        best = {d: own.mean(1).argmax() for d, own in curves.items()}
        peaks = {d: own[best[d]] for d, own in curves.items()}
        planar = [wirings.spatial_weights(own, 10 ** powers[best[2]]) for own in places[2]]
        shuffles = (wirings.shuffled_symmetrically, wirings.shuffled_rows)
        controls = [scores([shuffle(rng, w) for w in planar]) for shuffle in shuffles]
        p = max(mcnemar(peaks[2], own, "greater") for own in controls)  # on numbers, a sign test
        series = {f"{d}-D": own.mean(1).tolist() for d, own in curves.items()}
        return Finding(
            Verdict.of(peaks[1].mean() > peaks[2].mean() > peaks[3].mean() and p < 0.01),
            f"The peaks are {', '.join(_mean_text(own, 1) for own in peaks.values())} nats; the "
            f"second's shuffles give {' and '.join(_mean_text(own, 1) for own in controls)}; "
            f"p = {p:.1g}.",
            Plot("integration (nats)", series, "log10 length scale", powers.tolist()),
        )


class SlowNodesFilter(Claim):
    """A weak weight dims all rhythms alike, while a slow node removes only the fast ones.

    A linear node, tau dn/dt = -n + w x, is driven by a sine of amplitude 0.5 and read with noise
    0.01, 10 times for each weight, time constant and period.
    """

    name = "slow-nodes-filter"
    source = "Buckley 2008, Figs. B.3-B.4"
    published = "curves of mutual information"
    criterion = "within 0.05 nats of the formula for a low-pass filter"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        rng, errors = np.random.default_rng(0), {}
        cases = [(0.1, 10, 15), (0.5, 10, 15), (0.5, 10, 70), (1, 1, 15), (1, 10, 15), (1, 50, 15)]
        for weight, tau, period in cases:
            drive, response = self._driven(weight, tau, period)
            heard = response + rng.normal(0, 0.01, (10, len(response)))
            formula = 0.5 * math.log(1 + (0.5 * passed_gain(tau, period, weight) / 0.01) ** 2 / 2)
            errors[f"{weight}, {tau}, {period}"] = [
                coupling(drive, y, 130).nats - formula for y in heard
            ]
        worst = np.array(max(errors.values(), key=lambda own: abs(np.mean(own))))
        return Finding(
            Verdict.of(abs(worst.mean()) < 0.05),
            f"The largest departure from the formula is {_mean_text(worst, 3)} nats.",
            Plot("nats above the formula, by w, tau and period", errors),
        )

    @staticmethod
    def _driven(weight: float, tau: float, period: float) -> tuple[Array, Array]:
        """Return ten periods of 500 samples each, once the start has died away."""
        from scipy.signal import lfilter

        dt, stride = 0.005, round(period / 0.005 / 500)
        drive = 0.5 * np.sin(math.tau * np.arange(0, 10 * (tau + period), dt) / period)
        response = lfilter([0, weight * dt / tau], [1, dt / tau - 1], drive)
        return drive[::stride][-5000:], response[::stride][-5000:]
