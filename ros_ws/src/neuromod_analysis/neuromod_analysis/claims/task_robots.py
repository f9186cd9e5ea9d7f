"""Claims about memory, context and transfer on wheeled tasks (Lo 2012, §3.2.1-3.2.3)."""

from statistics import fmean
from typing import Any, ClassVar

from neuromod_analysis.claim import Bench, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import (
    StudyClaim,
    corrected,
    faster,
    fitnesses,
    orderings,
    retested,
)

STRICT_MAZE = {
    "experiment": {
        "task": "tmaze-strict",
        "controller": {"mirrored": True},
        "search": {"population": 100, "restart_every": 800, "target_success": 0.95},
    },
    "arms": {
        model: {"controller.model": model} for model in ("gasnet", "ctrnn", "escn", "feedforward")
    },
    "seeds": 20,
    "steps": 10**9,
    "measure": "time",
    "test_episodes": 1000,
}
PERTURBATIONS: dict[str, dict[str, tuple[float, ...]]] = {
    "motor": {"task.weak_wheel": (0.9, 0.8, 0.7), "task.wheel_noise": (1, 2)},
    "peg movement": {"task.skew_deg": (10, 20, 30)},
    "peg size": {"task.size": (0.7, 1.3, 1.6)},
}


class CueIsRemembered(StudyClaim):
    """GasNets, CTRNNs and ESCNs remember the cue of the strict maze, and feedforward nets cannot.

    Each has 20 mirrored runs of the usual GA, until 95% of 1,024 validation trials are right or
    10⁹ steps have passed. Champions get 1,000 fresh trials.
    """

    name = "cue-is-remembered"
    source = "Jakobi 1997; Ziemke and Thieme 2002"
    published = "networks with state solve it"
    criterion = "half the runs of each reach 95%, and the feedforward median is 45-55%"
    study: ClassVar = STRICT_MAZE

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import median, share

        runs = self.runs(bench)
        correct = {arm: [run.success for run in own] for arm, own in runs.items()}
        guessing = median(correct["feedforward"])
        solved = {
            arm: share([run.solved for run in own])
            for arm, own in runs.items()
            if arm != "feedforward"
        }
        holds = all(own.value >= 0.5 for own in solved.values()) and 0.45 <= guessing.value <= 0.55
        ours = ", ".join(f"{arm} {own:.0%}" for arm, own in solved.items())
        ours = f"runs solved: {ours}; feedforward champions are right in {guessing:.1%}"
        return Finding(Verdict.of(holds), ours, Plot("share of trials right", correct))


class GasNetRemembersSooner(StudyClaim):
    """GasNets solve the strict maze in fewer generations than CTRNNs.

    The runs are those of `cue-is-remembered`.
    """

    name = "gasnet-remembers-sooner"
    source = "Husbands et al. 1998, as Lo (2012, §3.2.1) reviews it"
    published = "GasNets evolve faster than conventional networks"
    criterion = "a one-sided log-rank test on generations, p < 0.05"
    study: ClassVar = STRICT_MAZE

    def measure(self, bench: Bench) -> Finding:
        return _race(self.runs(bench), [("gasnet", "ctrnn")])


class GasSpeedsEvolution(StudyClaim):
    """On the triangle, receptor GasNets evolve sooner than the original, and that than no gas.

    Each has 20 runs of the distributed GA with rank-weighted scores, until a champion arrives in
    80% of validation trials or 3,000 generations have passed.
    """

    name = "gas-speeds-evolution"
    source = "Husbands et al. 1998; Philippides et al. 2005"
    published = "receptor before original before gas-free"
    criterion = "both orderings by one-sided log-rank tests with Holm's correction, p < 0.05"
    study: ClassVar = {
        "experiment": {
            "task": "triangle",
            "search": {
                "algorithm": "distributed",
                "scoring": "rank-weighted",
                "generations": 3000,
                "target_success": 0.8,
                "validation_episodes": 128,
            },
        },
        "arms": {
            "receptor": {"controller.model": "gasnet-receptor"},
            "original": {"controller.model": "gasnet"},
            "gas-free": {"controller.model": "nogas-classic"},
        },
        "seeds": 20,
        "measure": "time",
    }

    def measure(self, bench: Bench) -> Finding:
        return _race(self.runs(bench), [("receptor", "original"), ("original", "gas-free")])


def _race(runs: dict[str, Any], pairs: list[tuple[str, str]]) -> Finding:
    from neuromod_evolution.results import times_to_solution

    times = {arm: times_to_solution(runs[arm], "generations") for pair in pairs for arm in pair}
    holds, ours = faster(times, pairs)
    plot = Plot("generations, or the cap", {arm: own.times for arm, own in times.items()})
    return Finding(Verdict.of(holds), ours, plot)


class DrnnTransfers(StudyClaim):
    """DRNNs that push a peg lose less than fixed networks when motors, push or peg change.

    Each arm has 20 runs of 100 genomes for 500 generations, without noise; a third arm evolves
    fixed weights with noise. Champions that score at least 0.8 get 100 trials at each level of each
    perturbation. Retention is their mean there over their nominal score.
    """

    name = "drnn-transfers-better"
    source = "Kondo et al. 1999; Eggenberger et al. 1999"
    published = "the DRNN does better under all three perturbations"
    criterion = "a higher retention under each (one-sided Mann-Whitney, Holm-corrected, p < 0.05)"
    least_nominal: ClassVar[float] = 0.8
    study: ClassVar = {
        "experiment": {
            "task": {"name": "peg", "noise": False},
            "controller": {"model": "feedforward", "neurons": 4},
            "search": {"population": 100, "generations": 500, "episodes": 8},
        },
        "arms": {"drnn": {"controller.model": "drnn"}, "fixed": {}, "noisy": {"task.noise": True}},
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import mann_whitney, median

        runs = self.runs(bench)
        kept = {arm: list(filter(None, map(self._retention, own))) for arm, own in runs.items()}
        excluded = ", ".join(f"{len(runs[arm]) - len(own)} {arm}" for arm, own in kept.items())
        samples = {
            f"{kind}, {arm}": [retention[kind] for retention in own]
            for kind in PERTURBATIONS
            for arm, own in kept.items()
            if own
        }
        ours, plot = f"runs excluded: {excluded}", Plot("retention", samples)
        if not (kept["drnn"] and kept["fixed"]):
            return Finding(Verdict.INCONCLUSIVE, ours, plot)
        holds, tests = corrected(
            [
                f"{kind}: "
                + ", ".join(f"{a} {median(samples[f'{kind}, {a}']):.2f}" for a in kept if kept[a])
                for kind in PERTURBATIONS
            ],
            [
                mann_whitney(samples[f"{kind}, drnn"], samples[f"{kind}, fixed"], "greater")
                for kind in PERTURBATIONS
            ],
        )
        return Finding(Verdict.of(holds), f"median retention under {tests}; {ours}", plot)

    def _retention(self, run: Any) -> dict[str, float]:
        """Return it for each kind of perturbation, or nothing if the champion is too poor."""
        quiet = {"task.noise": False}
        nominal = retested(run, quiet)
        if nominal < self.least_nominal:
            return {}
        return {
            kind: fmean(
                retested(run, quiet | {key: level}, 100) / nominal
                for key, levels in changes.items()
                for level in levels
            )
            for kind, changes in PERTURBATIONS.items()
        }


class ContextHelps(StudyClaim):
    """In the zone task, a network that switches its own weights beats a feedforward one.

    Each arm has 20 runs of 100 genomes for 300 generations, with 4 lives each. The SCN, which
    rewrites its weights at every step, is reported beside them.
    """

    name = "context-helps-in-zone"
    source = "Ziemke 1999"
    published = "the ESCN best, and feedforward far the worst"
    criterion = "ESCN above feedforward (one-sided Mann-Whitney, p < 0.05)"
    study: ClassVar = {
        "experiment": {
            "task": "zone",
            "search": {"population": 100, "generations": 300, "episodes": 4},
        },
        "arms": {model: {"controller.model": model} for model in ("escn", "scn", "feedforward")},
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import superiority

        scores = fitnesses(self.runs(bench))
        holds, ours = orderings(scores, [("escn", "feedforward")])
        ours += f"; P(escn > scn) = {superiority(scores['escn'], scores['scn']):.2f}"
        return Finding(Verdict.of(holds), ours, Plot("fitness", scores))
