"""The contract of an encoding, and what those share whose genomes do not grow with the beams."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import Genomes, GenomeSpace
from neuromod_core.errors import InputError
from neuromod_core.interface import Sector
from neuromod_core.lanes import Role, Value, as_value, gene
from neuromod_core.model import Model
from neuromod_core.registry import Named
from neuromod_core.settings import Settings
from neuromod_development.arrays import Array

SENSOR, EXCITATORY, INHIBITORY, MOTOR = range(4)
RING_RADIUS, RING_HEIGHT, SHEET_HEIGHT = 1.5, 2.0, 0.7
_PLACES = ("place_x", "place_y")
_REMEDY = "set controller.model to ctrnn or a spatial gasnet-reduced, or set encoding=direct"


class Scheme(Named):
    """How a genome becomes a network's genes."""

    settings: Settings

    @classmethod
    def space(cls, blueprint: Blueprint) -> GenomeSpace:
        raise NotImplementedError


class Embryo(GenomeSpace):
    """Genomes that give a rule for wiring cells in space, and one set of genes per type of neuron.

    The sectors stand on a ring at their bearings, above pairs of excitatory and inhibitory neurons,
    above the motor neurons. Weights from other inputs are genes, as they are in a direct encoding.
    """

    def __init__(self, blueprint: Blueprint, **wiring_genes: tuple[int, ...]) -> None:
        model, interface = blueprint.build(), blueprint.interface
        self.direct = GenomeSpace(model)
        shapes = {name: field.shape for name, field in model.fields_of(Role.GENE).items()}
        count = shapes.get("w", (0,))[0]
        wired = [shapes.pop(name, None) for name in ("w", "w_in")]
        if wired != [(count, count), (count, len(interface.inputs))]:
            raise InputError(f"{model.name} has no full set of weights to grow; {_REMEDY}")
        if others := [name for name, shape in shapes.items() if shape != (count,)]:
            raise InputError(f"cannot grow the gene {others[0]} of this {model.name}; {_REMEDY}")
        is_sector = np.array([isinstance(item, Sector) for item in interface.inputs])
        if not is_sector.any() or interface.outputs != ("left", "right"):
            raise InputError(
                "needs distance sectors as inputs, and two wheels; set encoding=direct"
            )
        self._is_sector, self._mirrored = is_sector, blueprint.settings.mirrored
        self._typed = [name for name in shapes if name not in _PLACES]
        bearings = np.radians([i.bearing_deg for i in interface.inputs if isinstance(i, Sector)])
        self.sensors = _on_ring(bearings, RING_RADIUS, RING_HEIGHT)
        self.types, self.somas = _neurons(count)
        unwired, _ = model.inputs_except(*np.array(interface.input_names)[is_sector])
        axes = wiring_genes | dict.fromkeys(self._typed, (3,))
        axes_of: dict[str, Any] = axes | {"w_in": (model.fields["w"].axes[0], unwired)}

        class Germ(Model):
            def declare(self) -> None:
                for name, own in axes_of.items():
                    setattr(self, name, gene(*own, span=(0, 1)))

        super().__init__(
            Germ(blueprint.settings.model_copy(update={"cut": ()}), interface, model.clock)
        )

    def wire(self, genome: Array) -> Array:
        """Return weights in [-1, 1], as [neuron, sensors and then neurons]."""
        raise NotImplementedError

    def develop(self, genomes: Genomes) -> Genomes:
        """Return the genomes of the direct encoding that give the same networks."""
        genomes, loci = genomes.clip(0, 1), self.direct.loci
        weights = 0.5 + 0.5 * np.clip([self.wire(genome) for genome in genomes], -1, 1)
        units: dict[str, Array] = {
            name: genomes[:, self.loci[name][self.types - 1]] for name in self._typed
        }
        units["w_in"] = np.empty((len(genomes), *loci["w_in"].shape), np.float32)
        units["w_in"][..., ~self._is_sector] = genomes[:, self.loci["w_in"]]
        units["w_in"][..., self._is_sector], units["w"] = np.split(
            weights, [len(self.sensors)], axis=2
        )
        places = 0.5 + self.somas[None, :, 1::-1] / (2 * RING_RADIUS)
        units |= {name: places[..., i] for i, name in enumerate(_PLACES) if name in loci}
        rows = slice(None, None, 1 + self._mirrored)  # twins share the left one's loci
        direct = np.empty((len(genomes), self.direct.length), np.float32)
        for name, own in units.items():
            direct[:, loci[name][rows]] = own[:, rows]
        return direct

    def express(self, genome: Value, model: Model) -> None:
        """It takes a constant: an engine that traces genomes is given `develop`ed ones instead."""
        self.direct.express(as_value(self.develop(genome.numpy()[None])[0]), model)

    def genome_in(self, origin: Mapping[str, Any]) -> Genomes | None:
        """Return the genome that a controller's notes hold, if it is one of this space."""
        loci = origin.get("genome")
        is_whole = isinstance(loci, list) and len(loci) == self.length
        if not is_whole or not all(isinstance(x, int | float) and 0 <= x <= 1 for x in loci or ()):
            return None
        return np.array(loci, np.float32)

    def stored_genome(self, origin: Mapping[str, Any]) -> Genomes:
        if (genome := self.genome_in(origin)) is None:
            raise InputError("origin.genome: missing, as after pruning; use the run's champion")
        return genome

    def genome_of(self, genes: Any) -> NDArray[np.float32]:
        raise InputError("this controller was not grown with these settings; use encoding: direct")


def _on_ring(bearings: Array, radius: Any, height: float) -> Array:
    x, y = radius * np.cos(bearings), radius * np.sin(bearings)
    return np.column_stack([x, y, np.full(len(x), height)])


def _neurons(count: int) -> tuple[Array, Array]:
    """Return each neuron's type and position. Left and right come in turn, the motors first."""
    hidden = np.arange(count - 2)
    types, places = EXCITATORY + hidden // 2 % 2, (count + 1) // 4 or 1
    bearings = (hidden // 4 + 0.5) * min(np.pi / 2, np.pi / places) * (1 - 2 * (hidden % 2))
    sheet = _on_ring(bearings, np.where(types == EXCITATORY, 1, 0.7), SHEET_HEIGHT)
    return np.r_[MOTOR, MOTOR, types], np.vstack([(0.5, 0.6, 0), (0.5, -0.6, 0), sheet])
