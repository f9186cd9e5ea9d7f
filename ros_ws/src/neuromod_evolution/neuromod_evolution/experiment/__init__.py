"""The experiment file: task, robot, controller, search and engine.

`reading` applies the `overrides` to a file's data, chooses a class for each of the `sections`, and
returns a `checked` experiment if they all `fit`.
"""

from neuromod_evolution.experiment.checked import VERSION, Experiment
from neuromod_evolution.experiment.fit import MOST_EPISODES
from neuromod_evolution.experiment.overrides import Overrides, overridden, parse_overrides
from neuromod_evolution.experiment.reading import EXPERIMENTS, load_experiment, parse_experiment
from neuromod_evolution.experiment.sections import SECTIONS, Chosen

__all__ = [
    "EXPERIMENTS",
    "MOST_EPISODES",
    "SECTIONS",
    "VERSION",
    "Chosen",
    "Experiment",
    "Overrides",
    "load_experiment",
    "overridden",
    "parse_experiment",
    "parse_overrides",
]
