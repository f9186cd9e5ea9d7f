"""`evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import scores, show

if TYPE_CHECKING:
    from neuromod_evolution.evaluation import Evaluation


def evaluate(
    controller: str | Path,
    engine: str | None = None,
    episodes: int | None = None,
    seed: int = 0,
    overrides: options.Overrides = (),
    workers: int | None = None,
) -> "Evaluation":
    """Score a controller on episodes that no search has seen, beside the scripted baseline."""
    from neuromod_controller.controller import load_controller
    from neuromod_evolution.evaluation import evaluate_in
    from neuromod_evolution.pairing import experiment_of

    loaded = load_controller(controller)
    experiment = experiment_of(loaded, controller, overrides, engine)
    return evaluate_in(experiment, loaded, episodes, seed, workers)


def evaluate_command(
    controller: options.Controller,
    engine: Annotated[
        str | None, typer.Option(help="planar (the default), pybullet or ros.")
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help="By default, 1,024 on planar and 128 in PyBullet.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Which set of test episodes to use.")] = 0,
    changes: options.Set = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Score a controller on unseen episodes, beside the scripted baseline."""
    data = evaluate(controller, engine, episodes, seed, changes or (), workers).as_data()
    show(data, scores(data), json)


def register(app: typer.Typer) -> None:
    app.command("evaluate")(evaluate_command)


VERBS = {"evaluate": evaluate}
