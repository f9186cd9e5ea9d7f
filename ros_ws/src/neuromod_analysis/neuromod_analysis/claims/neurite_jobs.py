"""Whether grown neurites earn a place on a robot. The source had none, so the tests are ours."""

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import orderings, retested, shipped_runs

EPISODES = 256


class JobClaim(Claim):
    source = "our own extension of Adams et al. 2004"
    published = "nothing: the source has no robot"


def _finding(scores: dict[str, list[float]], pairs: list[tuple[str, str]]) -> Finding:
    holds, ours = orderings(scores, pairs)
    return Finding(Verdict.of(holds), ours, Plot("fitness", scores))


class GrowthTransfers(JobClaim):
    """A regrown network suits new sensors better than one whose weights are interpolated.

    The 8-beam champions of the study `developmental-encoding` get 32 beams, or have their sectors
    turned by 5°, and run 256 unseen episodes with no more evolution.
    """

    name = "growth-transfers"
    criterion = "growth wins in both, by one-sided Mann-Whitney tests with Holm's correction"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_controller.controller import load_controller
        from neuromod_evolution.evaluation import evaluate_in
        from neuromod_evolution.pairing import experiment_of
        from neuromod_evolution.regrowing import interpolated, regrown

        runs = shipped_runs("developmental-encoding", bench, sweep={"front_end.count": [8]})
        conditions = {"32": {"front_end.count": 32}, "5°": {"front_end.shift_deg": 5}}
        scores: dict[str, list[float]] = {}
        for condition, changes in conditions.items():
            for arm, own in runs.items():
                fit = interpolated if arm == "direct" else regrown
                fitted = (fit(load_controller(run.folder), run.folder, changes) for run in own)
                scores[f"{arm} {condition}"] = [
                    evaluate_in(
                        experiment_of(c, arm), c, EPISODES, workers=1, baseline=False
                    ).fitness
                    for c in fitted
                ]
        return _finding(scores, [(f"growth {own}", f"direct {own}") for own in conditions])


class RetinaSurvivesDeadPixels(JobClaim):
    """A regrown retina copes with dead pixels better than a filter, and with glare than raw pixels.

    The champions of the study `retina` run 256 unseen episodes with 10% of the pixels dead, or
    with 0.2 added to every brightness. The retina is grown again without the dead cones.
    """

    name = "retina-survives-dead-pixels"
    criterion = "both orderings, by one-sided Mann-Whitney tests with Holm's correction"

    def measure(self, bench: Bench) -> Finding:
        conditions = {"dead": {"task.dead_pixels": 0.1}, "glare": {"task.glare": 0.2}}
        runs = shipped_runs("retina", bench)
        scores = {
            f"{arm} {condition}": [retested(run, changes, EPISODES) for run in own]
            for condition, changes in conditions.items()
            for arm, own in runs.items()
        }
        pairs = [("retina dead", "laplacian dead"), ("retina glare", "pixels glare")]
        return _finding(scores, pairs)


def _roc_areas(seed: int) -> dict[str, float]:
    from neuromod_core.robot import load_robot
    from neuromod_development.neurites.passing import Correlator, Dendrites, random_pass
    from neuromod_development.neurites.stdp import Stdp
    from neuromod_evolution.statistics import superiority

    lidar, bearings = load_robot("turtlebot3-burger").lidar, np.arange(-60, 60)
    assert lidar
    rng, learner, frozen = (
        np.random.default_rng(seed),
        Dendrites(bearings, Stdp()),
        Dendrites(bearings),
    )
    learner.weights[:] = frozen.weights[:] = rng.random(len(frozen.weights))
    for _ in range(500):
        learner.votes(random_pass(lidar, bearings, rng).scans_m)
    learner.stdp = None
    passes = [random_pass(lidar, bearings, rng) for _ in range(200)]
    is_leftward, areas = np.array([own.is_leftward for own in passes]), {}
    detectors = learner, frozen, Dendrites(bearings), Correlator(bearings)
    for name, detector in zip(("stdp", "frozen", "all 1", "correlator"), detectors, strict=True):
        votes = np.array([detector.votes(own.scans_m).sum() for own in passes])
        areas[name] = superiority(votes[is_leftward], votes[~is_leftward]).value
    return areas


class DendritesDetectPassing(JobClaim):
    """Dendrites with STDP tell which way an obstacle passes better than plain detectors do.

    With each of 10 seeds, random weights learn from 500 unlabelled passes in front of a
    TurtleBot3's lidar. The ROC area over 200 new passes is compared with those of the same weights
    frozen, of weights that are all 1, and of a delay-and-correlate detector.
    """

    name = "dendrites-detect-passing"
    criterion = (
        "STDP beats the frozen weights and the correlator, by Mann-Whitney tests with Holm's"
    )

    def measure(self, bench: Bench) -> Finding:
        runs = [_roc_areas(seed) for seed in range(10)]
        areas = {name: [run[name] for run in runs] for name in runs[0]}
        holds, ours = orderings(areas, [("stdp", "frozen"), ("stdp", "correlator")])
        return Finding(Verdict.of(holds), ours, Plot("ROC area", areas))
