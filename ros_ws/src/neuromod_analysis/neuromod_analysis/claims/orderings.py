"""What claims share when they say that one arm of a study beats another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from neuromod_analysis.claim import Bench, Claim

if TYPE_CHECKING:
    from neuromod_evolution.results import Result
    from neuromod_evolution.statistics import Times

LEVEL, TEST_LIVES = 0.05, 200
Pairs = Sequence[tuple[str, str]]  # the arm that should be better, and the other


class StudyClaim(Claim):
    """A claim that rests on one study. Claims with equal studies share their runs."""

    study: ClassVar[dict[str, Any]]

    def runs(self, bench: Bench) -> dict[str, list[Result]]:
        from neuromod_evolution.study import parse_study
        from neuromod_evolution.study_runs import run_study

        study = parse_study({"test_episodes": TEST_LIVES} | self.study, self.name)
        return run_study(study, bench.folder, bench.workers, bench.scheduler)


def shipped_runs(study: str, bench: Bench, **changes: Any) -> dict[str, list[Result]]:
    """Return each arm's runs. They are the ones that `neuromod compare` makes in this folder."""
    from neuromod_evolution.study import load_study
    from neuromod_evolution.study_runs import run_study

    loaded = load_study(study, changes)
    runs = run_study(loaded, bench.folder, bench.workers, bench.scheduler)
    return {arm.name: runs[arm.label] for arm in loaded.arms}


class Tested(NamedTuple):
    holds: bool  # every ordering does, after Holm's correction
    sentence: str


def fitnesses(runs: Mapping[str, Sequence[Result]]) -> dict[str, list[float]]:
    return {arm: [run.fitness for run in own] for arm, own in runs.items()}


def retested(run: Result, changes: Mapping[str, Any], lives: int = TEST_LIVES) -> float:
    """Return the fitness of a run's champion in its experiment with these changes."""
    from neuromod_controller.controller import load_controller
    from neuromod_evolution.evaluation import evaluate_in
    from neuromod_evolution.pairing import experiment_of

    champion = load_controller(run.folder)
    experiment = experiment_of(champion, run.folder, changes)
    return evaluate_in(experiment, champion, lives, workers=1, baseline=False).fitness


def orderings(samples: Mapping[str, Sequence[float]], pairs: Pairs) -> Tested:
    """Test by one-sided Mann-Whitney, with the chance that one run beats another."""
    from neuromod_evolution.statistics import mann_whitney, median, superiority

    medians = ", ".join(f"{arm} {median(own):.4g}" for arm, own in samples.items())
    p_values = [mann_whitney(samples[a], samples[b], "greater") for a, b in pairs]
    effects = [f"P({a} > {b}) = {superiority(samples[a], samples[b]):.2f}" for a, b in pairs]
    holds, tests = corrected(effects, p_values)
    return Tested(holds, f"medians {medians}; {tests}")


def faster(times: Mapping[str, Times], pairs: Pairs) -> Tested:
    """Test by one-sided log-rank, with runs that gave up censored."""
    from neuromod_evolution.statistics import log_rank, median

    medians = ", ".join(
        f"{arm} {median(own.or_never()):,.0f} with {sum(own.solved)} of {len(own.solved)} solved"
        for arm, own in times.items()
    )
    p_values = [log_rank(times[a], times[b], "greater") for a, b in pairs]
    holds, tests = corrected([f"{a} faster than {b}" for a, b in pairs], p_values)
    medians = medians.replace("inf (inf to inf)", "never").replace(" inf", " never")
    return Tested(holds, f"medians {medians}; {tests}")


def corrected(statements: Sequence[str], p_values: Sequence[float]) -> Tested:
    from neuromod_evolution.statistics import holm

    adjusted = holm(p_values)
    parts = (f"{text}, p = {p:.2g}" for text, p in zip(statements, adjusted, strict=True))
    return Tested(max(adjusted) < LEVEL, "; ".join(parts))
