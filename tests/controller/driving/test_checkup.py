"""What the doctor and the probe conclude from surveys."""

import math
from types import SimpleNamespace as Message

import pytest

from neuromod_controller.checkup.findings import check_graph, check_installation
from neuromod_controller.checkup.probing import probe
from neuromod_controller.checkup.survey import COMMAND_TYPES, Endpoint, Survey
from neuromod_controller.pilot import Pilot
from neuromod_controller.senses import RANGE, SCAN
from neuromod_core.robot import load_robot


def publish(survey, name, kind, message, rate_hz=5):
    topic = survey.topics[name]
    topic.publishers.append(Endpoint("/driver", kind, reliable=False))
    topic.messages.extend([message] * 3)
    topic.arrivals_s += [count / rate_hz for count in range(3)]


@pytest.fixture
def survey(make):
    """Of a healthy TurtleBot3."""
    survey = Survey(seconds=3)
    publish(survey, "/scan", SCAN, make.scan([2] * 360))
    survey.frames.add(make.transform("base_footprint", "base_scan", -0.032, 0))
    for node in ("/turtlebot3_node", "/watchdog"):
        survey.topics["/cmd_vel"].subscribers.append(Endpoint(node, COMMAND_TYPES["twist-stamped"]))
    return survey


@pytest.fixture
def troubles(avoider, survey):
    def found():
        findings = [item for item in check_graph(survey, Pilot(avoider)) if item.level != "ok"]
        assert all(item.remedy for item in findings)
        return {item.check: f"{item.text}; {item.remedy}" for item in findings}

    assert not found()
    return found


def test_a_robot_in_a_namespace(survey, troubles):
    survey.topics = {f"/tb3{name}": topic for name, topic in survey.topics.items()}
    assert "-r __ns:=/tb3" in troubles()["missing topic"]


def test_a_scan_under_another_name(survey, troubles):
    survey.topics["/front/laser"] = survey.topics.pop("/scan")
    assert "-r scan:=/front/laser" in troubles()["missing topic"]


def test_a_topic_that_is_listed_but_silent(survey, troubles):
    survey.topic("scan").messages.clear()
    assert list(troubles()) == ["silent topic"]


def test_a_watchdog_is_no_base(survey, troubles):
    del survey.topic("cmd_vel").subscribers[0]
    assert "nothing takes commands" in troubles()["missing topic"]


def test_a_second_controller_is_a_rival(survey, troubles):
    survey.topic("cmd_vel").publishers += [Endpoint("/controller", "")] * 2
    assert list(troubles()) == ["rival publisher"]


def test_qos_of_others_and_of_static_transforms(survey, troubles):
    survey.topic("scan").subscribers.append(Endpoint("/rviz", SCAN))
    assert "/rviz demands reliable" in troubles()["QoS mismatch"]
    survey.topic("scan").subscribers.clear()
    survey.topics["/tf_static"].publishers.append(Endpoint("/state", ""))
    assert "make the publisher offer transient-local" in troubles()["QoS mismatch"]


def test_a_simulator_explains_the_skew(survey, troubles):
    survey.topic("scan").skews_s.append(-1e9)
    survey.topics["/clock"].publishers.append(Endpoint("/gazebo", ""))
    assert "use_sim_time" in troubles()["clock skew"]


@pytest.mark.parametrize(("reading", "words"), [(0, "no valid beam"), (-math.inf, "laser_filters")])
def test_readings_that_would_hold_the_robot(survey, troubles, make, reading, words):
    survey.topic("scan").messages.append(make.scan([reading] * 360))
    assert words in troubles()["readings"]


def test_a_base_that_refuses_to_reverse(survey, troubles):
    survey.topics["/hazard_detection"].publishers.append(Endpoint("/create3", ""))
    assert "safety_override" in troubles()["firmware limits"]


def test_wheels_that_shadow_a_sourced_ros():
    pytest.importorskip("ros_wheels_bootstrapper")
    assert not list(check_installation({}))
    (finding,) = check_installation({"AMENT_PREFIX_PATH": "/my/install:/opt/ros/jazzy"})
    assert "/opt/ros/jazzy" in finding.text


def test_probe_places_range_sensors_and_leaves_out_those_that_it_cannot(make):
    survey = Survey(seconds=3)
    for name in ("front", "loose"):
        message = Message(header=Message(frame_id=name), min_range=0.02, max_range=0.14)
        publish(survey, f"/proximity/{name}", RANGE, message)
    survey.frames.add(make.transform("base_link", "front", 0.08, 0.01, 0.5))
    robot, notes = probe(survey, load_robot("turtlebot3-burger"))
    (sensor,) = robot.range_sensors
    assert (robot.lidar, sensor.topic, sensor.x_m) == (None, "proximity/front", 0.08)
    assert sensor.yaw_deg == pytest.approx(math.degrees(0.5), abs=0.01)
    assert any("proximity/loose is left out" in note for note in notes)


def test_probe_takes_the_body_from_a_published_description(survey):
    wheels = "".join(
        f"""<link name="{side}_wheel"><collision><origin rpy="1.5708 0 0"/>
        <geometry><cylinder radius="0.05" length="0.02"/></geometry></collision></link>
        <joint name="{side}_wheel_joint" type="continuous"><origin xyz="0 {y} 0"/>
        <axis xyz="0 1 0"/><parent link="base_link"/><child link="{side}_wheel"/></joint>"""
        for side, y in (("left", 0.15), ("right", -0.15))
    )
    urdf = f'<robot name="cart"><link name="base_link"/>{wheels}</robot>'
    survey.topics["/robot_description"].messages.append(Message(data=urdf))
    robot, _ = probe(survey, None)
    assert (robot.track_m.middle, robot.lidar.beams, robot.lidar.rate_hz) == (0.3, 360, 5)
