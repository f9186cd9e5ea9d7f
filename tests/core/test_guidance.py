import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_core.errors import InputError
from neuromod_core.guidance import Navigator
from neuromod_core.interface import Guidance

GUIDANCE = Guidance(lookahead_m=0.5, far_m=4, tolerance_m=0.2)
metres = st.floats(-50, 50)


def test_a_goal_is_seen_from_the_robot():
    inputs = Navigator(GUIDANCE, [1, 3]).step((1, 1, 0))
    assert inputs == pytest.approx([0, 1, 0, 0.5], abs=1e-5)


@given(metres, metres, st.floats(-3, 3))
def test_a_mirrored_world_swaps_left_and_right(x, y, heading):
    ahead, left, right, far = Navigator(GUIDANCE, [x, y]).step((0, 0, heading))
    mirrored = Navigator(GUIDANCE, [x, -y]).step((0, 0, -heading))
    assert mirrored == pytest.approx([ahead, right, left, far], abs=1e-5)


def test_a_round_trip_is_followed_to_its_end_and_not_cut_short():
    corners = np.array([[0, 0], [3, 0], [3, 0.4], [0, 0.4], [0, 0.1]])
    navigator, pose, farthest = Navigator(GUIDANCE, corners), np.zeros(3), 0
    for _ in range(200):
        ahead, left, right, _ = navigator.step(pose)
        if navigator.arrived(pose):
            break
        pose[:2] += 0.05 * np.array([ahead, left - right])
        farthest = max(farthest, pose[0])
    assert navigator.arrived(pose)
    assert farthest > 2.5


def test_a_path_is_joined_where_the_robot_is():
    navigator = Navigator(GUIDANCE, [[x, 0] for x in np.linspace(0, 10, 101)])
    assert navigator.step((6, 0, 0))[0] == pytest.approx(1)
    assert navigator.done_m == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize("points", [[], [[0, np.nan]]])
def test_an_empty_or_broken_path_is_refused(points):
    with pytest.raises(InputError):
        Navigator(GUIDANCE, points)
