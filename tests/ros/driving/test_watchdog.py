"""A base that obeys its last command for ever is stopped when its commands dry up."""

import signal

from geometry_msgs.msg import Twist, Vector3

from neuromod_controller.ros.watchdog import WatchdogNode


def test_it_stops_the_base_when_the_controller_is_killed(ros, base, launch):
    robot = base()
    launch(WatchdogNode)
    robot.until_stopped()  # it cannot know what the base was last told
    controller = ros.start(
        *("python", "-m", "neuromod_controller.ros.controller", "--ros-args"),
        *("-p", "controller:=avoid-turtlebot3", "-p", "armed:=true"),
    )
    robot.until_moving()
    controller.end(signal.SIGKILL)
    robot.until_stopped()


def test_it_takes_the_type_of_the_base_and_leaves_live_commands_alone(ros, base, launch):
    launch(WatchdogNode, timeout_s=0.8)
    robot, source = base(stamped=False), ros.node.create_publisher(Twist, "cmd_vel", 1)
    robot.until_stopped()
    timer = ros.node.create_timer(0.02, lambda: source.publish(Twist(angular=Vector3(z=1.0))))
    ros.until(lambda: robot.commands[-5:] == [(0, 1)] * 5)
    robot.heard.clear()
    ros.spin(1)
    assert set(robot.commands) == {(0, 1)}
    timer.cancel()
    robot.until_stopped()


def test_it_keeps_stopping_a_base_that_a_source_may_have_reached_unheard(ros, base, launch):
    robot = base()
    launch(WatchdogNode, timeout_s=0.02)
    ros.until(lambda: robot.commands.count((0, 0)) > 20)
