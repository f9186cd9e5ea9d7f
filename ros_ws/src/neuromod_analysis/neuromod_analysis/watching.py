"""Record a controller for `watch`, in PyBullet's window if there is a screen, and draw it."""

import itertools
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from neuromod_analysis import animation
from neuromod_controller.controller import load_controller
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, write_new
from neuromod_evolution.experiment import Overrides
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.recording import Recorder
from neuromod_evolution.seeds import Purpose, episode_seeds

_FORMS = {".gif": animation.gif, ".png": animation.png}


def watch_episode(
    source: str | Path,
    out: Path | None,
    engine: str | None,
    seed: int,
    overrides: Overrides,
    window: bool | None,
) -> Path:
    controller = load_controller(source)
    if window is None:
        is_able = _has_screen() and find_spec("pybullet") and controller.interface.drive
        window = bool(is_able) and out is None and engine in (None, "pybullet")
    elif window and not (_has_screen() and engine in (None, "pybullet")):
        raise InputError("--window: needs a screen and the pybullet engine; leave it out")
    experiment = experiment_of(controller, source, overrides, "pybullet" if window else engine)
    out = out or _unused(Path(source).stem)
    if out.suffix.lower() not in _FORMS:
        raise InputError(f"--out {out}: give a name that ends in .gif or .png")
    check_is_new(out)
    with Recorder(experiment, controller, window=window) as recorder:
        episode = int(episode_seeds(Purpose.TEST, seed % 16 + 1, seed)[-1])  # conditions in turn
        recording = recorder.record(episode, animation.MOST_FRAMES)
    title = f"{controller.blueprint.model.name} on {recording.task.name}"
    if controller.interface.drive:
        title += f", {experiment.robot.name}, {experiment.engine.kind.name} engine"
    write_new(out, _FORMS[out.suffix.lower()](recording, title))
    return out


def _has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def _unused(name: str) -> Path:
    paths = (Path(f"{name}{f'-{n}' if n > 1 else ''}.gif") for n in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path))
