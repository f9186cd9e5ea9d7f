"""Network description files: the content of Joseph's NNML (1998, Appendix A), as YAML."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from neuromod_core.errors import InputError, blaming, suggest
from neuromod_core.files import LARGEST_YAML_BYTES, read_yaml, to_yaml, write_new
from neuromod_core.settings import Settings, check_version, merged, problem_at, validate
from neuromod_development.arrays import Array
from neuromod_development.features.growth import MOST_INPUTS
from neuromod_development.features.network import FeatureNetwork, Layer

VERSION = 1
Parameters = tuple[float, float, float]  # alpha, beta, and the radius of local fields
_Length = Annotated[float, Field(ge=-MOST_INPUTS, le=MOST_INPUTS)]


class _Field(Settings):
    source: str  # Layer.plane, or Layer.plane_node, in the layer before
    pattern: Literal["full", "local", "single", "multiple"] = "single"
    weights: Literal["boolean", "continuous"] = "boolean"
    initial: Literal["positive", "normal", "uniform"] = "positive"


class _Offset(Settings):
    ratio: _Length = 1  # node (x, y) sits above the input at origin + ratio (x, y)
    origin: tuple[_Length, _Length] = (0, 0)


class _Node(Settings):
    at: int = Field(ge=0)  # in its plane, row by row
    parameters: Parameters | None = None
    weights: dict[int, float] | None = None  # by node of the layer before, in place of the fields


class _Plane(Settings):
    size: tuple[PositiveInt, PositiveInt]  # columns, rows
    offset: _Offset = _Offset()
    parameters: Parameters = (0, 1, 1)
    fields: list[_Field] = Field([], max_length=16)
    nodes: list[_Node] | None = None  # null for one at every place

    @model_validator(mode="after")
    def _holds_its_nodes(self) -> Self:
        places = [node.at for node in self.nodes or ()]
        if len({*places}) < len(places) or max(places, default=0) >= math.prod(self.size):
            raise problem_at("nodes", "give each a place of its own within the size")
        return self


class _Layer(Settings):
    name: str
    input: bool = False
    defaults: dict[str, Any] = Field({})  # for all of its planes
    planes: list[dict[str, Any]] = Field(min_length=1, max_length=64)


class _Description(Settings):
    version: Literal[1] = 1
    layers: list[_Layer] = Field(min_length=2, max_length=8)


def save_network(network: FeatureNetwork, path: str | Path) -> None:
    """Write every node with its weights, to a new file."""
    size = list(network.shape[::-1])
    layers: list[Any] = [{"name": "Input", "input": True, "planes": [{"size": size}]}]
    for number, layer in enumerate(network.layers, 1):
        nodes = [
            {
                "at": int(place),
                "parameters": [float(alpha), float(beta), 0],
                "weights": {int(j): float(weights[j]) for j in np.flatnonzero(weights)},
            }
            for place, weights, alpha, beta in zip(*layer, strict=True)
        ]
        layers.append({"name": f"Layer{number}", "planes": [{"size": [*size], "nodes": nodes}]})
    text = to_yaml({"version": VERSION, "layers": layers})
    if len(text) > LARGEST_YAML_BYTES:
        raise InputError(f"{path}: would be too large to read back; grow a smaller network")
    write_new(Path(path), text)


def load_network(path: str | Path, seed: int = 0) -> FeatureNetwork:
    """Read a description. `seed` draws the weights of its receptive fields."""
    data, rng = read_yaml(Path(path)), np.random.default_rng(seed)
    check_version(data, VERSION, path)
    first, *others = described = validate(_Description, data, path).layers
    planes = [
        [validate(_Plane, merged(own.defaults, p), path, own.name) for p in own.planes]
        for own in described
    ]
    with blaming(path):
        if not first.input or len(first.planes) > 1 or any(own.input for own in others):
            raise InputError("layers: the first one alone is the input, with one plane; mark it so")
        if planes[0][0].nodes is not None:
            raise InputError("nodes: the input has one at every place; leave them out")
        if any(sum(math.prod(plane.size) for plane in own) > MOST_INPUTS for own in planes):
            raise InputError(f"size: a layer has at most {MOST_INPUTS:,} places; reduce it")
        shape = planes[0][0].size[::-1]
        layers = [
            _built(own, _Sources(before.name, theirs), shape, rng)
            for before, theirs, own in zip(described, planes, planes[1:], strict=False)
        ]
    return FeatureNetwork(shape, tuple(layers))


def _nodes(plane: _Plane) -> list[tuple[_Node, complex]]:
    """Return the plane's nodes, each with its position above the input as x + iy."""
    (columns, rows), (ratio, origin) = plane.size, (plane.offset.ratio, plane.offset.origin)
    nodes = [_Node(at=at) for at in range(columns * rows)] if plane.nodes is None else plane.nodes
    return [(n, complex(*origin) + ratio * complex(n.at % columns, n.at // columns)) for n in nodes]


class _Sources:
    """The nodes of the layer before, and the names by which fields refer to them."""

    def __init__(self, name: str, planes: list[_Plane]) -> None:
        found = [(f"{name}.{p}", *node) for p, own in enumerate(planes) for node in _nodes(own)]
        self.positions = np.array([position for _, _, position in found])
        self._planes = np.array([plane for plane, _, _ in found], str)
        self._names = np.array([f"{plane}_{node.at}" for plane, node, _ in found], str)

    def reached(self, field: _Field, position: complex, radius: float) -> Array:
        named = np.flatnonzero((self._planes == field.source) | (self._names == field.source))
        if not len(named):
            raise InputError(f"source: no {field.source}; {suggest(field.source, {*self._planes})}")
        apart = np.abs(self.positions[named] - position)
        if field.pattern == "single":
            return named[[apart.argmin()]]
        return named[apart <= radius] if field.pattern == "local" else named


def _built(
    planes: list[_Plane], sources: _Sources, shape: tuple[int, int], rng: np.random.Generator
) -> Layer:
    nodes = [(plane, *node) for plane in planes for node in _nodes(plane)]
    places, parameters = np.zeros(len(nodes), int), np.zeros((len(nodes), 3))
    weights = np.zeros((len(nodes), len(sources.positions)))
    for i, (plane, node, position) in enumerate(nodes):
        above = round(position.imag), round(position.real)
        places[i] = np.ravel_multi_index(above, shape, mode="clip")
        parameters[i] = node.parameters or plane.parameters
        for source, weight in (node.weights or {}).items():
            if not 0 <= source < weights.shape[1]:
                raise InputError(f"weights: the layer before has no node {source}; remove it")
            weights[i, source] = weight
        for field in plane.fields if node.weights is None else ():
            reached = sources.reached(field, position, parameters[i, 2])
            low = 0 if field.initial == "positive" else -1
            count = len(reached)
            drawn = (
                rng.normal(size=count) if field.initial == "normal" else rng.uniform(low, 1, count)
            )
            weights[i, reached] = np.sign(drawn) if field.weights == "boolean" else drawn
    return Layer(places, weights, parameters[:, 0], parameters[:, 1])
