"""Rectangular robots in the robot file, the sectors and the brake."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_core.beams import Beams
from neuromod_core.brake import CRAWL, braked
from neuromod_core.errors import InputError
from neuromod_core.interface import Drive, Interface
from neuromod_core.lanes import as_value
from neuromod_core.robot import load_robot

JACKAL = load_robot("jackal")
BEAMS = Beams.of(
    Interface(period_s=0.1, inputs=(), drive=Drive(speed_mps=2, turn_radps=4), robot=JACKAL)
)


def allowed(speed, turn, ranges, delay_s=0.3):
    command = braked(as_value(speed), as_value(turn), as_value(ranges), BEAMS, JACKAL, delay_s)
    return tuple(map(float, command))


def lane(half_width_m):
    return half_width_m / np.maximum(abs(BEAMS.sin), 1e-9)


def test_the_radius_follows_from_the_footprint():
    assert JACKAL.radius_m == pytest.approx(0.31, abs=0.001)
    assert load_robot({"base": "jackal", "footprint": {"rear_m": 0.5}}).radius_m > 0.54
    with pytest.raises(InputError, match="radius_m: give a radius"):
        load_robot({"wheel_radius_m": 0.1, "track_m": 0.3, "max_speed_mps": 1})


def test_every_ray_leaves_the_footprint_on_its_edge():
    rim_m = BEAMS.to_rim_m(JACKAL)
    x, y = BEAMS.x_m + rim_m * BEAMS.cos, rim_m * BEAMS.sin
    np.testing.assert_allclose(np.maximum(abs(x) - 0.229, abs(y) - 0.208), 0, atol=1e-4)


def test_a_narrow_lane_allows_full_speed_but_no_spin():
    assert allowed(2, 0, lane(0.27)) == (2, 0)
    assert allowed(0, 4, lane(0.27))[1] < 0.7


def test_the_blind_side_allows_only_a_crawl():
    assert allowed(-2, 0, lane(5))[0] == pytest.approx(-2 * CRAWL)


def test_contact_stops_it_going_on_but_not_backing_off():
    ranges = np.where(abs(BEAMS.bearing_deg) < 5, -np.inf, np.inf)
    assert allowed(1, 0, ranges)[0] == pytest.approx(0, abs=1e-3)
    assert allowed(-0.1, 0, ranges)[0] == pytest.approx(-0.1)


@given(st.floats(0.1, 2), st.floats(-4, 4), st.floats(0.3, 1.5))
def test_the_allowed_arc_ends_short_of_a_wall_ahead(speed, turn, wall_m):
    ranges = (wall_m - BEAMS.x_m) / np.maximum(BEAMS.cos, 1e-9)
    safe_speed, safe_turn = allowed(speed, turn, ranges)
    assert safe_speed * turn == pytest.approx(safe_turn * speed, abs=1e-4)
    headings = safe_turn * np.linspace(0, 0.3, 61)
    x = np.cumsum(safe_speed * 0.005 * np.cos(headings))
    assert (x + 0.229 * abs(np.cos(headings)) + 0.208 * abs(np.sin(headings))).max() < wall_m
