"""The controller node, compiled and on NumPy alone: step time, memory, load and stopping."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import LaserScan

from neuromod.printing import table
from neuromod_controller.ros.controller import ControllerNode
from neuromod_core.ros import qos
from neuromod_core.ros.running import ros_context
from neuromod_evolution.ros.domain import isolated_here, reserved_domain

CONTROLLER, STEPS, WARM_UP_STEPS = "avoid-turtlebot3", 100_000, 2000
SCAN_PERIOD_S, LOAD_S, STOPS = 0.2, 4, 2
Row = tuple[str, str, str]


def scans() -> list[LaserScan]:
    """Scans like an LDS-02's, whose count and start vary, so that none finds its layout cached."""
    rng = np.random.default_rng(0)
    return [
        LaserScan(
            angle_min=rng.uniform(0, 0.02),
            angle_increment=math.tau / beams,
            range_max=100.0,
            ranges=np.where(rng.random(beams) < 0.08, np.nan, rng.uniform(0.6, 3, beams)).tolist(),
        )
        for beams in range(258, 264)
    ]


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def stepping(steps: int = STEPS) -> list[Row]:
    """Time the node's whole tick, from a new scan to the published command."""
    with ros_context([]) as context:
        given = [Parameter("controller", value=CONTROLLER), Parameter("armed", value=True)]
        node = ControllerNode(context=context, parameter_overrides=given)
        inputs, tick, messages = node._pilot.inputs, node._loop._tick, scans()
        seconds = np.ones((WARM_UP_STEPS + steps, 2))
        for step in range(len(seconds)):
            if step == WARM_UP_STEPS:
                before_mb = resident_mb()
            start_s, start_cpu_s = time.perf_counter(), time.thread_time()
            inputs.receive("scan", messages[step % len(messages)], time.monotonic())
            tick()
            seconds[step] = time.perf_counter() - start_s, time.thread_time() - start_cpu_s
        growth_mb = resident_mb() - before_mb
        node.destroy_node()
    (median, _), (slow, slow_cpu) = np.percentile(seconds[WARM_UP_STEPS:], [50, 99], axis=0) * 1e3
    return [
        ("control step, median", f"{median:.2f} ms", ""),
        ("control step, 99th percentile", f"{slow:.2f} ms", "under 1 ms"),
        ("the same in processor time", f"{slow_cpu:.2f} ms", ""),
        (f"memory growth over {steps:,} steps", f"{growth_mb:.1f} MB", "flat"),
    ]


class Base(Node):
    """Sends scans at 5 Hz while `scanning`, and notes when it last did so and last was stopped."""

    def __init__(self, **options: object) -> None:
        super().__init__("base", **options)
        self.scanning, self.moving, self.scanned_s, self.stopped_s = True, False, 0.0, 0.0
        self._scans, self._scan = self.create_publisher(LaserScan, "scan", qos.SENSOR), scans()[0]
        self.create_subscription(TwistStamped, "cmd_vel", self._hear, qos.RELIABLE)
        self.create_timer(SCAN_PERIOD_S, self._send)

    def _send(self) -> None:
        if self.scanning:
            self.scanned_s = time.monotonic()
            self._scans.publish(self._scan)

    def _hear(self, command: TwistStamped) -> None:
        was_moving, self.moving = self.moving, command.twist.linear.x != 0
        if was_moving and not self.moving:
            self.stopped_s = time.monotonic()


def running(*, armed: bool) -> list[Row]:
    """Watch a node in a process of its own."""
    command = [sys.executable, "-m", "neuromod_controller.ros.controller", "--ros-args"]
    command += ["-p", f"controller:={CONTROLLER}", "-p", f"armed:={armed}", "--log-level", "error"]
    with ros_context([]) as context, subprocess.Popen(command) as process:
        base, executor = Base(context=context), SingleThreadedExecutor(context=context)
        executor.add_node(base)

        def spin(done: Callable[[], object] = bool, seconds: float = 30) -> None:
            end_s = time.monotonic() + seconds
            while not done() and time.monotonic() < end_s:
                executor.spin_once(0.01)

        try:
            spin(lambda: base.count_subscribers("/scan"))
            spin(seconds=1)
            before_s = cpu_s(process.pid)
            spin(seconds=LOAD_S)
            load = f"{(cpu_s(process.pid) - before_s) / LOAD_S:.1%} of a core"
            if not armed:
                return [("load, disarmed", load, "under 3%")]
            delays_s = []
            for _ in range(STOPS):
                base.scanning = True
                spin(lambda: base.moving)
                spin(seconds=1)
                base.scanning = False
                spin(lambda: not base.moving)
                delays_s.append(base.stopped_s - base.scanned_s)
            stop = ("last scan to zero command, worst", f"{max(delays_s):.2f} s", "under 0.5 s")
            return [("load, driving", load, ""), stop]
        finally:
            process.terminate()
            base.destroy_node()


def main() -> None:
    with reserved_domain() as domain, isolated_here(domain):
        rows = [*stepping(), *running(armed=False), *running(armed=True)]
        sys.modules["llvmlite"] = None  # as on a slim robot
        rows += [(f"NumPy alone: {name}", *rest) for name, *rest in stepping(STEPS // 10)[:2]]
    print(table([(f"the node with {CONTROLLER}", "figure", "target"), *rows]))


if __name__ == "__main__":
    main()
