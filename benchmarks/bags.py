"""Is a 1 GB bag shadowed in flat memory? Scans of 2,048 beams at 40 Hz, in each format.

Give `mcap`, `db3` or `ros1` as arguments to measure only those.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from neuromod.printing import table

BEAMS, PERIOD_NS = 2048, 25_000_000
SCAN = "sensor_msgs/msg/LaserScan"
SMALL_BYTES, LARGE_BYTES = 50e6, 1e9


def write_bag(folder: Path, form: str, size_bytes: float) -> Path:
    is_ros1 = form == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    stamp = store.types["builtin_interfaces/msg/Time"](0, 0)
    header = store.types["std_msgs/msg/Header"](*[0] * is_ros1, stamp, "laser")
    ranges = np.random.default_rng(0).uniform(0.5, 3, BEAMS).astype(np.float32)
    scan = store.types[SCAN](header, 0, 6.28, 6.283 / BEAMS, 0, 0, 0.1, 10, ranges, ranges)
    data = bytes((store.serialize_ros1 if is_ros1 else store.serialize_cdr)(scan, SCAN))
    path = folder / ("scans.bag" if is_ros1 else "scans")
    storage = rosbag2.StoragePlugin["MCAP" if form == "mcap" else "SQLITE3"]
    writer = (
        rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(path, version=9, storage_plugin=storage)
    )
    with writer:
        connection = writer.add_connection("/scan", SCAN, typestore=store)
        for number in range(int(size_bytes / len(data))):
            writer.write(connection, number * PERIOD_NS, data)
    return path


def shadowed(form: str, size_bytes: float) -> tuple[int, float, float]:
    """Return the scans that the command read, its CPU seconds, and its peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        bag = write_bag(Path(folder), form, size_bytes)
        program = Path(sys.executable).with_name("neuromod")
        command = [program, "shadow", "avoid-turtlebot3", bag, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            result = json.load(process.stdout)
            _, _, usage = os.wait4(process.pid, 0)
    return result["scans"], usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main(forms: tuple[str, ...] = ("mcap", "db3", "ros1")) -> None:
    rows = [("format", "scans in 1 GB", "CPU seconds", "MB for 50 MB", "MB for 1 GB", "target")]
    for form in forms:
        small_mb = shadowed(form, SMALL_BYTES)[2]
        scans, seconds, large_mb = shadowed(form, LARGE_BYTES)
        rows.append(
            (form, f"{scans:,}", f"{seconds:.1f}", f"{small_mb:.0f}", f"{large_mb:.0f}", "flat")
        )
    print(table(rows))


if __name__ == "__main__":
    main(tuple(sys.argv[1:])) if sys.argv[1:] else main()
