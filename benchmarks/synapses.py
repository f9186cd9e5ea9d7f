"""How long competition for muscle fibres takes, and growing features from a lidar's scans."""

import time

from neuromod.printing import table
from neuromod_development.synapses.competition import Constants, Muscle, compete
from neuromod_evolution.experiment import load_experiment

MODELS = {"original": None, "extended": 1, "paralysed": 0}


def seconds(work, *arguments):
    """Return the processor time, which other programs disturb less."""
    begin = time.process_time()
    work(*arguments)
    return f"{time.process_time() - begin:.2f}"


def contest(fibres, activity):
    """Six neurons, with as much resource for each fibre as in the published muscle."""
    compete(Muscle.newborn(fibres=fibres), 100, activity, Constants(a0=fibres / 3))


def features(scans, method):
    """Simulate the scans, and grow on them and their mirror images for up to 3,600 epochs."""
    load_experiment("avoid-features", {"front_end": {"scans": scans, "method": method}})


def main():
    contest(10, None), features(100, "grid")  # so that compiling is not timed
    rows = [("fibres, to time 100", "1,000 (s)", "target", "10,000 (s)")]
    for model, activity in MODELS.items():
        usual, tenfold = (seconds(contest, fibres, activity) for fibres in (1000, 10_000))
        rows.append((model, usual, "seconds", tenfold))
    print(table(rows), flush=True)
    rows = [("scans, simulating included", "2,000 (s)", "target", "20,000 (s)")]
    for method in ("grid", "typecast"):
        usual, tenfold = (seconds(features, scans, method) for scans in (2000, 20_000))
        rows.append((method, usual, "10", tenfold))
    print(table(rows))


if __name__ == "__main__":
    main()
