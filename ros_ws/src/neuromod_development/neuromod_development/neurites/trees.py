"""One dendritic tree, grown so that its cell fires a given train (Adams et al. 2004, §IV.B)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from neuromod_core.errors import InputError
from neuromod_development.arrays import Array
from neuromod_development.neurites.growth import Cells, Tissue, grow
from neuromod_development.neurites.membrane import Branch, area_um2, soma_voltage_mv, spike_times_ms
from neuromod_development.neurites.rules import Gene, Rules, genes_until

UNIT_UM, RALL, THINNEST_UM, LARGEST_UM2, MOST_TIPS = 100, 2 ** (-2 / 3), 0.5, 60_000, 64
TREE_GENES = {name: gene for name, gene in genes_until(2).items() if name != "fan"} | {
    "stems": Gene(1, 8, 3, 1),
    "stem_um": Gene(1, 4.1, 5, 1),
}
BUSHY = Rules(speed=0.16, stop=20, first=5, gap=5, levels=3, angle=30, repel=0.1)


class Train(NamedTuple):
    current_na: float
    times_ms: tuple[float, ...]

    def error(self, times_ms: Sequence[float]) -> float:
        """Return the sum of the errors in count, onset and intervals; infinity if it has none."""
        if len(times_ms) < 2:
            return np.inf
        wanted, shared = self.times_ms, min(len(times_ms), len(self.times_ms))
        spacing = abs(np.log(np.diff(times_ms[:shared]) / np.diff(wanted[:shared]))).mean()
        onset = abs(times_ms[0] - wanted[0]) / 100
        return float(abs(len(times_ms) / len(wanted) - 1) + onset + spacing)


# No paper prints these. They were computed from two cells of Mainen and Sejnowski (ModelDB 2488).
TARGETS = {
    "stellate": Train(0.07, (39.4, 110.6, 273.0, 431.5, 588.3, 744.5, 900.6)),
    "pyramidal": Train(0.1, (37.6, 43.8, 53.2, 265.6, 272.4, 489.9, 496.7, 709.9, 716.7)),
}


@dataclass(frozen=True)
class Tree:
    tissue: Tissue
    diameters_um: Array  # per node, of the piece that leads to it

    @cached_property
    def stems(self) -> tuple[Branch, ...]:
        """The dendrites, as the membrane model takes them."""
        nodes = self.tissue.nodes
        parents, lengths_um = nodes["parent"].tolist(), (nodes["length"] * UNIT_UM).tolist()
        children: list[list[int]] = [[] for _ in range(len(nodes) + 1)]  # the last is the soma's
        for node, parent in enumerate(parents):
            children[parent].append(node)

        def branches(start: int, start_um: float) -> tuple[Branch, ...]:
            found: list[Branch] = []
            for end in children[start]:
                while len(children[end]) == 1:
                    end = children[end][0]
                own, beyond = round(lengths_um[end] - start_um, 6), branches(end, lengths_um[end])
                found += [Branch(own, float(self.diameters_um[end]), beyond)] if own else beyond
            return tuple(found)

        return branches(-1, 0)

    def spikes_ms(self, current_na: float) -> tuple[float, ...]:
        return spikes_ms(self.stems, current_na)

    def fitness(self, target: Train) -> float:
        if area_um2(self.stems) > LARGEST_UM2:
            return 0
        return 1 / (1 + target.error(self.spikes_ms(target.current_na)))


@lru_cache(maxsize=4096)  # many genes only bend a tree, which does not change its firing
def spikes_ms(stems: tuple[Branch, ...], current_na: float) -> tuple[float, ...]:
    return tuple(spike_times_ms(soma_voltage_mv(stems, current_na)).round(3).tolist())


def grow_tree(rules: Rules = BUSHY, stems: int = 4, stem_um: float = 3) -> Tree:
    """Start the stems evenly over a sphere. They get thinner at each fork, by Rall's rule."""
    if not 1 <= stems <= MOST_TIPS:
        raise InputError(f"stems: should be from 1 to {MOST_TIPS}, got {stems}")
    z, turn = 1 - (2 * np.arange(stems) + 1) / stems, np.arange(stems) * np.pi * (3 - 5**0.5)
    headings = np.column_stack([*np.sqrt(1 - z**2) * [np.cos(turn), np.sin(turn)], z])
    tissue = grow([Cells("neuron", (0, 0, 0), rules, dendrites=headings)], most_tips=MOST_TIPS)
    return Tree(tissue, np.maximum(stem_um * RALL**tissue.forks, THINNEST_UM))


def tree_of(genes: Mapping[str, float]) -> Tree:
    """Grow the tree that values of `TREE_GENES` describe."""
    rules = Rules(**{name: genes[name] for name in Rules._fields if name in genes})
    return grow_tree(rules, int(genes["stems"]), genes["stem_um"])


def binary_tree(length_um: float, diameter_um: float = 3, forks: int = 3) -> Branch:
    """Return a stem whose branches all have this length."""
    thinner = max(diameter_um * RALL, THINNEST_UM)
    children = (binary_tree(length_um, thinner, forks - 1),) * 2 if forks else ()
    return Branch(length_um, diameter_um, children)
