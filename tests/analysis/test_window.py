"""`watch` with PyBullet's window, on displays that the tests set up."""

import os
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

from neuromod_analysis import window

pytest.importorskip("pybullet")
WATCH = "watch", "tmaze-light-ctrnn", "--json"
FIRST_X_PORT = 6000


@pytest.fixture
def display(monkeypatch):
    """A socket that DISPLAY names, and that never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("DISPLAY", f"127.0.0.1:{server.getsockname()[1] - FIRST_X_PORT}")
        yield server


def test_a_display_that_does_not_answer_gets_one_line(cli, display, monkeypatch):
    monkeypatch.setattr(window, "OPENING_SECONDS", 1)
    cli(*WATCH, "--window").refused("--window", "DISPLAY=127.0.0.1")
    assert not list(Path().iterdir())


def test_a_window_that_nobody_asked_for_is_done_without(cli, display, monkeypatch):
    monkeypatch.setattr("neuromod_analysis.animation.MOST_FRAMES", 2)
    threading.Thread(target=lambda: display.accept()[0].close(), daemon=True).start()
    assert Path(cli(*WATCH).json["file"]).is_file()


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_the_window_plays_an_episode_to_its_end(cli, slow, monkeypatch):
    command = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            began = time.monotonic()
            assert os.path.isfile(cli(*WATCH, "--window", "--out", "end.png").json["file"])
            assert time.monotonic() - began > 15  # the length of the episode
        finally:
            server.terminate()
