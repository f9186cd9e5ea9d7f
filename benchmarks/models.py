"""Every model's time per step, beside what its arithmetic explains relative to the CTRNN.

All models get the same eight noisy inputs, and any that they need by name, with default settings.
The time of a model that does nothing is subtracted, which leaves the network's own.
"""

import time

import numpy as np
from arithmetic import operations

from neuromod.printing import table
from neuromod_controller.blueprint import Blueprint
from neuromod_controller.models import MODELS
from neuromod_core.interface import Signal, sector_pair
from neuromod_core.lanes import Clock, state, trace
from neuromod_core.model import Model
from neuromod_core.robot import load_robot
from neuromod_evolution.engines.planar import Planar, PlanarSettings
from neuromod_evolution.problem import Problem
from sim_world.task import Task, TaskSettings

STEPS, OPERATIONS_PER_TIMING, REPEATS, LIMIT = 2000, 4e8, 5, 3
SECTORS = [sector for bearing in (10, 45, 90, 170) for sector in sector_pair(bearing, 20, 0.05)]


class NoiseSettings(TaskSettings):
    names: tuple[str, ...]


class Noise(Task):
    settings: NoiseSettings

    def inputs(self):
        return [Signal(name=name) for name in self.settings.names]

    def sense(self, pose):
        return self.clock.uniform("inputs", 0, 1, (len(self.inputs()),))

    def advance(self, step):
        return self.out_of_time(STEPS)

    def outcomes(self):
        return {"fitness": self.clock.step, "success": self.clock.step > 0}


class FedByNoise(Blueprint):
    """The task supplies every input as a signal, but the model knows some as sectors."""

    def build(self, size=None, clock=None):
        inputs = (*SECTORS, *self.interface.inputs[len(SECTORS) :])
        own = Blueprint(
            self.model, self.settings, self.interface.model_copy(update={"inputs": inputs})
        )
        return own.build(size, clock)


class Idle(Model):
    def step(self, x):
        return x[:2]


def measure(kind, needs):
    """Return the nanoseconds of one robot's step on one core, and the model's operations."""
    settings = NoiseSettings(names=(*(sector.name for sector in SECTORS), *needs))
    robot = load_robot("khepera")
    interface = Noise(settings, robot, Clock()).interface()
    blueprint = FedByNoise(kind, kind.settings_type()(), interface)
    space = blueprint.space()
    model = blueprint.build(space.growth and space.growth.start)
    count = operations(trace(lambda: model.step(state(model.inputs))))
    seeds = np.arange(16, dtype=np.uint32)
    population = max(round(OPERATIONS_PER_TIMING / (count + 300) / STEPS / len(seeds)), 1)
    genomes, times = space.random(np.random.default_rng(0), population), []
    with Planar(PlanarSettings(), Problem(Noise, settings, robot, blueprint), space, 1) as engine:
        for _ in range(REPEATS):
            begin = time.process_time()
            engine.evaluate(genomes, seeds)
            times.append(time.process_time() - begin)
    return min(times) * 1e9 / (population * len(seeds) * STEPS), count


def main():
    kinds = [MODELS.find(name) for name in MODELS.names()]
    idle = {needs: measure(Idle, needs)[0] for needs in {kind.needs for kind in kinds}}
    measured = {}
    for kind in kinds:
        nanoseconds, count = measure(kind, kind.needs)
        measured[kind.name] = nanoseconds - idle[kind.needs], count
    per_operation = np.divide(*measured["ctrnn"])
    rows = [("model", "operations", "ns a step", "explained", f"ratio (at most {LIMIT})")]
    for name, (nanoseconds, count) in measured.items():
        explained = count * per_operation
        ratio = f"{nanoseconds / explained:.2f}{' MISSED' * int(nanoseconds > LIMIT * explained)}"
        rows.append((name, f"{count:,}", f"{nanoseconds:.1f}", f"{explained:.1f}", ratio))
    print(table(rows))


if __name__ == "__main__":
    main()
