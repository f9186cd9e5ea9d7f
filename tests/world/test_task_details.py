"""The rules of single tasks, against figures worked out independently of the code."""

import math
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromod_core.errors import InputError
from neuromod_core.lanes import Clock, as_value, trace
from neuromod_core.lanes.plain import Plain
from neuromod_core.virtual import Pose, overhead_light, sightings
from neuromod_evolution.experiment import parse_experiment
from sim_world.bullet import BulletBody
from sim_world.choices import shuffled, strongest
from sim_world.simulation import Build, Simulation


def fitness_of_wave(simulation, wave):
    simulation.reset(0)
    for step in range(10_000):
        simulation.step([wave(step)])
        if simulation.over:
            return simulation.outcomes()["fitness"], simulation.outcomes()["success"]
    raise AssertionError("it never ended")


def test_a_pattern_must_be_in_phase(simulate):
    pattern = simulate("pattern")
    assert fitness_of_wave(pattern, lambda t: 1 if t % 18 < 11 else -1) == (1, 1)
    late, solved = fitness_of_wave(pattern, lambda t: 1 if (t - 1) % 18 < 11 else -1)
    assert (late, solved) == (pytest.approx(16 / 18), 0)


def test_buckleys_pattern_forgives_the_first_cycle_and_any_phase_unless_locked(simulate):
    def shifted(t):
        return 1 if t < 20 or (t - 3) % 20 >= 8 else -1

    assert fitness_of_wave(simulate("pattern-buckley"), shifted) == (1, 1)
    locked, _ = fitness_of_wave(simulate("pattern-buckley", phase="locked"), shifted)
    assert locked == pytest.approx(14 / 20)


def test_a_constant_pattern_is_refused():
    with pytest.raises(InputError, match=r"task\.negative: should be less than the period"):
        parse_experiment({"task": {"name": "pattern-buckley", "negative": 20}}, "x")


def test_a_landing_shows_colour_and_nectar_together_for_three_steps(simulate):
    bee, rows, events = simulate("bee", scenario=1), [], []
    bee.reset(0)  # blue is the better colour
    for _ in range(600):
        _, signals, event = bee.step([-1])
        rows.append(signals)
        events.append(event)
    _, blue, yellow, grey, *changes, landed, nectar = np.transpose(rows)
    landings, take_offs = np.flatnonzero(np.diff(landed) > 0) + 1, np.flatnonzero(events)
    assert len(landings) > 15
    assert take_offs.tolist() == (landings + 3)[: len(take_offs)].tolist()
    assert (landings[1:] - take_offs[: len(landings) - 1]).max() <= 36
    assert set((blue + 2 * yellow + 3 * grey)[landed > 0]) <= {1, 2, 3}
    np.testing.assert_allclose(nectar, landed * (0.8 * blue + 0.3 * yellow), atol=1e-6)
    np.testing.assert_allclose(np.array(changes)[:, 1:], np.diff([blue, yellow, grey]), atol=1e-6)


def pushed(simulation, steps):
    """Drive from the origin along x at a peg that touches the robot. Return where it ends."""
    simulation.reset(0)
    task, memory = simulation.task, simulation.memory
    memory[simulation.world.pose], memory[task.peg] = (0.1, 0, 0), (12.75 + task.peg_radius, 0)
    for _ in range(steps):
        simulation.step([0.08, 0])
    return memory[task.peg]


def test_a_peg_slides_along_the_line_of_centres(simulate):
    assert pushed(simulate("peg", noise=False), 10) == pytest.approx([22.25, 0], abs=1e-3)


def test_a_sensor_sees_the_peg_within_15_degrees_of_itself(simulate):
    simulation = simulate("peg", noise=False)
    simulation.reset(0)
    task, memory, bearing = simulation.task, simulation.memory, math.radians(45)
    memory[simulation.world.pose] = (0, 0, 0)
    sensor, gaps_cm = 2.75 * np.exp(1j * bearing), []
    for off_deg in (14, 15 + 23):  # at 4 cm, the peg spans 22° either way
        peg = sensor + 4 * np.exp(1j * (bearing + math.radians(off_deg)))
        memory[task.peg] = (peg.real, peg.imag)
        gaps_cm.append(100 * simulation.step([0, 0]).ranges[2])
    assert gaps_cm == pytest.approx([2.5, 5], abs=1e-3)


def test_skew_turns_the_push_and_leaves_no_overlap(simulate):
    x, y = pushed(simulate("peg", noise=False, skew_deg=30), 1)
    assert math.hypot(x - 10.8, y) == pytest.approx(4.25, abs=1e-4)
    assert y == pytest.approx(0.4, abs=0.01)


def test_a_weak_wheel_curves_the_path(simulate):
    peg = simulate("peg", noise=False, weak_wheel=0.7)
    pushed(peg, 1)
    assert peg.pose[2] == pytest.approx(0.3 * 0.008 / 0.053, rel=1e-3)


@pytest.mark.parametrize(("grip", "aside"), [(0, -0.4), (0.3, 0.65)])
def test_both_bodies_push_a_peg_alike(simulate, grip, aside):
    planar = simulate("peg", noise=False, grip=grip)
    task = planar.task
    with closing(BulletBody(task, planar.beams, physics_hz=40)) as body:
        for simulation in (planar, Simulation(task, planar.beams, body)):
            simulation.reset(0)
            memory = simulation.memory
            memory[simulation.world.pose], memory[task.peg] = (0.1, 0, 0), (14.25, 0)
            if simulation.body:
                body.build([], Build(0.053, 0.08, 1))
                body.place(simulation.pose)
                body.add_peg(memory[task.peg], task)
            for _ in range(12):
                simulation.step([0.04, 0.3])
            # An arc of 0.36 rad, whose radius is 0.04 / 0.3 m.
            assert simulation.pose * [100, 100, 10] == pytest.approx([14.7, 0.85, 3.6], abs=0.15)
            assert memory[task.peg] == pytest.approx([18.85, aside], abs=0.2)


def test_pybullet_delivers_the_peg_and_refuses_a_skew(scripted):
    assert scripted("peg", "stay-behind", 8, "pybullet")["success"].sum() >= 6
    with pytest.raises(InputError, match=r"PyBullet lacks task\.skew_deg"):
        scripted("peg", engine="pybullet", skew_deg=10)


@pytest.mark.parametrize(("task", "brake"), [("peg", False), ("zone", False), ("survival", True)])
def test_only_a_task_that_needs_contact_goes_without_the_brake(task, brake):
    assert parse_experiment({"task": task}, task).problem().blueprint.interface.brake is brake


def test_virtual_senses():
    pose = Pose(*as_value([50, 0, math.pi]))
    light = overhead_light(pose, np.radians([0, 60, 120]), reach=50)
    assert light.numpy() == pytest.approx([0.5, 0.25, 0], abs=1e-5)
    ahead, to_left, too_far = (30, 0), (34, -12), (10, 0)
    seen = sightings(pose, *as_value([ahead, to_left, too_far]).T, radius=2, reach=30)
    share = (4 / 20) / (math.pi / 4)
    assert seen.numpy() == pytest.approx([1.5 * share, 0.5 * share], abs=1e-5)


@given(st.integers(0, 2**32 - 1), st.lists(st.sampled_from([-1, 0, 1]), min_size=1, max_size=6))
def test_choices_are_whole(seed, outputs):
    clock, memory = Clock(), Plain()
    memory[clock.seed] = seed
    chosen = memory.result(trace(lambda: strongest(as_value(outputs), clock)))
    assert chosen.sum() == 1
    assert outputs[chosen.argmax()] == max(outputs)
    assert sorted(memory.result(trace(lambda: shuffled(clock, "x", 6)))) == list(range(6))
