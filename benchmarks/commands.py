"""Run `neuromod` as users do, and measure it from outside."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("neuromod")


class Measured(NamedTuple):
    data: dict  # what --json printed
    seconds: float
    first_line_seconds: float  # until the first line of progress
    peak_mb: float


def measured(*arguments, settings=None, environment=None):
    """Run a command in an empty folder. `settings` become --set options."""
    options = [f"--set={key}={json.dumps(value)}" for key, value in (settings or {}).items()]
    command = [PROGRAM, *map(str, arguments), *options]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        begin, variables = time.perf_counter(), os.environ | (environment or {})
        process = subprocess.Popen(
            command, cwd=folder, env=variables, stdout=output, stderr=subprocess.PIPE
        )
        messages = process.stderr.readline()
        first_line_seconds = time.perf_counter() - begin
        messages += process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - begin
        if status:
            raise RuntimeError(messages.decode())
        output.seek(0)
        data = json.load(output) if "--json" in arguments else {}
    return Measured(data, seconds, first_line_seconds, usage.ru_maxrss / 1024)


def searched(experiment, generations, settings=None, *options, environment=None):
    """Run a whole search for exactly this many generations."""
    length = {"search.generations": generations, "search.stop_at_target": False}
    arguments = "evolve", experiment, "--json", "--no-report", *options
    return measured(*arguments, settings=length | (settings or {}), environment=environment)


def rate(run):
    return run.data["steps"] / run.data["search_seconds"]
