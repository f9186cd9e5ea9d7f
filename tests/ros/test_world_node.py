"""The world node, as a controller, RViz or a person at a terminal sees it."""

import json
import math

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState, LaserScan, Range
from std_msgs.msg import Float32, Float32MultiArray, MultiArrayDimension, String
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import Marker, MarkerArray

from neuromod_controller.inputs import Inputs
from neuromod_core.errors import InputError
from neuromod_core.ros.qos import LATCHED
from neuromod_core.ros.stamps import nanoseconds_of
from sim_world.ros.messages import Quirks, RobotMessages, pose_of
from sim_world.ros.world_node import WorldNode

FAST = [Parameter("use_sim_time", value=True)]
EMPTY_ROOM = "{name: avoid, obstacles: 0, steps: 100000}"


@pytest.fixture
def world(ros):
    def start(**given):
        given = {"body": "planar", "speed": 10.0} | given
        return ros.add(WorldNode(ros.context, given, parameter_overrides=FAST))

    return start


def command(ros, speed, turn, kind=TwistStamped):
    publisher, twist = ros.node.create_publisher(kind, "cmd_vel", 10), Twist()
    twist.linear.x, twist.angular.z = speed, turn
    return lambda: publisher.publish(twist if kind is Twist else TwistStamped(twist=twist))


def test_a_simulated_turtlebot_turns_on_command_and_stops_when_commands_do(ros, world):
    world(task=EMPTY_ROOM, body="pybullet")
    odometry, joints = ros.listen(Odometry, "odom"), ros.listen(JointState, "joint_states")
    turn = command(ros, 0.0, 1.0)
    ros.until(lambda: turn() or (odometry and odometry[-1].twist.twist.angular.z > 0.9))
    ros.until(lambda: joints and joints[-1].position[0] < -0.1 < 0.1 < joints[-1].position[1])
    assert (odometry[-1].header.frame_id, odometry[-1].child_frame_id) == ("odom", "base_footprint")
    ros.until(lambda: abs(odometry[-1].twist.twist.angular.z) < 0.1)


def test_a_base_without_a_timeout_drives_on_and_no_faster_than_its_wheels_can(ros, world):
    world(task=EMPTY_ROOM, robot="khepera", command_timeout_s=0.0)
    odometry, spin = ros.listen(Odometry, "odom"), command(ros, 0.0, 1000.0, Twist)
    ros.until(lambda: spin() or (odometry and odometry[-1].twist.twist.angular.z > 1))
    odometry.clear()
    ros.until(lambda: len(odometry) > 30)
    assert odometry[-1].twist.twist.angular.z == pytest.approx(2 * 0.08 / 0.053, abs=0.2)


def test_the_lidar_keeps_its_own_rate_on_the_clock_that_the_world_publishes(ros, world):
    world()
    scans, clock = ros.listen(LaserScan, "scan"), ros.listen(Clock, "/clock")
    ros.until(lambda: len(scans) > 12)
    stamps = [nanoseconds_of(scan.header.stamp) for scan in scans[1:]]
    assert np.diff(stamps).mean() == pytest.approx(0.2e9, rel=0.1)
    assert stamps[-2] in [nanoseconds_of(message.clock) for message in clock]
    assert len(scans[-1].ranges) == 360


def test_transforms_join_the_map_to_the_lidar(ros, tf):
    ros.start("neuromod", "simulate", "avoid-turtlebot3", "--ros-args", "-p", "body:=planar")
    moving, fixed = ros.listen(tf, "/tf"), ros.listen(tf, "/tf_static", LATCHED)
    ros.until(lambda: moving and fixed)
    links = {t.child_frame_id: t for t in (*moving[0].transforms, *fixed[0].transforms)}
    parents = {child: link.header.frame_id for child, link in links.items()}
    assert parents == {"laser": "base_footprint", "base_footprint": "odom", "odom": "map"}
    assert links["laser"].transform.translation.x == -0.032
    assert ros.processes[0].end() == 0


@pytest.mark.parametrize("quirks", [Quirks(), Quirks("zero"), Quirks("nan"), Quirks("inf", 40)])
@pytest.mark.parametrize("lidar", ["{}", "{yaw_deg: 90, upside_down: true}"])
def test_the_controller_reads_the_true_ranges_through_a_drivers_quirks(ros, world, quirks, lidar):
    node = world(robot=f"{{base: turtlebot3-burger, lidar: {lidar}}}")
    simulation = node.stage.simulation
    truth = np.float32(1 + 0.5 * np.sin(np.radians(simulation.beams.bearing_deg)))
    truth[100:120] = np.inf
    messages, inputs = RobotMessages(simulation, quirks), Inputs(node.stage.task.interface())
    counts = set()
    for _ in range(5):
        scan = messages.ranges(truth, Time())["scan"]
        inputs.receive("scan", scan, 0)
        counts.add(len(scan.ranges))
        assert inputs.ranges()[125:355] == pytest.approx(truth[125:355], abs=0.02)
    assert (len(counts) > 1) == (quirks.beam_jitter > 0)
    assert quirks.beam_jitter or str(scan.ranges[110]) == quirks.no_return.replace("zero", "0.0")


@pytest.mark.parametrize(("typed", "meant"), [("nan", "nan"), ("inf", "inf"), ("0.0", "zero")])
def test_no_return_is_taken_as_typed_at_a_shell(ros, typed, meant):
    arguments = ["--ros-args", "-p", f"no_return:={typed}", "-p", "body:=planar"]
    assert ros.add(WorldNode(ros.context, cli_args=arguments)).settings.no_return == meant


def test_a_khepera_has_ranges_and_the_maze_has_lights(ros, world):
    world(task="tmaze-light", robot="khepera")
    ranges, light = ros.listen(Range, "ir7"), ros.listen(Float32, "signals/light_left")
    ros.until(lambda: ranges and light)
    assert ranges[0].min_range <= ranges[0].range <= ranges[0].max_range == pytest.approx(0.05)
    assert 0 <= light[0].data <= 0.05


def test_a_task_with_pixels_has_a_camera(ros, world):
    node = world(task="triangle", robot="khepera", speed=1.0)
    images = ros.listen(Image, "camera/image_raw")
    image = ros.until(lambda: images)[0]
    assert (image.height, image.step) == node.stage.simulation.image().shape
    assert (image.encoding, len(image.data)) == ("mono8", image.height * image.width)


@pytest.mark.parametrize(
    ("guidance", "kind", "topic"), [("goal", PoseStamped, "goal_pose"), ("path", Path, "plan")]
)
def test_a_navigator_that_joins_late_is_told_where_to_go(ros, world, guidance, kind, topic):
    node = world(task=f"{{name: navigate, guidance: {guidance}}}", speed=1.0)
    ros.spin(0.15)
    heard, scene = ros.listen(kind, topic), ros.listen(MarkerArray, "markers/scene")
    ros.until(lambda: heard and scene)
    goal = getattr(heard[0], "poses", heard)[-1].pose.position
    drawn = next(item.shape for item in node.stage.simulation.markers() if item.label == "goal")
    assert [goal.x, goal.y] == pytest.approx([drawn.x[0], drawn.y[0]], abs=1e-3)
    assert sum(marker.ns == "walls" for marker in scene[0].markers) >= 4


def test_markers_show_plants_predators_and_the_networks_gas(ros, world):
    world(task="foraging", robot="khepera", speed=1.0)
    task, network = (ros.listen(MarkerArray, f"markers/{name}") for name in ("task", "network"))
    portrait = {"activity": [1, -1], "weights": [[0, 1], [0, 0]], "gas": [[0, 0.5]]}
    state = {}
    for name, numbers in (portrait | {"gas_radius": [0.1, 0.25]}).items():
        message = Float32MultiArray(data=np.ravel(numbers).astype(float).tolist())
        message.layout.dim = [MultiArrayDimension(size=size) for size in np.shape(numbers)]
        state[ros.node.create_publisher(type(message), f"controller/state/{name}", 1)] = message

    def is_drawn():
        for publisher, message in state.items():
            publisher.publish(message)
        return task and network and len(network[-1].markers) == 4

    ros.until(is_drawn)
    assert {marker.ns for marker in task[0].markers[1:]} == {"plant", "predator"}
    _, neurons, links, cloud = network[-1].markers
    assert links.points == neurons.points[::-1]
    assert (cloud.type, cloud.pose.position) == (Marker.SPHERE, neurons.points[1])


def test_a_paused_world_moves_only_when_stepped_and_a_reset_starts_it_again(ros, world):
    node = world(task=EMPTY_ROOM)
    assert "pause it" in ros.call(Trigger, "world/step").message
    assert ros.call(SetBool, "world/pause", data=True).success
    steps = node.stage.steps
    assert ros.call(Trigger, "world/step").success
    ros.spin(0.1)
    assert node.stage.steps == steps + 1
    assert ros.call(Trigger, "world/reset").success
    assert node.stage.steps == 0
    ros.call(SetBool, "world/pause", data=False)
    ros.until(lambda: node.stage.steps > 3)


@pytest.mark.usefixtures("slow")
def test_the_standard_services_do_the_same(ros, install, world):
    install("simulation_interfaces")
    from simulation_interfaces import msg, srv

    def put(state):
        state = msg.SimulationState(state=state)
        return ros.call(srv.SetSimulationState, "set_simulation_state", state=state).result.result

    node = world(task=EMPTY_ROOM)
    features = ros.call(srv.GetSimulatorFeatures, "get_simulator_features").features
    assert features.STEP_SIMULATION_MULTIPLE in features.features
    assert ros.call(srv.StepSimulation, "step_simulation").result.result == 4
    assert put(msg.SimulationState.STATE_STOPPED) == 1
    assert ros.call(srv.StepSimulation, "step_simulation", steps=7).result.result == 1
    assert node.stage.steps == 7
    assert ros.call(srv.GetSimulationState, "get_simulation_state").state.state == 2
    assert ros.call(srv.ResetSimulation, "reset_simulation").result.result == 1
    assert node.stage.steps == 0
    assert put(msg.SimulationState.STATE_QUITTING) == 0


def test_episodes_follow_one_another_and_bad_requests_do_no_harm(ros, world):
    node = world(task="{name: avoid, steps: 3}", seed=5)
    reports = ros.listen(String, "episode/report")
    ros.until(lambda: node.stage.seed > 6)
    good = {"version": 1, "id": "a", "seed": 1, "lockstep": False, "robot": {"base": "khepera"}}
    requests = ["", "[]", '{"version": 1}', json.dumps(good | {"task": {"name": "avoyd"}})]
    publisher = ros.node.create_publisher(String, "episode/request", 10)
    ros.until(publisher.get_subscription_count)
    for text in requests:
        publisher.publish(String(data=text))
    ros.until(lambda: reports and "did you mean 'avoid'" in reports[-1].data)
    publisher.publish(String(data=json.dumps(good | {"id": "c", "task": {"name": "xor"}})))
    ros.until(lambda: "no robot" in reports[-1].data)
    publisher.publish(String(data=json.dumps(good | {"id": "b", "task": {"name": "tmaze-light"}})))
    ros.until(lambda: json.loads(reports[-1].data)["id"] == "b")
    assert (node.stage.task.name, node.stage.task.robot.name) == ("tmaze-light", "khepera")


def test_an_outside_robot_is_scored_from_where_it_stood_at_the_go(ros):
    given = {"task": "tmaze-light", "robot": "khepera", "body": "outside"}
    node = ros.add(WorldNode(ros.context, given))
    odometry = ros.node.create_publisher(Odometry, "odom", 1)
    assert "nothing is arriving on odom" in ros.call(Trigger, "world/go").message

    def stand(x, y, yaw):
        message = Odometry()
        message.pose.pose = pose_of(x, y, yaw)
        odometry.publish(message)

    ros.until(lambda: stand(7, 3, math.pi) or node.stage.outside.is_heard)
    assert (node.stage.state, node.stage.steps) == ("waiting", 0)
    x, y, heading = node.stage.simulation.pose
    ros.until(lambda: stand(7, 3, math.pi) or ros.call(Trigger, "world/go").success)
    ahead = [x + 0.06 * math.cos(heading), y + 0.06 * math.sin(heading), heading]
    ros.until(
        lambda: stand(6.94, 3, math.pi) or abs(node.stage.simulation.pose - ahead).max() < 1e-5
    )
    lights = [ros.listen(Float32, f"signals/light_{side}") for side in ("left", "right")]
    ros.until(lambda: stand(6.94, 3, math.pi) or all(lights))
    assert max(side[0].data for side in lights) > 0.9
    assert ros.node.count_publishers("ir0") == 0


def test_the_world_will_not_share_a_topic_with_a_real_lidar(ros, world):
    ros.node.create_publisher(LaserScan, "scan", 1)
    world()
    with pytest.raises(InputError, match="/scan: test publishes it too"):
        ros.spin(20)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"task": "{name: avoid, obstacels: 3}"}, "task.obstacels: .*did you mean 'obstacles'"),
        ({"task": "xor"}, "no robot"),
        ({"robot": "turtle"}, "no such robot"),
        ({"body": "outside", "lockstep": True}, "its own time"),
        ({"speed": 2.0}, "use_sim_time"),
    ],
)
def test_bad_parameters_are_refused_by_name(ros, given, words):
    with pytest.raises(InputError, match=words):
        WorldNode(ros.context, given)
