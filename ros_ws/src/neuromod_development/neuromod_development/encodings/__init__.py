"""Encodings. A class here that sets `name` is registered, and its module must import quickly."""

from neuromod_core.registry import Registry
from neuromod_development.encoding import Scheme

ENCODINGS = Registry("encoding", Scheme, __name__)
