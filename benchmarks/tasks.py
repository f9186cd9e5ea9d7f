"""Every task's time per step, beside what its arithmetic explains at the CTRNN's pace.

Each task is played by its scripted policy on one core. The time includes the sensors, the brake,
resets and idle lanes; the arithmetic is that of one step. The time of a task that does nothing is
counted as explained. Last, a built-in model is copied into a user's own file and timed again.
"""

import inspect
import tempfile
import time
from pathlib import Path

import numpy as np
from arithmetic import operations
from models import LIMIT, Idle, Noise, NoiseSettings, measure

from neuromod.printing import table
from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import Literal
from neuromod_controller.models import MODELS
from neuromod_core.agent import think
from neuromod_core.lanes import Clock, trace
from neuromod_core.model import ModelSettings
from neuromod_core.plugins import load_plugin
from neuromod_core.robot import load_robot
from neuromod_evolution.engines.planar import Planar, PlanarSettings
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.problem import Problem
from sim_world.tasks import TASKS

SEEDS, STEPS_PER_TIMING, REPEATS = 64, 2e6, 3


class Nothing(Noise):
    """What is left is the loop that calls the kernels."""

    def sense(self, pose):
        return np.zeros(len(self.inputs()))


def empty_problem():
    settings, robot = NoiseSettings(names=("a", "b")), load_robot("khepera")
    interface = Nothing(settings, robot, Clock()).interface()
    return Problem(Nothing, settings, robot, Blueprint(Idle, ModelSettings(), interface))


def scripted_problem(name):
    data = {"task": name}
    return parse_experiment(data, name).problem().scripted()


def measure_task(problem):
    """Return the nanoseconds and the operations of one robot's step."""
    seeds = np.arange(SEEDS, dtype=np.uint32)
    encoding, times = Literal(problem.blueprint.build()), []
    with Planar(PlanarSettings(), problem, encoding, 1) as engine:
        model = problem.blueprint.build(clock=engine.clock)
        step = [engine.sense, trace(lambda: think(model, engine.chain)), engine.act]
        steps = engine.evaluate(np.zeros((1, 0)), seeds)["steps"].sum(dtype=float)
        copies = int(np.ceil(STEPS_PER_TIMING / steps))
        for _ in range(REPEATS):
            begin = time.process_time()
            engine.evaluate(np.zeros((copies, 0)), seeds)
            times.append(time.process_time() - begin)
    return min(times) * 1e9 / (copies * steps), sum(map(operations, step))


def copied(kind):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mine.py")
        path.write_text(inspect.getsource(inspect.getmodule(kind)))
        return getattr(load_plugin(path), kind.__name__)


def main():
    ctrnn = MODELS.find("ctrnn")
    (built_in, count), idle = measure(ctrnn, ()), measure(Idle, ())[0]
    per_operation, loop = (built_in - idle) / count, measure_task(empty_problem())[0]
    rows = [
        ("task", "M steps/s", "operations", "ns a step", "explained", f"ratio (at most {LIMIT})")
    ]
    for name in TASKS.names():
        nanoseconds, count = measure_task(scripted_problem(name))
        explained = loop + count * per_operation
        ratio = f"{nanoseconds / explained:.2f}{' MISSED' * int(nanoseconds > LIMIT * explained)}"
        figures = (
            f"{1e3 / nanoseconds:.1f}",
            f"{count:,}",
            f"{nanoseconds:.1f}",
            f"{explained:.1f}",
        )
        rows.append((name, *figures, ratio))
    print(table(rows))
    own = measure(copied(ctrnn), ())[0]
    print(f"\n  A task that does nothing takes {loop:.1f} ns a step.")
    print(f"  A user's copy of the CTRNN takes {own / built_in:.2f} of its time (target 1).")


if __name__ == "__main__":
    main()
