"""Engines. A class here that sets `name` is registered."""

from neuromod_core.registry import Registry
from neuromod_evolution.engine import Engine

ENGINES = Registry("engine", Engine, __name__)
