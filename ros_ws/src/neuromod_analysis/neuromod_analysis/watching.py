"""Record a controller for `watch`, in PyBullet's window if there is a screen, and draw it."""

import itertools
import os
from contextlib import ExitStack
from pathlib import Path

from neuromod_analysis import animation
from neuromod_analysis.window import has_screen, playing
from neuromod_controller.controller import Controller, load_controller
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, write_new
from neuromod_evolution.experiment import Experiment, Overrides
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
    experiment = experiment_of(controller, source, overrides, engine)
    if experiment.engine.kind.name == "ros":
        raise InputError("--engine: episodes are drawn on planar or pybullet")
    tries_window = (out is None and has_screen()) if window is None else window
    out = out or _unused(Path(os.path.abspath(source)).stem)
    if out.suffix.lower() not in _FORMS:
        raise InputError(f"--out {out}: give a name that ends in .gif or .png")
    check_is_new(out)
    episode = int(episode_seeds(Purpose.TEST, seed % 16 + 1, seed)[-1])  # conditions in turn
    with ExitStack() as windows:
        if tries_window:
            try:
                physical = experiment_of(controller, source, overrides, engine or "pybullet")
                windows.enter_context(playing(physical, controller, episode))
                experiment = physical
            except InputError:
                if window:  # one that nobody asked for is done without
                    raise
        _draw(experiment, controller, episode, out)
    return out


def _draw(experiment: Experiment, controller: Controller, episode: int, out: Path) -> None:
    with Recorder(experiment, controller) as recorder:
        recording = recorder.record(episode, animation.MOST_FRAMES)
    title = f"{controller.blueprint.model.name} on {recording.task.name}"
    if controller.interface.drive:
        title += f", {experiment.robot.name}, {experiment.engine.kind.name} engine"
    write_new(out, _FORMS[out.suffix.lower()](recording, title))


def _unused(name: str) -> Path:
    paths = (Path(f"{name}{f'-{n}' if n > 1 else ''}.gif") for n in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path))
