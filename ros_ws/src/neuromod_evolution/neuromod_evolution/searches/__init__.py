"""Searches. A class here that sets `name` is registered and joins the shared tests."""

from neuromod_core.registry import Registry
from neuromod_evolution.search import Search

SEARCHES = Registry("search", Search, __name__)
