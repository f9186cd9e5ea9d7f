"""`neuromod drive` against another DDS implementation, with no ROS code on this side."""

import math
import signal
import time
from dataclasses import dataclass

import pytest

pytest.importorskip("cyclonedds")

from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct
from cyclonedds.idl.types import float32, float64, int32, sequence, uint32
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

LOOPBACK = """<CycloneDDS><Domain><General><Interfaces><NetworkInterface name="lo"/></Interfaces>
<AllowMulticast>false</AllowMulticast></General><Discovery><ParticipantIndex>auto</ParticipantIndex>
<Peers><Peer Address="127.0.0.1"/></Peers></Discovery></Domain></CycloneDDS>"""
# As on a robot: none of these can be imported.
SLIM = """import sys
sys.modules.update(dict.fromkeys(["numba", "llvmlite", "pybullet", "scipy", "matplotlib"]))
from neuromod.cli import main
main()"""


@dataclass
class Header(IdlStruct, typename="std_msgs::msg::dds_::Header_"):
    sec: int32 = 0
    nanosec: uint32 = 0
    frame_id: str = "laser"


@dataclass
class Scan(IdlStruct, typename="sensor_msgs::msg::dds_::LaserScan_"):
    header: Header
    angle_min: float32
    angle_max: float32
    angle_increment: float32
    time_increment: float32
    scan_time: float32
    range_min: float32
    range_max: float32
    ranges: sequence[float32]
    intensities: sequence[float32]


@dataclass
class Twist(IdlStruct, typename="geometry_msgs::msg::dds_::Twist_"):
    x: float64
    y: float64
    z: float64
    roll: float64
    pitch: float64
    yaw: float64


@dataclass
class Stamped(IdlStruct, typename="geometry_msgs::msg::dds_::TwistStamped_"):
    header: Header
    twist: Twist


class Client:
    def __init__(self, domain, kind):
        self._domain, self._participant = Domain(domain, LOOPBACK), DomainParticipant(domain)
        qos = Qos(Policy.Reliability.BestEffort, Policy.History.KeepLast(100))
        self._writer = DataWriter(self._participant, Topic(self._participant, "rt/scan", Scan), qos)
        self._reader = DataReader(
            self._participant, Topic(self._participant, "rt/cmd_vel", kind), qos
        )
        self._kind, self.commands = kind, []

    def until(self, condition, ranges=None):
        """Send scans, if any are given, until the condition holds for the last speed and turn."""
        deadline = time.monotonic() + 60
        while not (self.commands and condition(*self.commands[-1])):
            assert time.monotonic() < deadline, self.commands[-5:]
            if ranges:
                step = math.tau / len(ranges)
                self._writer.write(Scan(Header(), 0, math.tau, step, 0, 0.1, 0.12, 3.5, ranges, []))
            time.sleep(0.05)
            self.take()

    def take(self):
        samples = (item for item in self._reader.take(100) if isinstance(item, self._kind))
        self.commands += [(t.x, t.yaw) for t in (getattr(s, "twist", s) for s in samples)]


@pytest.mark.parametrize(("kind", "ending"), [(Stamped, signal.SIGINT), (Twist, signal.SIGTERM)])
def test_a_slim_node_drives_and_ends_with_a_stop(ros, domain, kind, ending):
    client = Client(domain, kind)
    node = ros.start(
        "python", "-c", SLIM, "drive", "avoid-turtlebot3", "--ros-args", "-p", "armed:=true"
    )
    open_space = [3.0] * 360
    client.until(lambda speed, turn: speed > 0.2 and abs(turn) < 0.1, open_space)
    client.until(lambda speed, turn: turn < -0.3, [3.0] * 15 + [0.25] * 45 + [3.0] * 300)
    client.until(lambda speed, turn: speed == turn == 0)
    client.until(lambda speed, turn: speed > 0.2, open_space)
    assert node.end(ending) == 0, node.output
    client.take()
    assert client.commands[-1] == (0, 0)
    assert "Traceback" not in node.output
