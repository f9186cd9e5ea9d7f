"""Encodings: how a flat row of numbers becomes the named genes of a model."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes import Field, Role, Value, as_value, clip, exp, floor, minimum, trace
from neuromod_core.lanes.parts import write
from neuromod_core.lanes.plain import Plain
from neuromod_core.model import MOST_NEURONS, Model

Genomes = NDArray[np.float32]  # [genome, locus]
Genes = dict[str, NDArray[np.float32]]


class Encoding(Protocol):
    """What an engine needs in order to run rows of numbers as controllers."""

    length: int

    def sizes(self, genomes: Genomes) -> NDArray[np.intp]:
        """Return the size of each genome's growing axis, or zeros if the model has none."""

    def express(self, genome: Value, model: Model) -> None:
        """Within a trace, set the model's genes. Its growing axis may be longer than needed."""


def genes_of(encoding: Encoding, genome: NDArray[np.float32], model: Model) -> Genes:
    """Return the named genes of one genome, exactly as the engines see them."""
    fields = model.fields_of(Role.GENE)
    program = trace(lambda: encoding.express(as_value(genome), model))
    memory = Plain()
    memory.run(program)
    return {name: memory[field] for name, field in fields.items()}


class Literal:
    """Rows that hold the genes themselves, field after field: saved controllers and lesions."""

    def __init__(self, model: Model) -> None:
        self._fields = model.fields_of(Role.GENE)
        self._size = len(model.present) if model.growth else 0
        self.length = sum(field.size for field in self._fields.values())

    def row(self, genes: Mapping[str, Any]) -> NDArray[np.float32]:
        parts = [np.ravel(genes[name]) for name in self._fields]
        return np.concatenate([np.zeros(0), *parts]).astype(np.float32)

    def sizes(self, genomes: Genomes) -> NDArray[np.intp]:
        return np.full(len(genomes), self._size)

    def express(self, genome: Value, model: Model) -> None:
        start = 0
        for name, field in model.fields_of(Role.GENE).items():
            own = self._fields[name]
            numbers = genome[start : start + own.size].reshape(*own.shape)
            start += own.size
            kept = (
                np.minimum(np.arange(a), b - 1) for a, b in zip(field.shape, own.shape, strict=True)
            )
            numbers = numbers[np.ix_(*kept)]
            is_presence = model.growth and name == "present"
            write(field, numbers * (np.arange(field.size) < own.size) if is_presence else numbers)


class GenomeSpace:
    """The space that searches work in: every locus lies in [0, 1].

    Mirror twins share a locus. If the model grows, every genome has loci for the largest network,
    of which the first so many neurons count; the last locus says how many.
    """

    def __init__(self, largest: Model) -> None:
        self.growth = largest.growth
        self._fields = largest.fields_of(Role.GENE)
        if self.growth:
            del self._fields["present"]
        self.loci: dict[str, NDArray[np.intp]] = {}  # per gene, where each element is in the genome
        self.free = 0  # how many loci hold genes
        for name, field in self._fields.items():
            own = _tied(field) if largest.settings.mirrored else np.arange(field.size)
            self.loci[name] = self.free + own.reshape(field.shape)
            self.free += int(own.max(initial=-1)) + 1
        self.length = self.free + bool(self.growth)
        self.discrete = np.zeros(self.length, bool)  # loci whose neighbouring values are unrelated
        self._neuron = np.full(self.length, MOST_NEURONS)  # the last one that a locus belongs to
        for name, field in self._fields.items():
            self.discrete[self.loci[name]] = field.options > 0
            along = [i * a.grows for i, a in zip(np.indices(field.shape), field.axes, strict=True)]
            self._neuron[self.loci[name]] = np.max(along, axis=0) if along else 0
        self._moves: dict[tuple[int, int, bool], NDArray[np.intp]] = {}
        self._initialise = trace(largest.initialise)

    def random(self, rng: np.random.Generator, count: int) -> Genomes:
        """Return uniform genomes, as adjusted by the model's `initialise`."""
        genomes = rng.random((count, self.length), np.float32)
        if self.growth:
            genomes[:, -1] = self.growth.start / self.growth.most
        if self._initialise.updates:
            self._adjust(genomes)
        return genomes

    def _adjust(self, genomes: Genomes) -> None:
        program, memory = self._initialise, Plain()
        for genome in genomes:
            for field in program.reads:
                if field.name in self.loci:
                    memory[field] = _scaled(as_value(genome[self.loci[field.name]]), field).numpy()
                elif self.growth and field.name == "present":
                    memory[field] = np.arange(field.size) < self.growth.start
            memory.run(program)
            for field in program.updates:
                genome[self.loci[field.name]] = np.clip(_unscaled(memory[field], field), 0, 1)

    def sizes(self, genomes: Genomes) -> NDArray[np.intp]:
        if not self.growth:
            return np.zeros(len(genomes), np.intp)
        return self._size(as_value(genomes[:, -1])).numpy().astype(np.intp)

    def in_use(self, genomes: Genomes) -> NDArray[np.bool_]:
        """Return which loci hold a gene that is expressed in at least one of the genomes."""
        return self._neuron < self.sizes(genomes).max(initial=1)

    def _size(self, locus: Value) -> Value:
        assert self.growth
        _, least, most, unit = self.growth
        return clip(floor(locus * (most // unit) + 0.5) * unit, least, most)

    def express(self, genome: Value, model: Model) -> None:
        for name, loci in self.loci.items():
            field = model.fields[name]
            write(field, _scaled(clip(genome[loci[tuple(map(slice, field.shape))]], 0, 1), field))
        if self.growth:
            model.present = np.arange(len(model.present)) < self._size(genome[-1])

    def genome_of(self, genes: Mapping[str, NDArray[Any]]) -> NDArray[np.float32]:
        """Return a genome that expresses these genes, to within rounding."""
        genome = np.full(self.length, 0.5, np.float32)
        for name, field in self._fields.items():
            genome[self.loci[name][tuple(map(slice, genes[name].shape))]] = _unscaled(
                genes[name], field
            )
        if self.growth:
            genome[-1] = len(genes["present"]) / self.growth.most
        return genome

    def add_neuron(
        self,
        genome: NDArray[np.float32],
        size: int,
        rng: np.random.Generator,
        *,
        copy: bool = False,
    ) -> None:
        """Append a random neuron (with its twin), or a copy of a random one, if there is room."""
        assert self.growth
        unit = self.growth.unit
        if size < self.growth.most:
            sources = self._moved(size, int(rng.integers(size // unit)) * unit, False)
            new = np.flatnonzero(sources != np.arange(self.length))
            genome[new] = genome[sources[new]] if copy else rng.random(len(new))
            genome[-1] = (size + unit) / self.growth.most

    def delete_neuron(
        self, genome: NDArray[np.float32], size: int, rng: np.random.Generator
    ) -> None:
        """Remove a random neuron (with its twin) that is no output, if there is one."""
        assert self.growth
        _, least, most, unit = self.growth
        if size > least:
            gone = int(rng.integers(least // unit, size // unit)) * unit
            genome[:] = genome[self._moved(gone, size - unit, True)]
            genome[-1] = (size - unit) / most

    def _moved(self, *move: Any) -> NDArray[np.intp]:
        if move not in self._moves:
            self._moves[move] = self._moved_loci(*move)
        return self._moves[move]

    def _moved_loci(self, target: int, source: int, swap: bool) -> NDArray[np.intp]:
        """Return where each locus comes from when one neuron takes the genes of another."""
        assert self.growth
        order, unit = np.arange(self.growth.most), np.arange(self.growth.unit)
        order[target + unit] = source + unit
        if swap:
            order[source + unit] = target + unit
        sources = np.arange(self.length)
        for name, field in self._fields.items():
            picks = (order if axis.grows else np.arange(axis.size) for axis in field.axes)
            sources[self.loci[name]] = self.loci[name][np.ix_(*picks)]
        return sources


def _tied(field: Field) -> NDArray[np.intp]:
    """Number the elements of a gene so that each has the same number as its mirror image."""
    positions = np.arange(field.size).reshape(field.shape)
    images = positions[np.ix_(*(axis.twins or range(axis.size) for axis in field.axes))]
    return np.unique(np.minimum(positions, images).ravel(), return_inverse=True)[1]


def _scaled(unit: Value, field: Field) -> Value:
    low, high = field.span
    if field.options:
        return minimum(floor(unit * field.options), high)
    if field.log:
        return clip(low * exp(unit * float(np.log(high / low))), low, high)
    return low + unit * (high - low)


def _unscaled(genes: NDArray[Any], field: Field) -> Any:
    low, high = field.span
    if field.options:
        return (genes + 0.5) / field.options
    if field.log:
        genes, low, high = np.log(genes), np.log(low), np.log(high)
    return (genes - low) / (high - low or 1)
