"""PyBullet through a Dask scheduler: the rate of one worker process, and that of two."""

import logging
import time

import numpy as np
from distributed import LocalCluster

from neuromod.printing import table
from neuromod_evolution.cluster import ClusterEngine
from neuromod_evolution.experiment import load_experiment

GENOMES, EPISODES = 64, 4


def rate(engine, genomes):
    seeds = np.arange(EPISODES, dtype=np.uint32)
    engine.evaluate(genomes[:16], seeds[:2])  # every worker compiles
    begin = time.perf_counter()
    steps = engine.evaluate(genomes, seeds)["steps"].sum()
    return steps / (time.perf_counter() - begin)


def main():
    experiment = load_experiment("tmaze-light-ctrnn", {"engine": "pybullet"})
    problem = experiment.problem()
    space = problem.blueprint.space()
    genomes = space.random(np.random.default_rng(0), GENOMES)
    with experiment.open_engine(problem, space, 1) as engine:
        alone = rate(engine, genomes)
    rates, loopback = [], {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, silence_logs=logging.ERROR, **loopback
    ) as dask:
        for count in (1, 2):
            dask.scale(count)
            dask.wait_for_workers(count)
            with ClusterEngine(experiment, space, dask.scheduler_address) as engine:
                rates.append(rate(engine, genomes))
    one, two = rates
    rows = [
        ("PyBullet", "steps/s", "ratio", "target"),
        ("one core, without Dask", f"{alone:,.0f}", "", ""),
        ("one Dask worker", f"{one:,.0f}", f"{one / alone:.2f} of that", ""),
        ("two Dask workers", f"{two:,.0f}", f"{two / one:.2f} of one", "1.8"),
    ]
    print(table(rows))


if __name__ == "__main__":
    main()
