"""How fast neurites grow as a retina gets larger, and how fast their signals are simulated."""

import time

import numpy as np

from neuromod.printing import table
from neuromod_development.neurites.automaton import Automaton, fork
from neuromod_development.neurites.membrane import soma_voltage_mv
from neuromod_development.neurites.retina import grow_retina
from neuromod_development.neurites.stdp import compete
from neuromod_development.neurites.trees import binary_tree

SIZES = (16, 32, 64, 128)


def seconds(work):
    """Return the least CPU time of three calls, so that compiling does not count."""
    times = []
    for _ in range(3):
        begin = time.process_time()
        work()
        times.append(time.process_time() - begin)
    return min(times)


def retinas():
    cells = [size**2 + 2 * (size - 2) ** 2 for size in SIZES]
    times = [seconds(lambda size=size: grow_retina(size=size, jitter=0.2)) for size in SIZES]
    rows = [("retina", "cells", "seconds", "µs a cell", "target")]
    for size, count, own in zip(SIZES, cells, times, strict=True):
        figures = f"{count:,}", f"{own:.3f}", f"{1e6 * own / count:.0f}"
        rows.append((f"{size} x {size}", *figures, "under 1 s" * (size == 32)))
    exponent = np.polyfit(np.log(cells), np.log(times), 1)[0]
    return [*rows, ("exponent of time in cells", "", f"{exponent:.2f}", "", "close to 1")]


def signals():
    automaton, stimuli = Automaton(fork(30, 30).copies(100)), [(0, 1 + 90 * i) for i in range(100)]
    jobs = {
        "1 s of a tree of 60 branches": lambda: soma_voltage_mv([binary_tree(80)] * 4, 0.07),
        "1,000 steps of 9,000 automata": lambda: automaton.run(1000, stimuli),
        "100 s of STDP, 1,000 inputs at 40 Hz": lambda: compete(40, 100),
    }
    return [("", "seconds"), *((name, f"{seconds(work):.3f}") for name, work in jobs.items())]


def main():
    print(table(retinas()), flush=True)
    print(table(signals()))


if __name__ == "__main__":
    main()
