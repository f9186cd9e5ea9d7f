"""Philippides, Husbands, Smith and O'Shea's comparison of three GasNets."""

from typing import ClassVar

from neuromod_analysis.claim import Bench, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import StudyClaim, faster


class LooseCoupling(StudyClaim):
    """The receptor GasNet evolves faster than the plexus one, and that faster than the original.

    Each has 40 runs of the distributed GA on `triangle`, with rank-weighted scores, until a
    champion arrives in 80% of validation trials or 1,000 generations have passed. The published
    figures belong to the original robot and task, so only their order is compared.
    """

    name = "receptor-plexus-original"
    source = "Philippides et al. 2005, from later accounts"
    published = "medians of 47, 512 and 1,201 generations"
    criterion = "both orderings by one-sided log-rank tests with Holm's correction, p < 0.05"
    study: ClassVar = {
        "experiment": "triangle-gasnet-receptor",
        "set": {
            "search.algorithm": "distributed",
            "search.scoring": "rank-weighted",
            "search.generations": 1000,
            "search.restart_every": None,
            "search.target_success": 0.8,
            "search.validation_episodes": 128,
        },
        "arms": {
            "receptor": {},
            "plexus": {"controller.model": "gasnet-plexus"},
            "original": {"controller.model": "gasnet"},
        },
        "seeds": 40,
        "measure": "time",
    }

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.results import times_to_solution

        times = {
            arm: times_to_solution(own, "generations") for arm, own in self.runs(bench).items()
        }
        holds, ours = faster(times, [("receptor", "plexus"), ("plexus", "original")])
        plot = Plot("generations, or the cap", {arm: own.times for arm, own in times.items()})
        return Finding(Verdict.of(holds), ours, plot)
