"""A world and a controller node in processes of their own, which end with this one."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

from neuromod_core.errors import InputError

_PATIENCE_S = 5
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
