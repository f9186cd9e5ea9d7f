"""A user's own model or task, from `new` to the robot, and what a controller file may not do."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import neuromod
from neuromod_core import plugins

TINY = [
    *("--set", "search.generations=2", "--set", "search.population=8"),
    *("--set", "search.validation_episodes=8", "--workers", 1),
]


@pytest.fixture(autouse=True)
def forget(monkeypatch):
    """Return a function after which no file has been loaded, as in a new process."""

    def forget():
        monkeypatch.setattr(plugins, "_loaded", {})
        for name in [name for name in sys.modules if name.startswith("neuromod_plugin_")]:
            monkeypatch.delitem(sys.modules, name)

    forget()
    return forget


def write(cli, kind, *replacements, file="mine.py"):
    name = cli("new", kind, file, "--json").json["name"]
    text = Path(file).read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    Path(file).write_text(text)
    return name


def evolve(cli, setting, *more):
    return cli("evolve", "tmaze-light-ctrnn", "--set", setting, "--out", "run", *TINY, *more)


@pytest.mark.parametrize(
    ("kind", "file", "name"),
    [("model", "mine.py", "./mine.py:Mine"), ("task", "room.py", "./room.py:MyRoom")],
)
def test_a_new_file_keeps_every_rule(cli, kind, file, name):
    assert write(cli, kind, file=file) == name
    assert cli("check", name, "--json").json["ok"]


def test_new_refuses_what_it_cannot_do(cli):
    Path("mine.py").write_text("precious")
    cli("new", "model", "mine.py").refused("mine.py", "already exists")
    cli("new", "modle", "other.py").refused("did you mean 'model'")
    cli("new", "model", "other.txt").refused("Python file")
    assert Path("mine.py").read_text() == "precious"


def test_a_controller_file_runs_no_code_until_its_plugin_is_named(cli, forget):
    name = write(cli, "model", ("class MineS", "open('ran', 'w').close()\nclass MineS"))
    assert evolve(cli, f"controller.model={name}").status == 0
    Path("ran").unlink()
    forget()
    for command in (["evaluate"], ["export", "--to", "c", "--out", "c"]):
        cli(*command, "run/champion.json").refused("--plugin mine.py")
    assert not Path("ran").exists()
    Path("moved").mkdir()
    Path("mine.py").rename("moved/mine.py")
    assert cli("export", "run", "--to", "c", "--out", "c", "--plugin", "moved/mine.py").status == 0
    assert cli("resume", "run", "--workers", 1, "--json").json["generations"] == 2


def test_nor_does_the_experiment_inside_it(cli, forget):
    assert evolve(cli, f"task={write(cli, 'task')}").status == 0
    document = json.loads(Path("run/champion.json").read_text())
    Path("trap.py").write_text("open('ran', 'w').close()")
    document["experiment"]["task"]["name"] = "./trap.py:Mine"
    Path("trap.json").write_text(json.dumps(document))
    forget()
    cli("evaluate", "trap.json").refused("--plugin trap.py")
    assert not Path("ran").exists()
    assert cli("evaluate", "run", "--plugin", "mine.py", "--episodes", 4).status == 0


def test_an_experiment_names_files_beside_itself_and_resumes_from_anywhere(
    cli, forget, monkeypatch
):
    Path("project").mkdir()
    write(cli, "model", file="project/mine.py")
    Path("project/x.yaml").write_text("task: tmaze-light\ncontroller: {model: ./mine.py:Mine}")
    first = cli("evolve", "project/x.yaml", "--out", "run", *TINY, "--json").json
    forget()
    monkeypatch.chdir("run")
    resumed = cli("resume", ".", "--workers", 1, "--json").json
    assert resumed["test"]["fitness"] == first["test"]["fitness"]


def test_a_class_is_pickled_with_its_source(cli):
    write(cli, "model")
    kind = neuromod.plugin("mine.py").Mine
    parcel = pickle.dumps((kind, kind.settings_type()(weight_limit=3)))
    Path("mine.py").unlink()
    script = (
        "import pickle, sys; k, s = pickle.load(sys.stdin.buffer); print(k.name, s.weight_limit)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=parcel, capture_output=True)
    assert done.stdout.split() == [b"mine", b"3.0"], done.stderr


def test_pybullets_workers_know_it(cli):
    assert evolve(cli, f"controller.model={write(cli, 'model')}").status == 0
    scores = [
        neuromod.evaluate("run", "pybullet", 2, workers=workers).fitness for workers in (1, 2)
    ]
    assert scores[0] == scores[1]


def test_an_edited_file_is_read_again(cli):
    name = write(cli, "model")
    assert neuromod.check(name).problems == []
    Path("mine.py").write_text(Path("mine.py").read_text().replace("self.y = tanh(", "self.y = ("))
    assert neuromod.check(name).problems


def test_an_installed_package_adds_a_model(cli, monkeypatch, tmp_path):
    write(cli, "model", file="lab_models.py")
    Path("lab-1.dist-info").mkdir()
    Path("lab-1.dist-info/METADATA").write_text("Name: lab\nVersion: 1\n")
    points = "[neuromod.models]\nlab-net = lab_models:LabModels\nlab-gone = lab_models:Gone\n"
    Path("lab-1.dist-info/entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    assert "lab-net" in cli("list", "--json").json["models"]
    assert evolve(cli, "controller.model=lab-net").status == 0
    assert cli("evaluate", "run", "--episodes", 4, "--json").json["policy"] == "lab-net"
    evolve(cli, "controller.model=lab-gone").refused("entry point lab-gone")


RETURN = "return self.y[: len(self.outputs)]"
OVER = "return (self.distance < ARRIVED) | self.out_of_time(self.settings.steps)"
SLIPS = [
    ("model", "def step(self, x: Value) -> Value:", "def step(self, x)", ["mine.py: line 43"]),
    ("model", "gain = 1 +", "gain = one +", ["line 44", "NameError"]),
    ("model", "gain = 1 +", "gain = (1 if x[0] > 0 else 2) +", ["line 44", "where()"]),
    ("model", "gain = 1 +", "gain = self.kept = 1 +", ["self.kept", "state()"]),
    ("model", "gain = 1 +", "self.w = 0.9 * self.w; gain = 1 +", ["may not change w"]),
    ("model", RETURN, "return self.y", ["shape (8,)", "2 outputs"]),
    ("model", RETURN, "return 9 * self.y[:2]", ["an output reaches", "tanh()"]),
    ("model", "self.hormone + change", "2 * self.hormone + 1 + change", ["not finite"]),
    ("model", " + self.bias)", ")", ["bias has no effect"]),
    ("model", "+ self.bias)", "+ self.bias + __import__('random').random())", ["self.clock"]),
    ("model", "gain = 1 +", "gain = __import__('math').exp(x[0]) +", ["lanes in place of math"]),
    ("model", "gain = 1 +", "gain = __import__('numpy').exp(x[0]) +", ["line 44", "NumPy cannot"]),
    ("model", "gain = 1 +", "gain = __import__('numpy').dot(self.w, self.y) +", ["and NumPy"]),
    ("model", RETURN, "pass", ["step() returns nothing"]),
    ("model", "def declare(", "def __init__(", ["line 22", "in declare()"]),
    ("model", "settings: Mine", "settings = Mine", ["with a colon"]),
    ("model", "MineSettings(NetworkSettings)", "MineSettings", ["derive MineSettings"]),
    ("model", "return Portrait(", "return dict(a=1) or Portrait(", ["return a Portrait"]),
    ("task", '*signal_pair("scent")', '"scent"', ["[Signal("]),
    ("task", "def inputs(", "def senses(", ["has no inputs()"]),
    ("task", '*signal_pair("scent")', 'signal_pair("scent")[0]', ["twin 'scent_right'"]),
    ("task", OVER, "pass", ["advance() returns nothing"]),
    ("task", 'return {"fitness"', 'return fitness\n        {"fitness"', ["return a dict"]),
    ("task", "HALF_SIDE, HALF_SIDE)]", "HALF_SIDE, HALF_SIDE)][0]", ["scene() must return a list"]),
    ("task", '"success"', '"won"', ["must give success"]),
    ("task", '*signal_pair("scent")', '*signal_pair("scent") * 2', ["two inputs"]),
    ("task", "return scent(", "return 1 + 0 * scent(", ["scent_left is always 1"]),
    ("task", 'draw("start", -most, most, (2,))', "HALF_SIDE, 0", ["starts inside"]),
    ("task", '"success": self.distance < ARRIVED', '"success": self.distance', ["comparison"]),
    ("task", OVER, "return self.distance < 0", ["not over", "out_of_time"]),
]


@pytest.mark.parametrize(("kind", "old", "new", "words"), SLIPS, ids=[s[3][-1] for s in SLIPS])
def test_check_explains_a_slip_in_a_line(cli, monkeypatch, kind, old, new, words):
    monkeypatch.setattr("neuromod_evolution.rules.for_tasks.LONGEST_EPISODE", 2000)
    cli("check", write(cli, kind, (old, new))).refused(*words)


@pytest.mark.parametrize(
    ("kind", "old", "new", "words"),
    [
        ("model", "self.w @ self.y", "self.w @ x", ["mine.py: line 47", "@"]),
        ("model", "gain = 1 +", "gain = __import__('random').random() +", ["self.clock"]),
        ("task", "fitness = 2 -", "fitness = 1 / (0 * self.distance) -", ["not finite"]),
    ],
)
def test_evolve_explains_a_slip_and_makes_no_folder(cli, kind, old, new, words):
    key = "task" if kind == "task" else "controller.model"
    evolve(cli, f"{key}={write(cli, kind, (old, new))}").refused(*words)
    assert not Path("run").exists()


def test_a_wrong_name_is_explained(cli):
    write(cli, "model")
    evolve(cli, "controller.model=./mine.py:Mien").refused("did you mean 'Mine'")
    evolve(cli, "controller.model=./mine.py").refused("mine.py:Mine")
    evolve(cli, "controller.model=./other.py:Mine").refused("other.py", "no such")
    evolve(cli, "task=./mine.py:Mine").refused("no task called Mine")
