"""A bare model on a machine, with no robot around it."""

from contextlib import nullcontext

import numpy as np
import pytest

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.genome import genes_of
from neuromod_controller.models import MODELS
from neuromod_core.agent import load_genes, start
from neuromod_core.interface import Drive, Interface, Signal
from neuromod_core.lanes import Clock, Role, as_value, exact, state, trace
from neuromod_core.lanes.plain import Plain
from neuromod_core.robot import load_robot

ROBOT, DRIVE = load_robot("khepera"), Drive(speed_mps=0.1, turn_radps=1)


class LoadedDice(Clock):
    """A clock whose every draw lies at the same share of its range."""

    def __init__(self, share):
        super().__init__()
        self.share = share

    def uniform(self, stream, low=-1.0, high=1.0, shape=()):
        return (low + self.share * (as_value(high) - low)).broadcast_to(shape)


class Rig:
    """Genes that are not given are zero, or as near to it as they can be; with `seed`, random.

    It works in float64, unless a `machine` is named. `luck` loads the dice.
    """

    def __init__(
        self,
        name,
        inputs=("x",),
        outputs=("y",),
        genes=None,
        *,
        seed=None,
        size=None,
        luck=None,
        machine=None,
        frozen=False,
        **settings,
    ):
        self.blueprint = self.blueprint_of(name, inputs, outputs, **settings)
        growth = self.blueprint.build().growth
        size = size or (growth and growth.start)
        self.model = model = self.blueprint.build(size, None if luck is None else LoadedDice(luck))
        fields = model.fields_of(Role.GENE)
        if seed is None:
            self.genes = {n: np.full(f.shape, np.clip(0.0, *f.span)) for n, f in fields.items()}
            self.genes |= {"present": np.ones(size)} if growth else {}
        else:
            space = self.blueprint.space()
            self.genes = genes_of(space, space.random(np.random.default_rng(seed), 1)[0], model)
        self.genes |= {n: np.broadcast_to(g, fields[n].shape) for n, g in (genes or {}).items()}
        self._x = state(model.inputs)
        with nullcontext() if machine else exact():
            step = trace(lambda: (model.step(self._x), model.clock.tick())[0])
            held = [model.fields[name] for name in model.modulatory_state if frozen]
            self._step, self._decode = step.without(*held), trace(model.decode)
            self._reset, self._trial = trace(lambda: start(model)), trace(model.reset_trial)
            self.memory = (machine or Plain)([self._step, self._decode, self._reset, self._trial])
        self.load(self.genes)

    @staticmethod
    def blueprint_of(name, inputs=("x",), outputs=("y",), **settings):
        kind = MODELS.find(name)
        signals = [Signal(name=item) if isinstance(item, str) else item for item in inputs]
        interface = Interface(
            period_s=0.1, inputs=signals, outputs=outputs, drive=DRIVE, robot=ROBOT
        )
        return Blueprint(kind, kind.settings_type()(**settings), interface)

    def load(self, genes):
        load_genes(self.model, genes, self._decode, self.memory)
        self.memory[self.model.clock.step] = 0
        self.memory.run(self._reset)

    def new_trial(self):
        self.memory.run(self._trial)

    def step(self, *x):
        self.memory[self._x] = x
        return self.memory.result(self._step)

    def run(self, rows):
        return np.array([self.step(*row) for row in rows])

    def ask(self, method, *x):
        """Return what a method of the model gives in its present state, in float64."""
        with exact():
            return self.memory.result(trace(lambda: method(*([as_value(x)] if x else []))))

    def __getitem__(self, name):
        return self.memory[self.model.fields[name]].copy()

    def __setitem__(self, name, numbers):
        self.memory[self.model.fields[name]] = numbers


@pytest.fixture(scope="session")
def rig():
    """The class `Rig`."""
    return Rig
