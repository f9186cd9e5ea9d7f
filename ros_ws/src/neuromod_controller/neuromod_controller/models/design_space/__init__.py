"""Lo's design space of neuromodulation, as one model whose five axes are settings."""

from neuromod_controller.models.design_space.network import DesignSpace

__all__ = ["DesignSpace"]
