"""Joseph (1998, chapter 4) on how a muscle fibre comes to have one motor neuron."""

from typing import TYPE_CHECKING

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.means import mean_text

if TYPE_CHECKING:
    from neuromod_development.synapses.competition import Contest

LEVEL, SEEDS = 0.01, range(10)
MODELS = {"original": None, "extended": 1}  # with their activities


def _contests(activity: float | None) -> "list[Contest]":
    from neuromod_development.synapses.competition import Muscle, compete

    return [compete(Muscle.newborn(seed), activity=activity) for seed in SEEDS]


class SingleInnervation(Claim):
    """Competition for two resources leaves each muscle fibre with one terminal.

    Ten muscles of 6 neurons and 240 fibres, to time 100, in the original dual constraint model and
    in the extended one. The constants are those of Sterratt et al.; the starts are ours.
    """

    name = "single-innervation"
    source = "Joseph 1998, §4.4.2"
    published = "all fibres"
    criterion = "in both models, 99% or more of the fibres, and every terminal above 0.5"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        holds, texts, shares = True, [], {}
        for model, activity in MODELS.items():
            ends = [contest.end for contest in _contests(activity)]
            shares[model] = [float(np.mean(end.innervation == 1)) for end in ends]
            least = min(end.sizes[end.sizes > 0].min() for end in ends)
            holds &= bool(np.mean(shares[model]) >= 0.99 and least > 0.5)
            texts.append(f"{model}: {mean_text(shares[model], '.1%')}, terminals from {least:.2f}")
        return Finding(Verdict.of(holds), "; ".join(texts) + ".", Plot("share with one", shares))


class UnitSizesEvenOut(Claim):
    """Large motor units lose the most fibres, so that sizes even out.

    The runs of `single-innervation`, which start with an eightfold spread.
    """

    name = "motor-units-even-out"
    source = "Joseph 1998, §4.3.1"
    published = "in rats, the largest over the smallest falls from 8 to 3"
    criterion = "in both models, the standard deviation halves, and the median ratio ends under 5"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        holds, texts, ratios = True, [], dict[str, list[float]]()
        for model, activity in MODELS.items():
            units = np.array([[c.start.unit_sizes, c.end.unit_sizes] for c in _contests(activity)])
            first, last = (units.max(axis=2) / units.min(axis=2)).T
            spread = units.std(axis=2)
            left = spread[:, 1] / spread[:, 0]
            holds &= bool(left.mean() <= 0.5 and np.median(last) < 5)
            ratios |= {"start": first.tolist(), model: last.tolist()}
            texts.append(
                f"{model}: median ratio from {np.median(first):.1f} to {np.median(last):.1f}, "
                f"with {mean_text(left)} of the deviation left"
            )
        return Finding(Verdict.of(holds), "; ".join(texts) + ".", Plot("largest/smallest", ratios))


class ParalysisSlowsCompetition(Claim):
    """Paralysis slows the elimination of terminals, and does not stop it.

    Ten muscles in the extended model, each active and paralysed.
    """

    name = "paralysis-slows-competition"
    source = "Joseph 1998, §4.4.1"
    published = "in words only"
    criterion = "shared fibres at time 20: over 15% paralysed, under 5% active; under 2% at 100"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        times = list(range(101))
        paralysed, active = (
            np.array([[contest.shared(time) for time in times] for contest in _contests(activity)])
            for activity in (0, 1)
        )
        slow, fast = paralysed.mean(axis=0), active.mean(axis=0)
        return Finding(
            Verdict.of(slow[20] > 0.15 and fast[20] < 0.05 and max(slow[100], fast[100]) < 0.02),
            f"At time 20, {mean_text(paralysed[:, 20], '.1%')} paralysed and {fast[20]:.1%} "
            f"active; at 100, {slow[100]:.1%} and {fast[100]:.1%}.",
            Plot("shared fibres", {"paralysed": [*slow], "active": [*fast]}, "time", times),
        )


class ParalysisFavoursReturn(Claim):
    """A nerve that grows back wins more fibres if the muscle is paralysed.

    Ten muscles, each active and paralysed from the moment of return. The protocol is ours.
    """

    name = "paralysis-favours-return"
    source = "Joseph 1998, §4.4.2"
    published = "the direction only"
    criterion = "more fibres with the new nerve alone, by a one-sided Wilcoxon test, p < 0.01"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.synapses.competition import reinnervate
        from neuromod_evolution.statistics import wilcoxon

        paralysed, active = (
            [reinnervate(seed, paralysed=flag)["new"] for seed in SEEDS] for flag in (True, False)
        )
        p = wilcoxon(paralysed, active, "greater")
        return Finding(
            Verdict.of(p < LEVEL),
            f"{mean_text(paralysed, '.1%')} against {mean_text(active, '.1%')}, p = {p:.2g}.",
            Plot("fibres with the new nerve alone", {"paralysed": paralysed, "active": active}),
        )


class IntrinsicWithdrawal(Claim):
    """A neuron without rivals still withdraws from fibres, if it has too many.

    One neuron contacts all of 240 fibres in the original model, and of 1,000 in the extended one,
    which can keep 240.
    """

    name = "intrinsic-withdrawal"
    source = "Joseph 1998, §4.4.3"
    published = "in words only"
    criterion = "in each of ten runs of both models, under 60% of the fibres are kept"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.synapses.competition import Muscle, compete

        holds, texts, shares = True, [], {}
        for model, fibres in (("original", 240), ("extended", 1000), ("extended", 240)):
            muscles = (Muscle.newborn(seed, 1, fibres, reach=1) for seed in SEEDS)
            kept = np.hstack([compete(m, activity=MODELS[model]).end.unit_sizes for m in muscles])
            if (model, fibres) != ("extended", 240):
                holds &= bool(kept.max() < 0.6 * fibres)
            texts.append(f"{model}: {mean_text(kept, '.0f')} of {fibres:,}")
            shares[f"{model}, {fibres:,}"] = (kept / fibres).tolist()
        return Finding(Verdict.of(holds), "; ".join(texts) + ".", Plot("share kept", shares))


class PartialBlockLeastStable(Claim):
    """Bound receptors fall fastest when only a small part of a terminal is blocked.

    The focal blockade model with all constants 1, from our start of 1 free and 5 bound. All three
    cases then share a fixed point, so the difference is a transient.
    """

    name = "partial-block-least-stable"
    source = "Joseph 1998, §4.7.3"
    published = "the order only"
    criterion = "at time 10, within 0.01 of 1.511 (no block), 1.212 (total) and 1.017 (partial)"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        ends, ours, plot = _blocked(10, 1, 5)
        return Finding(Verdict.of(np.allclose(ends, [1.511, 1.212, 1.017], 0, 0.01)), ours, plot)


class OnlyPartialBlockLoses(Claim):
    """A small blocked patch loses its receptors, and a wholly blocked terminal loses none.

    The focal blockade model from 1 free and 8 bound, with our choice of b = 4. With the published
    b = 1, it cannot happen.
    """

    name = "only-partial-block-loses"
    source = "Joseph 1998, §4.6.1"
    published = "in words only"
    criterion = "at time 200, within 1% of 8 (no block), 8 (total) and 2.828 (partial)"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        ends, ours, plot = _blocked(200, 4, 8)
        return Finding(Verdict.of(np.allclose(ends, [8, 8, 2.828], 0.01, 0)), ours, plot)


def _blocked(duration: float, production: float, bound: float) -> tuple[list[float], str, Plot]:
    from neuromod_development.synapses.blockade import BLOCKS, Rates, blockade

    runs = {block: blockade(block, duration, Rates(b=production), (1, bound)) for block in BLOCKS}
    ends = [float(run.bound[-1]) for run in runs.values()]
    curves = {block: run.bound.tolist() for block, run in runs.items()}
    plot = Plot("bound receptors", curves, "time", runs["none"].time.tolist())
    return ends, "{:.3f}, {:.3f} and {:.3f}.".format(*ends), plot
