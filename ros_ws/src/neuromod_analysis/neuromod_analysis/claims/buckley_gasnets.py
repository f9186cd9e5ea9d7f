"""Buckley's comparisons of GasNets, their ablations and CTRNNs on pattern generation.

Each run is his GA on one random square wave, in any phase, for up to 1,000 generations. The thesis
prints bar charts, and its text gives orderings only.
"""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.orderings import LEVEL, Pairs, corrected
from neuromod_analysis.claims.pattern_runs import CONDITIONS, pattern_runs

PAIRED = "more patterns solved (one-sided exact McNemar test, p < 0.05)"
REPORTED = (
    "every ordering by one-sided exact McNemar tests with Holm's correction; "
    "not reproduced if one is significantly reversed, and else inconclusive"
)


class PatternClaim(Claim):
    patterns: ClassVar[int] = 100
    generations: ClassVar[int] = 1000
    pairs: ClassVar[Pairs]
    also_shown: ClassVar[tuple[str, ...]] = ()
    is_decisive: ClassVar[bool] = False  # whether it has the power for a miss to count against it

    def measure(self, bench: Bench) -> Finding:
        from neuromod_evolution.statistics import share_difference

        names = dict.fromkeys([*(name for pair in self.pairs for name in pair), *self.also_shown])
        runs = {name: pattern_runs(bench, name, self.patterns, self.generations) for name in names}
        solved = {name: np.array([run.solved for run in own]) for name, own in runs.items()}
        counts = ", ".join(f"{name} {own.sum()}" for name, own in solved.items())
        gaps = [
            f"{a} less {b} {share_difference(solved[a], solved[b]):+.2f}" for a, b in self.pairs
        ]
        verdict, tests = self.judge(solved, gaps)
        retested = [run.retested for own in runs.values() for run in own if run.solved]
        ours = f"solved of {self.patterns}: {counts}; {tests}"
        if retested:
            ours += f"; winners average {np.mean(retested):.3f} on 20 new starts"
        steps = np.unique(np.linspace(1, self.generations, 100, dtype=int)).tolist()
        curves = {
            name: [sum(r.solved and r.generations <= g for r in own) / len(own) for g in steps]
            for name, own in runs.items()
        }
        return Finding(verdict, ours, Plot("share solved", curves, "generation", steps))

    def judge(self, solved: dict[str, NDArray[np.bool_]], gaps: list[str]) -> tuple[Verdict, str]:
        from neuromod_evolution.statistics import holm, mcnemar

        holds, tests = corrected(
            gaps, [mcnemar(solved[a], solved[b], "greater") for a, b in self.pairs]
        )
        against = holm([mcnemar(solved[b], solved[a], "greater") for a, b in self.pairs])
        return Verdict.of(holds, decisive=self.is_decisive or min(against) < LEVEL), tests


class GasNetBeatsNoGas(PatternClaim):
    """A GasNet of 4 neurons evolves patterns more often than the same network without gas."""

    name = "gasnet-beats-nogas"
    source = "Buckley 2008, §8.3, Fig. 8.4"
    published = "sooner and more often"
    criterion = PAIRED
    patterns, pairs, is_decisive = 40, (("GasNet", "4-NoGas"),), True


class GasNetBeatsLargerNoGas(PatternClaim):
    """It also beats a gas-free network of 8 neurons, which has as many state variables."""

    name = "gasnet-beats-larger-nogas"
    source = "Buckley 2008, §8.3, Fig. 8.6"
    published = "8-NoGas is worse than 4-GasNet"
    criterion = PAIRED
    patterns, pairs, is_decisive = 60, (("GasNet", "8-NoGas"),), True


class LargerNoGas(PatternClaim):
    """Without gas, 8 neurons evolve patterns slightly more often than 4."""

    name = "larger-nogas-helps"
    source = "Buckley 2008, §8.3, Fig. 8.6"
    published = "slightly better"
    criterion = REPORTED
    patterns, pairs = 200, (("8-NoGas", "4-NoGas"),)


class Multiplication(PatternClaim):
    """Multiplicative gas is what a GasNet needs, and all that it needs.

    Its three features are multiplication (M), space (Sp) and slow gas (Sl). Each is switched off
    alone, and left on alone.
    """

    name = "gas-must-multiply"
    source = "Buckley 2008, §8.4, Figs. 8.7-8.8"
    published = "M off is much worse; M alone does well; Sp or Sl alone is much worse"
    criterion = REPORTED
    pairs = (("GasNet", "M off"), ("M alone", "Sp alone"), ("M alone", "Sl alone"))
    also_shown = ("Sp off", "Sl off")


class SpaceAndSlowness(PatternClaim):
    """A GasNet needs neither its space (Sp) nor slow gas (Sl)."""

    name = "gas-needs-no-space-or-slowness"
    source = "Buckley 2008, §8.4, Fig. 8.7"
    published = "either off is somewhat better"
    criterion = "both 95% intervals exclude a loss of 0.1 in the share solved"
    pairs = (("Sp off", "GasNet"), ("Sl off", "GasNet"))

    def judge(self, solved: dict[str, NDArray[np.bool_]], gaps: list[str]) -> tuple[Verdict, str]:
        from neuromod_evolution.statistics import share_difference

        changes = [share_difference(solved[a], solved[b]) for a, b in self.pairs]
        is_harmful = any(change.high < 0 for change in changes)
        return Verdict.of(all(c.low > -0.1 for c in changes), decisive=is_harmful), "; ".join(gaps)


class TimeConstants(PatternClaim):
    """A plain CTRNN beats the same network with all its time constants at 1."""

    name = "ctrnn-beats-recurrent"
    source = "Buckley 2008, §8.5, Figs. 8.10-8.11"
    published = "implied by the orderings"
    criterion = PAIRED
    pairs, is_decisive = (("[0,0,0]", "Recurrent"),), True


class AugmentedCtrnns(PatternClaim):
    """Multiplication improves a CTRNN, but a plain one beats the one that is most like a GasNet.

    [M,St,F] has multiplication, a GasNet's structure and fast electrical neurons; 0 is off.
    """

    name = "ctrnn-augmentations"
    source = "Buckley 2008, §8.5, Figs. 8.10-8.11"
    published = "[M,St,0] and [M,0,0] are best; plain beats [M,St,F], which beats Recurrent"
    criterion = REPORTED
    pairs = (("[M,0,0]", "[0,0,0]"), ("[0,0,0]", "[M,St,F]"))
    also_shown = (*(name for name in CONDITIONS if name.startswith("[")), "Recurrent")
