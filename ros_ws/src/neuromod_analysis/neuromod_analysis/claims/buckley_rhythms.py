"""Buckley (2008), and work that he reviews, on bursting, oscillation and saturation."""

from functools import partial

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims.buckley_stability import share_text
from neuromod_analysis.dynamics.bifurcation import sweep
from neuromod_analysis.dynamics.burster import SILENCING, Neuron, burst
from neuromod_analysis.dynamics.system import System
from neuromod_evolution.intervals import mean_interval


class ThreeModulationsBurst(Claim):
    """Modulating the drive, the recovery rate or the time constant each makes a neuron burst.

    A FitzHugh-Nagumo neuron with two modulators, for 6,000 time units. The source gives no
    parameters, so the values and the Hopf points that follow from them are ours.
    """

    name = "three-modulations-burst"
    source = "Buckley 2008, Figs. 9.4-9.10"
    published = "bursts under all three"
    criterion = "Hopf points to 1e-3; 8 or more bursts each; no break in spiking without modulation"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        def system(parameter: str, value: float) -> System:
            return Neuron(**{parameter: value}).system()

        holds, texts, gaps = len(burst("gamma", Neuron().gamma).bursts()) == 1, [], {}
        for name, expected in {"gamma": 0.32444, "drive": 0.15835, "tau": 3.73643}.items():
            values = np.linspace(getattr(Neuron(), name), SILENCING[name], 30)
            points = sweep(partial(system, name), values).bifurcations
            hopf = next((one.parameter for one in points if one.kind == "hopf"), np.nan)
            starts = [spikes[0] for spikes in burst(name).bursts()]
            holds &= abs(hopf - expected) < 1e-3 and len(starts) >= 8
            texts.append(f"{name}: Hopf point {hopf:.5f}, {len(starts)} bursts")
            gaps[name] = np.diff(starts).tolist()
        return Finding(Verdict.of(holds), "; ".join(texts) + ".", Plot("burst period", gaps))


class CentreCrossingOscillates(Claim):
    """Random CTRNNs oscillate far more often with centre-crossing biases.

    500 networks of five neurons. One oscillates if an output spans over 0.05 in the last 100 of
    500 time units. The published figures are recalled, and were not checked against the paper.
    """

    name = "centre-crossing-oscillates"
    source = "Mathayomchan and Beer 2002"
    published = "26.6% against 1.2%"
    criterion = "18% to 33% against under 5%"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.dynamics.saturation import Ensemble, oscillates

        networks = Ensemble.random(np.random.default_rng(0))
        centred, ordinary = (
            oscillates(one.late_outputs()) for one in (networks.centre_crossing(), networks)
        )
        return Finding(
            Verdict.of(0.18 <= centred.mean() <= 0.33 and ordinary.mean() < 0.05),
            f"{share_text(centred)} against {share_text(ordinary)}.",
            Plot(
                "share oscillating",
                {"centre-crossing": [centred.mean()], "ordinary": [ordinary.mean()]},
            ),
        )


class PlasticityDesaturates(Claim):
    """Homeostatic plasticity pulls saturated neurons back into their sensitive range.

    500 random five-neuron CTRNNs, each with and without the rule of Williams and Noble (2007).
    """

    name = "plasticity-desaturates"
    source = "Buckley 2008, §11.1"
    published = "in words only"
    criterion = "the share of outputs outside [0.1, 0.9] falls by over 0.25"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        from neuromod_analysis.dynamics.saturation import Ensemble, saturation

        networks = Ensemble.random(np.random.default_rng(0))
        fixed, plastic = (saturation(networks.late_outputs(homeostatic=on)) for on in (False, True))
        low, high = mean_interval(fixed - plastic) or (np.nan, np.nan)
        return Finding(
            Verdict.of((fixed - plastic).mean() > 0.25),
            f"From {fixed.mean():.2f} to {plastic.mean():.2f}: down {low:.2f} to {high:.2f}.",
            Plot("share saturated", {"fixed": fixed.tolist(), "plastic": plastic.tolist()}),
        )
