"""`evaluate`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import scores, show, table
from neuromod_core.errors import InputError
from neuromod_core.wording import number

if TYPE_CHECKING:
    from neuromod_evolution.evaluation import Evaluation
    from neuromod_evolution.robustness import Robustness, Trial


def evaluate(
    controller: str | Path,
    engine: str | None = None,
    episodes: int | None = None,
    seed: int = 0,
    overrides: options.Overrides = (),
    workers: int | None = None,
    baseline: bool = True,
) -> "Evaluation":
    """Score a controller on episodes that no search has seen, beside the scripted baseline."""
    from neuromod_controller.controller import load_controller
    from neuromod_evolution.evaluation import evaluate_in
    from neuromod_evolution.pairing import experiment_of

    loaded = load_controller(controller)
    experiment = experiment_of(loaded, controller, overrides, engine)
    return evaluate_in(experiment, loaded, episodes, seed, workers, baseline=baseline)


def robustness(
    controller: str | Path,
    episodes: int | None = None,
    seed: int = 0,
    overrides: options.Overrides = (),
    workers: int | None = None,
    on_trial: Callable[[str], None] | None = None,
) -> "Robustness":
    """Find where latency, gain, friction, noise, dropout and mounting error break a controller."""
    from neuromod_controller.controller import load_controller
    from neuromod_evolution.experiment import parse_overrides
    from neuromod_evolution.pairing import experiment_of
    from neuromod_evolution.robustness import robustness_in

    loaded = load_controller(controller)
    changes = {"engine.planar_rays": True} | dict(parse_overrides(overrides))
    experiment = experiment_of(loaded, controller, changes, "pybullet")
    if experiment.engine.kind.name != "pybullet":
        raise InputError("--robustness runs in PyBullet; do not set engine")
    return robustness_in(experiment, loaded, episodes, seed, workers, on_trial)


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
    sweep: Annotated[
        bool,
        typer.Option(
            "--robustness",
            help="In PyBullet, make the robot ever worse and say where the controller breaks; "
            "by default, with 32 episodes a level.",
        ),
    ] = False,
    json: options.Json = False,
) -> None:
    """Score a controller on unseen episodes, beside the scripted baseline."""
    if not sweep:
        data = evaluate(controller, engine, episodes, seed, changes or (), workers).as_data()
        show(data, scores(data), json)
    elif engine and engine.lower() != "pybullet":
        raise InputError(f"--engine {engine}: --robustness runs in PyBullet; leave --engine out")
    else:
        from rich.console import Console

        with Console(stderr=True).status("undisturbed") as status:  # only on a terminal
            result = robustness(controller, episodes, seed, changes or (), workers, status.update)
        show(result.as_data(), _breaking_points(result), json)


def _breaking_points(result: "Robustness") -> str:
    def cell(form: str, trial: "Trial | None") -> str:
        if trial is None:
            return "-"
        score = f"{trial.success:.0%}" if result.measure == "success" else number(trial.fitness)
        return f"{form.format(trial.level)} ({score})"

    rows = [("", "robot file", f"holds at ({result.measure})", f"breaks at ({result.measure})")]
    for sweep in result.sweeps:
        name, form = sweep.factor.name, sweep.factor.form
        ends = (cell(form, sweep.holds), cell(form, sweep.breaks))
        rows.append((name, form.format(sweep.factor.expected), *ends))
    title = f"It breaks where it loses over a fifth of that {result.measure}:"
    undisturbed = scores(result.undisturbed.as_data())
    return "\n".join([undisturbed, title, table(rows), f"Verdict: {result.verdict}."])


def register(app: typer.Typer) -> None:
    app.command("evaluate")(evaluate_command)


VERBS = {"evaluate": evaluate, "robustness": robustness}
