"""The controller node: arming, stopping, its lifecycle and its parameters."""

import json
import signal

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Empty, Float32MultiArray
from std_srvs.srv import SetBool, Trigger

from neuromod_controller.controller import load_controller
from neuromod_controller.parameters import ControllerParameters
from neuromod_controller.ros import driving
from neuromod_core.errors import InputError
from neuromod_core.ros.stamps import stamp_of


def arm(ros, armed=True):
    return ros.call(SetBool, "controller/arm", data=armed)


def transition(ros, number):
    return ros.call(
        ChangeState, "controller/change_state", transition=Transition(id=number)
    ).success


def test_it_is_silent_until_armed_and_falls_silent_after_a_stop_when_disarmed(
    ros, base, node, says
):
    robot, controller = base(), node()
    says("disarmed; to arm")
    assert not robot.heard
    assert arm(ros).success
    robot.until_moving()
    assert robot.heard[-1].header.frame_id == "base_footprint"
    arm(ros, False)
    robot.until_silent()
    assert robot.commands[-1] == (0, 0)
    assert controller.get_parameter("armed").value is False


def test_it_stops_while_the_scan_is_silent_whatever_the_stamps_say(base, node, says):
    robot = base()
    robot.skew_s = -3600
    node(armed=True)
    robot.until_moving()
    robot.scanning = False
    robot.until_stopped()
    assert says("scan has gone silent").level == b"\2"
    robot.scanning = True
    robot.until_moving()


def test_a_robot_that_was_switched_off_does_not_drive_off_when_it_is_back(
    ros, base, node, says, monkeypatch
):
    robot, controller = base(), node(armed=True)
    robot.until_moving()
    monkeypatch.setattr(driving, "LONGEST_OUTAGE_S", 0.5)
    robot.scanning = False
    says("disarmed because it had to stand still")
    assert arm(ros).success  # and now it waits for as long as it takes, as at the start
    ros.spin(0.4)
    assert controller.get_parameter("armed").value is True


def test_it_outlives_its_terminal_under_nohup_and_ends_with_a_stop_on_ctrl_z(ros, base):
    robot, usual = base(), signal.signal(signal.SIGHUP, signal.SIG_IGN)
    program = ros.start("neuromod", "drive", "avoid-turtlebot3", "--ros-args", "-p", "armed:=true")
    signal.signal(signal.SIGHUP, usual)
    robot.until_moving()
    program.send_signal(signal.SIGHUP)
    ros.spin(0.3)
    robot.until_moving()
    assert program.end(signal.SIGTSTP) == 0
    robot.until_stopped()


def test_it_follows_a_base_that_takes_twist_in_a_namespace(base, node):
    node(armed=True, namespace="/one", max_speed_mps=0.05)
    robot = base(stamped=False, namespace="/one")
    robot.until_moving()
    assert max(speed for speed, _ in robot.commands) <= 0.05 + 1e-6


def test_without_a_subscriber_the_robot_file_gives_the_type(ros, node):
    node(robot="epuck2")
    (publisher,) = ros.until(lambda: ros.node.get_publishers_info_by_topic("/cmd_vel"))
    assert publisher.topic_type == "geometry_msgs/msg/Twist"


@pytest.mark.parametrize("release", ["false", "silence"])
def test_a_lapsed_deadman_disarms_for_good(ros, base, node, says, release):
    robot, controller = base(), node(armed=True, deadman_topic="deadman")
    switch = ros.node.create_publisher(Bool, "deadman", 1)
    ros.spin(0.3)
    assert not robot.heard
    held = Bool(data=True)
    timer = ros.node.create_timer(0.02, lambda: switch.publish(held))
    robot.until_moving()
    held.data = False if release == "false" else timer.cancel() is None
    ros.until(lambda: not controller.get_parameter("armed").value)
    held.data = True
    timer.reset()
    says("disarmed because the deadman was released")
    assert robot.commands[-1] == (0, 0)


def test_it_disarms_when_its_supervisor_dies(ros, base, node, change):
    robot, controller = base(), node()
    heart = ros.node.create_publisher(Empty, "controller/heartbeat", 1)
    timer = ros.node.create_timer(0.05, lambda: heart.publish(Empty()))
    change(controller, armed=True, supervised=True)
    robot.until_moving()
    timer.cancel()
    ros.until(lambda: not controller.get_parameter("armed").value)
    robot.until_stopped()


def test_the_lifecycle_can_be_managed_from_outside(ros, base, node):
    robot, controller = base(), node(autostart=False, armed=True)
    assert not transition(ros, Transition.TRANSITION_ACTIVATE)  # and the node survives it
    assert not arm(ros).success
    assert transition(ros, Transition.TRANSITION_CONFIGURE)
    ros.spin(0.3)
    assert not robot.heard
    assert transition(ros, Transition.TRANSITION_ACTIVATE)
    robot.until_moving()
    assert transition(ros, Transition.TRANSITION_DEACTIVATE)
    robot.until_stopped()
    for number in ("CLEANUP", "CONFIGURE", "ACTIVATE"):
        assert transition(ros, getattr(Transition, f"TRANSITION_{number}"))
    assert controller.get_parameter("armed").value is False
    arm(ros)
    robot.until_moving()
    assert transition(ros, Transition.TRANSITION_ACTIVE_SHUTDOWN)
    robot.until_stopped()


def test_a_swap_disarms_and_a_refused_one_changes_nothing(ros, base, node, change):
    robot, controller = base(), node(controller="")
    assert change(controller, controller="avoid-turtlebot3", armed=True).successful
    robot.until_moving()
    for bad in (
        {"controller": "avoid-turtlebot"},
        {"controller": "{"},
        {"genes": '{"version": 1}'},
    ):
        result = change(controller, **bad)
        assert not result.successful
        assert next(iter(bad)) in result.reason
    robot.until_moving()
    text = json.dumps(load_controller("avoid-turtlebot3").to_data())
    assert change(controller, controller=text).successful
    assert controller.get_parameter("armed").value is False
    robot.until_stopped()
    arm(ros)
    robot.until_moving()


def test_it_publishes_the_network_and_takes_other_genes(ros, base, node, change):
    base()
    controller, genes = node(armed=True), load_controller("avoid-turtlebot3").genes
    weights = ros.listen(Float32MultiArray, "controller/state/weights")
    activity = ros.listen(Float32MultiArray, "controller/state/activity")
    ros.until(lambda: weights and activity)
    assert [axis.size for axis in weights[0].layout.dim] == [len(activity[0].data)] * 2
    halved = {
        name: (numbers * (0.5 if numbers.ndim > 1 else 1)).tolist()
        for name, numbers in genes.items()
    }
    assert change(
        controller, genes=json.dumps({"version": 1, "genes": halved}), armed=True
    ).successful
    ros.until(lambda: np.allclose(weights[-1].data, np.array(weights[0].data) / 2))
    assert ros.call(Trigger, "controller/reset").success


def test_it_steps_by_simulated_time_and_stops_when_that_does(ros, base, node, says):
    robot = base()
    node(armed=True, use_sim_time=True)
    says("nothing has arrived on /clock")
    assert not robot.heard
    clock, times = ros.node.create_publisher(Clock, "/clock", 1), iter(range(10**9, 10**12, 10**7))
    timer = ros.node.create_timer(0.01, lambda: clock.publish(Clock(clock=stamp_of(next(times)))))
    robot.until_moving()
    assert robot.heard[-1].header.stamp.sec < 1000
    timer.cancel()
    robot.until_stopped()


def test_a_simulator_far_slower_than_real_time_is_driven_without_stops(ros, base, node):
    robot, clock = base(), ros.node.create_publisher(Clock, "/clock", 1)
    node(armed=True, use_sim_time=True)
    times = iter(range(10**9, 10**12, 10**7))
    ros.node.create_timer(0.05, lambda: clock.publish(Clock(clock=stamp_of(next(times)))))
    ros.until(lambda: [speed > 0.2 for speed, _ in robot.commands[-2:]] == [True, True])


def test_parameters_have_descriptions_and_ranges(node, change):
    controller = node(deadman_timeout_s=1)
    assert all(
        controller.describe_parameter(n).description for n in ControllerParameters.model_fields
    )
    assert controller.describe_parameter("deadman_timeout_s").floating_point_range[0].to_value == 10
    assert change(controller, max_speed_mps=1).successful
    assert not change(controller, max_speed_mps=-1.0).successful
    assert not change(controller, brake=False).successful


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"deadman_topik": "x"}, "did you mean 'deadman_topic'"),
        ({"deadman": "x"}, "did you mean 'deadman_topic'"),
        ({"deadman_topic": "no good"}, "no ROS name"),
        ({"command_type": "stamped"}, "command_type"),
        ({"robot": "nowhere.yaml"}, "nowhere.yaml"),
    ],
)
def test_bad_parameters_are_refused_at_the_start(node, parameters, words):
    with pytest.raises(InputError, match=words):
        node(**parameters)


@pytest.mark.parametrize(
    ("words", "named"),
    [(["nonsense"], "nonsense"), (["avoid-turtlebot3", "--ros-args", "-p", "seed:=-1"], "seed")],
)
def test_the_command_refuses_bad_input_in_one_line(cli, words, named):
    cli("drive", *words).refused(named)
