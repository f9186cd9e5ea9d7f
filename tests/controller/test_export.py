"""Exported C gives the bits that Python gives."""

import ctypes
import re
import shutil
import subprocess

import numpy as np
import pytest

from neuromod_controller.blueprint import Blueprint
from neuromod_controller.controller import Controller
from neuromod_controller.export.c_files import export_c
from neuromod_controller.genome import genes_of
from neuromod_controller.models import MODELS
from neuromod_core.interface import Drive, Interface, Signal, sector_pair, signal_pair
from neuromod_core.lanes import Table, as_value, floor, gene, sqrt, stack, state
from neuromod_core.lanes.native import Native
from neuromod_core.model import Model, ModelSettings
from neuromod_core.robot import load_robot

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wdouble-promotion", "-pedantic", "-Werror"]
HARNESS = """
#include <string.h>
#include "controller.c"
static controller_t robot;
int self_test(void) { return controller_self_test(&robot); }
void replay(int steps, const float *in, float *out) {
    controller_reset(&robot, 7);
    while (steps--) {
        memcpy(robot.ranges, in, 4 * CONTROLLER_BEAMS), in += CONTROLLER_BEAMS;
        memcpy(robot.signals, in, 4 * CONTROLLER_SIGNALS), in += CONTROLLER_SIGNALS;
        robot.event = *in++;
        controller_step(&robot);
        memcpy(out, robot.outputs, sizeof robot.outputs), out += CONTROLLER_COMMANDS;
        memcpy(out, robot.command, sizeof robot.command), out += CONTROLLER_COMMANDS;
    }
}
"""


def wheeled(robot="epuck2", signals=()):
    robot = load_robot(robot)
    sectors = [s for bearing in (15, 60) for s in sector_pair(bearing, 30, 3 * robot.radius_m)]
    inputs = (*sectors, *signal_pair("light"), *(Signal(name=name) for name in signals))
    drive = Drive(speed_mps=robot.max_speed_mps, turn_radps=3)
    return Interface(period_s=0.1, inputs=inputs, drive=drive, robot=robot)


def random_controller(model, interface=None, **settings):
    kind = MODELS.find(model) if isinstance(model, str) else model
    interface = interface or wheeled(signals=kind.needs)
    blueprint = Blueprint(kind, kind.settings_type()(**settings), interface)
    space = blueprint.space()
    genomes = space.random(np.random.default_rng(3), 1)
    built = blueprint.build(space.sizes(genomes)[0])
    return Controller(blueprint, genes_of(space, genomes[0], built))


def compiled(controller, folder, *options):
    export_c(controller, folder)
    members = re.findall(r"float net_(\w+)", (folder / "controller.h").read_text())
    views = (f"void *state_{name} = &robot.net_{name};\n" for name in members)
    (folder / "harness.c").write_text(HARNESS + "".join(views))
    command = ["cc", *STRICT, *options, "-shared", "-fPIC", "harness.c", "-o", "harness.so"]
    subprocess.run(command, cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "harness.so"))


def readings(agent, steps):
    rng, beams = np.random.default_rng(0), agent.beams
    shape = (steps, len(beams))
    ranges = (rng.random((steps, 1)) ** 3 + rng.random(shape) ** 3) * beams.max_range_m
    odd = rng.choice([np.nan, np.inf, -np.inf, 0], shape, p=[0.5, 0.48, 0.01, 0.01])
    ranges = np.where(rng.random(shape) < 0.1, odd, ranges)
    signals = rng.uniform(-1, 1, (steps, agent.ports.signals.size))
    events = rng.choice(3, (steps, 1), p=[0.99, 0.005, 0.005])
    return np.hstack([ranges, signals, events]).astype(np.float32)


def assert_same_bits(controller, library, steps, rows=None):
    agent = controller.agent(machine=Native)
    rows, beams = readings(agent, steps) if rows is None else rows, len(agent.beams)
    agent.reset(7)
    expected = np.zeros((steps, 2, agent.ports.command.size), np.float32)
    outputs = agent.memory[agent.chain.outputs]
    for row, answer in zip(rows, expected, strict=True):
        answer[1] = agent.step(row[:beams], row[beams:-1], row[-1])
        answer[0] = outputs
    found = np.zeros_like(expected)
    library.replay(steps, *(ctypes.c_void_p(array.ctypes.data) for array in (rows, found)))
    np.testing.assert_array_equal(np.isnan(found), np.isnan(expected))
    known = ~np.isnan(expected)
    np.testing.assert_array_equal(found.view(np.uint32)[known], expected.view(np.uint32)[known])
    final = {name: numbers for name, numbers in agent.state().items() if numbers.size}
    for name, numbers in final.items():
        address = ctypes.c_void_p.in_dll(library, f"state_{name}").value
        assert ctypes.string_at(address, numbers.nbytes) == numbers.tobytes(), name
    assert library.self_test() == 1
    return np.concatenate([expected[:, 0], *final.values()], axis=None)


@pytest.mark.parametrize("model", MODELS.names())
def test_every_model_matches_python_bit_for_bit_over_10_000_steps(model, tmp_path):
    controller = random_controller(model)
    compared = assert_same_bits(controller, compiled(controller, tmp_path), 10_000)
    assert len(np.unique(compared)) > 2  # so the network was alive


def test_a_lidar_and_its_brake_match_under_the_best_optimisation(tmp_path):
    controller = random_controller("ctrnn", wheeled("turtlebot3-burger"))
    library = compiled(controller, tmp_path, "-O3", "-march=native", "-std=gnu11")
    assert_same_bits(controller, library, 2000)


class Arithmetic(Model):
    """What C has to work out without libm, a table, and a gene that changes."""

    name = "arithmetic"
    settings: ModelSettings

    def declare(self):
        self.drift, self.signed = gene(2, span=(1, 2)), state()

    def step(self, x):
        self.drift, self.signed = self.drift * 0.999, -x[0]
        squares = Table(np.arange(9, dtype=np.uint8) ** 2)
        return stack([sqrt(x[0]), floor(x[0]), squares.lookup(x[0]), as_value(self.drift[1])])


def test_roots_and_floors_are_exact_for_any_float(tmp_path):
    interface = Interface(
        period_s=0.1, inputs=(Signal(name="x"),), outputs=tuple("abcd"), robot=load_robot("khepera")
    )
    controller = random_controller(Arithmetic, interface)
    rows = np.zeros((30_000, 2), np.float32)
    rows[:, 0] = np.random.default_rng(0).integers(0, 2**32, len(rows), np.uint32).view(np.float32)
    rows[:10, 0] = [0, -0.0, np.inf, -np.inf, 1, 4, 1e-45, 3.4028235e38, 0.99999994, 3.9999998]
    assert_same_bits(controller, compiled(controller, tmp_path), len(rows), rows)


def test_the_self_test_passes_without_libm_and_notices_a_changed_weight(cli, tmp_path):
    random_controller("ctrnn").save(tmp_path / "mine.json")
    result = cli("export", "mine.json", "--to", "c", "--out", "a/b", "--name", "pilot", "--json")
    source = tmp_path / result.json["source"]

    def self_test():
        subprocess.run(["cc", *STRICT, "-DPILOT_TEST_MAIN", source, "-o", "test"], check=True)
        return subprocess.run(["./test"], capture_output=True).returncode

    assert self_test() == 0
    source.write_text(re.sub(r"(float w_\d+\[\] = \{\s*)[^,]+", r"\g<1>0.5f", source.read_text()))
    assert self_test() == 1


def test_a_larger_network_adds_numbers_and_no_code(tmp_path):
    def code_lines(neurons):
        written = export_c(random_controller("ctrnn", neurons=neurons), tmp_path)
        return written.source.read_text().partition("void controller_reset")[2].count("\n")

    assert code_lines(128) == code_lines(16) < 400


def test_names_from_the_file_stay_names(tmp_path):
    odd = ["a */ b", "a\n#b", "A b", "größe"]
    robot = {"base": "epuck2", "name": "*/ #error\\"}
    controller = random_controller("ctrnn", wheeled(robot, odd))
    assert compiled(controller, tmp_path).self_test() == 1


def test_fast_math_is_refused_at_compile_time(tmp_path):
    source = export_c(random_controller("ctrnn"), tmp_path).source
    ended = subprocess.run(["cc", "-Ofast", "-fsyntax-only", source], capture_output=True)
    assert b"without -ffast-math" in ended.stderr


def test_the_manuals_example_drives_wheels(root, tmp_path):
    page = (root / "docs/how-to/export-to-c.md").read_text()
    board = """#include <stdlib.h>
    static float moved;
    float read_range_m(float bearing_deg) { return bearing_deg > 0 ? 0.02f : INFINITY; }
    void set_wheels_mps(float left, float right) { moved = left * left + right * right; }
    void wait_for_tick(float period_s) { exit(moved > 0 && period_s > 0 ? 42 : 2); }
    """
    (tmp_path / "main.c").write_text(re.search(r"```c .*?\n(.*?)```", page, re.DOTALL)[1] + board)
    source = export_c(random_controller("ctrnn"), tmp_path).source
    subprocess.run(["cc", *STRICT, "main.c", source], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 42


def test_only_an_earlier_export_is_replaced(cli, tmp_path):
    random_controller("ctrnn").save(tmp_path / "mine.json")
    assert [cli("export", "mine.json", "--out", "c").status for _ in range(2)] == [0, 0]
    (tmp_path / "c/controller.h").write_text("mine")
    cli("export", "mine.json", "--out", "c").refused("controller.h", "--name")
    assert (tmp_path / "c/controller.h").read_text() == "mine"
    cli("export", "mine.json", "--out", "mine.json").refused("mine.json", "folder")
    cli("export", "mine.json", "--out", "d", "--to", "rust").refused("--to")
    cli("export", "mine.json", "--out", "d", "--name", "../x").refused("--name")
