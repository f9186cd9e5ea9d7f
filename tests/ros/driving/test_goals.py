"""Goals from RViz, paths, and Nav2's FollowPath action."""

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Odometry, Path
from rclpy.action import ActionClient
from std_msgs.msg import Float32MultiArray

from neuromod_controller.ros import goals


def pose_at(frame, x, y):
    pose = PoseStamped()
    pose.header.frame_id, pose.pose.position.x, pose.pose.position.y = frame, float(x), float(y)
    return pose


def path_through(*points):
    poses = [pose_at("odom", *point) for point in points]
    return Path(header=pose_at("odom", 0, 0).header, poses=poses)


@pytest.fixture
def navigator(untrained, tmp_path):
    controller = untrained("navigate")
    controller.save(tmp_path / "navigator.json")
    return tmp_path / "navigator.json"


@pytest.fixture
def place(ros):
    """The position that the odometry keeps reporting."""
    odometry = Odometry(child_frame_id="base_footprint", header=pose_at("odom", 0, 0).header)
    publisher = ros.node.create_publisher(Odometry, "odom", 1)
    ros.node.create_timer(0.05, lambda: publisher.publish(odometry))
    return odometry.pose.pose.position


def test_a_goal_in_the_map_frame_and_then_a_path(tf, ros, base, node, navigator, place, untrained):
    robot, names = base(), untrained("navigate").interface.input_names
    inputs = ros.listen(Float32MultiArray, "controller/state/inputs")
    offset = TransformStamped(header=pose_at("map", 0, 0).header, child_frame_id="odom")
    offset.transform.translation.y = 5.0
    tree = ros.node.create_publisher(tf, "tf", 10)
    ros.node.create_timer(0.05, lambda: tree.publish(tf(transforms=[offset])))
    goal, plan = (
        ros.node.create_publisher(*args, 1) for args in ((PoseStamped, "goal_pose"), (Path, "plan"))
    )
    node(navigator, armed=True)
    ros.until(lambda: goal.get_subscription_count() and plan.get_subscription_count())

    goal.publish(pose_at("map", 0, 3))
    ros.until(lambda: inputs and inputs[-1].data[names.index("goal_right")] > 0.99)
    plan.publish(path_through((0, 0), (0, 2), (2, 2)))
    ros.until(lambda: inputs[-1].data[names.index("goal_left")] > 0.99)
    goal.publish(pose_at("map", 0, 3))
    place.y = -2.0
    robot.until_silent()
    assert robot.commands[-1] == (0, 0)


def test_it_stands_in_for_the_controller_server_of_nav2(
    install, ros, base, node, navigator, place, change, monkeypatch
):
    install("nav2_msgs")
    from nav2_msgs.action import FollowPath

    robot, controller, feedback = base(), node(navigator, armed=True), []
    client = ActionClient(ros.node, FollowPath, "follow_path")
    ros.until(client.server_is_ready)

    def answer(future):
        ros.until(future.done)
        return future.result()

    def follow(*points, until_under_way=True):
        request = FollowPath.Goal(path=path_through(*points))
        handle = answer(client.send_goal_async(request, feedback.append))
        ros.until(lambda: not until_under_way or any(f.goal_id == handle.goal_id for f in feedback))
        return handle

    def outcome(handle):
        ended = answer(handle.get_result_async())
        return ended.status, ended.result.error_code

    aborted, codes = GoalStatus.STATUS_ABORTED, FollowPath.Result
    first = follow((0, 0), (2, 0))
    ros.until(lambda: feedback[-1].feedback.distance_to_goal == pytest.approx(2))
    second = follow((0, 0), (0.5, 0))
    assert outcome(first)[0] == aborted
    place.x = 0.5
    assert outcome(second) == (GoalStatus.STATUS_SUCCEEDED, codes.NONE)
    robot.until_stopped()

    cancelled = follow((0, 0), (3, 0))
    cancelled.cancel_goal_async()
    assert outcome(cancelled)[0] == GoalStatus.STATUS_CANCELED
    robot.until_stopped()
    assert outcome(follow(until_under_way=False)) == (aborted, codes.INVALID_PATH)
    disarmed = follow((0, 0), (3, 0))
    change(controller, armed=False)
    assert outcome(disarmed) == (aborted, codes.NO_VALID_CONTROL)
    change(controller, armed=True)
    stuck = follow((0, 0), (3, 0))
    monkeypatch.setattr(goals, "STUCK_AFTER_S", 0.2)
    assert outcome(stuck) == (aborted, codes.FAILED_TO_MAKE_PROGRESS)
    client.destroy()
