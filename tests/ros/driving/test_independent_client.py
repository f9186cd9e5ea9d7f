"""`neuromod drive` against another DDS implementation, with no ROS code on that side."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from uv import find_uv_bin

SCRIPT = Path(__file__).with_name("dds_client.py")
# As on a robot: none of these can be imported.
SLIM = """import sys
sys.modules.update(dict.fromkeys(["numba", "llvmlite", "pybullet", "scipy", "matplotlib"]))
from neuromod.cli import main
main()"""


class Client(subprocess.Popen):
    def __init__(self, domain, kind):
        command = [find_uv_bin(), "run", "--quiet", "--script", SCRIPT, str(domain), kind]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/")
        self.commands = []
        self.exchange()

    def until(self, condition, ranges=()):
        """Send scans, if any are given, until the condition holds for the last speed and turn."""
        deadline = time.monotonic() + 60
        while not (self.commands and condition(*self.commands[-1])):
            assert time.monotonic() < deadline, self.commands[-5:]
            time.sleep(0.05)
            self.exchange(ranges)

    def exchange(self, ranges=()):
        print(json.dumps(ranges), file=self.stdin, flush=True)
        self.commands += json.loads(self.stdout.readline())


@pytest.mark.parametrize(
    ("kind", "ending"), [("TwistStamped", signal.SIGINT), ("Twist", signal.SIGTERM)]
)
def test_a_slim_node_drives_and_ends_with_a_stop(ros, domain, kind, ending):
    with Client(domain, kind) as client:
        node = ros.start(
            "python", "-c", SLIM, "drive", "avoid-turtlebot3", "--ros-args", "-p", "armed:=true"
        )
        open_space = [3.0] * 360
        client.until(lambda speed, turn: speed > 0.2 and abs(turn) < 0.1, open_space)
        client.until(lambda speed, turn: turn < -0.3, [3.0] * 15 + [0.25] * 45 + [3.0] * 300)
        client.until(lambda speed, turn: speed == turn == 0)
        client.until(lambda speed, turn: speed > 0.2, open_space)
        assert node.end(ending) == 0, node.output
        client.exchange()
    assert client.commands[-1] == [0, 0]
    assert "Traceback" not in node.output
