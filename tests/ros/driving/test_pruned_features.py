"""A pruned controller that reads grown features, in the node."""

import numpy as np
from std_msgs.msg import Float32MultiArray

from neuromod_controller.controller import load_controller


def test_it_drives_publishes_its_features_and_brakes_for_the_raw_scan(ros, base, node, root):
    path, robot = root / "tests/fixtures/v1/pruned.json", base()
    agent = load_controller(path).agent()
    inputs = ros.listen(Float32MultiArray, "controller/state/inputs")
    weights = ros.listen(Float32MultiArray, "controller/state/weights")
    node(path, armed=True)
    robot.until_moving()
    ros.until(lambda: inputs and weights)
    in_the_open = list(inputs[-1].data)
    cuts = [index for name, index in agent.model.settings.cut if name == "w"]
    assert cuts
    assert not np.reshape(weights[-1].data, (4, 4))[tuple(np.transpose(cuts))].any()
    robot.scan.ranges = [0.125] * 360
    agent.step(robot.scan.ranges, [])
    hemmed_in = agent.memory[agent.chain.inputs].tolist()
    assert hemmed_in != in_the_open
    ros.until(lambda: list(inputs[-1].data) == hemmed_in and abs(robot.commands[-1][0]) < 0.001)
