"""Whole episodes of one controller in one simulation, a step at a time."""

from collections.abc import Iterator

from neuromod_core.agent import Agent
from sim_world.simulation import Observation, Simulation


def play(simulation: Simulation, agent: Agent, seed: int) -> Iterator[Observation]:
    """Run an episode. Yield each observation after the agent has answered it, before the move."""
    observation = simulation.reset(seed)
    agent.reset(seed)
    while not simulation.over:
        command = agent.step(*observation)
        yield observation
        observation = simulation.step(command)
