"""Where the network goes when its inputs stand still, and how long it remembers its past."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from neuromod_analysis.dynamics.circuit import Circuit
from neuromod_analysis.dynamics.oscillation import TOLERANCE, Rhythm, rhythm
from neuromod_analysis.dynamics.stability import Equilibrium, equilibria
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.inspection.bank import Bank
from neuromod_analysis.inspection.survey import Effort, Survey
from neuromod_core.lanes.native import LANES

SETTLING_STEPS, WATCHED_STEPS, ECHO_STEPS = 600, 240, 400
MOST_VARIABLES = 128  # for Newton's method
_NOISY_TOLERANCE, _ALIKE = 0.05, 0.02


class Attractors(NamedTuple):
    rhythms: dict[Rhythm, float]  # the share of moments from which held inputs lead to each
    oscillators: list[int]  # the neurons that usually take part in the commonest oscillation
    moves_outputs: float  # the share of cases in which that one reaches the outputs
    example: Array  # [step, neuron]: of that oscillation, or else of the commonest rhythm
    inputs: Array  # under which the equilibria were sought
    is_chosen: bool  # whether the user set any of them; the others have their medians
    equilibria: list[Equilibrium]  # of the fast state, with modulation frozen at its median
    nearest: list[float]  # the share of its time that the network spends nearest to each
    obstacle: str | None  # why none were sought
    echo: int | None  # steps until two pasts give the same outputs; None if over ECHO_STEPS


def find_attractors(
    bank: Bank, circuit: Circuit, survey: Survey, effort: Effort, hold: Mapping[str, float]
) -> Attractors:
    """`hold` names inputs to set, in place of their medians, for the search for equilibria."""
    rng, lived = np.random.default_rng(0), survey.lived
    inputs = circuit.inputs(hold, np.median(lived.inputs, axis=0))
    affordable = effort.work / ((SETTLING_STEPS + WATCHED_STEPS) * bank.work_per_round)
    moments = rng.integers(
        len(lived.state), size=(int(np.clip(affordable, 1, effort.groups)), LANES)
    )
    held = [_held(bank, lived.state[own], lived.inputs[own]) for own in moments]
    activity, outputs = (np.concatenate(part) for part in zip(*held, strict=True))
    tolerance = _NOISY_TOLERANCE if circuit.is_noisy else TOLERANCE
    found = [rhythm(np.hstack(pair), tolerance) for pair in zip(activity, outputs, strict=True)]
    counts = Counter(found).most_common()
    shown = next((one for one, _ in counts if one.period), counts[0][0])
    alike = np.array([one == shown for one in found])
    swings = np.ptp(activity[alike], axis=1) > 2 * tolerance
    felt = (np.ptp(outputs[alike], axis=1) > 2 * tolerance).any(1)
    return Attractors(
        {one: count / len(found) for one, count in counts},
        np.flatnonzero(swings.mean(0) >= swings.mean(0).max(initial=1e-9) / 2).tolist()
        if shown.period
        else [],
        float(felt.mean()) if shown.period else 0,
        activity[alike.argmax()],
        inputs,
        bool(hold),
        *_equilibria(circuit, survey, inputs, effort.starts),
        _echo(bank, survey, lived.state[moments[0]], tolerance),
    )


def _held(bank: Bank, states: Array, inputs: Array) -> tuple[Array, Array]:
    """Return the activity and the outputs, [lane, step, element], once they have settled."""
    bank.state = states
    bank.think(inputs, SETTLING_STEPS)
    looks = []
    for _ in range(WATCHED_STEPS):
        bank.think(inputs)
        looks.append(bank.look()[1:3])
    outputs, activity = (np.nan_to_num(np.stack(part, 1)) for part in zip(*looks, strict=True))
    return activity, outputs


def _equilibria(
    circuit: Circuit, survey: Survey, inputs: Array, most_starts: int
) -> tuple[list[Equilibrium], list[float], str | None]:
    states, fast = survey.lived.state.astype(float), circuit.cells_of(circuit.fast)
    if circuit.obstacle or len(fast) > MOST_VARIABLES:
        return [], [], circuit.obstacle or f"it has over {MOST_VARIABLES} variables"
    rng, visited = np.random.default_rng(0), states[:, fast]
    count = max(int(most_starts / 2 * min(1, (12 / len(fast)) ** 3)), 1)
    scattered = rng.uniform(visited.min(0), visited.max(0), (count, len(fast)))
    starts = np.vstack([visited.mean(0), rng.choice(visited, count), scattered])
    found = equilibria(circuit.system(inputs, np.median(states, axis=0)), starts)
    if not found:
        return [], [], None
    nearest = np.argmin([np.linalg.norm(visited - one.state, axis=1) for one in found], axis=0)
    return found, (np.bincount(nearest, minlength=len(found)) / len(nearest)).tolist(), None


def _echo(bank: Bank, survey: Survey, states: Array, tolerance: float) -> int | None:
    """Give lanes with different pasts the same inputs, and count the steps until they agree."""
    bank.begin(np.repeat(survey.seeds[:1], LANES))  # so that their noise is the same too
    bank.state = states
    episode, outputs = survey.seen.inputs[survey.running[:, 0], 0], []
    stride = np.diff(survey.steps).max(initial=1)
    for step in range(int(1.1 * ECHO_STEPS)):  # a difference may pass through zero
        bank.think(episode[step // stride % len(episode)])
        outputs.append(bank.look().outputs)
    apart = np.ptp(np.nan_to_num(outputs), axis=1).max(1) > max(tolerance, _ALIKE)
    steps = int(np.flatnonzero(apart).max(initial=-1)) + 1
    return steps if steps <= ECHO_STEPS else None
