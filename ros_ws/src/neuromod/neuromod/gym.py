"""Importing this registers every task with Gymnasium, as `neuromod/TASK-v0`."""

from neuromod_core.errors import require_extra

require_extra("gymnasium", "gym")

from neuromod_evolution.gym.environments import TaskEnv, TaskVectorEnv, register_tasks  # noqa: E402

__all__ = ["TaskEnv", "TaskVectorEnv"]

register_tasks()
