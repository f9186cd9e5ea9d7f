"""A sample of benchmarks/brake.py, which runs 200 networks."""

import runpy

import pytest


def test_random_networks_at_full_speed_touch_walls_only_without_the_brake(root):
    pytest.importorskip("pybullet")
    touches = runpy.run_path(str(root / "benchmarks" / "brake.py"))["touches"]
    setting = {"seeds": range(10), "steps": 60, "obstacles": 6}
    assert touches(brake=False, **setting)[0] >= 2
    assert touches(brake=True, **setting)[0] == 0
