"""`prune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import number, show, table

if TYPE_CHECKING:
    from neuromod_analysis.pruning import Pruning

BEST_METHOD = "magnitude"  # by `neuromod reproduce competition-prunes-furthest`


def prune(
    controller: str | Path,
    out: str | Path | None = None,
    method: str = BEST_METHOD,
    keep: float = 0.95,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> "Pruning":
    """Cut connections while a share `keep` of the fitness remains."""
    from neuromod_analysis.pruning import prune_in
    from neuromod_controller.controller import load_controller
    from neuromod_core.files import check_is_new
    from neuromod_evolution.pairing import experiment_of

    loaded = load_controller(controller)
    if out is not None:
        check_is_new(Path(out))
    experiment = experiment_of(loaded, controller)
    pruning = prune_in(experiment, loaded, method, keep, episodes, seed, workers)
    if out is not None:
        pruning.controller.save(Path(out))
    return pruning


def prune_command(
    controller: options.Controller,
    out: Annotated[Path, typer.Option(help="A new controller file.")],
    method: Annotated[
        str, typer.Option(help="What to cut first: by magnitude, saliency, competition or random.")
    ] = BEST_METHOD,
    keep: Annotated[float, typer.Option(help="The share of the fitness to keep.")] = 0.95,
    episodes: Annotated[
        int | None, typer.Option(help="On which each cut is first tried. By default, 256.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Which episodes to use.")] = 0,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Cut the connections that a controller can do without."""
    pruning = prune(controller, out, method, keep, episodes, seed, workers)
    rows = [("", "connections", "fitness", "success")]
    for label, count, scores in (
        ("before", pruning.connections_before, pruning.before),
        ("after", pruning.connections_after, pruning.after),
    ):
        rows.append((label, f"{count:,}", number(scores.fitness), f"{scores.success:.1%}"))
    title = f"Pruned by {pruning.method}, and scored on {pruning.after.episodes:,} unseen episodes:"
    show(pruning.as_data() | {"controller": out}, f"{title}\n{table(rows)}\nWrote {out}.", json)


def register(app: typer.Typer) -> None:
    app.command("prune")(prune_command)


VERBS = {"prune": prune}
