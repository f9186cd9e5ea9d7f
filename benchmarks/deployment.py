"""How long do the commands before a deployment take, and what does an exported step cost?"""

import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import neuromod
from neuromod.printing import table

CONTROLLER, SELF_TESTS = "avoid-turtlebot3", 50


def seconds(action: Callable[[], object]) -> float:
    begin = time.perf_counter()
    action()
    return time.perf_counter() - begin


def exported_step_us(folder: Path, *options: str) -> float:
    """Time the self-test, whose steps include making up their readings."""
    from neuromod_controller.export.self_test import STEPS

    library = folder / f"controller{len(options)}.so"
    source = folder / "controller.c"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library, *options], check=True)
    self_test, memory = (
        ctypes.CDLL(library).controller_self_test,
        ctypes.create_string_buffer(2**20),
    )
    passes: list[int] = []
    taken_s = seconds(lambda: passes.extend(self_test(memory) for _ in range(SELF_TESTS)))
    assert all(passes)
    return 1e6 * taken_s / (SELF_TESTS * STEPS)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export_s = seconds(lambda: neuromod.export(CONTROLLER, folder))
        own_us = exported_step_us(folder)
        libm_us = exported_step_us(folder, "-DCONTROLLER_USE_SQRTF", "-lm")
    sweep_s = seconds(lambda: neuromod.robustness(CONTROLLER))
    rows = [
        (CONTROLLER, "measured", "target"),
        ("export", f"{export_s:.2f} s", "none"),
        ("a step in C, 360 beams", f"{own_us:.0f} µs", "none"),
        ("the same with sqrtf", f"{libm_us:.0f} µs", "none"),
        ("evaluate --robustness", f"{sweep_s:.0f} s", "none"),
    ]
    print(table(rows))


if __name__ == "__main__":
    main()
