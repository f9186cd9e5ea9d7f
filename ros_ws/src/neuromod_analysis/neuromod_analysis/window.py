"""Play an episode in PyBullet's window, in real time.

The window has a process of its own, which PyBullet ends if it cannot open it or it is closed.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from loky.backend import get_context

from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_evolution.episodes import play
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.recording import Recorder
from neuromod_evolution.workers import serve_parent
from sim_world.bullet import silenced
from sim_world.bullet_window import WindowBody

OPENING_SECONDS = 15
_LAST_LOOK_SECONDS, _MOST_SKIPPED = 2, 10


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


@contextmanager
def playing(experiment: Experiment, controller: Controller, seed: int) -> Iterator[None]:
    """Open the window, or raise InputError. Leaving waits until the episode or the window ends."""
    if not has_screen() or experiment.engine.kind.name != "pybullet":
        raise InputError("--window: needs a screen and the pybullet engine; leave it out")
    context = get_context("loky")
    news, telling = context.Pipe(duplex=False)
    process = context.Process(target=_play, args=(experiment, controller, seed, telling))
    process.start()
    telling.close()
    try:
        _wait_until_open(news)
        yield
        process.join()
    finally:
        process.terminate()
        process.join()


def _wait_until_open(news: Any) -> None:
    try:
        news.recv()  # starting Python may take any time, and is not the display's fault
        if news.poll(OPENING_SECONDS) and news.recv():
            return
    except EOFError:
        pass
    raise InputError(
        f"--window: no OpenGL window opens on DISPLAY={os.environ.get('DISPLAY', '')}; "
        "correct that, or leave --window out"
    )


def _play(experiment: Experiment, controller: Controller, seed: int, telling: Any) -> None:
    serve_parent()
    telling.send("started")
    with silenced(), Recorder(experiment, controller, WindowBody) as recorder:
        telling.send("open")
        simulation, due = recorder.simulation, 0.0
        for step, _ in enumerate(play(simulation, recorder.agent, seed)):
            if time.monotonic() < due or step % _MOST_SKIPPED == 0:  # slow graphics skip frames
                simulation.body.show(simulation.markers())
            due = (due or time.monotonic()) + recorder.task.period_s
            time.sleep(max(due - time.monotonic(), 0))
        time.sleep(_LAST_LOOK_SECONDS)
