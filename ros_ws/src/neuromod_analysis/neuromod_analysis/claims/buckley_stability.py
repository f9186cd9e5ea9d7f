"""Buckley (2008) on the stability of small and of random networks."""

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.dynamics.bifurcation import sweep
from neuromod_analysis.dynamics.random_networks import (
    is_stable,
    may_wigner_spread,
    random_timescales,
    random_weights,
)
from neuromod_analysis.dynamics.stability import growth_rate, linearised
from neuromod_analysis.dynamics.system import Array, System, tanh_jacobian, tanh_network
from neuromod_evolution.intervals import share_interval

CONNECTANCE = 0.5
_MULTIPLE = "spread of weights / threshold"


def _networks(rng: np.random.Generator, count: int, size: int, multiple: float) -> Array:
    spread = multiple * may_wigner_spread(size, CONNECTANCE)
    return random_weights(rng, count, size, spread, CONNECTANCE)


def share_text(hits: Array) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(hits.mean(), *share_interval(hits))


class HopfExample(Claim):
    """A two-neuron circuit passes from a damped to a growing spiral as a self-weight rises.

    dy1/dt = -y1 + tanh(gamma y1 - y2), dy2/dt = -y2 + tanh(y1 + y2). The source prints y1 - y2
    in the second, which is stable throughout; only the sum gives its eigenvalues.
    """

    name = "hopf-example"
    source = "Buckley 2008, §5.2.2"
    published = "-0.3 ± 0.9i at gamma = 0.4, and 0.05 ± 0.99i at gamma = 1.1"
    criterion = "the exact eigenvalues to 1e-4, and the Jacobian's formula to 1e-6"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        def weights(gamma: float) -> list[list[float]]:
            return [[gamma, -1], [1, 1]]

        def circuit(gamma: float) -> System:
            return tanh_network(weights(gamma))

        exact = {0.4: -0.3 + 0.95394j, 1.1: 0.05 + 0.99875j}
        found = [max(linearised(circuit(g), [0, 0]).eigenvalues, key=np.imag) for g in exact]
        error = max(
            abs(circuit(g).jacobian([0, 0]) - tanh_jacobian(weights(g))).max() for g in exact
        )
        along = sweep(circuit, np.linspace(0.4, 1.1, 12), [0, 0])
        holds = np.allclose(found, list(exact.values()), 0, 1e-4) and error < 1e-6
        ours = " and ".join(f"{value.real:.4f} ± {value.imag:.5f}i" for value in found)
        points = ", ".join(
            f"{one.kind} at gamma = {one.parameter:.4f}" for one in along.bifurcations
        )
        plot = Plot(
            "growth rate",
            {"origin": [one.growth for one in along.branch]},
            "gamma",
            along.parameters,
        )
        return Finding(Verdict.of(holds), f"{ours}; {points}.", plot)


class MayWigner(Claim):
    """Large random networks lose stability where size x connectance x variance reaches 1.

    200 networks of 100 nodes, with connectance 0.5, at each spread.
    """

    name = "may-wigner"
    source = "Buckley 2008, §5.3.1"
    published = "a threshold at a spread of 0.141"
    criterion = "95% or more are stable at 0.8 times it, and 8% or fewer at 1.2 times"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        rng, multiples = np.random.default_rng(0), [0.8, 1.0, 1.2]
        below, at, above = stable = [is_stable(_networks(rng, 200, 100, k)) for k in multiples]
        return Finding(
            Verdict.of(below.mean() >= 0.95 and above.mean() <= 0.08),
            f"{share_text(below)} are stable at 0.8 times the threshold, {share_text(at)} at it "
            f"and {share_text(above)} at 1.2 times.",
            Plot("share stable", {"100 nodes": np.mean(stable, 1).tolist()}, _MULTIPLE, multiples),
        )


class TransitionSharpens(Claim):
    """The loss of stability is more abrupt in larger networks.

    1,000 networks of 10 and of 50 nodes, at 0.8 and 1.2 times the threshold.
    """

    name = "transition-sharpens"
    source = "Buckley 2008, Fig. 5.3"
    published = "a trend"
    criterion = "the stable share falls by over 0.3 more with 50 nodes than with 10"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import share_difference

        rng, multiples = np.random.default_rng(0), [0.8, 1.2]
        stable = {n: [is_stable(_networks(rng, 1000, n, k)) for k in multiples] for n in (10, 50)}
        small, large = (share_difference(*own) for own in stable.values())
        series = {f"{n} nodes": np.mean(own, 1).tolist() for n, own in stable.items()}
        return Finding(
            Verdict.of(large.value - small.value > 0.3),
            f"The stable share falls by {small:.2f} with 10 nodes, and by {large:.2f} with 50.",
            Plot("share stable", series, _MULTIPLE, multiples),
        )


class AdditiveInput(Claim):
    """Additive input cannot destabilise a weakly coupled network, but higher gain can.

    100 stable networks of 20 nodes at 0.8 times the threshold. A bias acts only through the
    neurons' slopes, of which each network gets 30 uniform draws.
    """

    name = "additive-input-spares"
    source = "Buckley 2008, §10.2"
    published = "destabilisation is 'highly improbable'"
    criterion = "slopes destabilise 5 or fewer; tripling the weights, over 90"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        rng = np.random.default_rng(0)
        drawn = _networks(rng, 200, 20, 0.8)
        w = drawn[is_stable(drawn)][:100]
        by_slopes = growth_rate(tanh_jacobian(w, 1 - rng.random((30, 100, 20)))).max(0)
        by_gain = growth_rate(tanh_jacobian(3 * w))
        return Finding(
            Verdict.of((by_slopes > 0).sum() <= 5 and (by_gain > 0).sum() > 90),
            f"Biases destabilise {share_text(by_slopes > 0)}, and tripled weights "
            f"{share_text(by_gain > 0)}.",
            Plot("growth rate", {"worst bias": by_slopes.tolist(), "tripled": by_gain.tolist()}),
        )


class FeedbackWidensStability(Claim):
    """A homeostatic feedback unit on each neuron lets a network bear far stronger weights.

    200 networks of 50 nodes, with feedback weight 4. Each one's critical spread is bisected.
    """

    name = "feedback-widens-stability"
    source = "Buckley 2008, Fig. 11.6"
    published = "instability comes at a 'much greater' spread"
    criterion = "at 0.3, under 5% stable without and over 95% with; medians 1.8 to 2.2 times apart"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import median_ratio

        rng = np.random.default_rng(0)
        w, unit = (random_weights(rng, 200, 50, spread, CONNECTANCE) for spread in (0.3, 1))
        plain, fed = is_stable(w), is_stable(w, feedback=4)
        limits = {"without": self._limits(unit, 0), "with feedback": self._limits(unit, 4)}
        ratio = median_ratio(limits["with feedback"], limits["without"])
        return Finding(
            Verdict.of(plain.mean() < 0.05 and fed.mean() > 0.95 and 1.8 <= ratio.value <= 2.2),
            f"At a spread of 0.3, {share_text(plain)} are stable without feedback and "
            f"{share_text(fed)} with it; the median limit is {ratio:.2f} times as high.",
            Plot("critical spread", limits),
        )

    @staticmethod
    def _limits(unit: Array, feedback: float) -> list[float]:
        spread, is_self = np.full(len(unit), 0.4), np.eye(unit.shape[1], dtype=bool)
        for change in 0.2 / 2.0 ** np.arange(7):
            w = np.where(is_self, unit, unit * spread[:, None, None])
            spread += np.where(is_stable(w, feedback=feedback), change, -change)
        return spread.tolist()


class TimescalesBarelyMatter(Claim):
    """Spreading the time constants hardly changes how many random networks are stable.

    Each network is tested with all time constants 1, and with them spread over three decades:
    2,000 of 10 nodes and 300 of 50, at 0.9, 1.1 and 1.3 times the threshold.
    """

    name = "timescales-barely-matter"
    source = "Buckley 2008, Fig. 12.2"
    published = "a difference of under 1%"
    criterion = "with 10 nodes, each difference in the stable share is within 0.03"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        rng, multiples = np.random.default_rng(0), [0.9, 1.1, 1.3]
        series: dict[str, list[float]] = {}
        changes, texts = {}, []
        for size, count in ((10, 2000), (50, 300)):
            w = np.array([_networks(rng, count, size, k) for k in multiples])
            even, spread = is_stable(w), is_stable(w, random_timescales(rng, count, size))
            series |= {
                f"{size}, equal": even.mean(1).tolist(),
                f"{size}, spread": spread.mean(1).tolist(),
            }
            changes[size] = own = spread.astype(float) - even
            pairs = zip(own.mean(1), 1.96 * own.std(1, ddof=1) / count**0.5, strict=True)
            texts.append(", ".join(f"{mean:+.3f} ± {margin:.3f}" for mean, margin in pairs))
        return Finding(
            Verdict.of(abs(changes[10].mean(1)).max() <= 0.03),
            "The stable share changes by {} with 10 nodes, and by {} with 50.".format(*texts),
            Plot("share stable", series, _MULTIPLE, multiples),
        )
