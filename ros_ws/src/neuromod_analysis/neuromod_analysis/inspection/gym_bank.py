"""A `Bank` for other people's Gymnasium environments, which are Python and cannot run on lanes."""

import math
from dataclasses import replace

import numpy as np

from neuromod_analysis.inspection.bank import Bank
from neuromod_controller.controller import Controller
from neuromod_core.lanes import Like, Value, as_value
from neuromod_core.lanes.native import LANES
from neuromod_core.virtual import Pose
from neuromod_evolution.engine import Engine
from neuromod_evolution.engines.planar import Planar, PlanarSettings
from neuromod_evolution.experiment import Chosen, Experiment
from neuromod_evolution.gym.foreign import GymSimulation, GymTask
from neuromod_evolution.seeds import Seeds
from sim_world.task import Step, Task

_STEP_WORK = 300_000  # a step of a simple environment takes as long as this many operations


class _EmptyWorld(GymTask):
    """Gives the networks' kernels a world of the right shape, which is never stepped."""

    def sense(self, pose: Pose) -> Like:
        return np.zeros(len(self.inputs()))

    def advance(self, step: Step) -> Value:
        return as_value(False)


class GymBank(Bank):
    def __init__(self, experiment: Experiment, controller: Controller) -> None:
        task = Chosen[Task](_EmptyWorld, experiment.task.settings)
        engine = Chosen[Engine](Planar, PlanarSettings())
        super().__init__(replace(experiment, task=task, engine=engine), controller)
        assert isinstance(self.task, GymTask)
        self.experiment = experiment
        self._worlds = [GymSimulation(self.task) for _ in range(LANES)]
        self.work_per_step += _STEP_WORK

    def begin(self, seeds: Seeds) -> None:
        super().begin(seeds)
        pairs = zip(self._worlds, seeds.tolist(), strict=True)
        self._signals = np.array([world.reset(seed).signals for world, seed in pairs])

    def run(self, until: float = math.inf) -> None:
        while self.running.any() and self.step < until:
            self.think(self._signals)
            commands, self.step = np.nan_to_num(self.look().outputs).clip(-1, 1), self.step + 1
            for lane in np.flatnonzero(self.running):
                self._signals[lane] = self._worlds[lane].step(commands[lane]).signals
                self.running[lane] = not self._worlds[lane].over

    def close(self) -> None:
        for world in self._worlds:
            world.close()
