"""Run genomes that must first develop into networks."""

import numpy as np

from neuromod_controller.genome import Genomes
from neuromod_development.encoding import Embryo
from neuromod_evolution.engine import Engine, Outcomes
from neuromod_evolution.seeds import Seeds


class DevelopingEngine(Engine):
    """It hands the developed genomes to another engine, which has the direct encoding."""

    def __init__(self, engine: Engine, embryo: Embryo) -> None:
        super().__init__(engine.settings, engine.problem, embryo, engine.workers)
        self._engine, self._embryo, self.setup_seconds = engine, embryo, engine.setup_seconds
        with self.setting_up():  # the first growth may have to compile
            embryo.develop(np.zeros((1, embryo.length), np.float32))

    def forecast(self, episodes: int) -> None:
        self._engine.forecast(episodes)

    def evaluate(self, genomes: Genomes, seeds: Seeds) -> Outcomes:
        before = self._engine.setup_seconds
        outcomes = self._engine.evaluate(self._embryo.develop(genomes), seeds)
        self.setup_seconds += self._engine.setup_seconds - before
        return outcomes

    def close(self) -> None:
        self._engine.close()
