"""The searches at equal time: CPU seconds on one worker until a champion reaches the target.

By default it compares the plain GA with CMA-ES on two tasks, and times each search's
own share. `--full` runs every arm of the shipped `searches` study, for about half an hour.
"""

import argparse
import math
import time
from dataclasses import replace

import numpy as np

from neuromod.printing import number, table
from neuromod_evolution.evolution import Evolution
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.searches import SEARCHES
from neuromod_evolution.seeds import Purpose, episode_seeds
from neuromod_evolution.study import load_study

CAP_SECONDS = {"tmaze-strict": 2, "foraging": 5, "double maze": 15, "barn": 10}
USUAL = {  # what the literature, or the first recipes, would use
    "tmaze-strict": "plain ga",
    "foraging": "plain ga",
    "double maze": "soltoggio",
    "barn": "openai-es",
}


def warmed(experiment):
    """Return a run whose kernels are compiled, and whose worlds are generated."""
    evolution = Evolution(experiment, workers=1)
    genomes = evolution.space.random(np.random.default_rng(0), 1)
    for purpose in (Purpose.TRAINING, Purpose.VALIDATION):
        evolution.engine.evaluate(genomes, episode_seeds(purpose, 1024, experiment.seed))
    return evolution


def time_to_solution(experiment, cap_s):
    """Return the CPU seconds, infinite if over the cap, and the champion's validated fitness."""
    with warmed(experiment) as evolution:
        begin = time.process_time()
        for _ in evolution.advance():
            if (seconds := time.process_time() - begin) > cap_s:
                break
    champion, is_solved = evolution.progress.champion, evolution.reached_target and seconds <= cap_s
    return seconds if is_solved else math.inf, champion.fitness if champion else -math.inf


def shown(seconds, cap_s):
    return f"{seconds:.2f} s" if seconds < math.inf else f"over {cap_s:.3g} s"


def compare(tasks, names, seeds):
    print(f"{seeds} seeds, one worker. Target: on two tasks, twice as fast as the first row.")
    arms, first = load_study("searches", {"search.steps": 10**12}).arms, {}
    arms = [arm for arm in arms if arm.condition in tasks and arm.name in (names or [arm.name])]
    for arm in sorted(arms, key=lambda a: (tasks.index(a.condition), a.name != USUAL[a.condition])):
        cap_s = CAP_SECONDS[arm.condition]
        runs = [time_to_solution(replace(arm.experiment, seed=s), cap_s) for s in range(seeds)]
        times, fitness = np.transpose(runs)
        median = float(np.median(times))
        before = first.setdefault(arm.condition, median)
        gain = f"{'over ' * (before > cap_s)}{min(before, cap_s) / median:.1f}x"
        solved = f"{np.isfinite(times).sum()} of {seeds} solved"
        cells = [arm.label.ljust(28), shown(median, cap_s).ljust(9), solved.ljust(15)]
        cells += [f"fitness {number(np.median(fitness))}".ljust(15), gain * (median < math.inf)]
        print(table([cells]), flush=True)


def own_share(name, generations=20):
    """Return a generation's seconds outside the engine and in it, at default sizes."""
    data = {"task": "tmaze-light", "controller": {"model": "ctrnn", "mirrored": True}}
    data["search"] = {"algorithm": name, "generations": generations}
    with warmed(parse_experiment(data, name)) as evolution:
        evaluate, spent = evolution.engine.evaluate, []

        def timed(genomes, seeds):
            begin = time.process_time()
            outcomes = evaluate(genomes, seeds)
            spent.append(time.process_time() - begin)
            return outcomes

        evolution.engine.evaluate, begin = timed, time.process_time()
        for _ in evolution.advance():
            pass
        total = time.process_time() - begin
    return (total - sum(spent)) / generations, sum(spent) / generations


def shares():
    rows = [("search", "own time a generation", "share on one core", "on two", "target")]
    for name in SEARCHES.names():
        own, engine = own_share(name)
        on_cores = (f"{own / (own + engine / cores):.0%}" for cores in (1, 2))
        rows.append((name, f"{1e3 * own:.2f} ms", *on_cores, "25%"))
    print(table(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--full", nargs="*", metavar="TASK", help="every arm, on these tasks or all"
    )
    parser.add_argument("--arms", nargs="+", metavar="ARM", help="with --full, only these")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    if options.full is None:
        compare(["tmaze-strict", "foraging"], ["plain ga", "cma-es"], options.seeds)
        shares()
    else:
        compare(options.full or list(USUAL), options.arms, options.seeds)


if __name__ == "__main__":
    main()
