"""The claim that the tasks themselves are built correctly."""

from typing import Any, ClassVar

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict

DOUBLE = {"name": "tmaze-reward", "maze": "double", "homing": True}
IN_AN_ARM = 80  # progress that no robot makes in the stem
STANDARD_ERRORS, FORAGING, FORAGING_TOLERANCE = 4, 57_000, 0.15


class TasksScoreAsDerived(Claim):
    """Scripted policies score what the rules of the mazes, the bee and foraging imply.

    Each has 5,000 lives. The bee's nectar is counted per landing in the field, and the strict maze
    over the trials that end in an arm. The published optimum of the double maze is 195.2, which
    holds only if a switch may leave the reward in place; under our rules it is 194.
    """

    name = "tasks-score-as-derived"
    source = "Soltoggio et al. 2007 and 2008, and our own derivations"
    published = "98.8 and 195.2 for the optimum of the single and the double maze (recalled)"
    criterion = "within 4 standard errors of 60, 98.8, 80, 194, 190 and 50%; within 15% of 57,000"
    quick = True
    lives: ClassVar[int] = 5000

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.evaluation import evaluate_scripted
        from neuromod_evolution.experiment import parse_experiment

        def play(task: Any, policy: str) -> Any:
            experiment = parse_experiment({"task": task}, self.name)
            return evaluate_scripted(experiment, policy, self.lives, workers=bench.workers).outcomes

        bee, strict = play("bee", "non-learning"), play("tmaze-strict", "memoryless")
        samples = {
            "single maze, non-learning": (play("tmaze-reward", "non-learning")["fitness"], 60),
            "single maze, optimal": (play("tmaze-reward", "optimal")["fitness"], 98.8),
            "double maze, non-learning": (play(DOUBLE, "non-learning")["fitness"], 80),
            "double maze, optimal": (play(DOUBLE, "optimal")["fitness"], 194),
            "bee, non-learning": (bee["fitness"] / (1 - bee["misses"] / bee["visits"]), 190),
            "strict maze, memoryless": (strict["success"][strict["progress"] > IN_AN_ARM], 0.5),
            "foraging, unmixing": (play("foraging", "unmix")["fitness"], FORAGING),
        }
        holds, figures, ratios = True, [], {}
        for label, (sample, expected) in samples.items():
            mean, error = sample.mean(dtype=float), sample.std(dtype=float) / len(sample) ** 0.5
            is_derived = expected != FORAGING
            allowed = STANDARD_ERRORS * error if is_derived else FORAGING_TOLERANCE * expected
            holds &= abs(mean - expected) <= allowed + 1e-5 * expected  # sums are in float32
            figures.append(f"{label} {mean:,.5g} ± {1.96 * error:.2g}")
            ratios[label] = [mean / expected]
        return Finding(Verdict.of(holds), "; ".join(figures), Plot("measured / expected", ratios))
