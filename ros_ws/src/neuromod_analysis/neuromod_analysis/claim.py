"""The contract of a published claim, which `neuromod reproduce` puts to the test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from neuromod_core.registry import Named


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not reproduced"
    INCONCLUSIVE = "inconclusive"  # the measurement cannot tell

    @classmethod
    def of(cls, holds: bool | np.bool, *, decisive: bool = True) -> "Verdict":
        """A criterion that fails counts against the claim only if the evidence is `decisive`."""
        if holds:
            return cls.REPRODUCED
        return cls.NOT_REPRODUCED if decisive else cls.INCONCLUSIVE


class Plot(NamedTuple):
    """The data of a claim's figure: curves over `x`, or without it a column of points per name."""

    y_label: str
    series: Mapping[str, Sequence[float]]
    x_label: str = ""
    x: Sequence[float] | None = None


class Finding(NamedTuple):
    verdict: Verdict
    ours: str  # one sentence: our figures, with 95% intervals wherever they are random
    plot: Plot


@dataclass(frozen=True)
class Bench:
    """Where a claim is measured. Studies kept in `folder` resume, and claims may share them."""

    folder: Path
    workers: int | None = None
    scheduler: str | None = None


class Claim(Named):
    """One published result. The docstring's first line states it, and the rest gives the method.

    Seeds, run counts and the criterion are fixed in the code before anything is measured.
    """

    source: ClassVar[str]  # author, year and section
    published: ClassVar[str]  # the source's own figure
    criterion: ClassVar[str]  # what counts as reproducing it
    quick: ClassVar[bool] = False  # whether it takes only seconds

    def measure(self, bench: Bench) -> Finding:
        raise NotImplementedError
