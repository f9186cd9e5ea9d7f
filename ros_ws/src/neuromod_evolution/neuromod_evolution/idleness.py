"""Notice a search that has settled for going nowhere, which many scores reward at first."""

import math

import numpy as np

from neuromod_controller.controller import Controller
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.recording import Recorder, Recording
from neuromod_evolution.seeds import Purpose, episode_seeds
from sim_world.task import WheeledTask

_EPISODES = 3
_NEAR_RADII = 2.5  # a robot that pivots on one wheel stays within this


def idleness(experiment: Experiment, champion: Controller) -> list[str]:
    """Return a warning if the champion stays near its start in every one of a few episodes."""
    if not issubclass(experiment.task.kind, WheeledTask) or experiment.engine.kind.name == "ros":
        return []
    seeds, turns = episode_seeds(Purpose.VALIDATION, _EPISODES, experiment.seed).tolist(), []
    with Recorder(experiment, champion) as recorder:
        for seed in seeds:
            recording = recorder.record(seed, most_frames=1)
            if _reach_m(recording) > _NEAR_RADII * experiment.robot.radius_m:
                return []
            turns.append(np.ptp(np.unwrap(recording.poses[:, 2])))
    habit = "spins on the spot" if np.median(turns) > 2 * math.pi else "stands still"
    return [
        f"so far the champion only {habit}; check that the task's score pays for getting "
        "somewhere, or start with an easier stage"
    ]


def _reach_m(recording: Recording) -> float:
    """Return how far the robot got from where it was last put."""
    paths = np.split(recording.poses[:-1, :2], np.flatnonzero(recording.events))
    farthest = max(np.hypot(*(path - path[0]).T).max() for path in paths if len(path))
    return float(farthest * recording.task.unit_m)
