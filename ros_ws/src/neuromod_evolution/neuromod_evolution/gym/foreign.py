"""A Gymnasium environment as a task. It is Python, so it runs on an engine of its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PrivateAttr, model_validator

from neuromod_core.errors import InputError, require_extra
from neuromod_core.interface import Input, Signal
from neuromod_core.lanes import Value, as_value
from neuromod_core.plugins import Plugin, install, plugin_of
from neuromod_core.settings import problem_at
from sim_world.simulation import Observation
from sim_world.task import Task, TaskSettings

MOST_OBSERVATIONS = 4096
_FAR = 1e6  # a bound beyond this stands for no bound
_NO_RANGES = np.zeros(0, np.float32)


class _Prelude(Plugin):
    """A user's file that is run when it is unpickled, before the classes that it defines."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _after_running, (Plugin(*self),)


def _after_running(plugin: Plugin) -> _Prelude:
    install(plugin)
    return _Prelude(*plugin)


class GymSettings(TaskSettings):
    id: str = Field(pattern=r"^[^:]+$")
    """A registered environment, such as CartPole-v1. Register your own in a --plugin file."""
    options: dict[str, Any] = Field({})
    """Keyword arguments of the environment."""
    steps: int | None = Field(None, ge=1, le=10_000_000)
    """The longest episode; null means the environment's own limit, or else 1,000."""
    success_at: float | None = None
    """The return that counts as success; null means the environment's threshold, if it has one."""
    _prelude: _Prelude | None = PrivateAttr(None)
    _spec: Any = PrivateAttr(None)  # it travels to workers, where the id may not be registered
    _spaces: Any = PrivateAttr()

    @model_validator(mode="after")
    def _can_be_made(self) -> "GymSettings":
        require_extra("gymnasium", "gym")
        import gymnasium

        try:
            self._spec = gymnasium.spec(self.id)
            with self.made() as environment:
                self._spaces = environment.observation_space, environment.action_space
        except gymnasium.error.Error as error:
            raise problem_at("id", str(error)) from None
        except TypeError as error:
            raise problem_at("options", str(error).partition(" was raised")[0]) from None
        if callable(maker := self._spec.entry_point) and (plugin := plugin_of(maker)):
            self._prelude = _Prelude(*plugin)
        return self

    def made(self) -> Any:
        import gymnasium

        steps = self.steps or self._spec.max_episode_steps or 1000
        return gymnasium.make(self._spec, steps, disable_env_checker=True, **self.options)


class GymTask(Task):
    """Any Gymnasium environment whose observations flatten to a vector.

    Bounded observations are scaled to [-1, 1]. Outputs span a Box of actions, or the largest picks
    a Discrete one. Fitness is the return.
    """

    name = "gymnasium"
    settings: GymSettings

    def declare(self) -> None:
        from gymnasium import spaces

        observed, self.actions = self.settings._spaces
        if not observed.is_np_flattenable or spaces.flatdim(observed) > MOST_OBSERVATIONS:
            raise InputError(f"task.id: give one with at most {MOST_OBSERVATIONS:,} observations")
        if not isinstance(self.actions, spaces.Box | spaces.Discrete):
            raise InputError("task.id: give one whose actions are a Box or Discrete")
        self.observed: Any = spaces.flatten_space(observed)
        self.outputs = tuple(f"action_{i}" for i in range(spaces.flatdim(self.actions)))  # type: ignore[misc]

    def inputs(self) -> list[Input]:
        return [Signal(name=f"observation_{i}") for i in range(self.observed.shape[0])]

    def outcomes(self) -> dict[str, Value]:
        """Only their names: `GymSimulation` gives the figures."""
        return dict.fromkeys(("fitness", "success"), as_value(0))


class GymSimulation:
    """An environment behind the methods of `Simulation`. It has no place, and nothing to draw."""

    pose = np.zeros(3, np.float32)

    def __init__(self, task: GymTask) -> None:
        from gymnasium import spaces

        self._environment = environment = task.settings.made()
        self._flatten, self._is_choice = spaces.flatten, isinstance(task.actions, spaces.Discrete)
        self._observations, self._actions = task.settings._spaces
        self._centre, self._half = _middle_and_half(task.observed)
        self._action_scale = None if self._is_choice else _middle_and_half(task.actions)
        own = task.settings.success_at
        self._success_at = environment.spec.reward_threshold if own is None else own
        self.over, self._earned, self._steps = False, 0.0, 0

    def reset(self, seed: int) -> Observation:
        self.over, self._earned, self._steps = False, 0.0, 0
        return self._observed(self._environment.reset(seed=seed)[0])

    def step(self, command: NDArray[np.float32]) -> Observation:
        space = self._actions
        if self._action_scale is None:
            action = space.start + command.argmax()
        else:
            middle, half = self._action_scale
            action = (middle + half * command.reshape(space.shape)).clip(space.low, space.high)
            action = action.astype(space.dtype)
        observation, reward, terminated, truncated, _ = self._environment.step(action)
        self.over, self._earned = terminated or truncated, self._earned + float(reward)
        self._steps += 1
        return self._observed(observation)

    def _observed(self, observation: Any) -> Observation:
        flat = self._flatten(self._observations, observation)
        return Observation(_NO_RANGES, (flat - self._centre) / self._half, 0)

    def outcomes(self) -> dict[str, NDArray[np.float32]]:
        success = self._success_at is not None and self._earned >= self._success_at
        figures = {"fitness": self._earned, "success": success, "steps": self._steps}
        return {name: np.array(figure, np.float32) for name, figure in figures.items()}

    def scene(self) -> list[Any]:
        return []

    markers = scene

    def close(self) -> None:
        self._environment.close()


def _middle_and_half(box: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the middle and half the width of each range, or 0 and 1 where there is none."""
    is_bounded = (box.low > -_FAR) & (box.high < _FAR) & (box.low < box.high)
    low, high = (
        np.where(is_bounded, end.astype(float), unit)
        for end, unit in ((box.low, -1), (box.high, 1))
    )
    return (low + high) / 2, (high - low) / 2
