"""Heerebout and Phaf's claims about oscillation in foragers, and the earlier dual route."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import LEVEL, TEST_LIVES, StudyClaim, corrected, fitnesses

if TYPE_CHECKING:
    from neuromod_controller.controller import Controller
    from neuromod_evolution.results import Result

SOURCE = "Heerebout and Phaf 2010"


class OscillationUnlocks(Claim):
    """Oscillation frees a competitive circuit from its first winner.

    The six-node circuit runs on `switching` with 200 draws of its weights, each within ±20%, with
    and without its inhibitory neurons. The weights are our choice.
    """

    name = "oscillation-unlocks"
    source = f"{SOURCE}, Competitive Networks"
    published = "a few steps against never"
    criterion = "a latency of at most 6 in 95% of the draws, and the control stuck in 95%"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.experiment import load_experiment
        from neuromod_evolution.statistics import share
        from sim_world.tasks.switching import FEW_STEPS, STEPS_AFTER

        latencies = {}
        for label, oscillates in (("six nodes", True), ("control", False)):
            experiment = load_experiment(
                "switching-six-node", {"controller.oscillates": oscillates}
            )
            problem = experiment.problem()
            space, seeds = problem.blueprint.space(), np.arange(200, dtype=np.uint32)[:, None]
            with experiment.open_engine(problem, space, 1) as engine:
                outcomes = engine.evaluate(
                    space.random(np.random.default_rng(0), len(seeds)), seeds
                )
            latencies[label] = outcomes["latency"][:, 0]
        freed = share(latencies["six nodes"] <= FEW_STEPS)
        stuck = share(latencies["control"] == STEPS_AFTER)
        ours = f"{freed:.0%} switch within 6 steps, and {stuck:.0%} of the controls never do"
        plot = Plot("latency in steps", {label: own.tolist() for label, own in latencies.items()})
        return Finding(Verdict.of(min(freed.value, stuck.value) >= 0.95), ours, plot)


def _champions(runs: list[Result]) -> list[Controller]:
    from neuromod_controller.controller import load_controller

    return [load_controller(run.folder) for run in runs]


def _population(run: Result) -> list[Controller]:
    """Return every agent of the run's last generation."""
    from neuromod_controller.genome import genes_of
    from neuromod_evolution.run_folder import RunFolder

    folder, (champion,) = RunFolder(run.folder), _champions([run])
    space, model = champion.blueprint.space(), champion.model()
    progress = folder.progress(folder.experiment())
    assert progress, "a finished run has a checkpoint"
    genomes = progress.search["genomes"]
    return [replace(champion, genes=genes_of(space, genome, model)) for genome in genomes]


def _periods(agents: list[Controller]) -> Any:
    """Return [agent, plant or predator]: 1 is steady, and 0 irregular."""
    from neuromod_analysis.scent_probe import periods

    return np.array([list(periods(agent).values()) for agent in agents])


class LongRuns(StudyClaim):
    study: ClassVar[dict[str, Any]] = {
        "experiment": "foraging-dual-route-context",
        "set": {"search.generations": 20_000, "search.validate_every": 100},
        "arms": {"context": {}, "no context": {"controller.model": "dual-route"}},
        "seeds": 10,
    }


class OscillatorsEvolve(LongRuns):
    """Foragers with a context layer evolve to oscillate.

    Ten runs of their GA last 20,000 generations. Each agent of the last generation is held beside
    a plant and beside a predator, and oscillates if its motors have a period from 2 to 12.
    """

    name = "oscillators-evolve"
    source = f"{SOURCE}, Emerging Oscillations"
    published = "in 27 of 32 runs, and 438 of 548 agents"
    criterion = "at least 6 of 10 runs hold an oscillator"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import share

        periods = np.array([_periods(_population(run)) for run in self.runs(bench)["context"]])
        plant, predator = np.moveaxis(periods > 1, 2, 0)
        held = (plant | predator).any(axis=1)
        ours = (
            f"{held.sum()} of {len(held)} runs hold one, {share(held):.0%}; of {plant.size} agents "
            f"{(plant & predator).sum()} oscillate for both, {(plant & ~predator).sum()} for "
            f"plants only and {(predator & ~plant).sum()} for predators only, and "
            f"{(periods == 0).any(axis=2).sum()} are irregular"
        )
        plot = Plot("share of a run's agents", {"oscillating": (plant | predator).mean(1).tolist()})
        return Finding(Verdict.of(held.mean() >= 0.6), ours, plot)


class OscillatorsAreFitter(LongRuns):
    """Foragers that can oscillate are fitter, and need their context loop.

    The champions of the same runs meet 200 fresh lives, with and without the weights that return
    from the context layer, beside ten runs without that layer.
    """

    name = "oscillators-are-fitter"
    source = f"{SOURCE}, Adaptive Function"
    published = "20,112 against 15,220, a ratio of 1.32"
    criterion = (
        "context > no context (Mann-Whitney), and intact > lesioned (Wilcoxon), Holm-corrected"
    )

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.evaluation import evaluate_in
        from neuromod_evolution.pairing import experiment_of
        from neuromod_evolution.statistics import mann_whitney, median_ratio, wilcoxon

        def score(agent: Controller, kept: float) -> float:
            agent = replace(agent, genes=agent.genes | {"w_back": kept * agent.genes["w_back"]})
            experiment = experiment_of(agent, self.name)
            return evaluate_in(experiment, agent, TEST_LIVES, baseline=False).fitness

        runs = self.runs(bench)
        scores = fitnesses(runs)
        context, control = scores.values()
        intact, cut = (
            [score(agent, kept) for agent in _champions(runs["context"])] for kept in (1, 0)
        )
        holds, ours = corrected(
            [
                f"context over no context {median_ratio(context, control):.2f}",
                f"intact over lesioned {median_ratio(intact, cut):.2f}",
            ],
            [mann_whitney(context, control, "greater"), wilcoxon(intact, cut, "greater")],
        )
        return Finding(Verdict.of(holds), ours, Plot("fitness", scores | {"lesioned": cut}))


class OscillatorsSwitchFaster(LongRuns):
    """Oscillating foragers change course faster when a predator takes a plant's place.

    The champions of the same runs that oscillate beside a plant are set against those without a
    context layer, by the change of speed and of turn in the four steps after the switch.
    """

    name = "oscillators-switch-faster"
    source = f"{SOURCE}, Adaptive Function"
    published = "5.57 times the change of speed and 1.72 times that of turn, in one pair of agents"
    criterion = "both ratios of medians have bootstrap 95% intervals above 1"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.scent_probe import switch_efficacy
        from neuromod_evolution.statistics import median_ratio

        context, controls = map(_champions, self.runs(bench).values())
        oscillators = [a for a, (p, _) in zip(context, _periods(context), strict=True) if p > 1]
        changes = {
            f"{what}, {label}": [getattr(switch_efficacy(agent), what) for agent in agents]
            for what in ("speed", "turn")
            for label, agents in (("oscillating", oscillators), ("control", controls))
        }
        plot = Plot("change, as a share of the most", {k: own for k, own in changes.items() if own})
        if len(oscillators) < 3:
            ours = f"{len(oscillators)} champions oscillate, which is too few to compare"
            return Finding(Verdict.INCONCLUSIVE, ours, plot)
        speed, turn = (
            median_ratio(changes[f"{what}, oscillating"], changes[f"{what}, control"])
            for what in ("speed", "turn")
        )
        ours = f"for {len(oscillators)} oscillators, ratios: speed {speed:.2f}, turn {turn:.2f}"
        return Finding(Verdict.of(min(speed.low, turn.low) > 1), ours, plot)


class PlantsRaiseFrequency(LongRuns):
    """Foragers oscillate faster beside a plant than beside a predator.

    Each of the same runs gives one mean difference in frequency over its last generation. The
    source counts relatives as independent; ten runs can show only a far larger effect than its own.
    """

    name = "plants-raise-frequency"
    source = f"{SOURCE}, Frequency and Motivational State"
    published = "0.22 against 0.18 cycles per step"
    criterion = "the 95% interval lies above 0; not reproduced if it lies below, else inconclusive"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.intervals import mean_interval

        periods = np.array([_periods(_population(run)) for run in self.runs(bench)["context"]])
        plant, predator = ((periods > 1) / np.maximum(periods, 1)).mean(axis=1).T
        low, high = mean_interval(plant - predator) or (-np.inf, np.inf)
        ours = (
            f"{plant.mean():.3f} against {predator.mean():.3f}, "
            f"a difference of {low:.3f} to {high:.3f}"
        )
        plot = Plot("cycles per step", {"plant": plant.tolist(), "predator": predator.tolist()})
        return Finding(Verdict.of(low > 0, decisive=high < 0), ours, plot)


class DualRouteEvolves(StudyClaim):
    """With scents that are alike, the direct route comes to avoid both plants and predators.

    Twenty runs last 1,000 generations, with mixed and with pure scents. A champion counts if,
    without its indirect route, it turns away from both, while the whole of it approaches plants.
    """

    name = "dual-route"
    source = f"den Dulk et al. 2003, as told by {SOURCE}"
    published = "it evolved only with similar scents and time pressure"
    criterion = "more often with mixed scents (one-sided Fisher test, p < 0.05)"
    study: ClassVar = {
        "experiment": "foraging-dual-route",
        "set": {"search.generations": 1000, "search.validate_every": 50},
        "arms": {"mixed": {}, "pure": {"task.scents": "pure"}},
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.scent_probe import turn
        from neuromod_evolution.statistics import fisher, share

        to_plants, divided = {}, {}
        for arm, runs in self.runs(bench).items():
            turns = np.array(
                [
                    [turn(a, "plant", "w_out"), turn(a, "predator", "w_out"), -turn(a, "plant")]
                    for a in _champions(runs)
                ]
            )
            to_plants[arm], divided[arm] = turns[:, 0].tolist(), (turns < 0).all(axis=1)
        p = fisher(divided["mixed"], divided["pure"], "greater")
        shares = " and ".join(f"{share(own):.0%} with {arm} scents" for arm, own in divided.items())
        plot = Plot("the direct route's turn towards a plant", to_plants)
        return Finding(Verdict.of(p < LEVEL), f"{shares}, p = {p:.2g}", plot)
