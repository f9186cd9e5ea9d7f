"""Every task as a Gymnasium environment, single or vector."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from neuromod_core.errors import InputError
from neuromod_evolution.experiment import (
    Experiment,
    Overrides,
    load_experiment,
    parse_experiment,
)
from neuromod_evolution.gym.worlds import Worlds
from neuromod_evolution.search import earnings
from neuromod_evolution.seeds import Purpose
from sim_world.tasks import TASKS

Numbers = NDArray[np.float32]
MOST_ENVIRONMENTS = 100_000
_LARGEST = float(np.finfo(np.float32).max)


class TaskVectorEnv(VectorEnv[Any, Any, Any]):
    """Episodes side by side, 16 to an instruction. One that has ended restarts at the next step.

    Observations are what a network would get, named in `observation_names`, and actions what it
    would give, in [-1, 1]. The reward is the change in the task's score, so that it sums to the
    score that searches use. `info` holds the outcomes so far, and `event` (1: the robot was put
    somewhere else; 2: a new trial began). An episode is truncated if it ends by the time limit.

    With `unseen`, episodes are test episodes. `reset(options={"episode": seeds})` picks them.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        task: str | Path,
        num_envs: int = 16,
        overrides: Overrides = (),
        unseen: bool = False,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:  # libraries that ask for pictures try again after this error
            raise TypeError("render_mode: these environments draw nothing; leave it out")
        if not 1 <= num_envs <= MOST_ENVIRONMENTS:
            raise InputError(f"num_envs: should be from 1 to {MOST_ENVIRONMENTS:,}, got {num_envs}")
        self.num_envs, self._worlds = num_envs, Worlds(_experiment(task, overrides), num_envs)
        self.observation_names = self._worlds.interface.input_names
        self.single_observation_space = Box(-_LARGEST, _LARGEST, (len(self.observation_names),))
        self.single_action_space = Box(-1, 1, (self._worlds.action_count,))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._first_seed = (Purpose.TEST if unseen else Purpose.TRAINING) << 30
        self._ended: NDArray[np.bool_] | None = None
        self._earned = np.zeros(num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._begin(np.ones(self.num_envs, bool), (options or {}).get("episode"))
        self._ended, self._earned = np.zeros(self.num_envs, bool), np.zeros(self.num_envs)
        observations, (_, _, events), outcomes = self._worlds.observe()
        return observations, self._info(outcomes, events)

    def step(self, actions: ArrayLike) -> tuple[Numbers, Any, Any, Any, dict[str, Any]]:
        if self._ended is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        self._worlds.act(
            np.asarray(actions, np.float32).reshape(self.num_envs, self._worlds.action_count)
        )
        restarted = self._ended
        if restarted.any():
            self._begin(restarted)
        observations, (over, late, events), outcomes = self._worlds.observe()
        earned = np.where(restarted, 0, earnings(outcomes).astype(float))
        rewards, self._earned = np.where(restarted, 0, earned - self._earned), earned
        self._ended = over > 0
        truncated = self._ended & (late > 0)
        return (
            observations,
            rewards,
            self._ended ^ truncated,
            truncated,
            self._info(outcomes, events),
        )

    def _begin(self, which: NDArray[np.bool_], seeds: Any = None) -> None:
        if seeds is None:
            seeds = self._first_seed + self.np_random.integers(2**30, size=which.sum())
        self._worlds.begin(which, seeds)

    def _info(self, outcomes: dict[str, Any], events: Numbers) -> dict[str, Any]:
        info, everywhere = outcomes | {"event": events.astype(int)}, np.ones(self.num_envs, bool)
        return info | {f"_{name}": everywhere for name in info}


class TaskEnv(gymnasium.Env[Any, Any]):
    """One episode at a time. See `TaskVectorEnv`."""

    def __init__(
        self,
        task: str | Path,
        overrides: Overrides = (),
        unseen: bool = False,
        render_mode: None = None,
    ) -> None:
        self._vector = vector = TaskVectorEnv(task, 1, overrides, unseen, render_mode)
        self.observation_names = vector.observation_names
        self.observation_space = vector.single_observation_space
        self.action_space = vector.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        observations, info = self._vector.reset(options=options)
        return observations[0], _first(info)

    def step(self, action: ArrayLike) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        observations, rewards, ended, truncated, info = self._vector.step(action)
        return observations[0], float(rewards[0]), bool(ended[0]), bool(truncated[0]), _first(info)


def _first(info: dict[str, Any]) -> dict[str, Any]:
    return {name: values[0] for name, values in info.items() if name[0] != "_"}


def _experiment(name: str | Path, overrides: Overrides) -> Experiment:
    """Return the experiment of this name, or else one with all of this task's defaults."""
    if name not in TASKS.names():
        return load_experiment(name, overrides)
    return parse_experiment({"task": name}, name, overrides)


def register_tasks() -> None:
    """Make `neuromod/TASK-v0` known to `gymnasium.make` and `gymnasium.make_vec`."""
    for name in TASKS.names():
        gymnasium.register(
            f"neuromod/{name}-v0",
            f"{__name__}:TaskEnv",
            vector_entry_point=f"{__name__}:TaskVectorEnv",
            kwargs={"task": name},
        )
