"""Every kind of input that a controller file declares reaches the network."""

import math
from types import SimpleNamespace as Message

import numpy as np
import pytest

from neuromod_controller.arena import load_arena
from neuromod_controller.pilot import Pilot
from neuromod_core.errors import InputError


def seen(pilot, **messages):
    """Return the network's inputs by name, or the reason why it did not step."""
    for topic, message in messages.items():
        pilot.inputs.receive(topic, message, 0)
    problem = pilot.step(0).problem
    return problem or dict(zip(pilot.interface.input_names, pilot.scaled_inputs, strict=True))


def test_range_topics_and_floats_are_read_and_each_is_needed(untrained):
    pilot = Pilot(untrained("tmaze-light", "epuck2"))
    ranges = {f"ps{n}": Message(range=math.inf, min_range=0.009, max_range=0.025) for n in range(8)}
    assert "signals/light_left" in seen(pilot, **ranges)
    lights = {"signals/light_left": Message(data=0.75), "signals/light_right": Message(data=0)}
    ranges["ps5"].range = 0.0125
    lit = {name: value for name, value in seen(pilot, **lights).items() if value > 1e-6}
    assert lit == pytest.approx({"near_left_90": 0.25, "light_left": 0.75})
    assert "light_right is not finite" in seen(
        pilot, **{"signals/light_right": Message(data=math.inf)}
    )
    ranges["ps2"].range = math.nan
    assert "ps2 reports a failed reading" in seen(pilot, **lights)


def test_a_controller_without_a_body_is_refused(untrained):
    with pytest.raises(InputError, match="no wheels"):
        Pilot(untrained("xor"))


def with_arena(controller, folder, text):
    (folder / "arena.yaml").write_text(text)
    return Pilot(controller, arena=load_arena(folder / "arena.yaml", controller.interface))


def test_a_virtual_light_is_placed_from_where_the_robot_starts(untrained, make, tmp_path):
    text = "lights: [{input: light, x_m: 1, y_m: 0, reach_m: 0.2, from_deg: 90}]"
    pilot = with_arena(untrained("tmaze-light"), tmp_path, text)
    assert set(pilot.inputs.topics) == {"scan", "odom"}

    def lights(*pose):
        inputs = seen(pilot, scan=make.scan([3] * 360), odom=make.odometry(*pose))
        return inputs["light_left"], inputs["light_right"]

    assert lights(5, 5, math.pi / 2) == (0, 0)  # odometry seldom starts at zero
    assert lights(5, 6, math.pi / 2) == (1, 0)
    assert lights(5, 6, -math.pi / 2) == (0, 1)
    assert "not finite" in seen(pilot, odom=make.odometry(math.nan, 0))


def test_virtual_scents_lie_in_a_named_frame_and_add_up(untrained, make, tmp_path):
    source = "{input: scent_b, x_m: 0.5, y_m: 0.5, reach_m: 2}"
    controller, readings = untrained("foraging"), []
    for sources in (source, f"{source}, {source}"):
        pilot = with_arena(controller, tmp_path, f"frame: map\nscents: [{sources}]")
        others = {f"signals/scent_a_{side}": Message(data=0) for side in ("left", "right")}
        assert "no transform" in seen(
            pilot, scan=make.scan([3] * 360), odom=make.odometry(9, 0), **others
        )
        pilot.inputs.frames.add(make.transform("map", "odom", -9, 0))
        readings.append(seen(pilot))
    assert readings[0]["scent_b_left"] > readings[0]["scent_b_right"] > 0
    assert readings[1]["scent_b_left"] == pytest.approx(2 * readings[0]["scent_b_left"])


def test_an_arena_names_an_input_that_the_controller_lacks(untrained, tmp_path):
    with pytest.raises(InputError, match=r"arena\.yaml.*did you mean 'light'"):
        with_arena(
            untrained("tmaze-light"),
            tmp_path,
            "scents: [{input: lite, x_m: 0, y_m: 0, reach_m: 1}]",
        )


def test_goals_are_followed_in_their_own_frame(untrained, make):
    pilot = Pilot(untrained("navigate"))
    route, frames = pilot.inputs.route, pilot.inputs.frames

    def bearing_deg(**messages):
        inputs = seen(pilot, **messages)
        left = inputs["goal_left"] - inputs["goal_right"]
        return round(math.degrees(math.atan2(left, inputs["goal_ahead"])))

    assert "waiting for a goal" in seen(pilot, scan=make.scan([3] * 360), odom=make.odometry(1, 0))
    route.go_to(make.goal("odom", 1, 2))
    assert bearing_deg() == 90
    route.go_to(make.goal("map", 1, 2))
    assert "no transform" in seen(pilot)
    frames.add(make.transform("map", "odom", -1, 1, math.pi / 2))
    assert bearing_deg() == -90
    route.go_to(make.goal("base_link", 2, 0))  # it must not run ahead of the robot
    assert bearing_deg() == 0
    assert seen(pilot, odom=make.odometry(2.9, 0)) == "at the goal"
    assert seen(pilot, odom=make.odometry(0, 0)) == "at the goal"


def test_a_goal_is_for_the_axle_wherever_the_base_frame_lies(untrained, make):
    controller = untrained("navigate")
    pilot = Pilot(controller, controller.interface.robot.model_copy(update={"axle_x_m": 0.4}))
    pilot.inputs.route.go_to(make.goal("base_link", 1, 0))
    assert "goal_ahead" in seen(pilot, scan=make.scan([3] * 360), odom=make.odometry(0, 0))
    assert seen(pilot, odom=make.odometry(0.6, 0)) == "at the goal"


def test_a_path_is_followed_and_an_empty_one_stops_the_robot(untrained, make):
    pilot = Pilot(untrained("navigate"))
    corners = [make.goal("", x, y) for x, y in [(0, 0), (0, 3), (3, 3), (3, 0)]]
    pilot.inputs.route.follow(Message(header=Message(frame_id="odom"), poses=corners))
    inputs = seen(pilot, scan=make.scan([3] * 360), odom=make.odometry(0, 0))
    assert inputs["goal_left"] == pytest.approx(1, abs=1e-4)
    with pytest.raises(InputError, match="at least one point"):
        pilot.inputs.route.follow(Message(header=Message(frame_id="odom"), poses=[]))
    assert pilot.step(0).idle


@pytest.mark.parametrize(
    ("encoding", "pixel"),
    [
        ("mono8", [51]),
        ("bgr8", [0, 51, 102]),
        ("rgba8", [51, 51, 51, 255]),
        ("mono16", [51, 51]),
        ("yuv422_yuy2", [51, 128]),
    ],
)
def test_pixels_come_from_an_image(untrained, make, encoding, pixel):
    pilot = Pilot(untrained({"name": "triangle", "grid": 2}))
    picture = np.zeros((12, 16 + 2, len(pixel)), np.uint8)  # rows are padded
    picture[:6, :8] = pixel
    image = Message(
        encoding=encoding,
        height=12,
        width=16,
        step=picture[0].size,
        is_bigendian=0,
        data=picture.tobytes(),
    )
    messages = {"scan": make.scan([3] * 360), "camera/image_raw": image}
    inputs = seen(pilot, **{topic: messages[topic] for topic in pilot.inputs.topics})
    for declared in pilot.interface.pixels:
        assert inputs[declared.name] == pytest.approx(0.2 * (min(declared.at) > 0))
    image.height = 13
    assert "fewer bytes" in seen(pilot)
    image.encoding = "32FC1"
    assert "publish mono8" in seen(pilot)
