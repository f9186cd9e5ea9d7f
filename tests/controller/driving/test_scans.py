"""However a driver lays out its scan, the network sees the same room."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_controller.pilot import Pilot
from neuromod_controller.scans import clean_range, clean_ranges
from neuromod_core.robot import RangeSensor

LIDAR_X_M = -0.032
TOLERANCE = 0.04  # of a sector input, which runs from 0 to 1; docs/reference/controller-node.md


def room(bearings, x=LIDAR_X_M, y=0.0):
    """Walls 0.35 m ahead, 0.25 m to the left and 0.5 m to the right; open behind."""
    cos, sin = np.cos(bearings), np.sin(bearings)
    with np.errstate(divide="ignore"):
        hits = np.array([(0.35 - x) / cos, (0.25 - y) / sin, (-0.5 - y) / sin])
    ranges = np.where(hits > 0, hits, np.inf).min(axis=0)
    return np.where(ranges < 3.5, ranges, np.inf)


@pytest.fixture(scope="module")
def sectors(avoider):
    pilot = Pilot(avoider)

    def of(scan, *transforms):
        for transform in transforms:
            pilot.inputs.frames.add(transform)
        pilot.inputs.receive("scan", scan, 0)
        assert pilot.step(0).problem is None
        return pilot.scaled_inputs

    return of


@pytest.fixture(scope="module")
def expected(sectors, make):
    seen = sectors(make.scan(room(np.radians(np.arange(360)))))
    assert seen.max() > 0.5 > seen.min()
    return seen


@given(
    beams=st.integers(240, 720),
    first=st.floats(-math.tau, math.tau),
    way=st.sampled_from([1, -1]),
    no_return=st.sampled_from([0.0, math.nan, math.inf, 4.5]),
)
def test_beam_count_order_start_and_no_return_do_not_matter(
    sectors, expected, make, beams, first, way, no_return
):
    step = way * math.tau / beams
    ranges = room(first + step * np.arange(beams))
    scan = make.scan(np.where(np.isinf(ranges), no_return, ranges), first, step)
    np.testing.assert_allclose(sectors(scan), expected, atol=TOLERANCE)


@given(
    x=st.floats(-0.08, 0.08),
    y=st.floats(-0.05, 0.05),
    yaw=st.floats(-math.pi, math.pi),
    upside_down=st.booleans(),
    beams=st.integers(240, 720),
)
def test_the_mounting_comes_from_the_transforms(
    sectors, expected, make, x, y, yaw, upside_down, beams
):
    angles = np.arange(beams) * math.tau / beams
    scan = make.scan(room(yaw + (-angles if upside_down else angles), x, y), frame="/laser")
    tree = (
        make.transform("base_footprint", "base_link", 0.01, 0),
        make.transform("base_link", "laser", x - 0.01, y, yaw, upside_down=upside_down),
    )
    np.testing.assert_allclose(sectors(scan, *tree), expected, atol=TOLERANCE)


def test_without_transforms_the_robot_file_gives_the_mounting(avoider, expected, make):
    robot = avoider.interface.robot
    lidar = robot.lidar.model_copy(update={"yaw_deg": 90, "upside_down": True})
    pilot = Pilot(avoider, robot.model_copy(update={"lidar": lidar}))
    pilot.inputs.receive("scan", make.scan(room(np.radians(90 - np.arange(360)))), 0)
    pilot.step(0)
    np.testing.assert_allclose(pilot.scaled_inputs, expected, atol=1e-6)


@given(beam=st.integers(0, 1439))
def test_a_post_that_one_fine_beam_hits_is_kept(avoider_inputs, make, beam):
    avoider_inputs.receive("scan", make.scan(np.where(np.arange(1440) == beam, 0.3, 3)), 0)
    assert avoider_inputs.ranges().min() == np.float32(0.3)


@pytest.fixture(scope="module")
def avoider_inputs(avoider):
    return Pilot(avoider).inputs


def test_bearings_outside_the_scan_are_unknown(avoider_inputs, make):
    avoider_inputs.receive("scan", make.scan([2] * 181, -math.pi / 2, math.radians(1)), 0)
    known = np.isfinite(avoider_inputs.ranges())
    assert known[90:271].all()
    assert known.sum() == 181


def test_readings_follow_rep_117(make):
    scan = make.scan([0, -1, 0.007, math.nan, 0.1, -math.inf, 0.12, 3.5, 3.6, math.inf])
    expected = [*[math.nan] * 4, -math.inf, -math.inf, 0.12, 3.5, math.inf, math.inf]
    np.testing.assert_array_equal(clean_ranges(scan), np.float32(expected))
    assert np.isnan(clean_ranges(make.scan([0], least=0, most=100))).all()  # the LDS-02


@pytest.mark.parametrize(
    ("reading", "distance_m"),
    [
        (0.05, 0.05),
        (-1, 0.14),
        (math.inf, 0.14),
        (0.2, 0.14),
        (-math.inf, -math.inf),
        (0, math.nan),
    ],
)
def test_a_range_sensor_vouches_only_for_its_reach(reading, distance_m):
    message = SimpleNamespace(range=reading, min_range=0.02, max_range=0.14)
    sensor = RangeSensor(topic="ir", max_range_m=0.14)
    np.testing.assert_equal(clean_range(message, sensor), distance_m)
