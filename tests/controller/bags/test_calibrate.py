"""`robot calibrate`. tests/ros/test_calibrate_world.py does the same with the world node."""

from pathlib import Path

import numpy as np
import pytest

import neuromod
from neuromod_core.robot import load_robot

TRACK_M, TICK_S = 0.16, 0.01


def drive(bag, latency_s=0.12, lag_s=0.2, gains=(0.9, 0.95), clock=lambda t: t + 77, rests=True):
    """Record half a minute of a robot that is simulated here, tick by tick."""
    rng = np.random.default_rng(0)
    commands = np.repeat(rng.uniform([-0.1, -1], [0.2, 1], (20, 2)), 150, axis=0)
    commands[:300] *= not rests
    wheels, x, y, yaw = np.zeros(2), 5.0, -3.0, 3.0
    room = 1.5 + 0.4 * np.sin(np.arange(360) * np.pi / 90)
    for tick, (speed, turn) in enumerate(commands):
        time_s = tick * TICK_S
        if tick % 10 == 0:
            bag.command(time_s, speed, turn)
        if tick % 5 == 0:
            bag.odometry(time_s, x, y, yaw, stamp_s=clock(time_s))
        if tick % 20 == 0:
            bag.scan(time_s, np.where(rng.random(360) < 0.1, 0, rng.normal(room, 0.02)))
        speed, turn = commands[tick - round(latency_s / TICK_S)] * (time_s >= latency_s)
        asked = speed + turn * np.array([-0.5, 0.5]) * TRACK_M
        before, wheels = wheels, asked + (wheels - asked) * np.exp(-TICK_S / lag_s)
        left, right = ((before + wheels) / 2 * gains * TICK_S).tolist()
        yaw += (right - left) / TRACK_M
        x, y = x + (left + right) / 2 * np.cos(yaw), y + (left + right) / 2 * np.sin(yaw)
    return bag


def assert_narrowly_holds(span, truth, width):
    assert span.low <= truth <= span.high
    assert span.high - span.low <= width


def test_known_figures_become_narrow_ranges_and_a_plot(cli, recorder):
    bag = drive(recorder()).write()
    result = cli(
        "robot", "calibrate", "turtlebot3-burger", bag, "--out", "mine.yaml", "--json"
    ).json
    robot = load_robot("mine.yaml")
    assert_narrowly_holds(robot.latency_s, 0.12, 0.04)
    assert_narrowly_holds(robot.motor_lag_s, 0.2, 0.04)
    assert robot.wheel_gain == pytest.approx((0.89, 0.96), abs=0.003)
    assert_narrowly_holds(robot.lidar.noise_m, 0.02, 0.006)
    assert_narrowly_holds(robot.lidar.dropout, 0.1, 0.03)
    assert (robot.lidar.no_return, robot.lidar.rate_hz, robot.command_type) == ("zero", 5, "twist")
    assert Path(result["plot"]).read_bytes().startswith(b"\x89PNG")
    cli("robot", "calibrate", "mine.yaml", bag, "--out", "mine.yaml").refused("already exists")


def test_unstamped_odometry_a_slow_link_and_a_robot_that_never_rests(recorder):
    bag = drive(recorder("ros1"), 0.6, 0.05, (1.2, 1.2), lambda _: 0, rests=False).write()
    result = neuromod.robot_calibrate("turtlebot3-burger", bag)
    assert result.fit.drive == pytest.approx((0.6, 0.05, 1.2, 1.2, 1), abs=0.01)
    assert not result.lidar.at_rest
    assert_narrowly_holds(result.robot.lidar.noise_m, 0.02, 0.006)


def test_bags_that_show_nothing_are_refused(cli, recorder):
    def refused(bag, name, *words):
        command = ("robot", "calibrate", "turtlebot3-burger", bag.write(name), "--out", "x.yaml")
        cli(*command).refused(name, *words)

    bag = recorder()
    for tick in range(100):
        bag.odometry(tick / 10, 0, 0, 0)
    refused(bag, "silent", "no Twist")
    bag.command(0, 0, 0)
    refused(bag, "parked", "driven for under")
    bag.command(1, 0.1, 0)
    refused(bag, "stuck", "does not follow")
    assert not list(Path().glob("x*"))


@pytest.mark.parametrize("name", ["tb3_burger_jazzy_drive", "neato_drive_square"])
def test_a_fit_to_a_real_bag_predicts_held_out_odometry_better(samples, name):
    fit = neuromod.robot_calibrate("turtlebot3-burger", samples / "bags" / name).fit
    assert fit.error_after_mps < 0.6 * fit.error_before_mps
