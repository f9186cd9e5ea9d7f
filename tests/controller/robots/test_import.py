"""`robot import`, on real descriptions and on one of each oddity."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neuromod
from neuromod_controller.robots.robot_text import commented
from neuromod_core.robot import ROBOTS, load_robot

TYRE = '<collision><origin rpy="1.5708 0 0"/><geometry><cylinder radius="{}" length="0.02"/>'
TYRE += "</geometry></collision>"
MESH = '<collision><geometry><mesh filename="package://bot/wheel.stl"/></geometry></collision>'
BODY = """<link name="base_link"><inertial><mass value="2"/></inertial>
<collision><geometry><box size="0.4 0.2 0.04"/></geometry></collision></link>"""


def link(name, xyz="0 0 0", inside="", kind="fixed", parent="base_link", axis="0 1 0", rpy="0 0 0"):
    return f"""<link name="{name}">{inside}</link>
    <joint name="{name}_joint" type="{kind}"><parent link="{parent}"/><child link="{name}"/>
    <origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/></joint>"""


def axle(name="wheel", x=0, z=0, inside=None, kind="continuous", half=0.15):
    inside = TYRE.format(0.05) if inside is None else inside
    sides = (("left", half), ("right", -half))
    return "".join(link(f"{side}_{name}", f"{x} {y} {z}", inside, kind) for side, y in sides)


def on_pivots(name, kind, trail):
    return "".join(
        link(f"{name}{y}", f"0.2 {y} 0", "", kind, axis="0 0 1")
        + link(f"wheel{y}", f"{trail} 0 0", TYRE.format(0.05), "continuous", f"{name}{y}")
        for y in (0.15, -0.15)
    )


def plugin(inside):
    return f"<gazebo><plugin><wheelSeparation>0.3</wheelSeparation>{inside}</plugin></gazebo>"


def write(path, *parts, body=BODY):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0"?>\n<robot name="bot">{body}{"".join(parts)}</robot>')
    return path


@pytest.fixture
def imported(tmp_path):
    return lambda *parts, **options: neuromod.robot_import(
        write(tmp_path / "bot.urdf", *parts, **options)
    )


def wheels_of(result):
    return result.robot.wheel_radius_m.middle, result.robot.track_m.middle


@pytest.mark.parametrize(
    ("start", "wheel_radius", "track", "mass", "lidar", "rangers"),
    [
        ("turtlebot3_description/urdf/turtlebot3_burger.urdf", 0.033, 0.16, 1, (-0.032, 0), 0),
        ("nav2*/urdf/standard/turtlebot4.urdf.xacro", 0.03575, 0.233, 5.16, (-0.04, 90), 0),
        ("thymio_description/urdf/thymio.urdf.xacro", 0.022, 0.0935, 0.248, None, 7),
    ],
)
def test_sample_robots(cli, samples, start, wheel_radius, track, mass, lidar, rangers):
    (path,) = (samples / "robots").glob(start)
    result = cli("robot", "import", path, "--out", "mine.yaml", "--json").json
    assert (result["wheel_radius"], result["track"]) == (wheel_radius, track)
    assert result["mass"] == pytest.approx(mass, abs=0.005)
    robot = load_robot("mine.yaml")
    assert robot.as_data() == result["robot"]
    assert (robot.lidar and (robot.lidar.x_m, robot.lidar.yaw_deg)) == lidar
    assert len(robot.range_sensors) == rangers


def test_pybullets_husky_is_a_skid_steer_and_its_other_robots_are_refused(cli):
    data = Path(pytest.importorskip("pybullet_data").getDataPath())
    husky = neuromod.robot_import(data / "husky/husky.urdf")
    assert wheels_of(husky) == (0.17775, 0.5708)
    assert 1.5 < husky.robot.skid < 2
    for name in ("kuka_iiwa/model", "quadruped/minitaur", "quadruped/minitaur_fixed_knees"):
        cli("robot", "import", data / f"{name}.urdf", "--out", "x.yaml").refused("not a wheeled")
    cli("robot", "import", data / "racecar/racecar.urdf", "--out", "x.yaml").refused("steers")
    assert not Path("x.yaml").exists()


HUBS = axle("hub", inside="") + "".join(
    link(f"{side}_rubber", inside=TYRE.format(0.05), parent=f"{side}_hub")
    for side in ("left", "right")
)
DISC = '<inertial><mass value="2"/><inertia ixx="0.0013" iyy="0.0025" izz="0.0013"/></inertial>'
WHEEL_ODDITIES = {
    "unnamed": axle("link"),
    "fixed": axle(kind="fixed"),
    "revolute": axle(kind="revolute"),
    "tyres on hubs": HUBS,
    "spheres": axle(inside='<visual><geometry><sphere radius="0.05"/></geometry></visual>'),
    "radius from the plugin": axle(inside=MESH) + plugin("<wheelDiameter>0.1</wheelDiameter>"),
    "radius from the height": axle(inside=MESH, z=0.05),
    "radius from the inertia": axle(inside=MESH + DISC),
    "named casters": axle() + axle("caster_wheel", x=0.2),
    "swivelling casters": axle() + on_pivots("fork", "continuous", -0.02),
    "small idlers": axle() + axle("front_wheel", 0.2, -0.03, TYRE.format(0.02)),
    "a spare on top": axle() + axle("top_wheel", 0.1, 0.3),
}


@pytest.mark.parametrize("oddity", WHEEL_ODDITIES)
def test_odd_wheels(imported, oddity):
    result = imported(WHEEL_ODDITIES[oddity])
    assert (*wheels_of(result), result.robot.skid, result.robot.axle_x_m) == (0.05, 0.3, 1, 0)


def test_an_infinite_joint_limit_is_no_limit(imported):
    result = imported(axle().replace("</joint>", '<limit velocity="inf"/></joint>'))
    assert any("no top speed" in note for note in result.assumptions)


def test_a_car_and_a_wheel_of_unknown_size_are_refused(cli, tmp_path):
    for parts, word in [
        (axle() + on_pivots("knuckle", "revolute", 0), "steers"),
        (axle(inside=MESH), "collision cylinder"),
    ]:
        cli("robot", "import", write(tmp_path / "a.urdf", parts), "--out", "x").refused(word)


@pytest.mark.parametrize("binary", [True, False])
def test_stl_meshes_are_measured(tmp_path, binary):
    rim = [(0.05 * math.cos(a), 0, 0.05 * math.sin(a)) for a in np.arange(24) * math.tau / 24]
    text = "solid\n" + "".join(f"vertex {x} {y} {z}\n" for x, y, z in rim)
    triangles = [bytes(12) + t.tobytes() + bytes(2) for t in np.float32(rim).reshape(8, 9)]
    path = write(tmp_path / "bot/urdf/bot.urdf", axle(inside=MESH))
    packed = b"solid".ljust(80) + bytes([8, 0, 0, 0]) + b"".join(triangles)
    (tmp_path / "bot/wheel.stl").write_bytes(packed if binary else text.encode())
    assert wheels_of(neuromod.robot_import(path)) == (0.05, 0.3)


def test_everything_is_measured_from_the_axle(imported):
    robot = imported(axle(x=0.1), link("laser", "0.15 0 0.1", rpy="3.1416 0 1.5708")).robot
    assert robot.axle_x_m == 0.1
    assert robot.footprint.as_data() == {"front_m": 0.1, "rear_m": 0.3, "half_width_m": 0.16}
    assert (robot.lidar.x_m, robot.lidar.yaw_deg, robot.lidar.upside_down) == (0.05, 90, True)


@settings(max_examples=10)
@given(st.integers(-31, 31).map(lambda n: n / 10), st.floats(0.05, 0.5))
def test_a_robot_drawn_facing_any_way_is_the_same_robot(tmp_path_factory, yaw, half):
    parts = (axle(half=half) + link("lidar", "0.1 0 0.1")).replace("base_link", "chassis")
    path = write(
        tmp_path_factory.getbasetemp() / "t.urdf", link("chassis", rpy=f"0 0 {yaw}"), parts
    )
    robot = neuromod.robot_import(path).robot
    assert robot.track_m.middle == pytest.approx(2 * half, abs=1e-5)
    assert (robot.lidar.x_m, robot.lidar.y_m, robot.lidar.yaw_deg) == (0.1, 0, 0)


def test_gazebos_figures_are_used_and_the_forward_lidar_is_chosen(imported):
    sensor = """<gazebo reference="{0}"><sensor type="gpu_ray"><update_rate>15</update_rate><ray>
    <scan><horizontal><samples>541</samples><min_angle>-2.356</min_angle>
    <max_angle>2.356</max_angle></horizontal></scan><range><min>0.05</min><max>25</max></range>
    </ray><plugin><ros><remapping>~/out:=/{0}/scan</remapping></ros></plugin></sensor></gazebo>"""
    robot = imported(
        axle() + plugin("<max_linear_velocity>0.7</max_linear_velocity>"),
        link("rear", "-0.2 0 0", rpy="0 0 3.14") + sensor.format("rear"),
        link("front", "0.2 0 0") + sensor.format("front"),
    ).robot
    lidar = robot.lidar
    assert (lidar.topic, lidar.x_m, lidar.beams) == ("front/scan", 0.2, 541)
    assert (lidar.field_of_view_deg, lidar.rate_hz, lidar.max_range_m) == (270, 15, 25)
    assert robot.max_speed_mps == 0.7


def test_packages_are_found_nearby_or_named_in_the_error(cli, tmp_path):
    include = '<xacro:include filename="$(find parts)/wheels.xacro"/>'
    harmless = "<gazebo><parameters>$(find absent)/control.yaml</parameters></gazebo>"
    path = write(tmp_path / "a/b/c/d/e/bot/urdf/bot.xacro", include, harmless)
    cli("robot", "import", path, "--out", "1.yaml").refused("package parts", "--package-path")
    far = write(tmp_path / "x/y/z/parts-main/wheels.xacro", axle(), body="").parent
    (far / "package.xml").write_text("<package><name>parts</name></package>")
    assert cli("robot", "import", path, "--out", "1.yaml", "--package-path", "x").status == 0
    far.rename(path.parents[2] / "vendor")
    assert cli("robot", "import", path, "--out", "2.yaml").status == 0


def test_arguments_are_asked_for(cli, tmp_path):
    path = write(tmp_path / "bot.xacro", axle(inside=TYRE.format("$(arg r)")))
    cli("robot", "import", path, "--out", "x.yaml").refused("--arg r:=VALUE")
    result = cli("robot", "import", path, "--out", "x.yaml", "--arg", "r:=0.07", "--json")
    assert result.json["wheel_radius"] == 0.07


def test_xacro_as_ros_1_took_it(tmp_path):
    write(
        tmp_path / "base.xacro",
        f'<macro name="base">{axle(inside=TYRE.format("${r}"))}</macro>',
        body="",
    )
    path = write(
        tmp_path / "bot.xacro",
        '<property name="r" value="0.05"/><include filename="base.xacro"/><base/>',
        '<gazebo><sensor:camera name="c"/><include><uri>x</uri></include></gazebo>',
    )
    path.write_bytes(b"\xef\xbb\xbf\r\n<!-- licence -->\r\n" + path.read_bytes())
    assert wheels_of(neuromod.robot_import(path)) == (0.05, 0.3)


def macro(name, inside):
    return f'<xacro:macro name="{name}">{inside}</xacro:macro>'


@pytest.mark.parametrize(
    ("parts", "word"),
    [
        ("<link>", "well-formed"),
        (axle(x="far"), "3 numbers"),
        (axle(x="nan"), "3 numbers"),
        (axle(x="${1/0}"), "division"),
        (link("a", parent="nowhere"), "no link 'nowhere'"),
        ('<xacro:include filename="gone.xacro"/>', "gone.xacro"),
        (macro("m", "<xacro:m/>") + "<xacro:m/>", "uses itself"),
        (axle(half=40), "track_m"),
    ],
)
def test_broken_descriptions_get_one_line(cli, tmp_path, parts, word):
    cli("robot", "import", write(tmp_path / "a.urdf", parts), "--out", "x").refused("a.urdf", word)


def test_runaway_macros_are_stopped(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("neuromod_controller.robots.expansion.MOST_ELEMENTS", 500)
    doubling = [macro(f"m{n}", f"<xacro:m{n + 1}/>" * 2) for n in range(40)]
    path = write(tmp_path / "a.urdf", *doubling, macro("m40", ""), "<xacro:m0/>")
    cli("robot", "import", path, "--out", "x").refused("over 500 elements")


def test_no_file_is_overwritten(cli, tmp_path):
    path = write(tmp_path / "a.urdf", axle())
    cli("robot", "import", path, "--out", path).refused("already exists")
    cli("robot", "import", "b.urdf", "--out", "x").refused("b.urdf", "check the path")


@pytest.mark.parametrize("name", ROBOTS.names())
def test_a_written_robot_reads_back_the_same(name, tmp_path):
    robot = load_robot(name)
    (tmp_path / "copy.yaml").write_text(commented(robot, ["a note\nradius_m: 3"]))
    assert load_robot(tmp_path / "copy.yaml") == robot
