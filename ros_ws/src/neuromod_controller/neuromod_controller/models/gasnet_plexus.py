"""The plexus GasNet, whose gas clouds are flat and lie apart from their neurons."""

from neuromod_controller.models.gasnet import GasNet
from neuromod_core.lanes import Value, gene, hypot, where
from neuromod_core.model import Portrait


class PlexusGasNet(GasNet):
    """A GasNet whose gas is uniform around an evolved centre (Philippides et al. 2005).

        C_i = sum over j != i of 0.5 S_j, if neuron i is within radius_j of centre_j

    That loosens the tie between wiring and gas. The rest is as in `gasnet`, and likewise from later
    accounts. Our choices: a centre may lie anywhere in the plane, and a cloud still ramps.
    """

    name = "gasnet-plexus"

    def _declare_cloud(self) -> None:
        super()._declare_cloud()
        self.centre_x = gene(self.neurons, span=(0, 1))
        self.centre_y = gene(self.neurons, span=(0, 1))

    def _cloud(self) -> Value:
        return where(hypot(*self._offsets(self.centre_x, self.centre_y)) < self.radius, 0.5, 0)

    def portrait(self) -> Portrait:
        centre_x = self._across(self.centre_x) + 0.5
        return super().portrait()._replace(gas_x=centre_x, gas_y=self.centre_y)
