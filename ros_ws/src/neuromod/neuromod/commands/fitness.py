"""`fitness_function`, a verb for Python alone."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from neuromod import options

if TYPE_CHECKING:
    from neuromod_evolution.fitness import Fitness


def fitness_function(
    experiment: str | Path, overrides: options.Overrides = (), workers: int | None = None
) -> "Fitness":
    """Return the experiment as `fitness(genomes) -> scores`, for an optimiser of your own."""
    from neuromod_evolution.experiment import load_experiment
    from neuromod_evolution.fitness import Fitness

    return Fitness(load_experiment(experiment, overrides), workers)


def register(app: typer.Typer) -> None:
    """There is no such command."""


VERBS = {"fitness_function": fitness_function}
