"""`doctor` and `robot probe` on live graphs. Their reasoning is tested without ROS, too."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from geometry_msgs.msg import TransformStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile

from neuromod_core.robot import load_robot
from neuromod_core.ros import qos


@pytest.fixture
def beside(ros, cli):
    """Run a command line while the test's own node keeps spinning."""

    def command(*words):
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(cli, *words, "--seconds", 1.5)
            ros.until(running.done)
        return running.result()

    return command


@pytest.fixture
def mount(tf, ros):
    transform = TransformStamped(child_frame_id="base_scan")
    transform.header.frame_id, transform.transform.translation.x = "base_link", 0.05
    transform.transform.rotation.z = transform.transform.rotation.w = 0.5**0.5
    ros.node.create_publisher(tf, "tf_static", qos.LATCHED).publish(tf(transforms=[transform]))


def test_the_doctor_passes_a_healthy_robot_beside_its_controller(mount, base, node, beside):
    base(), node()
    report = beside("doctor", "avoid-turtlebot3", "--json").json
    assert report["ready"]
    assert [item["check"] for item in report["findings"] if item["level"] != "ok"] == ["watchdog"]
    assert any("yawed 90°" in item["text"] for item in report["findings"])


def test_the_doctor_names_each_fault_of_a_live_robot(ros, base, beside):
    robot = base(
        stamped=False, rate_hz=2.5, qos=QoSProfile(depth=1, durability=qos.LATCHED.durability)
    )
    robot.skew_s, robot.scan.ranges = 5, [3.0] * 120
    ros.node.create_publisher(Twist, "cmd_vel", 1)
    ended = beside("doctor", "avoid-turtlebot3", "--ros-args", "-p", "command_type:=twist-stamped")
    assert ended.status == 1
    faults = ["low rate", "clock skew", "unknown mounting", "field of view", "command type"]
    faults += ["rival publisher", "QoS mismatch"]
    assert all(f"{fault}: " in ended.out for fault in faults), ended.out
    assert ended.out.count("Remedy") >= 7


def test_probe_describes_a_running_robot(mount, ros, base, beside, tmp_path):
    robot = base(stamped=False, rate_hz=10)
    robot.scan.angle_min, robot.scan.angle_increment = -0.75 * math.pi, math.radians(0.5)
    robot.scan.ranges, robot.scan.range_max = [math.nan, 2.0, 2.0] * 180 + [2.0], 12.0
    wheels = ros.node.create_publisher(Odometry, "wheel/odometry", 1)
    ros.node.create_timer(0.05, lambda: wheels.publish(Odometry(child_frame_id="base_link")))
    report = beside("robot", "probe", "--out", "mine.yaml", "--json").json
    assert "turtlebot3-burger" in " ".join(report["assumptions"])
    probed = load_robot(tmp_path / "mine.yaml")
    assert (probed.command_type, probed.odometry_topic) == ("twist", "wheel/odometry")
    wanted = {"beams": 541, "field_of_view_deg": 270, "no_return": "nan", "max_range_m": 12}
    assert probed.lidar.as_data().items() >= (wanted | {"x_m": 0.05, "yaw_deg": 90}).items()
    assert 2 < probed.lidar.rate_hz < 20


def test_probe_keeps_the_known_reach_if_the_driver_gives_none(base, beside, tmp_path):
    base().scan.range_max = 0.0
    beside("robot", "probe", "--out", "mine.yaml")
    assert load_robot(tmp_path / "mine.yaml").lidar.max_range_m == 3.5


def test_probe_refuses_an_empty_graph_and_an_existing_file(cli, tmp_path):
    cli("robot", "probe", "--out", "mine.yaml", "--seconds", 0.2).refused("no robot was heard")
    (tmp_path / "mine.yaml").write_text("mine")
    cli("robot", "probe", "--out", "mine.yaml").refused("already exists")
