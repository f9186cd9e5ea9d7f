"""The non-spatial GasNet, whose gas reaches every neuron by an evolved amount."""

from neuromod_controller.models.gasnet import GasNet
from neuromod_controller.models.nogas_classic import ClassicNoGas
from neuromod_core.lanes import Value, gene
from neuromod_core.model import Portrait


class NonSpatialGasNet(GasNet):
    """A GasNet in which distance plays no part in diffusion (Vargas, Di Paolo and Husbands 2007).

        C_i = sum over j != i of coupling_ij S_j,    coupling in [0, 1]

    The mechanism is as Lo (2012, §3.2.1) reviews it. Our choice: the wiring still grows from arcs,
    so that the coupling is the only difference from `gasnet`.
    """

    name = "gasnet-nonspatial"

    def _declare_cloud(self) -> None:
        self.coupling = gene(self.neurons, self.neurons, span=(0, 1))

    def _cloud(self) -> Value:
        return self.coupling

    def portrait(self) -> Portrait:
        return ClassicNoGas.portrait(self)._replace(gas=self._by_gas(self.gas))
