"""The compartmental neuron of Mainen and Sejnowski (1996), with any dendrites.

    C dv/dt = -g_leak (v + 70) - T Σ g gates (v - E) + axial currents + injected current
    dx/dt   = T (a + b) (x_inf - x) for each gate x;    T = 2.3^1.4, for 37 °C
    dCa/dt  = max(0, -10000 I_Ca / (2 · 96485 · 0.1)) + (0.0001 - Ca) / 200

Units are mV, ms, µm, nA, nF and µS. Gates take exponential steps, and voltages backward Euler
steps, solved along the tree (Hines). Our choices: a soma of 20 x 20 µm, and rates from a table.
Equal sister subtrees always have equal voltages, so they are solved once.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import exprel

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from sim_world.compiling import compiled

DT_MS, END_MS, PULSE_MS = 0.025, 1000, (5, 905)
SOMA_UM, LONGEST_UM, SPINES_UM2_PER_UM = 20, 50, 0.83
_T, _REST_MV, _NA_MV, _K_MV, _CA_MV, _REST_CA_MM = 2.3**1.4, -70.0, 60.0, -90.0, 140.0, 1e-4
_LOWEST_MV, _ROWS_PER_MV = -150, 10  # of the table of rates
_GIVEN = "axial", "capacitance", "leak", "na", "kv", "km", "kca", "ca"
_WORKING = "v", "calcium", "kca_n", "passive", "diagonal", "drive"
_COMPARTMENT = np.dtype(
    [("parent", "u8"), *((name, "f8") for name in _GIVEN + _WORKING), ("gates", "f8", 6)]
)
_RATES = np.dtype([("steady", "f8", 6), ("share", "f8", 6)])  # the share of the way there a step


class Branch(NamedTuple):
    """An unbranched length of dendrite, and those that grow from its end."""

    length_um: float
    diameter_um: float
    children: tuple["Branch", ...] = ()

    @property
    def spininess(self) -> float:
        """The factor by which spines enlarge its membrane."""
        return 1 + SPINES_UM2_PER_UM / (math.pi * self.diameter_um)


class _Membrane(NamedTuple):
    """Capacitance is in µF/cm², and densities are in pS/µm²."""

    capacitance: float = 0.75
    leak: float = 1 / 3
    na: float = 20
    kv: float = 0
    km: float = 0
    kca: float = 0
    ca: float = 0


_DENDRITE, _TRIGGER = _Membrane(km=0.1, kca=3, ca=0.3), _Membrane(na=30_000, kv=2000)
_MYELIN, _NODE = _Membrane(capacitance=0.04), _Membrane(leak=200, na=30_000)
_CA_INFLUX = _T * _DENDRITE.ca / (2 * 96485 * 0.1)  # mM/ms, per mV, with all channels open


def area_um2(stems: Iterable[Branch]) -> float:
    """Return the membrane of the soma and the dendrites, with their spines."""

    def area(branch: Branch) -> float:
        own = math.pi * branch.length_um * branch.diameter_um * branch.spininess
        return own + sum(map(area, branch.children))

    return math.pi * SOMA_UM**2 + sum(map(area, stems))


def soma_voltage_mv(stems: Iterable[Branch], current_na: float) -> Array:
    """Inject the current from 5 to 905 ms, and return the voltage every 0.025 ms for a second."""
    if not abs(current_na) <= 10:
        raise InputError(f"current_na: should be from -10 to 10, got {current_na}")
    cell = _Cell()
    cell.add_axon()
    cell.add_dendrites(stems, 0, 1)
    compartments = np.zeros(len(cell.rows), _COMPARTMENT)
    compartments[["parent", *_GIVEN]] = cell.rows
    return _integrate(compartments, _gate_table(), float(current_na))


def spike_times_ms(voltage_mv: Array) -> Array:
    return DT_MS * (np.flatnonzero((voltage_mv[:-1] < 0) & (voltage_mv[1:] >= 0)) + 1)


class _Cell:
    """Compartments, each after its parent. The first is the soma, which has no resistance."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, ...]] = []
        self._add(0, 0, math.pi * SOMA_UM**2, _DENDRITE._replace(kv=200))

    def _add(self, parent: int, axial_us: float, area: float, membrane: _Membrane) -> int:
        capacitance, leak, *channels = (1e-6 * area * density for density in membrane)
        self.rows.append((parent, axial_us, 10 * capacitance, leak, *(_T * g for g in channels)))
        return len(self.rows) - 1

    def _add_cable(
        self, parent: int, pieces: Iterable[tuple[float, float, _Membrane]], copies: int = 1
    ) -> tuple[int, float]:
        """Return the last compartment, and the resistance from its middle to its end."""
        behind_mohm = 0.0
        for length, diameter, membrane in pieces:
            half_mohm = 1.5 * (length / 2) / (math.pi * diameter**2 / 4) / copies  # at 150 Ω cm
            area = math.pi * diameter * length * copies
            parent = self._add(parent, 1 / (behind_mohm + half_mohm), area, membrane)
            behind_mohm = half_mohm
        return parent, behind_mohm

    def add_axon(self) -> None:
        diameter = SOMA_UM / 20  # a tenth of the radius of a sphere with the soma's area
        hillock = [(2.0, diameter * (3.7 - 0.6 * i), _TRIGGER) for i in range(5)]
        internode = [*[(20.0, diameter, _MYELIN)] * 5, (1.0, 0.75 * diameter, _NODE)]
        self._add_cable(0, hillock + [(3.0, diameter, _TRIGGER)] * 5 + internode * 5)

    def add_dendrites(self, sisters: Iterable[Branch], parent: int, copies: int) -> None:
        for branch, count in Counter(sisters).items():
            if not (0 < branch.length_um <= 1e4 and 0.01 <= branch.diameter_um <= 100):
                raise InputError(
                    f"a branch of {branch.length_um} x {branch.diameter_um} µm: lengths should be "
                    "above 0 and up to 10,000, and diameters from 0.01 to 100"
                )
            parts, swelling = math.ceil(branch.length_um / LONGEST_UM), branch.spininess ** (1 / 3)
            part = branch.length_um * swelling**2 / parts, branch.diameter_um * swelling, _DENDRITE
            end, rest_mohm = self._add_cable(parent, [part] * parts, copies * count)
            if branch.children:
                fork = self._add(end, 1 / rest_mohm, 0, _DENDRITE)
                self.add_dendrites(branch.children, fork, copies * count)


@cache
def _gate_table() -> Array:
    v = np.arange(_LOWEST_MV, -_LOWEST_MV, 1 / _ROWS_PER_MV)
    s, table = v - 5, np.empty(len(v), _RATES)
    a, b = np.array(
        [
            (1.638 / exprel(-(s + 35) / 9), 1.116 / exprel((s + 35) / 9)),  # Na m
            (0.12 / exprel(-(s + 50) / 5), 0.0455 / exprel((s + 75) / 5)),  # Na h
            (0.18 / exprel(-(v - 25) / 9), 0.018 / exprel((v - 25) / 9)),  # Kv
            (0.009 / exprel(-(v + 30) / 9), 0.009 / exprel((v + 30) / 9)),  # Km
            (0.209 / exprel(-(v + 27) / 3.8), 0.94 * np.exp(-(v + 75) / 17)),  # Ca m
            (0.000457 * np.exp(-(v + 13) / 50), 0.0065 / (1 + np.exp(-(v + 15) / 28))),  # Ca h
        ]
    ).swapaxes(0, 1)
    table["steady"], table["share"] = (a / (a + b)).T, -np.expm1(-DT_MS * _T * (a + b)).T
    table["steady"][:, 1] = 1 / (1 + np.exp((s + 65) / 6.2))
    return table


@compiled
def _integrate(cell: Array, table: Array, current_na: float) -> Array:
    soma = np.full(round(END_MS / DT_MS) + 1, _REST_MV)
    for own in cell:
        own.v, own.calcium, own.kca_n = _REST_MV, _REST_CA_MM, _REST_CA_MM / (_REST_CA_MM + 2)
        for gate in range(6):
            own.gates[gate] = table[round((_REST_MV - _LOWEST_MV) * _ROWS_PER_MV)].steady[gate]
        own.passive += own.capacitance / DT_MS + own.leak + own.axial
        cell[own.parent].passive += own.axial
    for step in range(len(soma) - 1):
        for own in cell:
            place = min(max((own.v - _LOWEST_MV) * _ROWS_PER_MV, 0), len(table) - 1.001)
            row = np.uint32(place)
            _open_channels(own, table[row], table[row + np.uint32(1)], place - float(row))
        cell[0].drive += current_na * (PULSE_MS[0] < (step + 0.5) * DT_MS < PULSE_MS[1])
        for own in cell[:0:-1]:
            inverse, parent = 1 / own.diagonal, cell[own.parent]
            parent.diagonal -= own.axial**2 * inverse
            own.diagonal = own.axial * inverse  # from here on, how closely it follows its parent
            parent.drive += own.diagonal * own.drive
            own.drive *= inverse
        soma[step + 1] = cell[0].v = cell[0].drive / cell[0].diagonal
        for own in cell[1:]:
            own.v = own.drive + own.diagonal * cell[own.parent].v
    return soma


@compiled
def _open_channels(own: Any, below: Any, above: Any, between: float) -> None:
    """Move the compartment's gates on, and write its row of the equations for the voltages."""
    m, h = _moved(own, 0, below, above, between), _moved(own, 1, below, above, between)
    na, k, ca = own.na * m * m * m * h, 0.0, 0.0
    if own.kv:
        k = own.kv * _moved(own, 2, below, above, between)
    if own.ca:
        opened = _moved(own, 4, below, above, between) ** 2 * _moved(own, 5, below, above, between)
        influx = _CA_INFLUX * opened * (_CA_MV - own.v)
        own.calcium += DT_MS * (max(influx, 0) + (_REST_CA_MM - own.calcium) * (1 / 200))
        rate = DT_MS * _T * 0.01 * (own.calcium + 2)  # so small that two terms give its exp
        own.kca_n += (DT_MS * _T * 0.01 * own.calcium - rate * own.kca_n) * (1 - rate / 2)
        k += own.km * _moved(own, 3, below, above, between) + own.kca * own.kca_n
        ca = own.ca * opened
    own.diagonal = own.passive + na + k + ca
    resting = own.capacitance * (1 / DT_MS) * own.v + own.leak * _REST_MV
    own.drive = resting + na * _NA_MV + k * _K_MV + ca * _CA_MV


@compiled
def _moved(own: Any, gate: int, below: Any, above: Any, between: float) -> float:
    steady = below.steady[gate] + between * (above.steady[gate] - below.steady[gate])
    share = below.share[gate] + between * (above.share[gate] - below.share[gate])
    own.gates[gate] += share * (steady - own.gates[gate])
    return own.gates[gate]
