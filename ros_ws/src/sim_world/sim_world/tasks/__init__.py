"""Tasks. A class here that sets `name` is registered and joins the shared tests."""

from neuromod_core.registry import Registry
from sim_world.task import Task

TASKS = Registry("task", Task, __name__)
