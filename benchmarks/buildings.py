"""The shipped navigation champion on maps of buildings, with drift and unmapped obstacles.

NEUROMOD_SAMPLES names a folder whose `maps/` holds them. An argument sets the runs in PyBullet.
"""

import sys

from barn import SAMPLES, row, score

from neuromod.printing import table

BUILDINGS = "kobuki_lab stata_basement mir_maze tb3_absolute_path raw_cost depot_speed"
CASES = [  # engine, seconds between a localiser's fixes, runs, target
    ("planar", 10, 2000, ""),
    ("planar", None, 2000, ""),
    ("pybullet", 10, int(sys.argv[1]) if sys.argv[1:] else 200, "99%, no collision"),
]


def main():
    maps = [SAMPLES / "maps" / name for name in BUILDINGS.split()]
    if not all(folder.is_dir() for folder in maps):
        print("No maps of buildings: set NEUROMOD_SAMPLES.")
        return
    rows = [("", "policy", "runs", "success", "pace", "collisions", "target")]
    for engine, fix_every_s, runs, target in CASES:
        changes = {"task.maps": maps, "task.fix_every_s": fix_every_s}
        done = score("navigate-turtlebot3", changes, engine, runs)
        rows.append(row(engine + ("" if fix_every_s else ", odometry alone"), done, target))
        rows += [row("", done.baseline)] if done.baseline else []
    print(table(rows))


if __name__ == "__main__":
    main()
