"""Pixels: where the genes put them, what they see, and how an image stands in for the world."""

import math

import numpy as np
import pytest

from neuromod_controller.controller import Controller
from neuromod_controller.genome import genes_of
from neuromod_core.camera import sample
from neuromod_core.robot import Camera
from neuromod_evolution.experiment import parse_experiment

EDGE = math.tan(math.radians(20))
GREY = 0.42


def agent_with(radius, angle, **settings):
    data = {"task": "triangle", "controller": {"model": "feedforward", **settings}}
    blueprint = parse_experiment(data, "x").problem().blueprint
    space = blueprint.space()
    genes = genes_of(space, space.random(np.random.default_rng(0), 1)[0], blueprint.build())
    places = {"pixel_radius": np.float32(radius), "pixel_angle": np.float32(angle)}
    return Controller(blueprint, genes | places).agent()


def test_genes_place_the_pixels_and_the_command_carries_their_gaze():
    agent = agent_with([1, 1, 0.5, 0], [0, math.pi / 2, math.pi, 1])
    expected = EDGE * np.array([[0, 1, 0, 0], [1, 0, -0.5, 0]])
    np.testing.assert_allclose(agent.gaze(), expected, atol=1e-6)
    assert agent.step(np.inf, 0)[2:].tolist() == agent.gaze().ravel().tolist()


def test_mirrored_twins_look_to_opposite_sides():
    left, up = agent_with([1, 1, 0.5, 0.5], [1, 1, 2, 2], mirrored=True).gaze()
    assert (left[0], up[0]) == (-left[1], up[1])
    assert left[0] > 0


def facing_the_triangle(simulation):
    """Stand 50 in front of it."""
    simulation.reset(0)
    task, memory = simulation.task, simulation.memory
    place = np.array([memory[task.triangle_x], 50]) * task.unit_m
    memory[simulation.world.pose] = (*place, math.pi / 2)


def test_a_pixel_sees_the_triangle_narrow_towards_its_apex(simulate):
    simulation = simulate("triangle")
    facing_the_triangle(simulation)
    gaze = np.array([[0, 0, 8, 8], [15, 19, -11, 0]]) / 50  # the apex is 17 above the camera
    _, pixels, _ = simulation.step([0, 0, *gaze.ravel()])
    assert (pixels > GREY).tolist() == [True, False, True, False]


def test_an_image_gives_what_the_pixels_see(simulate):
    simulation = simulate("triangle", grid=16)
    facing_the_triangle(simulation)
    _, pixels, _ = simulation.step([0, 0])
    interface = simulation.task.interface()
    gaze = np.transpose([pixel.at for pixel in interface.pixels])
    sampled = sample(simulation.image(), gaze, interface.robot.camera)
    assert 0.15 < (pixels > GREY).mean() < 0.35
    assert ((sampled > GREY) == (pixels > GREY)).mean() > 0.97


@pytest.mark.parametrize(("kind", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_any_image_is_sampled_as_brightness(kind, white, channels):
    image = np.zeros((48, 64, *channels), kind)
    image[:24, :32] = white
    gaze = np.array([[0.1, -0.1, 0.1, 9], [0.1, 0.1, -0.1, 9]])
    assert sample(image, gaze, Camera()).tolist() == [1, 0, 0, 1]
