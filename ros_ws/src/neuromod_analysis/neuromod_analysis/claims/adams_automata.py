"""Adams et al. (2004) on neurites as automata, and the plasticity that they propose for them.

The automaton's rules are ours and were made to behave as they describe, so these claims show that
such rules exist, and no more.
"""

from typing import Any

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict

STEPS, CHAIN, ARM = 200, 101, 30
ROOT, TIP, OTHER_TIP = 1, 2 * ARM - 2, 3 * ARM - 2  # a stimulus also covers its two neighbours


class AutomatonClaim(Claim):
    source = "Adams et al. 2004, §V"
    published = "stated"
    quick = True


def _on_chain(*stimulated: int) -> tuple[Any, bool, Plot]:
    """Return the spikes, whether all is at rest in the end, and a figure."""
    from neuromod_development.neurites.automaton import Automaton, chain

    automaton = Automaton(chain(CHAIN))
    u, spikes = automaton.run(STEPS, [(0, place) for place in stimulated])
    shown = {f"step {step}": u[step].tolist() for step in (10, 25, 40)}
    rests = not (automaton.u.any() or automaton.v.any())
    return spikes, rests, Plot("excitation", shown, "compartment", range(CHAIN))


def _on_fork(*stimuli: tuple[int, int]) -> Any:
    from neuromod_development.neurites.automaton import Automaton, fork

    return Automaton(fork(ARM, ARM, 1.5)).run(STEPS, stimuli).spikes.sum(axis=0)


class PassivePulseSpreads(AutomatonClaim):
    """A pulse in a passive neurite spreads everywhere.

    A chain of 21 compartments starts with 60,000 in the middle, and takes 2,000 steps.
    """

    name = "passive-pulse-spreads"
    criterion = "the total is exact, and every compartment is within 2% of the mean"

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.automaton import chain, diffuse

        u = diffuse(chain(21), 60_000 * (np.arange(21) == 10), 2000)
        total, off = u[-1].sum(), abs(u[-1] / u[-1].mean() - 1).max()
        shown = {f"step {step}": u[step].tolist() for step in (10, 50, 2000)}
        return Finding(
            Verdict.of(total == 60_000 and off <= 0.02),
            f"the total is {total:,}, and all are within {off:.1%}",
            Plot("excitation", shown, "compartment", range(21)),
        )


class ActivePulseGivesTwoWaves(AutomatonClaim):
    """A pulse in an active neurite sends one wave each way.

    The middle three of 101 compartments are stimulated.
    """

    name = "active-pulse-gives-two-waves"
    criterion = "one spike at each end, at the same step, and then rest"

    def measure(self, bench: Bench) -> Finding:
        spikes, rests, plot = _on_chain(CHAIN // 2)
        left, right = (np.flatnonzero(spikes[:, end]).tolist() for end in (0, -1))
        ours = (
            f"the ends spike at the steps {left} and {right}, {'then' if rests else 'with no'} rest"
        )
        return Finding(Verdict.of(len(left) == 1 and left == right and rests), ours, plot)


class CollidingWavesCancel(AutomatonClaim):
    """Two waves that meet cancel each other.

    Both ends of the same chain are stimulated.
    """

    name = "colliding-waves-cancel"
    criterion = "the waves meet, no compartment spikes twice, and then there is rest"

    def measure(self, bench: Bench) -> Finding:
        spikes, rests, plot = _on_chain(1, CHAIN - 2)
        once = int((spikes.sum(axis=0) == 1).sum())
        ours = f"{once} of {CHAIN} spike exactly once, {'then' if rests else 'with no'} rest"
        return Finding(Verdict.of(once == CHAIN and rests), ours, plot)


class ForksBlockInwardWaves(AutomatonClaim):
    """A wave passes a fork on its way out, but not on its way in.

    A Y has three chains of 30 compartments, and its stem is 1.5 times as thick as its arms.
    """

    name = "forks-block-inward-waves"
    criterion = "from the root both tips spike, and from one tip the root does not"

    def measure(self, bench: Bench) -> Finding:
        outward, inward = _on_fork((0, ROOT)), _on_fork((0, TIP))
        tips, root = int(outward[[TIP + 1, OTHER_TIP + 1]].sum()), int(inward[0])
        shown = {"from the root": outward.tolist(), "from a tip": inward.tolist()}
        return Finding(
            Verdict.of(tips == 2 and root == 0),
            f"{tips} spikes reach the tips, and {root} the root",
            Plot("spikes", shown, "compartment: stem, arm, other arm", range(3 * ARM)),
        )


class WavesReinforceByPhase(AutomatonClaim):
    """Two inward waves pass a fork if they arrive together.

    Both tips of the same Y are stimulated, one after the other.
    """

    name = "waves-reinforce-by-phase"
    criterion = "the root spikes for lags of 0 to 4 steps, and not for 6 to 20"

    def measure(self, bench: Bench) -> Finding:
        spikes = [int(_on_fork((0, TIP), (lag, OTHER_TIP))[0]) for lag in range(21)]
        return Finding(
            Verdict.of(all(spikes[:5]) and not any(spikes[6:])),
            f"the root spikes for the lags {np.flatnonzero(spikes).tolist()}",
            Plot("spikes at the root", {"ours": spikes}, "lag in steps", range(21)),
        )


class StdpMakesSynapsesCompete(Claim):
    """STDP splits synapses into weak and strong ones, and holds the output rate nearly constant.

    1,000 inputs fire at 10 or 40 Hz for 1,000 s, with three seeds each. The output rate is that of
    the last 200 s. A strong synapse has over 0.8 of the greatest weight.
    """

    name = "stdp-makes-synapses-compete"
    source = "Song, Miller and Abbott 2000, as recalled"
    published = "bimodal weights, and a nearly constant output rate"
    criterion = (
        "in every run over 60% of weights lie in the outer fifths; at 40 Hz fewer are strong, "
        "and the output rate is under 1.5 times that at 10 Hz"
    )

    def measure(self, bench: Bench) -> Finding:
        from neuromod_development.neurites.stdp import compete

        figures, parts, shown = [], [], {}
        for rate_hz in (10, 40):
            runs = [compete(rate_hz, 1000, seed) for seed in range(3)]
            weights = np.array([run.weights for run in runs])
            outer, strong = (abs(weights - 0.5) > 0.3).mean(axis=1), (weights > 0.8).sum(axis=1)
            output_hz = np.array([(run.spikes_ms > 800_000).sum() / 200 for run in runs])
            figures.append((outer, strong, output_hz))
            parts.append(
                f"at {rate_hz} Hz, {outer.min():.0%} to {outer.max():.0%} in the outer fifths, "
                f"{strong.min()} to {strong.max()} strong, and an output of "
                f"{output_hz.min():.1f} to {output_hz.max():.1f} Hz"
            )
            shown[f"{rate_hz} Hz"] = (np.histogram(weights, 20, (0, 1))[0] / 3).tolist()
        (outer, strong, output_hz), (fast_outer, fast_strong, fast_output_hz) = figures
        holds = min(*outer, *fast_outer) > 0.6 and all(fast_strong < strong)
        holds = holds and all(fast_output_hz < 1.5 * output_hz)
        plot = Plot("synapses", shown, "weight", np.linspace(0.025, 0.975, 20).tolist())
        return Finding(Verdict.of(bool(holds)), "; ".join(parts), plot)
