"""A test that an export carries with it: made-up readings, and a digest of the answers."""

import numpy as np

from neuromod_core.agent import Agent
from neuromod_core.chain import Event
from neuromod_core.lanes import Field, Part, Role, Value, concatenate, trace, where
from neuromod_core.lanes.operations import Kind
from neuromod_core.lanes.value import on_floats

STEPS, SEED = 100, 1
_FNV_PRIME = 16777619


class SelfTest(Part):
    """Two programs to run round an agent's step: `stimulate` before it, and `listen` after."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.digest: Value = Field(Role.STATE, (), Kind.BITS)
        self.stimulate, self.listen = trace(self._stimulate), trace(self._listen)

    def _stimulate(self) -> None:
        """Draw things near and far, failed beams, and now and then a new trial."""
        ports, beams, draw = self.agent.ports, self.agent.beams, self.agent.model.clock.uniform
        shape, reach_m = ports.ranges.shape, beams.max_range_m
        ranges = (draw("test nearest", 0, 1) ** 3 + draw("test range", 0, 1, shape) ** 3) * reach_m
        ranges = where(ranges < beams.min_range_m, -np.inf, where(ranges > reach_m, np.inf, ranges))
        ports.ranges = where(draw("test failure", 0, 1, shape) < 0.05, np.nan, ranges)
        ports.signals = draw("test signal", shape=ports.signals.shape)
        ports.event = where(draw("test trial", 0, 1) < 0.03, int(Event.NEW_TRIAL), 0)

    def _listen(self) -> None:
        answers = concatenate([self.agent.chain.outputs, self.agent.ports.command])
        comparable = where(abs(answers) > 0, answers, 0)  # processors differ in the sign of NaN
        for bits in on_floats("bits_of_float", comparable, result=Kind.BITS):
            self.digest = (self.digest ^ self.digest >> 15 ^ bits) * _FNV_PRIME

    def expected_digest(self) -> int:
        """Run the test in Python. The agent's machine must be `Plain`."""
        memory = self.agent.memory
        self.agent.reset(SEED)
        memory[self.digest] = 0
        for _ in range(STEPS):
            for program in (self.stimulate, self.agent.step_program, self.listen):
                memory.run(program)
        return int(memory[self.digest])
