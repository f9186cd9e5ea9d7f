"""Heerebout and Phaf's probes of a forager: its body is held still beside a plant or a predator.

The stimulus is 45° to the left, as in the source. Its distance and the timings are our choice.
"""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from neuromod_analysis.dynamics.circuit import Circuit
from neuromod_analysis.dynamics.oscillation import period
from neuromod_analysis.dynamics.system import Array
from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError, suggest
from neuromod_core.lanes import as_value
from neuromod_core.virtual import Pose, nostrils, scent
from sim_world.tasks.foraging import RADIUS, SCENT_REACH

Stimulus = Literal["plant", "predator"]
DISTANCE, SETTLING_STEPS, PHASES, RESPONSE_STEPS = 40, 100, 12, 4


class Switch(NamedTuple):
    """Mean absolute changes, as shares of the top speed and of the fastest turn."""

    speed: float
    turn: float


def scents_of(controller: Controller, stimulus: Stimulus) -> dict[str, float]:
    """Return the inputs that the stimulus gives, with the mix of scents that the task had."""
    x, y = nostrils(Pose(*as_value([0, 0, 0])), RADIUS)
    place = DISTANCE / math.sqrt(2)
    left, right = scent((x - place) ** 2 + (y - place) ** 2, SCENT_REACH).numpy().tolist()
    shared = 0 if controller.experiment.get("task", {}).get("scents") == "pure" else 0.5
    a, b = (shared, 1) if stimulus == "plant" else (1, shared)
    levels = {"a_left": a * left, "a_right": a * right, "b_left": b * left, "b_right": b * right}
    return {f"scent_{name}": level for name, level in levels.items()}


def periods(controller: Controller) -> dict[str, int]:
    """Return the motors' period beside a plant and beside a predator: 1 is steady, 0 irregular."""
    stimuli: tuple[Stimulus, ...] = ("plant", "predator")
    return {stimulus: period(_settled(controller, stimulus)) for stimulus in stimuli}


def turn(controller: Controller, stimulus: Stimulus, without: str | None = None) -> float:
    """Return the mean turn towards the stimulus, -1 to 1, with the gene `without` set to zero."""
    if without is not None:
        if without not in controller.genes:
            raise InputError(f"no gene is called '{without}'; {suggest(without, controller.genes)}")
        genes = controller.genes | {without: 0 * controller.genes[without]}
        controller = replace(controller, genes=genes)
    left, right = _settled(controller, stimulus).mean(axis=0)[:2]
    return float(right - left) / 2


def switch_efficacy(controller: Controller) -> Switch:
    """Return how much the motors change just after a predator takes a plant's place."""
    circuit = Circuit.of(controller)
    plant, predator = scents_of(controller, "plant"), scents_of(controller, "predator")
    phases = [circuit.run(circuit.born(), [plant] * SETTLING_STEPS)[0]]
    while len(phases) < PHASES:
        phases.append(circuit.step(phases[-1], plant)[0])
    switched, kept = (
        circuit.run(np.vstack(phases), [x] * RESPONSE_STEPS)[1] for x in (predator, plant)
    )
    left, right = (switched - kept).T[:2]
    return Switch(float(abs(left + right).mean()) / 4, float(abs(right - left).mean()) / 2)


def _settled(controller: Controller, stimulus: Stimulus) -> Array:
    circuit, inputs = Circuit.of(controller), scents_of(controller, stimulus)
    return circuit.run(circuit.born(), [inputs] * 2 * SETTLING_STEPS)[1][SETTLING_STEPS:, 0]
