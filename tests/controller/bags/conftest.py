"""Bags of every format, written from plain numbers."""

import math
from pathlib import Path

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore


class Recorder:
    """Collects messages, and writes them in the order of their times."""

    def __init__(self, form="mcap"):
        self.form, self.entries = form, []
        stores = {"ros1": Stores.ROS1_NOETIC, "db3": Stores.ROS2_HUMBLE, "mcap": Stores.ROS2_JAZZY}
        self.store = get_typestore(stores[form])
        definition = "geometry_msgs/TransformStamped[] transforms"
        self.store.register(get_types_from_msg(definition, "tf/msg/tfMessage"))

    def new(self, kind, **given):
        """Return a message. Fields that are not given are zero; a dict stands for a message."""
        fields = {}
        for name, (node, detail) in self.store.fielddefs[kind][1]:
            if node.name == "NAME":
                fields[name] = self.new(detail, **given.get(name, {}))
            elif node.name == "BASE":
                fields[name] = given.get(name, "" if detail[0] == "string" else 0)
            else:
                empty = np.zeros(detail[1], detail[0][1][0]) if detail[0][0].name == "BASE" else []
                fields[name] = given.get(name, empty)
        return self.store.types[kind](**fields)

    def add(self, topic, time_s, kind, frame="", stamp_s=None, **fields):
        sec, nanosec = divmod(round((time_s if stamp_s is None else stamp_s) * 1e9), 10**9)
        header = {"frame_id": frame, "stamp": {"sec": sec, "nanosec": nanosec}}
        self.entries.append((time_s, topic, self.new(kind, header=header, **fields)))

    def scan(self, time_s, ranges, topic="/scan"):
        ranges = np.asarray(ranges, np.float32)
        layout = {"angle_increment": math.tau / len(ranges), "range_min": 0.12, "range_max": 3.5}
        self.add(topic, time_s, "sensor_msgs/msg/LaserScan", "laser", ranges=ranges, **layout)

    def odometry(self, time_s, x, y, yaw, topic="/odom", stamp_s=None):
        pose = {"position": {"x": x, "y": y}, "orientation": self.turned(yaw)}
        fields = {"pose": {"pose": pose}, "child_frame_id": "base_link"}
        self.add(topic, time_s, "nav_msgs/msg/Odometry", "odom", stamp_s, **fields)

    def command(self, time_s, speed, turn):
        twist = {"linear": {"x": speed}, "angular": {"z": turn}}
        self.add("/cmd_vel", time_s, "geometry_msgs/msg/Twist", **twist)

    def mount(self, yaw):
        stamped = self.new(
            "geometry_msgs/msg/TransformStamped",
            header={"frame_id": "base_link"},
            child_frame_id="laser",
            transform={"rotation": self.turned(yaw)},
        )
        kind = "tf/msg/tfMessage" if self.form == "ros1" else "tf2_msgs/msg/TFMessage"
        self.add("/tf_static", 0, kind, transforms=[stamped])

    @staticmethod
    def turned(yaw):
        return {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}

    def write(self, name="bag"):
        if self.form == "ros1":
            writer, serialise = rosbag1.Writer(f"{name}.bag"), self.store.serialize_ros1
            writer.chunk_threshold = 3000  # many chunks, as in a large bag
        else:
            plugin = rosbag2.StoragePlugin["MCAP" if self.form == "mcap" else "SQLITE3"]
            writer = rosbag2.Writer(name, version=9, storage_plugin=plugin)
            serialise = self.store.serialize_cdr
        with writer:
            connections = {}
            for time_s, topic, message in sorted(self.entries, key=lambda entry: entry[0]):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=self.store)
                writer.write(
                    connections[topic], round((time_s + 1) * 1e9), serialise(message, kind)
                )
        return Path(writer.path)


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    """The class `Recorder`, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Recorder
