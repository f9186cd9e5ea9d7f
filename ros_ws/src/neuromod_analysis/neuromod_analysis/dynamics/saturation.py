"""Random CTRNNs mostly saturate. Centre-crossing biases and homeostatic plasticity undo that.

The networks are the models `ctrnn` and `ctrnn-homeostatic`, in Beer's form and without inputs.
"""

from typing import NamedTuple

import numpy as np

from neuromod_analysis.dynamics.circuit import Circuit
from neuromod_analysis.dynamics.system import Array
from neuromod_controller.blueprint import Blueprint
from neuromod_controller.models.ctrnn import Ctrnn
from neuromod_controller.models.ctrnn_homeostatic import HomeostaticCtrnn
from neuromod_core.interface import Interface
from neuromod_core.robot import load_robot

LIMIT, DT, DURATION, WATCHED = 16, 0.1, 500, 100  # the last two in time units
_SAMPLING = 5  # steps


class Ensemble(NamedTuple):
    """Networks of one size, along the first axis. Each starts `offset` from its steepest point."""

    w: Array
    bias: Array
    tau: Array
    offset: Array

    @classmethod
    def random(cls, rng: np.random.Generator, count: int = 500, size: int = 5) -> "Ensemble":
        shape = (count, size)
        w, bias = rng.uniform(-LIMIT, LIMIT, (*shape, size)), rng.uniform(-LIMIT, LIMIT, shape)
        return cls(w, bias, rng.uniform(0.5, 10, shape), rng.uniform(-1, 1, shape))

    def centre_crossing(self) -> "Ensemble":
        """Return the networks with the biases that put an equilibrium where all are steepest."""
        return self._replace(bias=-self.w.sum(-1) / 2)

    def late_outputs(self, *, homeostatic: bool = False) -> Array:
        """Simulate, and return the outputs in [0, 1] near the end, as [sample, network, neuron]."""
        kind, size = HomeostaticCtrnn if homeostatic else Ctrnn, self.bias.shape[1]
        interface = Interface(
            period_s=1, inputs=(), outputs=("o",), robot=load_robot("khepera", "ensemble")
        )
        blueprint = Blueprint(kind, kind.settings_type()(neurons=size, dt=DT), interface)
        circuit = Circuit(blueprint, self._asdict() | {"w_in": np.zeros((size, 0))})
        states, samples = np.broadcast_to(circuit.born(), (len(self.w), circuit.size)).copy(), []
        states[:, circuit.cells["s"]] = self.offset - self.bias
        states = circuit.run(states, [()] * round((DURATION - WATCHED) / DT))[0]
        for _ in range(round(WATCHED / DT / _SAMPLING)):
            states = circuit.run(states, [()] * _SAMPLING)[0]
            samples.append(circuit.activity(states))
        return (np.array(samples) + 1) / 2


def oscillates(outputs: Array) -> Array:
    """Return, for each network, whether some output spans more than 0.05."""
    return np.ptp(outputs, axis=0).max(-1) > 0.05


def saturation(outputs: Array) -> Array:
    """Return each network's share of outputs that lie outside [0.1, 0.9]."""
    return (abs(outputs - 0.5) > 0.4).mean(axis=(0, 2))
