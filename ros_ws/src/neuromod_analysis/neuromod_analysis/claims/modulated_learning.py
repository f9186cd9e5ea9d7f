"""Claims about modulated plasticity, as Lo (2012, §3.2.4-3.2.6) reviews them."""

from typing import Any, ClassVar

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import (
    TEST_LIVES,
    StudyClaim,
    corrected,
    faster,
    fitnesses,
    orderings,
)


class HardMaze(StudyClaim):
    """On the double maze with homing, modulated plasticity beats plain plasticity and none.

    Each arm has 20 runs of the shipped recipe with equal budgets: 600 generations on short lives,
    then 40 on full ones. The modulated champions are then tested with their gate at 0 and at 1.
    """

    name = "modulation-solves-hard-maze"
    source = "Soltoggio et al. 2008"
    published = "modulated above plastic and fixed, and worse without its modulation"
    criterion = (
        "both orderings (Mann-Whitney) and both lesions (Wilcoxon), each pair Holm-corrected"
    )
    study: ClassVar = {
        "experiment": "tmaze-reward-double-modulatory",
        "set": {
            "search.generations": 40,
            "stages": [
                {
                    "task.trials": 12,
                    "search": {"population": 400, "generations": 600, "target_fitness": None},
                }
            ],
        },
        "arms": {
            kind: {"controller.plasticity": kind} for kind in ("modulated", "plastic", "fixed")
        },
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_controller.controller import load_controller
        from neuromod_evolution.evaluation import evaluate_in
        from neuromod_evolution.pairing import experiment_of
        from neuromod_evolution.statistics import median, wilcoxon

        runs = self.runs(bench)
        champions = [load_controller(run.folder) for run in runs["modulated"]]

        def scores(plasticity: str) -> list[float]:
            change = {"controller.plasticity": plasticity}
            return [
                evaluate_in(
                    experiment_of(c, self.name, change), c, TEST_LIVES, baseline=False
                ).fitness
                for c in champions
            ]

        intact, held = (
            scores("modulated"),
            {"gate at 0": scores("fixed"), "gate at 1": scores("plastic")},
        )
        arms = orderings(fitnesses(runs), [("modulated", "plastic"), ("modulated", "fixed")])
        lesions = corrected(
            [f"{label} {median(own):.4g}" for label, own in held.items()],
            [wilcoxon(intact, own, "greater") for own in held.values()],
        )
        verdict = Verdict.of(arms.holds and lesions.holds)
        plot = Plot("fitness", fitnesses(runs) | held)
        return Finding(verdict, f"{arms.sentence}; {lesions.sentence}", plot)


class NoveltyAvoidsTrap(StudyClaim):
    """Selecting for novel behaviour finds a learner sooner than selecting for reward.

    Lives have 20 trials in the single maze, with one switch after 10, and each genome lives one for
    either starting side. Behaviour is each trial's reward and crash. The same GA has 30 runs under
    each selection, for up to 125,000 evaluations, to a validated 18.4 from either side.
    """

    name = "novelty-avoids-trap"
    source = "Risi et al. 2010"
    published = "about half the evaluations or fewer (recalled)"
    criterion = "fewer evaluations (one-sided log-rank test, p < 0.05)"
    study: ClassVar = {
        "experiment": {
            "task": {"name": "tmaze-reward", "block": 10, "jitter": 0, "per_trial": True},
            "controller": {"model": "modulatory", "most_neurons": 4},
            "search": {
                "population": 250,
                "generations": 500,
                "episodes": 2,
                "validate_every": 2,
                "validation_episodes": 16,
                "target_fitness": 18.79,  # 19.2 from the side that it tries first, and 18.4
            },
        },
        "arms": {
            "novelty": {
                "search.algorithm": "novelty",
                "search.behaviour": ["trial_rewards", "trial_crashes"],
            },
            "reward": {},
        },
        "seeds": 30,
        "measure": "time",
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.results import times_to_solution

        times = {
            arm: times_to_solution(own, "generations") for arm, own in self.runs(bench).items()
        }
        holds, ours = faster(times, [("novelty", "reward")])
        plot = Plot("generations, or the cap", {arm: own.times for arm, own in times.items()})
        return Finding(Verdict.of(holds), f"in generations of 250 evaluations, {ours}", plot)


class StdpLearnsXor(Claim):
    """Reward-modulated STDP learns exclusive or, with and without an eligibility trace.

    Each rule has 50 lives of 200 epochs, and succeeds if in the last one 11 draws fewer spikes than
    both 01 and 10.
    """

    name = "reward-stdp-learns-xor"
    source = "Florian 2007"
    published = "99.1% with MSTDP and 98.2% with MSTDPET (recalled)"
    criterion = "at least 45 of 50 lives with each rule"
    lives: ClassVar[int] = 50
    task: ClassVar[dict[str, Any]] = {"task.epochs": 200}

    def measure(self, bench: Bench) -> Finding:
        from neuromod_controller.controller import Controller
        from neuromod_evolution.evaluation import evaluate_in
        from neuromod_evolution.experiment import load_experiment
        from neuromod_evolution.statistics import share

        shares, scores = {}, {}
        for rule in ("mstdp", "mstdpet"):
            experiment = load_experiment("xor-reward-stdp", self.task | {"controller.rule": rule})
            network = Controller(experiment.problem().blueprint, {})
            lives = evaluate_in(
                experiment, network, self.lives, workers=bench.workers, baseline=False
            )
            shares[rule] = share(lives.outcomes["success"])
            scores[rule] = lives.outcomes["fitness"].tolist()
        ours = " and ".join(f"{own:.0%} with {rule.upper()}" for rule, own in shares.items())
        holds = all(own.value >= 0.9 for own in shares.values())
        return Finding(Verdict.of(holds), ours, Plot("mean reward of the last spikes", scores))


class ModulatorPlacement(StudyClaim):
    """A modulator from the middle layer to the outputs helps, and one from the inputs harms.

    Each placement has 20 runs on `resources`. The model is our reconstruction from a review that
    gives no equations, so a miss says little about the original, and is inconclusive.
    """

    name = "modulator-placement"
    source = "Parussel and Cañamero 2005"
    published = "middle-to-output > none > input-to-middle"
    criterion = "both orderings (one-sided Mann-Whitney, Holm-corrected, p < 0.05)"
    study: ClassVar = {
        "experiment": "resources-secretors",
        "arms": {
            "middle-to-output": {},
            "none": {"controller.modulators": []},
            "input-to-middle": {"controller.modulators": [["input", "middle"]]},
        },
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        scores = fitnesses(self.runs(bench))
        holds, ours = orderings(scores, [("middle-to-output", "none"), ("none", "input-to-middle")])
        return Finding(Verdict.of(holds, decisive=False), ours, Plot("fitness", scores))
