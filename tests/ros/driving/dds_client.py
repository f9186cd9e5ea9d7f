# /// script
# requires-python = ">=3.10,<3.14"  # where the wheels of cyclonedds stop
# dependencies = ["cyclonedds==11.0.1"]
# ///
"""A robot on Cyclone DDS, with no ROS code: `dds_client.py DOMAIN Twist|TwistStamped`.

It sends each line of JSON ranges as a scan, unless empty, and answers with the commands so far.
"""

import json
import math
import sys
from dataclasses import dataclass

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


def main(number, kind):
    _domain, participant = Domain(number, LOOPBACK), DomainParticipant(number)
    qos = Qos(Policy.Reliability.BestEffort, Policy.History.KeepLast(100))
    writer = DataWriter(participant, Topic(participant, "rt/scan", Scan), qos)
    reader = DataReader(participant, Topic(participant, "rt/cmd_vel", kind), qos)
    for ranges in map(json.loads, sys.stdin):
        if ranges:
            step = math.tau / len(ranges)
            writer.write(Scan(Header(), 0, math.tau, step, 0, 0.1, 0.12, 3.5, ranges, []))
        samples = (item for item in reader.take(100) if isinstance(item, kind))
        twists = (getattr(item, "twist", item) for item in samples)
        print(json.dumps([(twist.x, twist.yaw) for twist in twists]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), {"Twist": Twist, "TwistStamped": Stamped}[sys.argv[2]])
