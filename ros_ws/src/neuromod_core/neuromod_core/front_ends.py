"""Inputs that are worked out from raw sectors and pixels."""

from collections.abc import Sequence

import numpy as np

from neuromod_core.errors import InputError
from neuromod_core.interface import Edges, Rule, Sector
from neuromod_core.lanes import Value, as_value, concatenate, where


def rule_holds(rule: Rule, sectors: Sequence[Sector], gaps_m: Value | None) -> Value:
    known, (names, signs, limits_m) = [own.name for own in sectors], zip(*rule.terms, strict=True)
    if gaps_m is None or not {*names} <= {*known}:
        raise InputError(f"inputs: {rule.name} reads a sector that is not there; grow it again")
    is_near = gaps_m[[known.index(name) for name in names]] < np.array(limits_m)
    holds = is_near ^ (np.array(signs) == ">")
    return where(holds.all() if rule.needs == "all" else holds.any(), 1, 0)


def edge_strength(pool: Edges, pixels: Value) -> Value:
    if not pool.cells:
        return as_value(0.0)
    if not all(
        own and 0 <= min(own) <= max(own) < len(pixels) for cell in pool.cells for own in cell
    ):
        raise InputError(f"inputs: {pool.name} reads a pixel that is not there; grow it again")
    centres, surrounds = (_means(pixels, half) for half in zip(*pool.cells, strict=True))
    return abs(centres - surrounds).mean() * pool.gain


def _means(pixels: Value, groups: Sequence[Sequence[int]]) -> Value:
    counts = np.array([len(group) for group in groups])
    padded = np.array([[*group, *[-1] * (counts.max() - len(group))] for group in groups])
    return concatenate([pixels, 0])[padded].sum() * (1 / counts)
