"""That the GasNet and CTRNN equations are the published ones, and contain each other as stated."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict

if TYPE_CHECKING:
    from neuromod_analysis.dynamics.circuit import Circuit

GENOTYPES, STEPS, NEURONS, ROUNDING = 100, 100, 4, 1e-12


def _circuit(genes: dict[str, Any], **controller: Any) -> Circuit:
    """Return a network without inputs. Genes that are not given are 1."""
    from neuromod_analysis.dynamics.circuit import Circuit
    from neuromod_core.lanes import Role
    from neuromod_evolution.experiment import parse_experiment

    experiment = parse_experiment({"task": "pattern", "controller": controller}, "claim")
    blueprint = experiment.problem().blueprint
    ones = {name: np.ones(f.shape) for name, f in blueprint.build().fields_of(Role.GENE).items()}
    return Circuit(blueprint, ones | genes)


class GasNetUpdate(Claim):
    """The reduced GasNet's update is the one that the thesis describes.

    One neuron emits gas that raises the gain of another, 0.2 away. Five steps are compared with
    figures worked out from Eqs. 8.1-8.7, as the prose reads them.
    """

    name = "gasnet-update"
    source = "Buckley 2008, §8.1"
    published = "equations, but no figures"
    criterion = "the listener's output matches to 1e-6"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        expected = [0.462117, 0.835609, 0.929034, 0.970226, 0.987661]
        genes = {
            "w": [[0, 0], [1, 0]], "bias": [1, 0], "gas_type": [2, 1], "place_x": [0.3, 0.5],
            "radius": [0.4, 0.4], "rise": [4, 4], "fall": [10, 10],
        }  # fmt: skip
        circuit = _circuit(genes, model="gasnet-reduced", neurons=2)
        states, found = circuit.born(), []
        states[:, circuit.cells["y"]] = 0.5, 0
        for _ in expected:
            states, _ = circuit.step(states)
            found.append(float(states[0, circuit.cells["y"][1]]))
        error = np.abs(np.subtract(found, expected)).max()
        plot = Plot("output", {"ours": found, "worked out": expected}, "step", range(1, 6))
        return Finding(Verdict.of(error < 1e-6), f"the largest error is {error:.1e}", plot)


def _against_nogas(genes: dict[str, Any], gain: str, cells: str, **controller: Any) -> Finding:
    """Step random NoGas networks, and the other model from each of their states."""
    rng, shape = np.random.default_rng(0), (GENOTYPES, NEURONS)
    shared = {"w": rng.uniform(-1, 1, (*shape, NEURONS)), "bias": rng.uniform(-4, 4, shape)}
    gains, y, errors = rng.uniform(-4, 4, shape), rng.uniform(-1, 1, shape), []
    nogas = _circuit(shared | {"k0": gains}, model="nogas", neurons=NEURONS)
    other = _circuit(shared | genes | {gain: gains}, neurons=NEURONS, **controller)
    states = np.zeros((GENOTYPES, other.size))
    for _ in range(STEPS):
        states[:, other.cells[cells]] = y
        (y, _), (states, _) = nogas.step(y), other.step(states)
        errors.append(float(np.abs(states[:, other.cells[cells]] - y).max()))
    plot = Plot("largest difference", {"ours": errors}, "step", range(1, STEPS + 1))
    ours = f"the largest difference in {GENOTYPES * STEPS:,} steps is {max(errors):.1e}"
    return Finding(Verdict.of(max(errors) <= ROUNDING), ours, plot)


class NoGasInGasNet(Claim):
    """NoGas is a GasNet in which no neuron emits.

    100 random genotypes take 100 single steps each, from states that both models share.
    """

    name = "nogas-in-gasnet"
    source = "Buckley 2008, §8.2.1"
    published = "stated"
    criterion = "single steps agree to 1e-12"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        return _against_nogas({"gas_type": np.ones(NEURONS)}, "k0", "y", model="gasnet-reduced")


class NoGasInCtrnn(Claim):
    """NoGas is a CTRNN whose time constants are all 1.

    100 random genotypes take 100 Euler steps of 1 each, from states that both models share.
    """

    name = "nogas-in-ctrnn"
    source = "Buckley 2008, §8.5"
    published = "stated"
    criterion = "single steps agree to 1e-12"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        return _against_nogas({"tau": np.ones(NEURONS)}, "gain", "s", model="ctrnn", form="buckley")


class BeerOscillator(Claim):
    """Beer's two-neuron circuit oscillates, with a period of 29.

    The weights are those in public ports of his simulator. Euler steps of 0.01 start from (0.1, 0).
    """

    name = "beer-oscillator"
    source = "Beer 1995"
    published = "a limit cycle, but no period"
    criterion = "a period of 29.0 ± 0.3"
    quick = True

    def measure(self, bench: Bench) -> Finding:
        dt, genes = 0.01, {"w": [[4.5, 1], [-1, 4.5]], "bias": [-2.75, -1.75]}
        circuit = _circuit(genes, model="ctrnn", neurons=2, dt=dt)
        output = (circuit.run([[0.1, 0]], [()] * 14_000)[1][:, 0, 0] + 1) / 2
        rises = np.flatnonzero((output[:-1] < 0.5) & (output[1:] >= 0.5))
        period = dt * (rises[-1] - rises[-2])
        low, high = np.quantile(output[rises[-2] :], [0, 1])
        shown = output[::50].tolist()
        plot = Plot(
            "output", {"neuron 0": shown}, "time", (50 * dt * np.arange(len(shown))).tolist()
        )
        ours = f"the period is {period:.2f}, and the output swings from {low:.3f} to {high:.3f}"
        return Finding(Verdict.of(abs(period - 29) <= 0.3), ours, plot)
