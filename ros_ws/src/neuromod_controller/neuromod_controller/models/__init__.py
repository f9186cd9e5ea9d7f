"""Controller models. A class here that sets `name` is registered and joins the shared tests."""

from neuromod_core.model import Model
from neuromod_core.registry import Registry

MODELS = Registry("model", Model, __name__)
