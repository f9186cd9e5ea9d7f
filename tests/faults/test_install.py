"""Install the project as users do, and run it from a folder that holds nothing of it.

NEUROMOD_PYTHONS lists the interpreters to try, separated like PATH. By default, this one.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("slow"), pytest.mark.timeout(900)]

PYTHONS = os.environ.get("NEUROMOD_PYTHONS", sys.executable).split(os.pathsep)
UV = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
OWN = "PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_", "_ROS_WHEELS_", "NEUROMOD_NO_REPORT"
CLEAN = {name: text for name, text in os.environ.items() if not name.startswith(OWN)} | {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_DOMAIN_ID": "97",
}
SHORT = "--set=search.generations=2", "--workers=1"
EVOLVE = "evolve", "tmaze-light-ctrnn", "--no-report", *SHORT
EVALUATE = "evaluate", "tmaze-light-ctrnn", "--episodes=1", "--workers=1"
USES = {
    "pybullet": (*EVALUATE, "--engine=pybullet"),
    "ros": (*EVALUATE, "--engine=ros", "--set=engine.body=planar"),
    "gym": (*EVOLVE, "--set=task={name: gymnasium, id: CartPole-v1}", "--set=search.population=2",
            "--set=controller.mirrored=false", "--set=search.validation_episodes=2"),
    "ribs": (*EVOLVE, "--set=search.algorithm=cma-mae"),
    "dask": (*EVOLVE, "--scheduler=inproc://own"),
}  # fmt: skip
BESIDE_DASK = """
import sys, distributed, neuromod.cli
options = {"n_workers": 1, "processes": False, "dashboard_address": "127.0.0.1:0"}
with distributed.LocalCluster(host="127.0.0.1", protocol="tcp://", **options) as cluster:
    sys.exit(neuromod.cli.run([*sys.argv[1:], "--scheduler", cluster.scheduler_address]))
"""


def call(folder, *command):
    return subprocess.run(command, cwd=folder, env=CLEAN, capture_output=True, text=True)


def output(folder, *command):
    done = call(folder, *command)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def project(root, tmp_path_factory):
    """A git repository of the working tree, with its source archive and wheel in dist/."""
    folder = tmp_path_factory.mktemp("project")
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("ros_ws/src", "launch"):
        shutil.copytree(root / name, folder / name, symlinks=True, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, folder)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=Test"]):
        output(folder, "git", *arguments)
    output(folder, UV, "build", "--python", sys.executable)
    return folder


def source(project, kind):
    if kind == "git":
        return f"git+{project.as_uri()}"
    return next(project.glob(f"dist/*.{kind}")).as_uri()


def install(folder, python, requirement, *options):
    """Make an environment in the folder, and return its `neuromod`."""
    output(folder, UV, "venv", "--python", python, "venv")
    done = call(folder, UV, "pip", "install", "--python", "venv", requirement, *options)
    if done.returncode and "no wheels with a matching Python ABI" in " ".join(done.stderr.split()):
        pytest.skip("the extra has no wheel for this Python")
    assert done.returncode == 0, done.stderr
    return folder / "venv/bin/neuromod"


def check_the_main_job(folder, neuromod):
    assert "gasnet" in json.loads(output(folder, neuromod, "list", "--json"))["models"]
    run = json.loads(output(folder, neuromod, "evolve", "tmaze-light-ctrnn", "--json", *SHORT))
    assert (folder / run["champion"]).is_file()
    assert run["report"]


def test_the_wheel_holds_every_file_of_every_package(project):
    homes = [path for path in project.glob("ros_ws/src/*") if path.is_dir()]
    wanted = {
        path.relative_to(home).as_posix()
        for home in homes
        for path in (home / home.name).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("kind", ["whl", "tar.gz", "git"])
def test_it_evolves_without_extras_and_names_each_that_is_missing(project, tmp_path, kind, python):
    neuromod = install(tmp_path, python, f"neuromod-ros @ {source(project, kind)}")
    check_the_main_job(tmp_path, neuromod)
    for extra, arguments in USES.items() if kind == "whl" else ():
        done = call(tmp_path, neuromod, *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
        assert f"[{extra}]" in done.stderr


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("extra", USES)
def test_an_extra_is_all_that_its_feature_needs(project, tmp_path, extra, python):
    requirement = f"neuromod-ros[{extra}] @ {source(project, 'whl')}"
    if extra == "pybullet" and python != sys.executable:
        pytest.skip("PyBullet takes minutes to compile for each Python")
    neuromod = install(tmp_path, python, requirement)
    if extra == "dask":
        output(tmp_path, neuromod.with_name("python"), "-c", BESIDE_DASK, *EVOLVE)
    else:
        output(tmp_path, neuromod, *USES[extra])


def test_the_oldest_versions_that_are_allowed_work(project, tmp_path):
    neuromod = install(tmp_path, PYTHONS[0], project, "--resolution=lowest-direct")
    check_the_main_job(tmp_path, neuromod)
    (tmp_path / "room.pgm").write_bytes(b"P5 40 40 255\n" + b"\xfe" * 1600)
    (tmp_path / "room.yaml").write_text("{image: room.pgm, resolution: 0.1, origin: [0, 0, 0]}")
    output(tmp_path, neuromod, "map", "check", "room.yaml")
    output(tmp_path, neuromod, "watch", "tmaze-light-ctrnn", "--out=end.png")
