"""How long commands take from outside, and searches of shapes that nothing was tuned for."""

import tempfile

from commands import measured, rate, searched

from neuromod.printing import amount, table

CHAMPION, EXPERIMENT = "tmaze-strict-gasnet", "tmaze-light-ctrnn"
COMMANDS = [
    ("list",),
    ("init", EXPERIMENT),
    ("evaluate", CHAMPION),
    ("evaluate", CHAMPION, "--episodes", 10_240),
    ("evaluate", CHAMPION, "--engine", "pybullet"),
    ("watch", CHAMPION, "--out", "a.gif"),
    ("analyze", CHAMPION),
    ("report", CHAMPION),
    ("export", CHAMPION, "--to", "c", "--out", "c"),
]
LIDAR = {"robot": "turtlebot3-burger"}
SHAPES = {
    "as shipped": (200, {}),
    "population 20": (500, {"search.population": 20}),
    "population 20,000": (3, {"search.population": 20_000}),
    "one episode a genome": (500, {"search.episodes": 1}),
    "3 neurons": (200, {"controller.neurons": 3}),
    "64 neurons": (40, {"controller.neurons": 64}),
    "a lidar": (100, LIDAR),
    "a lidar, all 360 beams": (10, LIDAR | {"engine.every_beam": True}),
}


def waits():
    searched(EXPERIMENT, 1)
    rows = [("", "seconds", "target")]
    rows.append(("--help", f"{min(measured('--help').seconds for _ in range(5)):.2f}", "0.3"))
    cached = min(searched(EXPERIMENT, 1).first_line_seconds for _ in range(3))
    rows.append(("first generation done", f"{cached:.2f}", "1.5"))
    with tempfile.TemporaryDirectory() as empty:
        cold = searched(EXPERIMENT, 1, environment={"NEUROMOD_CACHE": empty})
    rows.append(("  with nothing cached", f"{cold.first_line_seconds:.2f}", ""))
    for command in COMMANDS:
        seconds = min(measured(*command).seconds for _ in range(2))
        rows.append((" ".join(map(str, command)), f"{seconds:.2f}", ""))
    return rows


def shapes():
    runs = {name: searched(EXPERIMENT, *shape) for name, shape in SHAPES.items()}
    runs["one core"] = searched(EXPERIMENT, 200, {}, "--workers", 1)
    rows = [(name, amount(rate(run)), f"{run.peak_mb:.0f}") for name, run in runs.items()]
    return [(EXPERIMENT, "steps/s", "MB"), *rows]


def main():
    print(table(waits()), flush=True)
    print(table(shapes()))


if __name__ == "__main__":
    main()
