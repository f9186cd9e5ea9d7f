"""A grown network, and one behind a grown retina, in the node."""

import numpy as np
import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Float32MultiArray

from neuromod_core.camera import sample
from neuromod_core.ros.qos import SENSOR
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import load_experiment

EYE = {"robot": "turtlebot3-burger", "task.grid": 8, "front_end.columns": 2}


@pytest.mark.parametrize(("name", "changes"), [("avoid-growth", {}), ("triangle-retina", EYE)])
def test_the_node_senses_and_commands_as_python_does(name, changes, ros, base, node, tmp_path):
    experiment = load_experiment(name, changes)
    (genome,) = experiment.space().random(np.random.default_rng(0), 1)
    controller = controller_of(experiment, genome, {})
    controller.save(tmp_path / "grown.json")
    robot, agent, camera = base(), controller.agent(), controller.interface.robot.camera
    robot.scan.ranges = [0.35] * 360
    image = np.random.default_rng(0).integers(100, 140, (48, 64), np.uint8)
    message = Image(height=48, width=64, step=64, encoding="mono8", data=image.tobytes())
    publisher = ros.node.create_publisher(Image, camera.topic, SENSOR)
    ros.node.create_timer(0.05, lambda: publisher.publish(message))
    pixels = sample(image, agent.gaze(), camera) if controller.interface.pixels else []
    commands = np.array([agent.step(robot.scan.ranges, pixels) for _ in range(200)])
    expected = agent.memory[agent.chain.inputs]
    assert expected.all()
    assert controller.genes["w_in"][:2].any()
    inputs = ros.listen(Float32MultiArray, "controller/state/inputs")
    node(tmp_path / "grown.json", armed=True)
    ros.until(lambda: inputs and len([own for own in robot.commands if any(own)]) >= 3)
    np.testing.assert_allclose(inputs[-1].data, expected, 1e-5)
    assert abs(commands - robot.commands[-1]).max(axis=1).min() < 1e-4
