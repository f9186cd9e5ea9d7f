"""`list` and `init`: see what is shipped, and start from a copy of it."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from neuromod import options
from neuromod.printing import show


def list_names() -> dict[str, list[str]]:
    """Return the names of all that is shipped, by kind."""
    from neuromod_analysis.claims import CLAIMS
    from neuromod_controller.controller import CHAMPIONS
    from neuromod_controller.models import MODELS
    from neuromod_core.robot import ROBOTS
    from neuromod_development.encodings import ENCODINGS
    from neuromod_development.front_ends import FRONT_ENDS
    from neuromod_evolution.engines import ENGINES
    from neuromod_evolution.experiment import EXPERIMENTS
    from neuromod_evolution.searches import SEARCHES
    from neuromod_evolution.study import STUDIES
    from sim_world.tasks import TASKS

    return {
        "models": MODELS.names(),
        "tasks": TASKS.names(),
        "robots": ROBOTS.names(),
        "front_ends": FRONT_ENDS.names(),
        "encodings": ENCODINGS.names(),
        "searches": SEARCHES.names(),
        "engines": ENGINES.names(),
        "experiments": EXPERIMENTS.names(),
        "controllers": CHAMPIONS.names(),
        "studies": STUDIES.names(),
        "claims": CLAIMS.names(),
    }


def init(
    experiment: str | Path, out: str | Path | None = None, overrides: options.Overrides = ()
) -> Path:
    """Write a commented copy of the experiment to `out`, by default NAME.yaml. Return its path."""
    from neuromod_core.files import write_new
    from neuromod_evolution.experiment import load_experiment
    from neuromod_evolution.templates import commented

    loaded = load_experiment(experiment, overrides, settle=False)
    path = Path(out or f"{loaded.name}.yaml")
    write_new(path, commented(loaded))
    return path


def list_command(json: options.Json = False) -> None:
    """Name the models, tasks, robots, searches, experiments, controllers and claims."""
    names, indent = list_names(), " " * 13
    paragraphs = (
        textwrap.fill(
            ", ".join(own), 100, initial_indent=f"{kind:13}", subsequent_indent=indent,
            break_on_hyphens=False,
        )
        for kind, own in names.items()
    )  # fmt: skip
    show(names, "\n".join(paragraphs), json)


def init_command(
    experiment: options.Experiment,
    out: Annotated[Path | None, typer.Option(help="By default, NAME.yaml.")] = None,
    changes: options.Set = None,
    json: options.Json = False,
) -> None:
    """Write a commented copy of an experiment to edit."""
    path = init(experiment, out, changes or ())
    show({"file": path}, f"Wrote {path}. Edit it, then run: neuromod evolve {path}", json)


def register(app: typer.Typer) -> None:
    app.command("list")(list_command)
    app.command("init")(init_command)


VERBS = {"list": list_names, "init": init}
