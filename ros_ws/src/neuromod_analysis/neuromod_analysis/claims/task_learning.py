"""Claims about learning within a life, on the reward mazes and the bee (Lo 2012, §3.2.4)."""

from typing import ClassVar

from neuromod_analysis.claim import Bench, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import StudyClaim, fitnesses, orderings, retested

PLASTICITIES = {kind: {"controller.plasticity": kind} for kind in ("modulated", "plastic", "fixed")}
ORDERINGS = "both orderings (one-sided Mann-Whitney, Holm-corrected, p < 0.05)"


def budget(population: int, generations: int, lives: int) -> dict[str, object]:
    """Return the changes that give a shipped experiment one plain run of this size."""
    search = {"population": population, "generations": generations, "episodes": lives}
    return {"stages": [], "search": search | {"restart_every": None}}


class SingleMaze(StudyClaim):
    """On the single maze, plasticity beats fixed weights, whether it is modulated or not.

    Each arm has 20 runs of 300 genomes for 300 generations, with 2 lives each.
    """

    name = "plasticity-solves-single-maze"
    source = "Soltoggio et al. 2008"
    published = "modulated and plastic about equal, and both above fixed"
    criterion = f"{ORDERINGS}, and a modulated median of at least 95"
    study: ClassVar = {
        "experiment": "tmaze-reward-modulatory",
        "set": budget(300, 300, 2),
        "arms": PLASTICITIES,
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import median, median_difference

        scores = fitnesses(self.runs(bench))
        holds, ours = orderings(scores, [("modulated", "fixed"), ("plastic", "fixed")])
        difference = median_difference(scores["modulated"], scores["plastic"])
        ours += f"; modulated less plastic {difference:.3g}"
        verdict = Verdict.of(holds and median(scores["modulated"]).value >= 95)
        return Finding(verdict, ours, Plot("fitness", scores))


class BeesLearn(StudyClaim):
    """Bees with modulated plasticity gather more nectar than plastic or fixed ones.

    Each arm has 20 runs of 100 genomes for 300 generations, with 2 lives each. The modulated
    champions then live in scenario 4, which they have never met.
    """

    name = "modulated-bees-learn"
    source = "Soltoggio et al. 2007"
    published = "modulated above plastic and fixed"
    criterion = f"{ORDERINGS}; modulated medians above 190, and 0.4 a flight in scenario 4"
    study: ClassVar = {
        "experiment": "bee-modulatory",
        "set": budget(100, 300, 2),
        "arms": PLASTICITIES,
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import median

        runs = self.runs(bench)
        scores = fitnesses(runs)
        holds, ours = orderings(scores, [("modulated", "plastic"), ("modulated", "fixed")])
        unseen = [retested(run, {"task.scenario": 4}) / 300 for run in runs["modulated"]]
        learns = median(scores["modulated"]).value > 190 and median(unseen).value > 0.4
        ours += f"; {median(unseen):.3f} a flight in scenario 4"
        return Finding(Verdict.of(holds and learns), ours, Plot("nectar", scores))


class LearningWithFixedWeights(StudyClaim):
    """A CTRNN learns where the goal is without changing any weight.

    There are 20 runs of 200 genomes for 200 generations, with the source's six neurons and weights
    within ±5. Champions are then tested with their state zeroed at every trial.
    """

    name = "ctrnn-learns-with-fixed-weights"
    source = "Blynel and Floreano 2003"
    published = "20 of 20 trials won (recalled), also on a real robot"
    criterion = "at least 3 of 20 runs reach 18, and none of those over 12.5 when it forgets"
    study: ClassVar = {
        "experiment": {
            "task": "tmaze-reward-wheeled",
            "controller": {"model": "ctrnn", "neurons": 6, "weight_limit": 5},
            "search": {"population": 200, "generations": 200, "episodes": 4},
        },
        "arms": {"ctrnn": {}},
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        runs = self.runs(bench)["ctrnn"]
        scores = [run.fitness for run in runs]
        forgetful = [retested(run, {"controller.forgets": True}) for run in runs]
        of_learners = [own for own, intact in zip(forgetful, scores, strict=True) if intact >= 18]
        ours = f"{len(of_learners)} of {len(runs)} runs reach 18, and the best {max(scores):.1f}"
        if of_learners:
            ours += f"; forgetting, those score at most {max(of_learners):.1f}"
        verdict = Verdict.of(len(of_learners) >= 3 and max(of_learners) <= 12.5)
        return Finding(verdict, ours, Plot("fitness", {"intact": scores, "forgetting": forgetful}))


class RestrictionHelps(StudyClaim):
    """On the wheeled maze, plasticity in one decision beats plasticity everywhere or nowhere.

    Each arm has 20 runs of 100 genomes for 500 generations, with 2 lives each.
    """

    name = "restricted-modulation-helps"
    source = "Dürr et al. 2008"
    published = "restricted above unrestricted and fixed"
    criterion = ORDERINGS
    study: ClassVar = {
        "experiment": "tmaze-two-rewards-modulatory-restricted",
        "set": budget(100, 500, 2),
        "arms": {
            "restricted": {},
            "unrestricted": {"controller.restricted": False},
            "fixed": {"controller.plasticity": "fixed"},
        },
        "seeds": 20,
    }

    def measure(self, bench: Bench) -> Finding:
        scores = fitnesses(self.runs(bench))
        holds, ours = orderings(scores, [("restricted", "unrestricted"), ("restricted", "fixed")])
        return Finding(Verdict.of(holds), ours, Plot("fitness", scores))
