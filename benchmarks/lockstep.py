"""Episodes over ROS topics in lockstep, beside a bare rclpy round trip between two processes."""

import signal
import subprocess
import sys
import time
from array import array

import numpy as np

from neuromod.printing import table
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.ros.domain import isolated_here, reserved_domain

ROUND_TRIPS, EPISODES, REPEATS = 3000, 8, 3
CASES = {
    "TurtleBot3, one scan a step": {"task": "avoid", "robot": "turtlebot3-burger"},
    "Khepera, eight Range messages a step": {"task": "avoid", "robot": "khepera"},
}


def bare_node(name):
    import rclpy

    rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
    return rclpy.create_node(name)


def echo():
    """Answer each scan with a command, and do nothing else."""
    import rclpy
    from geometry_msgs.msg import TwistStamped
    from sensor_msgs.msg import LaserScan

    node, command = bare_node("echo"), TwistStamped()
    commands = node.create_publisher(TwistStamped, "bare/command", 10)
    node.create_subscription(LaserScan, "bare/scan", lambda _: commands.publish(command), 10)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # rclpy's own handler races with spin()
    rclpy.spin(node)


def bare_rate():
    import rclpy
    from geometry_msgs.msg import TwistStamped
    from sensor_msgs.msg import LaserScan

    with reserved_domain() as domain, isolated_here(domain):
        other = subprocess.Popen([sys.executable, __file__, "echo"])
        node, heard = bare_node("ask"), []
    try:
        executor = rclpy.executors.SingleThreadedExecutor()
        executor.add_node(node)
        scan = LaserScan(ranges=array("f", [1] * 360))
        scans = node.create_publisher(LaserScan, "bare/scan", 10)
        node.create_subscription(TwistStamped, "bare/command", heard.append, 10)
        while not heard:
            scans.publish(scan)
            executor.spin_once(0.5)
        rates = []
        for _ in range(REPEATS):
            begin = time.perf_counter()
            for _ in range(ROUND_TRIPS):
                scans.publish(scan)
                executor.spin_once()
            rates.append(ROUND_TRIPS / (time.perf_counter() - begin))
        return max(rates)
    finally:
        other.terminate()
        other.wait()
        rclpy.shutdown()


def lockstep_rate(data):
    """Steps a second of whole episodes, with the loading of genes and the resets."""
    experiment = parse_experiment(data | {"engine": {"name": "ros", "body": "planar"}}, "benchmark")
    problem = experiment.problem()
    space, rates = problem.blueprint.space(), []
    genomes = space.random(np.random.default_rng(0), EPISODES)
    with experiment.open_engine(problem, space, workers=1) as engine:
        engine.evaluate(genomes[:1], np.zeros(1, np.uint32))
        for _ in range(REPEATS):
            begin = time.perf_counter()
            steps = engine.evaluate(genomes, np.ones(1, np.uint32))["steps"].sum()
            rates.append(steps / (time.perf_counter() - begin))
    return max(rates)


def command_seconds():
    command = [sys.executable, "-c", "from neuromod.cli import main; main()", "evaluate"]
    command += ["avoid-turtlebot3", "--engine", "ros", "--episodes", "1", "--set", "task.steps=10"]
    subprocess.run(command, check=True, capture_output=True)  # fills the kernel cache
    begin = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - begin


def main():
    bare = bare_rate()
    rows = [("", "per second", "of bare", "target")]
    rows.append(("Bare round trip, scan and command", f"{bare:,.0f}", "", ""))
    for label, data in CASES.items():
        rate = lockstep_rate(data)
        rows.append((f"Lockstep: {label}", f"{rate:,.0f}", f"{rate / bare:.2f}", "0.5"))
    print(table(rows))
    print(f"  evaluate --engine ros starts and ends its nodes in {command_seconds():.1f} s")


if __name__ == "__main__":
    echo() if sys.argv[1:] == ["echo"] else main()
