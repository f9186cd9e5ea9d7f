"""Neurites as finite-state automata (Adams et al. 2004, §V). The rules are ours.

An active compartment has an excitation u and a recovery v, whole numbers from 0 to 100. With e the
mean of u within 3 links, weighted by diameter squared, all of them step together:

    e > 20 + 0.8 v:  u += 40, v += 10;    otherwise:  u -= 20, v -= 4;    then u = 0 if v = 100

A spike is u rising to 80. One that reaches a synapse adds 100 w to u, at the synapse's target and
its neighbours. In passive neurites, u only diffuses.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from neuromod_development.neurites.growth import Tissue
from neuromod_development.neurites.stdp import PLASTIC, Stdp, depress, note_spike, potentiate
from sim_world.compiling import compiled

STEP_MS, COMPARTMENT_UNITS, SPIKE, MOST_PASSIVE = 0.2, 0.1, 80, 65_535


@dataclass(frozen=True)
class Arbor:
    """Trees of compartments. Each comes after its parent, and a soma has the parent -1."""

    parents: Array
    diameters: Array

    def __post_init__(self) -> None:
        is_ordered = (self.parents >= -1) & (self.parents < np.arange(len(self.parents)))
        if self.parents.shape != self.diameters.shape or not all(is_ordered & (self.diameters > 0)):
            raise InputError(
                "give each compartment a diameter above 0, and an earlier parent or -1"
            )

    def __len__(self) -> int:
        return len(self.parents)

    def within(self, links: int) -> Any:
        """Return a sparse matrix of which compartments are at most so many links apart."""
        children = np.flatnonzero(self.parents >= 0)
        pairs = np.ones(len(children)), (children, self.parents[children])
        up = sparse.csr_array(pairs, (len(self), len(self)))
        near = step = up + up.T + sparse.eye_array(len(self))
        for _ in range(links - 1):
            near = near @ step
        return sparse.csr_array(near > 0)

    def copies(self, count: int) -> "Arbor":
        shifted = self.parents + len(self) * np.arange(count)[:, None]
        return Arbor(
            np.where(self.parents < 0, -1, shifted).ravel(), np.tile(self.diameters, count)
        )


def chain(length: int) -> Arbor:
    return Arbor(np.arange(length) - 1, np.ones(length))


def fork(stem: int, arm: int, stem_diameter: float = 1.5) -> Arbor:
    """Return a Y: the stem from the soma outwards, then each arm from the fork outwards."""
    parents = np.arange(stem + 2 * arm) - 1
    parents[stem + arm] = stem - 1
    return Arbor(parents, np.where(np.arange(len(parents)) < stem, stem_diameter, 1.0))


def diffuse(arbor: Arbor, u: ArrayLike, steps: int, leak: float = 0) -> Array:
    """Return u [step, compartment] of passive neurites, which lose a share `leak` a step."""
    start = np.asarray(u, np.int64)
    if start.shape != (len(arbor),) or not 0 <= start.min() <= start.max() <= MOST_PASSIVE:
        raise InputError(f"u: give {len(arbor)} whole numbers from 0 to {MOST_PASSIVE:,}")
    if not 0 <= leak <= 1:
        raise InputError(f"leak: should be from 0 to 1, got {leak}")
    return _diffuse(arbor.parents, np.diff(arbor.within(1).indptr), start, steps, float(leak))


@compiled
def _diffuse(parents: Array, sizes: Array, start: Array, steps: int, leak: float) -> Array:
    """`sizes` counts each compartment's neighbours and itself."""
    u = np.empty((steps + 1, len(start)), np.int64)
    u[0] = start
    for step in range(steps):
        u[step + 1] = u[step]
        for i, parent in enumerate(parents):
            if parent >= 0:
                flow = int((u[step, i] - u[step, parent]) / max(sizes[i], sizes[parent]))
                u[step + 1, i] -= flow
                u[step + 1, parent] += flow
        for i in range(len(start)):
            u[step + 1, i] = int(u[step + 1, i] * (1 - leak))
    return u


class Activity(NamedTuple):
    """Each is [step, compartment], as it is after that step."""

    u: Array
    spikes: Array


class _Wiring(NamedTuple):
    near_starts: Array  # rows of a sparse matrix: the neighbourhoods
    near: Array
    next_starts: Array  # the same for direct neighbours
    next: Array
    sections: Array  # diameter squared
    totals: Array  # of those, over each neighbourhood
    somas: Array  # per compartment
    sources: Array  # per synapse
    targets: Array


class Automaton:
    """Active neurites, which keep their state and their weights from one `run` to the next.

    A synapse's source is a compartment, or `len(arbor) + i` for the input i from outside.
    """

    def __init__(
        self, arbor: Arbor, sources: ArrayLike = (), targets: ArrayLike = (), weights: ArrayLike = 1
    ) -> None:
        self.arbor, self.steps, count = arbor, 0, len(arbor)
        self.sources, self.targets = np.array(sources, np.intp), np.array(targets, np.intp)
        if self.sources.shape != self.targets.shape or (self.sources < 0).any():
            raise InputError("sources: give one for each target, and none below 0")
        self._check("targets", self.targets)
        self.u, self.v, self._fired = np.zeros((3, count), np.int64)
        self._synapses, self._cells = np.zeros(len(self.targets), PLASTIC), np.zeros(count, PLASTIC)
        self.weights = self._synapses["weight"]
        self.weights[:] = np.clip(weights, 0, 1)
        somas = np.where(arbor.parents < 0, np.arange(count), arbor.parents)
        while (somas != somas[somas]).any():
            somas = somas[somas]
        near, beside, sections = arbor.within(3), arbor.within(1), arbor.diameters**2.0
        rows = (own.astype(np.intp) for m in (near, beside) for own in (m.indptr, m.indices))
        self._wiring = _Wiring._make(
            [*rows, sections, near @ sections, somas, self.sources, self.targets]
        )

    def _check(self, name: str, compartments: Array) -> None:
        if ((compartments < 0) | (compartments >= len(self.arbor))).any():
            raise InputError(f"{name}: compartments run from 0 to {len(self.arbor) - 1}")

    def run(
        self, steps: int, stimuli: ArrayLike = (), inputs: Any = None, stdp: Stdp | None = None
    ) -> Activity:
        """Stimuli are (step, compartment) pairs, and act as synapses of weight 1 do.

        `inputs` [step, input] says which spikes come from outside.
        """
        pulses = np.reshape(np.array(stimuli, np.intp), (-1, 2))
        self._check("stimuli", pulses[:, 1])
        shape = steps, max(self.sources.max(initial=0) + 1 - len(self.arbor), 0)
        inputs = np.zeros(shape, bool) if inputs is None else np.ascontiguousarray(inputs, bool)
        if inputs.ndim != 2 or len(inputs) != steps or inputs.shape[1] < shape[1]:
            raise InputError(f"inputs: should have the shape {shape}, got {inputs.shape}")
        pulses, rule = pulses[pulses[:, 0].argsort()], Stdp(*map(float, stdp or Stdp(0, 0)))
        state = self.u, self.v, self._fired, self._synapses, self._cells
        activity = Activity(*_run(self._wiring, *state, pulses, inputs, self.steps, rule))
        self.steps += steps
        return activity


def automaton_of(tissue: Tissue, taper: float = 1) -> Automaton:
    """Cut grown cells into compartments, whose diameter changes by `taper` at each fork.

    The first compartments are the somas, in the order of the cells.
    """
    nodes, parents, forks = tissue.nodes, [-1] * len(tissue.cells), [0] * len(tissue.cells)
    depths, ends = np.rint(nodes["length"] / COMPARTMENT_UNITS).astype(int), nodes["cell"].copy()
    for node in np.flatnonzero(tissue.kept & (nodes["parent"] >= 0)).tolist():
        before = nodes["parent"][node]
        ends[node] = ends[before]
        for _ in range(depths[node] - depths[before]):
            parents.append(ends[node])
            forks.append(tissue.forks[node])
            ends[node] = len(parents) - 1
    synapses, arbor = tissue.synapses, Arbor(np.array(parents), float(taper) ** np.array(forks))
    return Automaton(arbor, ends[synapses["axon"]], ends[synapses["dendrite"]], synapses["weight"])


@compiled
def _excite(w: _Wiring, u: Array, target: int, amount: int) -> None:
    for i in w.next[w.next_starts[target] : w.next_starts[target + 1]]:
        u[i] = min(u[i] + amount, 100)


@compiled
def _run(
    w: _Wiring,
    u: Array,
    v: Array,
    fired: Array,
    synapses: Array,
    cells: Array,
    pulses: Array,
    inputs: Array,
    steps_before: int,
    rule: Stdp,
) -> tuple[Array, Array]:
    count, steps, pulse = len(u), len(inputs), 0
    history, spikes = np.empty((steps, count), np.uint8), np.empty((steps, count), np.bool_)
    was_high, sums = np.empty(count, np.bool_), np.empty(count)
    for step in range(steps):
        now_ms = (steps_before + step) * STEP_MS
        for i in range(count):
            was_high[i], sums[i] = u[i] >= SPIKE, 0
        while pulse < len(pulses) and pulses[pulse, 0] <= step:
            _excite(w, u, pulses[pulse, 1], 100)
            pulse += 1
        for s, source in enumerate(w.sources):
            if fired[source] if source < count else inputs[step, source - count]:
                _excite(w, u, w.targets[s], round(100 * synapses[s].weight))
                depress(synapses[s], cells[w.somas[w.targets[s]]], now_ms, rule)
        for i in range(count):
            if u[i]:  # most are at rest
                for k in range(w.near_starts[i], w.near_starts[i + 1]):
                    sums[w.near[k]] += w.sections[i] * u[i]
        now_ms += STEP_MS / 2  # after this step's arrivals, and before those of the next
        for i in range(count):
            if 5 * sums[i] > (100 + 4 * v[i]) * w.totals[i] + 1e-9:
                u[i], v[i] = min(u[i] + 40, 100), min(v[i] + 10, 100)
            else:
                u[i], v[i] = max(u[i] - 20, 0), max(v[i] - 4, 0)
            u[i] *= v[i] < 100
            fired[i] = u[i] >= SPIKE and not was_high[i]
            history[step, i], spikes[step, i] = u[i], fired[i]
            if fired[i] and w.somas[i] == i:
                note_spike(cells[i], now_ms, rule)
        for s, target in enumerate(w.targets):
            if fired[w.somas[target]]:
                potentiate(synapses[s], now_ms, rule)
    return history, spikes
