"""`features`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import show, table
from neuromod_core.errors import InputError

if TYPE_CHECKING:
    from neuromod_development.front_ends.lidar import RulesSettings


def features(
    experiment: str | Path,
    out: str | Path | None = None,
    bag: str | Path | None = None,
    picture: str | Path | None = None,
    overrides: options.Overrides = (),
) -> "RulesSettings":
    """Grow lidar features for an experiment's task and robot. `out` is a `front_end` file."""
    from neuromod_core.files import check_is_new, is_yaml_file, located, to_yaml, write_new
    from neuromod_evolution.experiment import load_experiment, parse_overrides

    paths = {name: located(name) for name in (out, picture) if name is not None}
    if out is not None and not is_yaml_file(out):
        raise InputError(f"--out {out}: give a name that ends in .yaml")
    if picture is not None and paths[picture].suffix.lower() != ".png":
        raise InputError(f"--picture {picture}: give a name that ends in .png")
    for path in paths.values():
        check_is_new(path)
    changes = {"front_end.name": "features"} | dict(parse_overrides(overrides))
    loaded = load_experiment(experiment, changes | ({"front_end.bag": bag} if bag else {}))
    if loaded.front_end.kind.name != "rules":
        raise InputError("--set front_end: this command grows `features`; leave it out")
    rules: RulesSettings = loaded.front_end.settings
    if out is not None:
        write_new(paths[out], to_yaml({"name": "rules", **rules.as_data()}))
    if picture is not None:
        from neuromod_analysis.figure_files import drawn
        from neuromod_analysis.wiring_figures import rules_figure

        figure = rules_figure(rules.rules, loaded.problem().blueprint.interface.sectors)
        write_new(paths[picture], drawn(figure.picture, "png"))
    return rules


def features_command(
    experiment: options.Experiment,
    out: Annotated[Path, typer.Option(help="A new YAML file, for an experiment's front_end.")],
    bag: Annotated[
        Path | None, typer.Option(help="Grow from this bag's scans, in place of simulated ones.")
    ] = None,
    picture: Annotated[Path | None, typer.Option(help="Also draw them, in a new PNG file.")] = None,
    changes: options.Set = None,
    json: options.Json = False,
) -> None:
    """Grow yes-or-no features of a lidar's scans, to use as a controller's inputs."""
    from neuromod_core.settings import plain_key

    grown = features(experiment, out, bag, picture, changes or ())
    rows = [
        (rule.name, joint.join(f"{name} {sign} {gap_m:g} m" for name, sign, gap_m in rule.terms))
        for rule in grown.rules[::2]
        for joint in [" and " if rule.needs == "all" else " or "]
    ]
    kept = [own for own in changes or () if not plain_key(own).startswith("front_end")]
    sets = [word for own in (*kept, f"front_end={out}") for word in ("--set", own)]
    text = (
        f"Grew {len(grown.rules)} features: these, and their mirror images.\n{table(rows)}\n"
        f"Use them with: neuromod evolve {shlex.join([str(experiment), *sets])}"
    )
    show({"file": out, **grown.as_data()}, text, json)


def register(app: typer.Typer) -> None:
    app.command("features")(features_command)


VERBS = {"features": features}
