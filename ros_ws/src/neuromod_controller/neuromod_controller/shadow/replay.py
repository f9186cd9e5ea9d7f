"""Step a pilot through a bag, and keep count of what it would have done."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.bag import Bag
from neuromod_controller.pilot import Decision, Pilot
from neuromod_controller.shadow.sources import Sources

Bounds = NDArray[np.float32]  # [(least, most), input]
_BRAKING_MPS = 1e-3  # less is rounding
_SLACK = 0.02  # of an input's range: episodes that were not replayed reach a little further
_LONGEST_WAIT_S = 10  # by then every feed is stale, and nothing changes until the next message


class Stray(NamedTuple):
    """An input that left the range that it had in evolution."""

    name: str
    share: float  # of the network's steps
    in_evolution: list[float]
    in_bag: list[float]


@dataclass
class Shadow:
    """What a controller would have done. Speeds are the commands after the limits and the brake."""

    scan_topic: str = ""
    scans: int = 0
    seconds: float = 0.0
    commands: int = 0
    max_linear: float = 0.0
    max_angular: float = 0.0
    mean_linear: float = 0.0
    braked: int = 0  # commands that the brake slowed
    stopped: Counter[str] = field(default_factory=Counter)  # commands of zero, by their cause
    compared: bool = False  # whether the ranges of the inputs in evolution are known
    strays: list[Stray] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def as_data(self) -> dict[str, Any]:
        return vars(self) | {"strays": [stray._asdict() for stray in self.strays]}


def replay(
    pilot: Pilot,
    bag: Bag,
    scan_topic: str | None = None,
    known: Bounds | None = None,
    listener: Callable[[float, Decision], None] | None = None,
) -> Shadow:
    """Step once per control period of bag time. `known` are the inputs' bounds in evolution."""
    sources = Sources(bag, pilot.inputs, scan_topic)
    tally, period_s = _Tally(pilot, known), pilot.interface.period_s

    def run_until(end_s: float) -> None:
        due = math.floor(end_s / period_s) - tally.shadow.commands
        stepped = min(due, math.ceil(_LONGEST_WAIT_S / period_s))
        for step in range(1, stepped + 1):
            now_s = (tally.shadow.commands + 1) * period_s
            sources.stand_in(now_s)
            decision = pilot.step(now_s)
            tally.add(decision, 1 + (due - stepped) * (step == stepped))
            if listener:
                listener(now_s, decision)

    for recorded in sources.messages():
        run_until(recorded.time_s)
        sources.deliver(recorded)
    run_until(bag.duration_s)
    shadow = tally.finished()
    shadow.scan_topic, shadow.scans, shadow.notes = sources.scan_topic, sources.scans, sources.notes
    shadow.seconds, shadow.compared = bag.duration_s, known is not None
    return shadow


class _Tally:
    def __init__(self, pilot: Pilot, known: Bounds | None) -> None:
        self.shadow, self._pilot, count = Shadow(), pilot, len(pilot.interface.inputs)
        self._known = np.outer([-np.inf, np.inf], np.ones(count)) if known is None else known
        slack = _SLACK * (self._known[1] - self._known[0]) + 1e-6
        self._low, self._high = self._known[0] - slack, self._known[1] + slack
        self._least, self._most = np.full(count, np.inf), np.full(count, -np.inf)
        self._outside, self._steps, self._speed_sum = np.zeros(count, int), 0, 0.0

    def add(self, decision: Decision, times: int) -> None:
        shadow = self.shadow
        shadow.commands += times
        if decision.problem:
            shadow.stopped[decision.problem] += times
            return
        speed, turn = decision.command[:2].tolist()
        shadow.max_linear = max(shadow.max_linear, abs(speed))
        shadow.max_angular = max(shadow.max_angular, abs(turn))
        shadow.braked += decision.braking_mps > _BRAKING_MPS
        inputs = self._pilot.scaled_inputs
        self._least, self._most = np.minimum(self._least, inputs), np.maximum(self._most, inputs)
        self._outside += (inputs < self._low) | (inputs > self._high)
        self._steps, self._speed_sum = self._steps + 1, self._speed_sum + speed

    def finished(self) -> Shadow:
        names, steps = self._pilot.interface.input_names, max(self._steps, 1)
        seen = np.array([self._least, self._most])
        self.shadow.mean_linear = self._speed_sum / steps
        self.shadow.strays = [
            Stray(names[n], int(count) / steps, self._known[:, n].tolist(), seen[:, n].tolist())
            for n in np.argsort(-self._outside, kind="stable")
            if (count := self._outside[n])
        ]
        return self.shadow
