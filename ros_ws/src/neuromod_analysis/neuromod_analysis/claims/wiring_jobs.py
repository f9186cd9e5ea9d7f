"""Whether Joseph's mechanisms help a robot. These are our own hypotheses: he claims none of it."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.means import mean_text
from neuromod_analysis.claims.orderings import LEVEL, StudyClaim, corrected, retested, shipped_runs

if TYPE_CHECKING:
    from neuromod_controller.controller import Controller
    from neuromod_evolution.experiment import Experiment

SOURCE, PUBLISHED = "our own hypothesis, after Joseph 1998", "nothing, as he used no robot"
RIVALS = ("saliency", "magnitude", "random")
METHODS = ("competition", *RIVALS)


class _Prunes(StudyClaim):
    source, published = SOURCE, PUBLISHED
    study: ClassVar = {
        "arms": {
            "ctrnn": {"experiment": "avoid-ctrnn", "search.generations": 150},
            "gasnet": {"experiment": "tmaze-light-gasnet", "search.generations": 200},
        },
        "seeds": 10,
    }

    def champions(self, bench: Bench) -> list[tuple[Experiment, Controller]]:
        from neuromod_controller.controller import load_controller
        from neuromod_evolution.pairing import experiment_of

        loaded = [load_controller(run.folder) for own in self.runs(bench).values() for run in own]
        return [(experiment_of(champion, self.name), champion) for champion in loaded]


class CompetitionPrunesBest(_Prunes):
    """Cutting the connections that lose a competition costs less than cutting by saliency.

    Ten CTRNNs that avoid obstacles and ten GasNets in the light T-maze. Each is cut by every method
    to the size that competition leaves. The measure is the share of its fitness that remains on 50
    unseen episodes, at once and after 20 more generations.
    """

    name = "competition-prunes-best"
    criterion = "it beats saliency at either time: one-sided Wilcoxon tests, Holm over 6, p < 0.05"
    episodes: ClassVar[int] = 50
    generations: ClassVar[int] = 20

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.pruning import Wiring
        from neuromod_evolution.evaluation import evaluate_in
        from neuromod_evolution.statistics import holm, wilcoxon

        def fitness(experiment: Experiment, controller: Controller) -> float:
            seed = experiment.seed
            return evaluate_in(
                experiment, controller, self.episodes, seed, 1, baseline=False
            ).fitness

        kept: dict[str, list[float]] = {m + time: [] for time in ("", " later") for m in METHODS}
        left = []
        for experiment, champion in self.champions(bench):
            wiring, intact = Wiring(experiment, champion), fitness(experiment, champion)
            losers = wiring.losers()
            left.append(1 - sum(map(len, losers)) / len(wiring.links))
            for method in METHODS:
                pruned = wiring.without(wiring.ranked(method)[: len(losers)])
                kept[method].append(fitness(experiment, pruned) / intact)
                kept[f"{method} later"].append(self._evolved_on(pruned) / intact)
        pairs = [(METHODS[0] + time, rival + time) for rival in RIVALS for time in ("", " later")]
        p_values = [wilcoxon(kept[a], kept[b], "greater") for a, b in pairs]
        means = ", ".join(f"{label} {mean_text(own, '.0%')}" for label, own in kept.items())
        tests = corrected([f"over {rival}" for _, rival in pairs], p_values).sentence
        return Finding(
            Verdict.of(min(holm(p_values)[:2]) < LEVEL),
            f"With {mean_text(left, '.0%')} of the connections: {means}; {tests}.",
            Plot("share of the fitness kept", kept),
        )

    def _evolved_on(self, pruned: Controller) -> float:
        from neuromod_evolution.pairing import experiment_of
        from neuromod_evolution.progress import Progress
        from neuromod_evolution.starting import starting_genomes
        from neuromod_evolution.study_runs import evolve

        with tempfile.TemporaryDirectory() as folder:
            pruned.save(start := Path(folder, "pruned.json"))
            changes = {"start": start, "search.generations": self.generations}
            experiment = experiment_of(pruned, self.name, changes)
            progress = Progress(origin=starting_genomes(experiment))
        return float(evolve(experiment, progress, self.episodes)[1]["fitness"])


class CompetitionPrunesFurthest(_Prunes):
    """`neuromod prune` leaves fewer connections by competition than by saliency.

    The champions of `competition-prunes-best`, each pruned by every method to 95% of its fitness.
    """

    name = "competition-prunes-furthest"
    criterion = "it beats saliency: one-sided Wilcoxon tests, Holm over 3, p < 0.05"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.pruning import prune_in
        from neuromod_evolution.statistics import holm, wilcoxon

        left: dict[str, list[float]] = {method: [] for method in METHODS}
        kept = []
        for experiment, champion in self.champions(bench):
            for method in METHODS:
                own = prune_in(experiment, champion, method, workers=bench.workers)
                left[method].append(own.connections_after / own.connections_before)
                kept.append(own.after.fitness / own.before.fitness)
        p_values = [wilcoxon(left[rival], left[METHODS[0]], "greater") for rival in RIVALS]
        means = ", ".join(f"{method} {mean_text(own, '.1%')}" for method, own in left.items())
        tests = corrected([f"fewer than {rival}" for rival in RIVALS], p_values).sentence
        return Finding(
            Verdict.of(holm(p_values)[0] < LEVEL),
            f"Connections left: {means}; {tests}. On unseen episodes, {np.mean(kept):.1%} of the "
            f"fitness remains on average, and at least {min(kept):.1%}.",
            Plot("share of the connections left", left),
        )


class GrownFeaturesSteerBest(Claim):
    """Features that FGM Grid grows from a lidar's scans steer better than plain inputs.

    The study `lidar-features`: 15 runs an arm on 24 inputs. Each champion then has 48 unseen
    episodes with every beam cast, with none and with 10% of the beams failing.
    """

    name = "grown-features-steer-best"
    source, published = SOURCE, PUBLISHED
    criterion = "it beats ungrown bits, random rules and ranges: Mann-Whitney, Holm, p < 0.05"
    episodes: ClassVar[int] = 48  # every beam takes far longer than the usual rays

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import mann_whitney, median, median_difference

        scores: dict[str, list[float]] = {}
        known: dict[tuple[Path, float], float] = {}  # arms with equal rules share their runs
        for arm, runs in shipped_runs("lidar-features", bench).items():
            for dropout in (0, 0.1):
                changes = {"engine.every_beam": True, "robot.lidar.dropout": dropout}
                for run in runs:
                    if (run.folder, dropout) not in known:
                        known[run.folder, dropout] = retested(run, changes, self.episodes)
                scores[f"{arm}, {dropout:.0%}"] = [known[run.folder, dropout] for run in runs]
        pairs = [
            (f"grid, {dropout}", f"{rival}, {dropout}")
            for rival in ("ungrown", "random", "ranges")
            for dropout in ("0%", "10%")
        ]
        holds, tests = corrected(
            [f"lead over {b}: {median_difference(scores[a], scores[b]):.3f}" for a, b in pairs],
            [mann_whitney(scores[a], scores[b], "greater") for a, b in pairs],
        )
        medians = "; ".join(f"{label}: {median(own):.3f}" for label, own in scores.items())
        return Finding(Verdict.of(holds), f"Medians: {medians}. {tests}.", Plot("fitness", scores))
