"""The baselines that speeds are compared with, measured on this machine in this run.

They are not part of the project: NEUROMOD_YARDSTICKS names the folder that holds `tmaze_jax.py`
and `tmaze_pybullet.py`. Without them, rates are NaN and so are the ratios.
"""

import math
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from loky import cpu_count

_BESIDE_THE_PROJECT = Path(__file__).resolve().parents[2] / "shared" / "yardsticks"
FOLDER = Path(os.environ.get("NEUROMOD_YARDSTICKS") or _BESIDE_THE_PROJECT)


def _rate(script: str, *options: object) -> float:
    if not (FOLDER / script).is_file():
        return math.nan
    command = [sys.executable, FOLDER / script, "--cores", cpu_count(), *options]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])


@cache
def jax_rate(neurons: int = 8) -> float:
    """Robot steps a second of the light T-maze in JAX, with vmap and scan on every core."""
    return _rate("tmaze_jax.py", "--neurons", neurons)


@cache
def pybullet_rate() -> float:
    """Control steps a second of one robot per PyBullet client at 240 Hz, on every core."""
    return _rate("tmaze_pybullet.py")
