"""Modulatory networks built from maps of neurons, so that one gene serves many synapses."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from neuromod_controller.models.modulatory import GatedNetwork, GatedSettings, cubed_weights
from neuromod_core.lanes import Value, choice, concatenate, gene, where
from neuromod_core.model import joined


class MapSettings(GatedSettings):
    nodes: int = Field(3, ge=1, le=32)
    """How many nodes there are. The first is the map of outputs."""


class ModulatoryMaps(GatedNetwork):
    """The neurons of `modulatory` under the map encoding (Tonelli and Mouret 2011).

    A node is one neuron or a map of as many as there are outputs. An edge has one starting weight,
    and between two maps is one-to-one or all-to-all. Each synapse then learns by itself. The idea
    is as Lo (2012, §3.2.4) reviews it. Our choices: a fixed number of nodes; and that inputs form a
    map if they are the twins of a left and a right output, or else a run of the right length whose
    names agree up to the last underscore.
    """

    name = "modulatory-maps"
    settings: MapSettings

    def declare(self) -> None:
        nodes = self.settings.nodes
        self._declare_dynamics(joined(*[self.outputs] * nodes))
        self.groups = self._input_groups()
        senders = nodes + len(self.groups)
        self.edges = gene(nodes, senders, span=(-1, 1))
        self.one_to_one = choice(nodes, senders, options=2)
        self.is_map, self.is_modulatory = choice(nodes - 1, options=2), choice(nodes - 1, options=2)

    def _input_groups(self) -> list[list[int]]:
        """Return the positions of the sources in each map of inputs, and of each single one."""
        if self.outputs.twins:
            return [
                sorted({i, twin}) for i, twin in enumerate(self.sources.twins or ()) if i <= twin
            ]
        stems = [name.rpartition("_")[0] or name for name in self.interface.input_names]
        groups = []
        for _, members in groupby(range(len(self.sources)), [*stems, None].__getitem__):
            run = list(members)
            groups += [run] if len(run) == len(self.outputs) else [[i] for i in run]
        return groups

    def decode(self) -> None:
        nodes = self.settings.nodes
        node, place = np.divmod(np.arange(len(self.neurons)), len(self.outputs))
        inputs_are_maps = [len(group) > 1 for group in self.groups]
        is_map = concatenate([True, self.is_map > 0, inputs_are_maps])
        exists = is_map[node] | (place == 0)

        def expanded(sender: NDArray[np.intp], senders_place: NDArray[np.intp]) -> Value:
            edge = np.ix_(node, sender)
            paired = (self.one_to_one[edge] > 0) & is_map[node][:, None] & is_map[sender]
            linked = exists[:, None] & (~paired | (place[:, None] == senders_place))
            return where(linked, cubed_weights(self.edges)[edge], 0)

        sources = sorted(
            (i, nodes + g, p) for g, own in enumerate(self.groups) for p, i in enumerate(own)
        )
        _, group, place_in_group = np.array(sources).T
        modulatory = concatenate([False, self.is_modulatory > 0])[node]
        self._wire(expanded(node, place) * exists, expanded(group, place_in_group), modulatory)
