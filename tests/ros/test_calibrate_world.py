"""`robot calibrate` recovers the figures of the world node's robot from a bag of its topics."""

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import LaserScan

import neuromod
from sim_world.ros.world_node import WorldNode

ROBOT = """{base: turtlebot3-burger, latency_s: 0.2, motor_lag_s: 0.3, wheel_gain: 0.85,
lidar: {noise_m: 0.02, dropout: 0.12}}"""
KINDS = {"cmd_vel": "geometry_msgs/msg/TwistStamped", "odom": "nav_msgs/msg/Odometry"}
KINDS |= {"scan": "sensor_msgs/msg/LaserScan"}


def stamp_ns(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def test_known_figures_are_recovered(ros, tmp_path):
    task = "{name: avoid, obstacles: 0, steps: 1000}"
    given = {"task": task, "robot": ROBOT, "body": "planar", "paused": True}
    options = {"parameter_overrides": [Parameter("use_sim_time", value=True)]}
    world = ros.add(WorldNode(ros.context, given, **options))
    heard = {"odom": ros.listen(Odometry, "odom"), "cmd_vel": ros.listen(TwistStamped, "cmd_vel")}
    heard["scan"] = ros.listen(LaserScan, "scan", qos_profile_sensor_data)
    commands = ros.node.create_publisher(TwistStamped, "cmd_vel", 10)
    ros.until(lambda: commands.get_subscription_count() == 2)
    ros.until(lambda: world.step() or heard["odom"])
    ros.spin(0.1)

    there = np.random.default_rng(0).uniform([0.05, -1], [0.12, 1], (8, 1, 2))
    there_and_back = np.repeat((there * [[1], [-1]]).reshape(-1, 2), 10, axis=0)
    for speed, turn in [(0.0, 0.0)] * 20 + there_and_back.tolist():
        command, count = TwistStamped(header=heard["odom"][-1].header), len(heard["odom"])
        command.twist.linear.x, command.twist.angular.z = speed, turn
        commands.publish(command)
        ros.until(lambda sent=command: heard["cmd_vel"][-1:] == [sent])
        ros.spin(0.002)  # the world's subscription was ready at the same time as ours
        world.step()
        ros.until(lambda count=count: len(heard["odom"]) > count)

    with Writer(tmp_path / "bag", version=9) as bag:
        for topic, kind in KINDS.items():
            link = bag.add_connection(f"/{topic}", kind, typestore=get_typestore(Stores.LATEST))
            for message in heard[topic]:
                bag.write(link, stamp_ns(message), serialize_message(message))
    result = neuromod.robot_calibrate("turtlebot3-burger", tmp_path / "bag")
    assert result.fit.drive == pytest.approx((0.2, 0.3, 0.85, 0.85, 1), abs=0.02)
    robot, lidar = result.robot, result.robot.lidar
    found = (robot.latency_s, robot.motor_lag_s, robot.wheel_gain, lidar.noise_m, lidar.dropout)
    for span, truth in zip(found, (0.2, 0.3, 0.85, 0.02, 0.12), strict=True):
        assert 0.7 * truth < span.low <= truth <= span.high < 1.3 * truth
