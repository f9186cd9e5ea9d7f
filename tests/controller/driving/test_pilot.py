"""When the robot moves and when it stops, on a clock that the tests turn."""

import math
from dataclasses import replace
from types import SimpleNamespace as Message

import numpy as np
import pytest

from neuromod_controller.interlock import Interlock
from neuromod_controller.parameters import ControllerParameters, load_pilot
from neuromod_controller.pilot import Pilot
from neuromod_core.brake import CRAWL

OPEN = [3.0] * 360


def driven(pilot, scan, steps=20, start_s=0.0):
    """Return the decisions of steps that each have a fresh scan."""
    decisions = []
    for step in range(steps):
        now_s = start_s + step * pilot.interface.period_s
        pilot.inputs.receive("scan", scan, now_s)
        decisions.append(pilot.step(now_s))
    return decisions


def wall(make, bearing_deg, distance_m):
    facing = np.cos(np.radians(np.arange(360) - bearing_deg))
    return make.scan(np.minimum(distance_m / np.maximum(facing, 1e-6), 3))


def test_the_shipped_avoider_needs_only_a_scan_and_goes_straight_in_the_open(avoider, make):
    pilot = Pilot(avoider)
    assert pilot.inputs.topics == {"scan": "sensor_msgs/msg/LaserScan"}
    speed, turn = driven(pilot, make.scan(OPEN))[-1].command
    assert speed > 0.2
    assert abs(turn) < 0.05


@pytest.mark.parametrize("side", [1, -1])
def test_the_shipped_avoider_turns_away_from_a_wall(avoider, make, side):
    _, turn = driven(Pilot(avoider), wall(make, side * 45, 0.22), 5)[-1].command
    assert turn * side < -0.2


def test_wheels_keep_to_their_speed_and_acceleration(avoider, make):
    pilot, robot = Pilot(avoider), avoider.interface.robot
    decisions = driven(pilot, make.scan(OPEN), 10) + driven(pilot, wall(make, 30, 0.3), 10, 1.4)
    speed, turn = np.array([[0, 0], *(decision.command for decision in decisions)]).T
    wheels = speed + np.outer([-0.5, 0.5], turn) * robot.track_m.middle
    assert np.abs(wheels).max() <= robot.max_speed_mps + 1e-6
    assert (
        np.abs(np.diff(wheels)).max() <= robot.acceleration_mps2 * pilot.interface.period_s + 1e-6
    )


@pytest.mark.parametrize("rate_hz", [1, 2, 5, 9, 40])
def test_a_silent_scan_stops_the_robot_but_one_lost_scan_does_not(avoider, make, rate_hz):
    pilot, period_s = Pilot(avoider), 1 / rate_hz
    for count in range(8):
        pilot.inputs.receive("scan", make.scan(OPEN), (count - 7) * period_s)
    assert pilot.step(2 * period_s).command[0] > 0
    stopped = pilot.step(max(0.5, 2.5 * period_s) - 0.07)
    assert stopped.command.tolist() == [0, 0]
    assert "scan has gone silent" in stopped.problem


def test_an_outage_teaches_no_patience_and_the_wheels_restart_from_rest(avoider, make):
    pilot = Pilot(avoider)
    first = driven(pilot, make.scan(OPEN))[0]
    assert pilot.step(50).problem
    again = driven(pilot, make.scan(OPEN), 1, start_s=60)[0]
    assert 0 < again.command[0] <= first.command[0] + 0.02 < 0.2
    assert pilot.step(60.43).problem


@pytest.mark.parametrize(
    ("stamps", "is_frozen"),
    [
        ([1, 2, 3, 4, 5, 5, 5, 5], True),
        ([1, 2, 3, 4, 5, 5, 5, 5, 1], False),  # the driver was restarted
        ([1, 2, 3, 4, 0, 0, 0, 0], False),
        ([7] * 8, False),
        ([1, 1, 2, 2, 3, 3, 4, 4, 4, 4], False),  # whole seconds
    ],
)
def test_a_scan_is_frozen_if_stamps_that_were_always_new_stand_still(
    avoider, make, stamps, is_frozen
):
    pilot, scan = Pilot(avoider), make.scan(OPEN)
    for count, second in enumerate(stamps):
        scan.header.stamp = Message(sec=second, nanosec=0)
        (decision,) = driven(pilot, scan, 1, start_s=0.2 * count)
    assert decision.problem == ("scan keeps repeating one stamp" if is_frozen else None)


def test_time_that_runs_backwards_makes_input_stale(avoider, make):
    pilot = Pilot(avoider)
    driven(pilot, make.scan(OPEN), start_s=100)
    assert pilot.step(1).problem


@pytest.mark.parametrize("rate_hz", [1, 2, 5])
def test_a_slow_scan_that_then_fails_never_lets_the_robot_reach_a_wall(avoider, make, rate_hz):
    """Even if the network wants full speed ahead."""
    drive = avoider.interface.drive.model_copy(update={"speed_mps": 100, "turn_radps": 1e-6})
    interface = avoider.interface.model_copy(update={"drive": drive})
    pilot = Pilot(replace(avoider, blueprint=replace(avoider.blueprint, interface=interface)))
    for gap_m in (0.1, 0.3, 0.45):
        for count in range(8):
            pilot.inputs.receive("scan", wall(make, 0, gap_m + 0.132), (count - 7) / rate_hz)
        times = np.arange(0, 3, interface.period_s)
        travel_m = sum(pilot.step(time).command[0] for time in times) * interface.period_s
        assert travel_m < gap_m
    assert travel_m > 0.05


@pytest.mark.parametrize("reading", [0, math.nan, -1])
def test_a_scan_without_a_valid_beam_stops_the_robot(avoider, make, reading):
    decision = driven(Pilot(avoider), make.scan([reading] * 360))[-1]
    assert decision.command.tolist() == [0, 0]
    assert "no valid beam" in decision.problem


def test_a_scan_of_infinities_is_open_space(avoider, make):
    assert driven(Pilot(avoider), make.scan([math.inf] * 360))[-1].command[0] > 0.2


def test_an_unknown_way_allows_a_crawl_and_contact_allows_nothing(avoider, make):
    def speed(ahead):
        scan = make.scan([ahead] * 20 + [3] * 320 + [ahead] * 20)
        return max(decision.command[0] for decision in driven(Pilot(avoider), scan))

    assert 0 < speed(0) <= CRAWL * 0.22 + 1e-6
    assert speed(-math.inf) < 1e-6


def test_under_a_speed_limit_a_crawl_still_moves_a_base_that_truncates_commands(make):
    pilot = load_pilot(ControllerParameters(controller="avoid-turtlebot3", max_speed_mps=0.1))
    speed_mps = driven(pilot, make.scan([0] * 60 + [3] * 240 + [0] * 60))[-1].command[0]
    assert int(float(speed_mps) * 100) == 1


@pytest.mark.parametrize("fault", [{"step": 0.0}, {"step": math.nan}, {"first": math.inf}])
def test_a_scan_without_angles_stops_the_robot(avoider, make, fault):
    assert "no angles" in driven(Pilot(avoider), make.scan(OPEN, **fault), 1)[0].problem


def test_a_network_gone_wrong_stops_the_robot_until_it_is_reset(avoider, make):
    pilot = Pilot(avoider)
    for name in pilot.agent.state():
        pilot.agent.memory[pilot.agent.model.fields[name]] = math.nan
    assert "not finite" in driven(pilot, make.scan(OPEN), 1)[0].problem
    pilot.reset()
    assert driven(pilot, make.scan(OPEN))[-1].command[0] > 0.2


def test_the_deadman_must_be_held_first_and_then_may_not_lapse():
    interlock = Interlock(deadman_timeout_s=0.5)
    interlock.set(0, armed=True, supervised=False)
    interlock.hold(1, held=False)
    assert interlock.awaits_deadman
    assert interlock.lapse(5) is None
    interlock.hold(5, held=True)
    assert not interlock.awaits_deadman
    assert interlock.lapse(5.49) is None
    assert "deadman" in interlock.lapse(5.5)
    interlock.set(6, armed=False, supervised=False)
    interlock.set(7, armed=True, supervised=False)
    assert interlock.awaits_deadman


def test_a_supervisor_must_keep_beating():
    interlock = Interlock(deadman_timeout_s=None)
    interlock.set(10, armed=True, supervised=True)
    interlock.beat(10.9)
    assert interlock.lapse(11.8) is None
    assert "heartbeat" in interlock.lapse(12)
