"""Published claims, a module per source. A class here that sets `name` is registered."""

from neuromod_analysis.claim import Claim
from neuromod_core.registry import Registry

CLAIMS = Registry("claim", Claim, __name__)
