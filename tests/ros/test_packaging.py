"""The colcon workspace, and what can be checked of launch/ and docker/ without their tools."""

import ast
import configparser
import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from neuromod_controller.parameters import ControllerParameters, WatchdogParameters
from neuromod_core.settings import validate
from neuromod_evolution.experiment import load_experiment
from neuromod_evolution.ros.evolution_node import EvolutionSettings
from sim_world.ros.settings import WorldSettings

ROOT = Path(__file__).parents[2]
PACKAGES = sorted(path.parent for path in ROOT.glob("ros_ws/src/*/package.xml"))
NODES = {
    "controller": ControllerParameters,
    "watchdog": WatchdogParameters,
    "world": WorldSettings,
    "evolution": EvolutionSettings,
}
LITTER = shutil.ignore_patterns("__pycache__", "*.egg-info")


def executables(package):
    config = configparser.ConfigParser()
    config.read(ROOT / "ros_ws/src" / package / "setup.cfg")
    lines = config.get("options.entry_points", "console_scripts", fallback="").strip().splitlines()
    return dict(line.split(" = ") for line in lines)


def copy_of_project(folder, *names):
    for name in names:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=LITTER)
        else:
            shutil.copy(ROOT / name, folder / name)


def shell(script, folder, environment=None):
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in found}


def test_colcon_installs_every_file_and_executable(tmp_path):
    pytest.importorskip("colcon_ros")
    copy_of_project(tmp_path, "ros_ws/src", "launch")
    workspace, install = tmp_path / "ros_ws", tmp_path / "ros_ws/install"
    plain = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    shell(f"'{sys.executable}' -m colcon build", workspace, plain)
    assert len(PACKAGES) == 7
    for name in (package.name for package in PACKAGES):
        (installed,) = install.glob(f"{name}/**/*-packages/{name}")
        assert files(installed) == files(workspace / "src" / name / name)
        assert (install / name / "share/ament_index/resource_index/packages" / name).exists()
        for executable in executables(name):
            assert os.access(install / name / "lib" / name / executable, os.X_OK)
    assert files(install / "neuromod/share/neuromod/launch") == files(ROOT / "launch")
    where = f"'{sys.executable}' -c 'import sim_world; print(sim_world.__file__)'"
    script = f". setup.bash; {where}; neuromod/lib/neuromod/neuromod --help"
    assert shell(script, install).startswith(str(install))


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_a_manifest_names_the_ros_packages_that_its_code_imports(package):
    manifest = ElementTree.parse(package / "package.xml")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert manifest.findtext("version") == project["version"]
    assert f"version = {project['version']}\n" in (package / "setup.cfg").read_text()
    imported = {
        node.module.partition(".")[0]
        for path in (package / package.name).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module
    }
    own = {"rclpy", *(other.name for other in PACKAGES)}
    needed = {
        name for name in imported if name in own or name.endswith(("_msgs", "_srvs", "_interfaces"))
    }
    optional = {package.name, "simulation_interfaces", "nav2_msgs"}
    assert needed - optional <= {item.text for item in manifest.iter("exec_depend")}
    for target in executables(package.name).values():
        module, function = target.split(":")
        assert callable(getattr(import_module(module), function))


@pytest.mark.parametrize("name", ["simulate", "evolve", "deploy"])
def test_a_launch_file_names_only_what_exists(name):
    tree = ast.parse((ROOT / f"launch/{name}_launch.py").read_text())
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]

    def named(function):
        return [call for call in calls if getattr(call.func, "id", None) == function]

    declared = {call.args[0].value for call in named("Argument")}
    assert declared == {call.args[0].value for call in named("Value")}
    assert declared >= {"namespace", "params_file", "use_sim_time"}
    for call in named("Node"):
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        package, executable = given["package"].value, given["executable"].value
        assert package == "rviz2" or executable in executables(package)
        mappings = [node for node in ast.walk(given["parameters"]) if isinstance(node, ast.Dict)]
        for key in (key.value for mapping in mappings for key in mapping.keys):
            assert key in NODES[executable].model_fields
    for path in (node for node in ast.walk(tree) if isinstance(node, ast.BinOp)):
        assert (ROOT / "launch" / path.right.value).is_file()


@pytest.mark.parametrize("name", NODES)
def test_ros_reads_the_default_parameters_and_each_node_accepts_its_own(ros, name):
    from rclpy.node import Node

    node = Node(
        name,
        context=ros.context,
        namespace="sim",
        cli_args=["--ros-args", "--params-file", str(ROOT / "launch/params.yaml")],
        automatically_declare_parameters_from_overrides=True,
    )
    given = {key: item.value for key, item in ros.add(node).get_parameters_by_prefix("").items()}
    given = {key: value for key, value in given.items() if not key.startswith(("use_", "start_"))}
    settings = validate(NODES[name], given, "params.yaml")
    assert given
    if name == "evolution":
        assert (
            load_experiment(settings.experiment, settings.overrides).search.settings.population
            == 20
        )


def test_ros_reads_the_twist_mux_example(ros):
    from rclpy.node import Node

    arguments = ["--ros-args", "--params-file", str(ROOT / "launch/twist_mux.yaml")]
    node = ros.add(Node("twist_mux", context=ros.context, cli_args=arguments))
    names = ("neuromod", "keyboard", "joystick")
    ours, *people = (node.declare_parameter(f"topics.{n}.priority", 0).value for n in names)
    assert 0 < ours < min(people)


def test_rviz_shows_topics_that_the_world_publishes(ros):
    from sim_world.ros.world_node import WorldNode

    task = "{name: navigate, guidance: path, worlds: 1}"
    world = ros.add(WorldNode(ros.context, {"task": task, "body": "planar"}))
    config = yaml.safe_load((ROOT / "launch/neuromod.rviz").read_text())["Visualization Manager"]
    shown = {
        (f"/{display['Topic']['Value']}", display["Class"].partition("/")[2])
        for display in config["Displays"]
        if "Topic" in display
    }
    assert shown <= {(p.topic_name, p.msg_type.__name__) for p in world.publishers}


def test_the_compose_file_opens_no_port():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    for service in services.values():
        assert (ROOT / service["build"]["dockerfile"]).is_file()
        assert "ports" not in service
    assert [name for name, own in services.items() if "network_mode" in own] == ["robot"]


def test_compose_accepts_the_compose_file():
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    config = shell("docker-compose --profile '*' config --format json", ROOT / "docker")
    assert json.loads(config)["services"]["worker"]["deploy"]["replicas"] == 2


@pytest.mark.usefixtures("slow")
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("Dockerfile", "neuromod evaluate avoid-turtlebot3 --engine pybullet --episodes 1"),
        (
            "robot.Dockerfile",
            "python -c 'from neuromod_controller.parameters import *; "
            'load_pilot(ControllerParameters(controller="avoid-turtlebot3"))\'',
        ),
    ],
    ids=["full", "robot"],
)
def test_a_dockerfiles_own_steps_work_in_a_clean_environment(tmp_path, name, check):
    """All but the base image and its apt packages."""
    lines = (ROOT / "docker" / name).read_text().splitlines()
    copied = [line.split()[1] for line in lines if line.startswith("COPY ")]
    allowed = [line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line[0] == "!"]
    copy_of_project(tmp_path, *(allowed if copied == ["."] else copied))
    steps = [f"({line[4:]})" for line in lines if line.startswith("RUN ") and "apt-get" not in line]
    inherited = ("PYTHONPATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    clean = {key: value for key, value in os.environ.items() if key not in inherited}
    clean["PATH"] = f"{sys.base_prefix}/bin:{clean['PATH']}"
    script = "\n".join([*steps, ". ros_ws/install/local_setup.bash", f".venv/bin/{check}"])
    shell(script, tmp_path, clean)
