"""Does the brake keep random networks off the walls? A TurtleBot3 among obstacles in PyBullet.

Each network's outputs are amplified until a wheel is always at its top speed. Scans come at the
lidar's own rate, with its noise and failing beams, and the motors have their lag and latency.
With --long, episodes are twice as long and have four times the obstacles; that takes minutes.
"""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from neuromod.printing import table
from neuromod_controller.genome import genes_of
from neuromod_core.agent import Agent
from neuromod_core.lanes.native import Native
from neuromod_evolution.experiment import load_experiment
from sim_world.bullet import BulletBody
from sim_world.simulation import Simulation

GENOMES, PHYSICS_HZ = 200, 60


def touches(seeds: range, *, brake: bool, steps: int, obstacles: int) -> tuple[int, int]:
    """Return how many of the random networks touch something, and how many the brake slowed."""
    changes = {"controller.mirrored": False, "task.steps": steps, "task.obstacles": obstacles}
    problem = load_experiment("avoid-turtlebot3", changes).problem()
    interface = problem.blueprint.interface
    flat_out = interface.drive.model_copy(update={"speed_mps": 1e4, "turn_radps": 1e3})
    interface = interface.model_copy(update={"drive": flat_out, "brake": brake})
    blueprint = replace(problem.blueprint, interface=interface)
    agent, space, task = (
        Agent(blueprint.build(), None, machine=Native),
        blueprint.space(),
        problem.task(),
    )
    body = BulletBody(task, agent.beams, PHYSICS_HZ)
    simulation = Simulation(task, agent.beams, body)
    scans_per_step = interface.robot.lidar.rate_hz * interface.period_s
    touched = slowed = 0
    genomes = space.random(np.random.default_rng(0), GENOMES)
    for seed in seeds:
        agent.load(genes_of(space, genomes[seed], agent.model))
        agent.reset(seed)
        observation, step, braked = simulation.reset(seed), 0, False
        while not simulation.over:
            if math.floor(step * scans_per_step) > math.floor((step - 1) * scans_per_step):
                ranges = observation.ranges
            observation = simulation.step(agent.step(ranges, observation.signals))
            step, braked = step + 1, braked or agent.memory[agent.chain.braking_mps] > 0.05
        touched += int(simulation.outcomes()["collision"])
        slowed += bool(braked)
    body.close()
    return touched, slowed


def main() -> None:
    long = "--long" in sys.argv
    setting = {"steps": 150, "obstacles": 24} if long else {"steps": 75, "obstacles": 6}
    halves = [range(start, GENOMES, 2) for start in range(2)]
    controls = range(GENOMES if long else GENOMES // 5)
    with ProcessPoolExecutor(2) as pool:
        braked = [pool.submit(touches, half, brake=True, **setting) for half in halves]
        unbraked, _ = pool.submit(touches, controls, brake=False, **setting).result()
        touched, slowed = np.sum([half.result() for half in braked], axis=0)
    rows = [
        ("random networks at full speed that", "figure", "target"),
        ("touch something, with the brake", f"{touched} of {GENOMES}", "0"),
        ("are slowed by the brake", f"{slowed} of {GENOMES}", ""),
        ("touch something, without it", f"{unbraked} of {len(controls)}", ""),
    ]
    print(table(rows))


if __name__ == "__main__":
    main()
