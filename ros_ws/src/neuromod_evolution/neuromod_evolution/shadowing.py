"""Shadow a bag, and compare the controller's inputs with those of the world that it evolved in."""

import tempfile
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from neuromod_controller.arena import load_arena
from neuromod_controller.bag import Bag
from neuromod_controller.controller import Controller
from neuromod_controller.pilot import Decision, Pilot
from neuromod_controller.shadow.replay import Bounds, Shadow, replay
from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new
from neuromod_core.robot import Robot
from neuromod_evolution.episodes import play
from neuromod_evolution.pairing import experiment_of
from neuromod_evolution.recording import Recorder
from neuromod_evolution.seeds import Purpose, episode_seeds

_EPISODES, _STEPS_EACH = 48, 500


def input_bounds(controller: Controller) -> Bounds:
    """Return the least and the most of each input, over training episodes of its experiment."""
    experiment = experiment_of(controller, "its experiment")
    with Recorder(experiment, controller) as recorder:
        agent = recorder.agent
        inputs = agent.memory[agent.chain.inputs]
        rows = [
            inputs.copy()
            for seed in episode_seeds(Purpose.TRAINING, _EPISODES, experiment.seed).tolist()
            for _ in islice(play(recorder.simulation, agent, seed), _STEPS_EACH)
        ]
    return np.array([np.min(rows, axis=0), np.max(rows, axis=0)])


def shadow_bag(
    controller: Controller,
    path: Path,
    scan_topic: str | None = None,
    robot: Robot | None = None,
    arena: Path | None = None,
    out: Path | None = None,
) -> Shadow:
    """Replay the bag. With `out`, also write every command to that CSV file."""
    if out:
        check_is_new(out)
    sources = load_arena(arena, controller.interface) if arena else None
    pilot = Pilot(controller, robot, sources)
    with Bag(path) as bag:
        try:
            known, notes = input_bounds(controller), []
        except InputError as error:  # such as maps that lie on another machine
            known, notes = None, [f"inputs were not compared with evolution's: {error}"]
        if out is None:
            shadow = replay(pilot, bag, scan_topic, known)
        else:
            with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as folder:
                with Path(folder, "draft").open("w") as file:
                    shadow = replay(pilot, bag, scan_topic, known, _CommandTable(file))
                Path(file.name).replace(out)
    shadow.notes += notes
    return shadow


class _CommandTable:
    def __init__(self, file: IO[str]) -> None:
        self._file = file
        file.write("time_s,linear_mps,angular_radps,braking_mps,stopped\n")

    def __call__(self, time_s: float, decision: Decision) -> None:
        figures = ",".join(f"{x:.5g}" for x in (*decision.command[:2], decision.braking_mps))
        self._file.write(f"{time_s:.3f},{figures},{bool(decision.problem):d}\n")
