"""Adams et al. (2004) on grown retinas and dendrites. Their claims have no figures; ours do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.means import mean_text

if TYPE_CHECKING:
    from neuromod_development.neurites.membrane import Branch
    from neuromod_development.neurites.retina import RetinaRules

LEVEL, LAYOUTS, BURST_MS = 0.01, 20, 15
# Per length of branch in µm: the current in nA, and the spikes of the reference cell in ms.
REFERENCE_TRAINS = {
    50: (0.07, (26, 72, 127, 192, 265, 341, 419, 498, 576, 655, 733, 811, 890)),
    80: (0.07, (49, 55, 263, 270, 502, 510, 739, 746)),
    100: (0.1, (36, 41, 47, 293, 298, 306, 546, 551, 559, 797, 802, 810)),
}


def _structures(rules: RetinaRules, jitter: float) -> list[float]:
    from neuromod_development.neurites.retina import grow_retina

    return [grow_retina(rules, 6, jitter, layout).structure() for layout in range(LAYOUTS)]


def _paired(better: str, worse: str, scores: dict[str, list[float]]) -> tuple[bool, str]:
    from neuromod_evolution.statistics import wilcoxon

    p = wilcoxon(scores[better], scores[worse], "greater")
    return p < LEVEL, f"{_means(scores)}; p = {p:.2g}"


def _means(scores: dict[str, list[float]]) -> str:
    return "means of " + ", ".join(f"{name} {mean_text(own)}" for name, own in scores.items())


def _mapped(bench: Bench, work: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
    from neuromod_evolution.workers import open_workers

    with open_workers(bench.workers, bench.scheduler) as pool:
        results = dict(pool.finishing(work, jobs))
    return [results[number] for number in range(len(jobs))]


class RulesGrowRetina(Claim):
    """A few growth rules wire an edge-detecting retina.

    The intrinsic reference genome grows 6 x 6 cones that stand in their exact places.
    """

    name = "rules-grow-retina"
    source = "Adams et al. 2004, §IV.A"
    published = "stated"
    criterion = "structural and functional fitness are both 1.00"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.retina import INTRINSIC, discs_and_bars, grow_retina

        retina = grow_retina(INTRINSIC)
        scores = {
            "structure": retina.structure(),
            "step edges": retina.function(),
            "discs and bars": retina.function(discs_and_bars(6)),
        }
        ours = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        plot = Plot("fitness", {name: [score] for name, score in scores.items()})
        return Finding(Verdict.of(min(scores.values()) >= 0.995), ours, plot)


class InteractionGivesRobustness(Claim):
    """Neurites that follow gradients cope with misplaced cells, and those that do not fail.

    Both reference genomes grow the same 20 layouts, with a jitter of 0.2.
    """

    name = "interaction-gives-robustness"
    source = "Adams et al. 2004, §IV.A; Rust et al. 1998"
    published = "stated"
    criterion = "a structural lead of 0.1 or more, and p < 0.01 by a one-sided Wilcoxon test"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.retina import INTERACTIVE, INTRINSIC

        better, worse = _structures(INTERACTIVE, 0.2), _structures(INTRINSIC, 0.2)
        scores = {"interactive": better, "intrinsic": worse}
        holds, ours = _paired("interactive", "intrinsic", scores)
        verdict = Verdict.of(holds and bool(np.mean(better) - np.mean(worse) >= 0.1))
        return Finding(verdict, ours, Plot("structural fitness", scores))


class RulesScaleUp(Claim):
    """Rules for a retina of 6 x 6 cones also grow one of 32 x 32.

    The interactive reference genome grows three layouts of each size, with a jitter of 0.2.
    """

    name = "rules-scale-up"
    source = "Adams et al. 2004, §IV.A"
    published = "the output is close to the target"
    criterion = "mean structural fitness within 0.05 of 6 x 6, and functional fitness of 0.8"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.retina import grow_retina

        small, large = (
            [grow_retina(size=n, jitter=0.2, seed=i) for i in range(3)] for n in (6, 32)
        )
        scores = {
            "structure at 6": [retina.structure() for retina in small],
            "structure at 32": [retina.structure() for retina in large],
            "function at 32": [retina.function() for retina in large],
        }
        before, after, function = map(np.mean, scores.values())
        holds = abs(after - before) <= 0.05 and function >= 0.8
        return Finding(Verdict.of(bool(holds)), _means(scores), Plot("fitness", scores))


def _first_stages(measure: str) -> tuple[list[float], str, Plot]:
    from neuromod_evolution.growing import evolve_retina

    curves = {f"seed {seed}": evolve_retina(measure, [1], seed)[0].curve for seed in range(5)}
    ends = sorted(curve[-1] for curve in curves.values())
    ours = "the five runs end at " + ", ".join(f"{end:.2f}" for end in ends)
    return ends, ours, Plot("best fitness", curves, "generation", range(1, 21))


class GaFindsStructure(Claim):
    """A plain GA finds rules that grow the retina's wiring.

    Five runs of stage 1 have 20 generations of 30 genomes, on exact positions.
    """

    name = "ga-finds-retina-structure"
    source = "Adams et al. 2004, §IV.A"
    published = "stated"
    criterion = "a median structural fitness of 0.9"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        ends, ours, plot = _first_stages("structure")
        return Finding(Verdict.of(bool(np.median(ends) >= 0.9)), ours, plot)


class GaFindsFunction(Claim):
    """A plain GA finds rules for a retina when only the detection of edges is scored.

    The runs of `ga-finds-retina-structure`, on functional fitness. A silent retina scores 0.5.
    """

    name = "ga-finds-retina-function"
    source = "Adams et al. 2004, §IV.A"
    published = "stated"
    criterion = "the best run reaches 0.9"

    def measure(self, bench: Bench) -> Finding:
        ends, ours, plot = _first_stages("function")
        return Finding(Verdict.of(max(ends) >= 0.9), ours, plot)


def _unseen(genes: dict[str, float]) -> list[float]:
    from neuromod_development.neurites.retina import TRAINING_JITTER, RetinaRules

    return _structures(RetinaRules.of(genes), TRAINING_JITTER)


class LaterStagesAddRobustness(Claim):
    """The rules of later stages repair what intrinsic growth gets wrong among misplaced cells.

    One run has three stages. Each champion grows 20 unseen layouts, with a jitter of 0.3.
    """

    name = "later-stages-add-robustness"
    source = "Rust et al. 1998"
    published = "stated"
    criterion = "stage 3 beats stage 1, with p < 0.01 by a one-sided Wilcoxon test"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.growing import evolve_retina

        scores = {f"stage {n}": _unseen(own.genes) for n, own in enumerate(evolve_retina(), 1)}
        holds, ours = _paired("stage 3", "stage 1", scores)
        return Finding(Verdict.of(holds), ours, Plot("structural fitness", scores))


def _three_courses(seed: int) -> list[float]:
    from neuromod_development.neurites.retina import retina_stage
    from neuromod_evolution.growing import evolve_retina, evolve_rules

    _, second, staged = evolve_retina(seed=seed)
    (at_once,) = evolve_rules([retina_stage(3, seed=seed)._replace(generations=60)], seed)
    (longer,) = evolve_rules([retina_stage(2, seed=seed)], seed, start=second.genes)
    return [float(np.mean(_unseen(own.genes))) for own in (staged, at_once, longer)]


class StagingHelps(Claim):
    """Adding genes in stages finds better rules than evolving all of them at once.

    Each arm has 8 runs of 60 generations, whose champions grow 20 unseen layouts with a jitter of
    0.3. A third arm repeats stage 2 in place of stage 3, to show what activity and pruning add.
    """

    name = "staging-helps"
    source = "Adams et al. 2004, §IV.A"
    published = "asserted"
    criterion = "the bootstrap interval of the difference of medians lies above 0"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import median, median_difference

        runs = _mapped(bench, _three_courses, [(seed,) for seed in range(8)])
        staged, at_once, longer = np.transpose(runs).tolist()
        scores = {"staged": staged, "all at once": at_once, "stage 2 twice": longer}
        lead = median_difference(staged, at_once)
        ours = (
            f"medians {', '.join(f'{arm} {median(own):.2f}' for arm, own in scores.items())}; "
            f"staging gains {lead:.2f}, and stage 3 {median_difference(staged, longer):.2f}"
        )
        verdict = Verdict.of(lead.low > 0, decisive=lead.high < 0)
        return Finding(verdict, ours, Plot("structural fitness", scores))


def with_thicker_ends(branch: Branch) -> Branch:
    """Return a branch whose end compartments get the spines' thickening twice.

    That gives the areas of the reference cells to the last digit.
    """
    from scipy.optimize import brentq

    def swelling(diameter_um: float) -> float:
        return float(branch._replace(diameter_um=diameter_um).spininess ** (1 / 3))

    parts, own = int(branch.length_um / 50) + 1, swelling(branch.diameter_um)
    beyond = tuple(map(with_thicker_ends, branch.children))
    for part in range(parts):
        wanted_um = branch.diameter_um * own ** (1 + (part == 0) + (part == parts - 1))
        bare_um = brentq(lambda d, wanted: d * swelling(d) - wanted, 0.01, 100, (wanted_um,))
        length_um = branch.length_um / parts * (own / swelling(bare_um)) ** 2
        beyond = (type(branch)(length_um, bare_um, beyond),)
    return beyond[0]


def _burst_size(times_ms: Sequence[float]) -> int:
    """Return the usual number of spikes that come within 50 ms of each other."""
    groups = np.split(times_ms, np.flatnonzero(np.diff(times_ms) > 50) + 1)
    return int(np.median(list(map(len, groups))))


class TreeSizeSetsPattern(Claim):
    """With the same channels, a larger dendritic tree turns regular spikes into bursts.

    Four binary stems have branches of 50, 80 or 100 µm. The reference trains come from a separate
    implementation, and not from the paper. Its areas imply that a branch's end compartments were
    thickened twice for spines. The verdict is on cells without that, and both are reported.
    """

    name = "tree-size-sets-pattern"
    source = "Mainen and Sejnowski 1996"
    published = "larger trees burst"
    criterion = (
        "13 single spikes from 26 ms, 8 in pairs from 49 ms, and 12 in triplets from 36 ms: "
        "the same pattern, the count within 1, and the first spike within 2 ms"
    )
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.membrane import DT_MS, soma_voltage_mv, spike_times_ms
        from neuromod_development.neurites.trees import binary_tree, spikes_ms

        holds, parts, traces, thicker = True, [], {}, []
        for length_um, (current_na, wanted) in REFERENCE_TRAINS.items():
            voltage = soma_voltage_mv([binary_tree(length_um)] * 4, current_na)
            times = spike_times_ms(voltage).tolist()
            holds &= (size := _burst_size(times)) == _burst_size(wanted)
            holds &= abs(len(times) - len(wanted)) <= 1 and abs(times[0] - wanted[0]) <= 2
            parts.append(f"{len(times)} spikes from {times[0]:.1f} ms, {size} at a time")
            traces[f"{length_um} µm"] = voltage[1:].reshape(400, -1).max(axis=1).tolist()
            own = spikes_ms((with_thicker_ends(binary_tree(length_um)),) * 4, current_na)
            is_whole = len(own) == len(wanted)
            thicker.append(abs(np.subtract(own, wanted)).max() if is_whole else np.inf)
        ours = f"{'; '.join(parts)}; with thicker ends, every spike is within {max(thicker):.1f} ms"
        plot = Plot("soma, mV", traces, "ms", (100 * DT_MS * np.arange(400)).tolist())
        return Finding(Verdict.of(holds), ours, plot)


def _evolved_train(target: str, seed: int) -> tuple[float, ...]:
    from neuromod_development.neurites.trees import TARGETS, tree_of
    from neuromod_evolution.growing import evolve_tree

    return tree_of(evolve_tree(target, seed).genes).spikes_ms(TARGETS[target].current_na)


class EvolvedTreesMatchTrain(Claim):
    """Evolved dendritic trees fire like a stellate cell, or like a pyramidal one.

    Each target has three runs of 600 evaluations. The error adds those in the count of spikes, in
    the time of the first, and in the intervals. A burst is an interval under 15 ms.
    """

    name = "evolved-trees-match-train"
    source = "Adams et al. 2004, §IV.B"
    published = "very similar trains"
    criterion = "each target's best error is 0.3 or less, and only the pyramidal one's has bursts"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.trees import TARGETS

        jobs = [(name, seed) for name in TARGETS for seed in range(3)]
        trains = dict(zip(jobs, _mapped(bench, _evolved_train, jobs), strict=True))
        holds, parts, errors = True, [], {}
        for name, target in TARGETS.items():
            own = sorted((trains[name, seed] for seed in range(3)), key=target.error)
            errors[name], bursts = list(map(target.error, own)), min(np.diff(own[0])) < BURST_MS
            holds &= bool(errors[name][0] <= 0.3 and bursts == (name == "pyramidal"))
            listed = ", ".join(f"{error:.2f}" for error in errors[name])
            parts.append(f"{name}: errors {listed}, the best with{'' if bursts else 'out'} bursts")
        return Finding(Verdict.of(holds), "; ".join(parts), Plot("error", errors))
