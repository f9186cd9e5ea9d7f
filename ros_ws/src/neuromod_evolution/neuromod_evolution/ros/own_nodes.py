"""A world and a controller node in processes of their own, which end with this one."""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from neuromod_core.errors import InputError
from neuromod_core.plugins import plugin_files
from neuromod_evolution.engines.ros import RosSettings
from neuromod_evolution.problem import Problem
from neuromod_evolution.ros.domain import isolated_here

_PATIENCE_S = 5
_GLOBAL_TOPICS = ("/clock", "/diagnostics")
_QUIET = ("--log-level", "warn", "--disable-external-lib-logs", "--disable-rosout-logs")


class OwnNode:
    """Every name that it uses lies in `namespace`, even one that the robot file makes absolute."""

    def __init__(
        self, role: str, namespace: str, parameters: Mapping[str, Any], absolute: list[str]
    ) -> None:
        self.role = role
        arguments = ["--ros-args", *_QUIET, "-r", f"__ns:={namespace}"]
        for name in absolute:
            arguments += ["-r", f"{name}:={name.lstrip('/')}"]
        for name, value in parameters.items():
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        self._command = [sys.executable, "-P", "-m", f"{__package__}.child", role, *arguments]
        self._environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        self._start()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends it
        )

    def failure(self) -> str | None:
        """Return why the node has ended, if it has. Raise InputError if it refused its input."""
        if (status := self._process.poll()) is None:
            return None
        self._log.seek(0)
        last_words = self._log.read().strip().rpartition("\n")[2]
        if status == 2:
            raise InputError(last_words.removeprefix("neuromod: "))
        return f"the {self.role} node ended with status {status} {last_words}".strip()

    def restart(self) -> None:
        self.dismiss()
        self.join()
        self._start()

    def dismiss(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def join(self) -> None:
        try:
            self._process.wait(_PATIENCE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._log.close()


class Recruiter(ExitStack):
    """Starts robots under a namespace that no real one has, and ends them together."""

    def __init__(self, settings: RosSettings, problem: Problem, domain: int) -> None:
        super().__init__()
        self._domain, self._nodes = domain, list[OwnNode]()
        shared: dict[str, Any] = {"lockstep": settings.lockstep}
        if files := plugin_files():
            shared["plugins"] = list(map(str, files))
        physics = settings.model_dump(include={"body", "physics_hz"})
        world = world_parameters(problem) | physics | {"loop": False}
        self._parameters = {"world": shared | world, "controller": shared}
        self._absolute = [*_GLOBAL_TOPICS, *_absolute(problem.robot.as_data())]
        self.callback(self._end_all)

    def __call__(self) -> tuple[str, list[OwnNode]]:
        namespace = f"/neuromod_{uuid.uuid4().hex[:8]}"
        with isolated_here(self._domain):
            for role, parameters in self._parameters.items():
                self._nodes.append(OwnNode(role, namespace, parameters, self._absolute))
        return namespace, self._nodes[-2:]

    def _end_all(self) -> None:
        for node in self._nodes:
            node.dismiss()
        for node in self._nodes:
            node.join()


def _absolute(data: Any) -> Iterator[str]:
    """Yield the absolute topic names in a robot's data."""
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(item, dict | list):
            yield from _absolute(item)
        elif str(key).endswith("topic") and item.startswith("/"):
            yield item


def task_data(problem: Problem) -> dict[str, Any]:
    return {"name": problem.task_type.reference(), **problem.task_settings.as_data()}


def world_parameters(problem: Problem) -> dict[str, Any]:
    """Return the parameters that give a world node this problem's task and robot."""
    return {"task": json.dumps(task_data(problem)), "robot": json.dumps(problem.robot.as_data())}
