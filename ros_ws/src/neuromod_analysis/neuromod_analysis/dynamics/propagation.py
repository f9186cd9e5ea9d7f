"""How well a signal crosses a sheet of 15 x 4 tanh neurons (Buckley 2008, §11.1.1)."""

from typing import Literal

import numpy as np
from scipy import sparse

from neuromod_analysis.dynamics.information import coupling
from neuromod_analysis.dynamics.system import Array

ROWS, COLUMNS = 15, 4
_DT, _STEPS_PER_UNIT, _NOISE = 0.05, 20, 1e-6
_SETTLING, _MOST_DELAY = 100, 50  # time units
Topology = Literal["lattice", "random", "full"]


def sheet_links(rng: np.random.Generator, topology: Topology) -> Array:
    """Return which links exist: to four neighbours, from four random nodes, or between all."""
    count = ROWS * COLUMNS
    if topology == "lattice":
        row, column = np.divmod(np.arange(count), COLUMNS)
        return abs(row[:, None] - row) + abs(column[:, None] - column) == 1
    if topology == "random":
        return (rng.random((count, count)) + np.eye(count)).argsort(1).argsort(1) < 4
    return ~np.eye(count, dtype=bool)


def square_wave(rng: np.random.Generator, length: int) -> Array:
    """Return 0 for 50 to 400 samples, then 1 for 50 to 200, and so on."""
    spans = rng.integers(50, [401, 201], (length // 100 + 1, 2)).ravel()
    return np.repeat(np.arange(len(spans)) % 2, spans)[:length].astype(float)


def transmission(w: Array, bias: Array, rng: np.random.Generator, duration: int = 1500) -> Array:
    """Drive the first node of each network, and return its correlation with the last node.

    A little noise at every node keeps arbitrarily faint signals from correlating perfectly.
    """
    count, size, _ = w.shape
    links = sparse.block_diag([sparse.coo_array(one) for one in w], "csr")
    drive = np.column_stack([square_wave(rng, duration) for _ in w])
    y, heard = np.zeros(count * size), np.empty((duration, count))
    for time, level in enumerate(drive):
        held = np.column_stack([bias[:, 0] + level, bias[:, 1:]]).ravel()
        for noise in rng.uniform(-_NOISE, _NOISE, (_STEPS_PER_UNIT, len(y))):
            y += _DT * (np.tanh(links @ y + held) - y) + noise
        heard[time] = y[size - 1 :: size]
    pairs = zip(drive[_SETTLING:].T, heard[_SETTLING:].T, strict=True)
    return np.array([coupling(*pair, _MOST_DELAY).correlation for pair in pairs])


def sheet_transmission(
    rng: np.random.Generator,
    spread: float,
    bias_spread: float = 0,
    topology: Topology = "lattice",
    count: int = 50,
) -> Array:
    """Return the corner-to-corner `transmission` of sheets with Normal weights and biases."""
    links = np.array([sheet_links(rng, topology) for _ in range(count)])
    w = links * rng.normal(0, spread, links.shape)
    return transmission(w, rng.normal(0, bias_spread, links.shape[:2]), rng)
