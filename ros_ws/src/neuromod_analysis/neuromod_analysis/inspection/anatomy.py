"""Name the parts of any model, by following its portrait back to the fields that it is made of."""

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from neuromod_analysis.dynamics.circuit import cells_by_name
from neuromod_analysis.dynamics.system import Array
from neuromod_controller.controller import Controller
from neuromod_core.agent import load_genes, start
from neuromod_core.lanes import Role, Value, trace
from neuromod_core.lanes.operations import REDUCTIONS
from neuromod_core.lanes.plain import Plain
from neuromod_core.lanes.value import in_order

_LONGEST_LISTED = 64  # a longer vector of state is one site, as a matrix is


class Site(NamedTuple):
    """A piece of a model's state."""

    label: str
    cells: Array  # in a row of the whole state
    neuron: int | None = None


class Link(NamedTuple):
    label: str
    elements: dict[str, int]  # per field that makes up the weight, where in it
    weight: float
    source: int  # among the neurons, and then the inputs
    target: int


class Anatomy:
    def __init__(self, controller: Controller) -> None:
        self.model = model = controller.model()
        self._fields = model.fields_of(Role.STATE)
        self.cells = cells_by_name(self._fields)
        self._portrait, self._memory = trace(model.portrait), Plain()
        load_genes(model, controller.genes, trace(model.decode), self._memory)
        self._memory.run(trace(lambda: start(model)))
        self.born = np.concatenate([[], *(self._memory[f].ravel() for f in self._fields.values())])
        self._emitters = self.portrait(np.ones_like(self.born)).gas
        self.neurons = self._neurons()
        self.modulatory = [site for name in model.modulatory_state for site in self._sites(name)]

    def portrait(self, state: Array) -> Any:
        for name, field in self._fields.items():
            self._memory[field] = state[self.cells[name]].reshape(field.shape)
        return self._memory.result(self._portrait)

    @property
    def modulation(self) -> str | None:
        """Return what to call the model's modulation, if it has any."""
        fields = [self._fields[name] for name in self.model.modulatory_state]
        if not fields:
            return None
        if self._emitters is not None or "gas" in self.model.modulatory_state:
            return "gas"
        return "plasticity" if any(len(field.shape) > 1 for field in fields) else "modulation"

    def sites(self) -> list[Site]:
        """Return the whole state in pieces: neurons, then modulation, then whatever else."""
        named = self.neurons + self.modulatory
        taken = np.concatenate([[], *(site.cells for site in named)])
        others = (site for name in self._fields for site in self._sites(name))
        return named + [site for site in others if not np.isin(site.cells, taken).any()]

    def gases(self) -> list[Site]:
        """Return the emitters of each kind of gas together."""
        kinds = () if self._emitters is None else self._emitters
        own = [
            [s.cells for s in self.modulatory if s.neuron is not None and k[s.neuron]]
            for k in kinds
        ]
        return [Site(f"gas {n}", np.concatenate(cells)) for n, cells in enumerate(own, 1) if cells]

    def links(self, state: Array) -> list[Link]:
        """Return the links between neurons and from inputs, with their weights in this state."""
        portrait, links = self.portrait(state), []
        neurons = range(len(portrait.activity))
        matrices = [name for name, field in self.model.fields.items() if len(field.shape) > 1]
        for part, names, first in (
            ("weights", neurons, 0),
            ("input_weights", self.model.interface.input_names, len(neurons)),
        ):
            if (weights := getattr(portrait, part)) is not None:
                origins = self._origins(part, matrices)
                for to, source in np.argwhere(weights).tolist():
                    own = {n: int(o[to, source]) for n, o in origins.items() if o[to, source] >= 0}
                    label = f"link {names[source]} → {to}"
                    links.append(Link(label, own, float(weights[to, source]), first + source, to))
        return [link for link in links if link.elements]

    def _neurons(self) -> list[Site]:
        fast = [name for name in self._fields if name not in self.model.modulatory_state]
        origins, sites = self._origins("activity", fast), []
        for number in range(self._portrait.result.activity.size):
            cells = [self.cells[n][own[number]] for n, own in origins.items() if own[number] >= 0]
            if cells:
                sites.append(Site(f"neuron {number}", np.array(cells), number))
        return sites

    def _sites(self, name: str) -> list[Site]:
        field, cells = self._fields[name], self.cells[name]
        if len(field.shape) != 1 or field.size > _LONGEST_LISTED:
            is_matrix = len(field.shape) > 1 and name != "gas"
            return [Site(f"matrix {name}" if is_matrix else name, cells)]
        emitted = self._origins("gas", [name]).get(name)
        if emitted is not None and emitted.shape[-1] == field.size:
            return [Site(f"gas of neuron {n}", cells[[n]], n) for n in range(field.size)]
        return [Site(f"{name}[{n}]", cells[[n]]) for n in range(field.size)]

    def _origins(self, part: str, names: Iterable[str]) -> dict[str, Array]:
        value = self._portrait.updates.get(getattr(self._portrait.result, part))
        found = {} if value is None else {n: _origin(value, self.model.fields[n]) for n in names}
        return {name: origin for name, origin in found.items() if (origin >= 0).any()}


def _origin(value: Value, field: Value) -> Array:
    """Return, for each element of the value, the element of the field that it comes from, or -1."""
    known: dict[Value, Array] = {}
    for node in in_order([value]):
        args, nowhere = [known[arg] for arg in node.args], np.full(node.shape, -1)
        if node is field:
            known[node] = np.arange(node.size).reshape(node.shape)
        elif node.op == "pick":
            known[node] = args[0].take(node.detail)
        elif node.op == "join":
            known[node] = np.concatenate(args, axis=None)
        else:
            known[node] = nowhere if node.op in REDUCTIONS else reduce(np.maximum, args, nowhere)
    return known[value]
