"""Modulatory neurons that reach a decision neuron alone, beside a fixed driving layer."""

import numpy as np

from neuromod_controller.models.modulatory import GatedNetwork, GatedSettings, cubed_weights
from neuromod_core.lanes import gene, where
from neuromod_core.model import joined

DRIVING, DECIDING, MODULATORY = range(3)
HEARS = np.array([[0, 1, 1], [0, 0, 1], [0, 1, 0]], bool)  # [to, from]; all hear the inputs


class RestrictedSettings(GatedSettings):
    restricted: bool = True
    """If false, the driving layer is plastic and modulated too: the unrestricted control."""


class RestrictedModulatory(GatedNetwork):
    """Modulated plasticity confined to one neuron (after Dürr et al. 2008).

    The outputs are a fixed layer on the inputs. A decision neuron, whose links from the inputs
    learn, biases them. A modulatory neuron hears the inputs and the decision, and gates that
    learning. The equations are those of `modulatory`. That restriction helps is from Lo's review
    (2012, §3.2.4); this layout is our choice. When mirrored, both neurons have twins.
    """

    name = "modulatory-restricted"
    settings: RestrictedSettings

    def declare(self) -> None:
        single = self.layer(2 if self.settings.mirrored else 1)
        layers = [self.outputs, single, single]
        self.roles = np.repeat([DRIVING, DECIDING, MODULATORY], list(map(len, layers)))
        self._declare_dynamics(joined(*layers))
        self.links = gene(self.neurons, self.neurons, span=(-1, 1))
        self.links_in = gene(self.neurons, self.sources, span=(-1, 1))

    def decode(self) -> None:
        roles = self.roles
        learns = roles == DECIDING if self.settings.restricted else roles != MODULATORY
        w = where(HEARS[np.ix_(roles, roles)], cubed_weights(self.links), 0)
        self._wire(w, cubed_weights(self.links_in), roles == MODULATORY, learns)
