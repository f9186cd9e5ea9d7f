"""A kind of controller: which model, with which settings, behind which interface."""

from dataclasses import dataclass
from typing import Any

from neuromod_controller.genome import GenomeSpace
from neuromod_core.interface import Interface
from neuromod_core.lanes import Clock
from neuromod_core.model import Model, ModelSettings


@dataclass(frozen=True)
class Blueprint:
    """Everything about a controller except its genes."""

    model: type[Model]
    settings: ModelSettings
    interface: Interface

    def build(self, size: Any = None, clock: Clock | None = None) -> Model:
        """Return the model, with `size` elements on its growing axis if it has one."""
        return self.model(self.settings, self.interface, clock or Clock(), int(size or 0) or None)

    def space(self) -> GenomeSpace:
        return GenomeSpace(self.build())
