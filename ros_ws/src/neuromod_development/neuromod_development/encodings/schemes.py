"""Three ways from a genome to a network. The two indirect ones have genomes of equal length."""

from typing import TYPE_CHECKING

import numpy as np

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import GenomeSpace
from neuromod_core.settings import Settings
from neuromod_development.arrays import Array
from neuromod_development.encoding import EXCITATORY, INHIBITORY, MOTOR, SENSOR, Embryo, Scheme
from neuromod_development.neurites.rules import GENES, Rules, genes_until, values_of

if TYPE_CHECKING:
    from neuromod_development.neurites.growth import Tissue

_GENES = genes_until(2) | {"leak": GENES["leak"]}
_TYPES = {EXCITATORY: "excitatory", INHIBITORY: "inhibitory", MOTOR: "motor"}
_SENSOR_RULES, _MOST_TIPS, _BUMPS = Rules(speed=0.3, stop=2), 8, np.linspace(0, 3, 5)


class Direct(Scheme):
    """Every weight is a gene."""

    name = "direct"
    settings: Settings

    @classmethod
    def space(cls, blueprint: Blueprint) -> GenomeSpace:
        return blueprint.space()


class Growth(Scheme):
    """Genes are rules by which neurites grow, so the genome is the same for any lidar."""

    name = "growth"
    settings: Settings

    @classmethod
    def space(cls, blueprint: Blueprint) -> "GrowingEmbryo":
        return GrowingEmbryo(blueprint, rules=(3, len(_GENES)), strength=(3, 3))


class Kernel(Scheme):
    """A weight is an evolved function of distance: the control for growth."""

    name = "kernel"
    settings: Settings

    @classmethod
    def space(cls, blueprint: Blueprint) -> "KernelEmbryo":
        return KernelEmbryo(blueprint, bumps=(3, 3, len(_BUMPS)))


class GrowingEmbryo(Embryo):
    """A synapse weighs exp(-leak length) times the strength of its pair of types."""

    def tissue(self, genome: Array) -> "Tissue":
        from neuromod_development.neurites.growth import DOWN, UP, Cells, grow

        types = [Cells("sensor", self.sensors, _SENSOR_RULES, axons=[DOWN])]
        rows = values_of(_GENES, genome[self.loci["rules"]]).tolist()
        for (kind, name), row in zip(_TYPES.items(), rows, strict=True):
            rules, axons = Rules(**dict(zip(_GENES, row, strict=True))), [DOWN] * (kind != MOTOR)
            types.append(Cells(name, self.somas[self.types == kind], rules, axons, [UP]))
        return grow(types, most_tips=_MOST_TIPS)

    def wire(self, genome: Array) -> Array:
        tissue, count = self.tissue(genome), len(self.sensors)
        number = np.r_[np.arange(count), count + np.argsort(self.types, kind="stable")]
        sensed, excited, inhibited = genome[self.loci["strength"]]
        strength = np.array([2 * sensed - 1, excited, -inhibited])
        pre, post, kind = tissue.formed["pre"], tissue.formed["post"], tissue.cells["type"]
        weights = np.zeros((len(self.types), len(number)))
        weights[number[post] - count, number[pre]] = (
            strength[kind[pre], kind[post] - 1] * tissue.formed["weight"]
        )
        return weights


class KernelEmbryo(Embryo):
    """A weight is a sum of Gaussian bumps over distance. More sensors each weigh less."""

    def wire(self, genome: Array) -> Array:
        kind = np.r_[np.full(len(self.sensors), SENSOR), self.types]
        apart = np.linalg.norm(self.somas[:, None] - np.vstack([self.sensors, self.somas]), axis=2)
        heights = 2 * genome[self.loci["bumps"]][kind % MOTOR, self.types[:, None] - 1] - 1
        weights = (heights * np.exp(-(((apart[..., None] - _BUMPS) / _BUMPS[1]) ** 2))).sum(axis=2)
        return weights * np.where(kind == SENSOR, 8 / len(self.sensors), kind != MOTOR)
