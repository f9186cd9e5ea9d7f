"""Front ends. A class here that sets `name` is registered, and its module must import quickly."""

from neuromod_core.registry import Registry
from neuromod_development.front_end import FrontEnd

FRONT_ENDS = Registry("front end", FrontEnd, __name__)
