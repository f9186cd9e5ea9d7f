"""Lidar features that are grown from a bag."""

import shutil

import numpy as np
import pytest

from neuromod_evolution.experiment import load_experiment

GROW = "features", "avoid-turtlebot3", "--out", "rules.yaml", "--json", "--bag"


def recorded(recorder, name, moves=True, count=60):
    """Walls stand at 0.4 to 2 m, within 90° of straight ahead. Behind, no beam comes back."""
    bag, rng = recorder(), np.random.default_rng(0)
    for number in range(count):
        walls = np.repeat((rng if moves else np.random.default_rng(0)).uniform(0.4, 2, 12), 30)
        walls[90:271] = 0
        bag.scan(number / 5, walls)
    return bag.write(name)


def test_rules_come_from_the_bag_and_a_run_does_without_it(recorder, cli, tmp_path):
    rules = cli(*GROW, recorded(recorder, "bag")).json["rules"]
    terms = [term for rule in rules for term in rule["terms"]]
    assert len(rules) >= 18
    assert max(int(name.rpartition("_")[2]) for name, _, _ in terms) < 90
    assert all(0.3 < gap_m < 2 for _, _, gap_m in terms)
    (folder := tmp_path / "elsewhere").mkdir()
    shutil.move("bag", folder)
    text = "task: avoid\nrobot: turtlebot3-burger\nfront_end: {name: features, bag: bag}"
    (folder / "e.yaml").write_text(text)
    kept = load_experiment(folder / "e.yaml").as_data()["front_end"]
    assert kept == {"name": "rules", "version": 1, "sectors": 36, "rules": rules}


def test_a_short_bag_or_a_parked_robot_is_refused(recorder, cli):
    cli(*GROW, recorded(recorder, "short", count=5)).refused("short", "only 5")
    cli(*GROW, recorded(recorder, "parked", moves=False)).refused("parked", "moving")


@pytest.mark.parametrize("name", ["neato_drive_square", "tb3_burger_jazzy_drive"])
def test_rules_from_a_real_bag_stay_within_the_robots_sight(name, samples, cli):
    rules = cli(*GROW, samples / "bags" / name).json["rules"]
    assert len(rules) == 24
    assert max(gap_m for rule in rules for _, _, gap_m in rule["terms"]) < 3.3
