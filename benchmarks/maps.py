"""How fast barn-jackal evolves, in how much memory: on generated worlds, and on one huge map."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image
from yardsticks import jax_rate

from neuromod.printing import amount, table
from neuromod_evolution.evolution import Evolution
from neuromod_evolution.experiment import load_experiment
from sim_world.maps.generators import automaton

SIDE = 4000


def huge_map(folder):
    """Return a map 200 m square, with clutter about as dense as BARN's."""
    solid = automaton(np.random.default_rng(0), SIDE // 4, 0.2, 3).repeat(4, 0).repeat(4, 1)
    Image.fromarray(np.where(solid, 0, 254).astype(np.uint8)).save(folder / "huge.pgm")
    (folder / "huge.yaml").write_text("image: huge.pgm\nresolution: 0.05\norigin: [0, 0, 0]")
    return folder / "huge.yaml"


def evolve(changes):
    """Return steps a second, the seconds of search and of set-up, and the peak memory in GB."""
    begin = time.perf_counter()
    experiment = load_experiment("barn-jackal", changes)
    with Evolution(experiment) as evolution:
        *_, progress = evolution.advance()
    setup_s = time.perf_counter() - begin - progress.seconds
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return progress.steps / progress.seconds, progress.seconds, setup_s, peak_gb


def main():
    rows = [("", "steps/s", "over JAX", "search", "set-up", "memory", "target")]
    with tempfile.TemporaryDirectory() as folder:
        huge = {"task.maps": huge_map(Path(folder)), "search.generations": 10}
        for label, changes, target in (
            ("as shipped", {}, "1, under 2 GB"),
            (f"{SIDE} x {SIDE} map", huge, "0.25"),
        ):
            with ProcessPoolExecutor(1) as fresh:
                rate, *seconds, peak_gb = fresh.submit(evolve, changes).result()
            ratio = f"{rate / jax_rate():.2f}"
            rows.append(
                (
                    label,
                    amount(rate),
                    ratio,
                    *(f"{s:.0f} s" for s in seconds),
                    f"{peak_gb:.2f} GB",
                    target,
                )
            )
    print(table(rows))


if __name__ == "__main__":
    main()
