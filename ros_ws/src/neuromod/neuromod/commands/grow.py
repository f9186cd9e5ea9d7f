"""`grow` and `regrow`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromod import options
from neuromod.printing import number, show, table

if TYPE_CHECKING:
    from neuromod_analysis.specimens import Specimen
    from neuromod_controller.controller import Controller


def grow(
    subject: str | Path,
    out: str | Path | None = None,
    size: int = 6,
    jitter: float = 0.2,
    seed: int = 0,
    cell: int = 0,
) -> "Specimen":
    """Grow `retina`, `tree`, `stellate`, `pyramidal` or a controller's network, and save it."""
    from neuromod_analysis.specimens import check_specimen_path, specimen

    if out is not None:
        check_specimen_path(Path(out))
    grown = specimen(subject, size, jitter, seed)
    if out is not None:
        grown.save(out, cell)
    return grown


def regrow(
    controller: str | Path,
    out: str | Path | None = None,
    overrides: options.Overrides = (),
    interpolate: bool = False,
) -> "Controller":
    """Grow a controller's network or retina again for other sensors, with no more evolution."""
    from neuromod_controller.controller import load_controller
    from neuromod_core.files import check_is_new
    from neuromod_evolution.regrowing import interpolated, regrown

    if out is not None:
        check_is_new(Path(out))
    fit = interpolated if interpolate else regrown
    grown = fit(load_controller(controller), controller, overrides)
    if out is not None:
        grown.save(out)
    return grown


def grow_command(
    subject: Annotated[
        str,
        typer.Argument(
            help="retina; tree; stellate or pyramidal, to evolve a tree that fires so; "
            "or a grown controller."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="A new .gif of the growth, .png of its end, or .swc of one cell."),
    ] = None,
    size: Annotated[int, typer.Option(help="A retina's cones along one side.")] = 6,
    jitter: Annotated[float, typer.Option(help="How far its cells start out of place.")] = 0.2,
    seed: Annotated[int, typer.Option(min=0, help="Of its layout, or of a tree's search.")] = 0,
    cell: Annotated[int, typer.Option(help="Which cell an .swc holds.")] = 0,
    json: options.Json = False,
) -> None:
    """Grow neurites in chemical gradients, and animate or export them."""
    data = grow(subject, out, size, jitter, seed, cell).as_data()
    rows = [
        (name, " ".join(map(number, figure if isinstance(figure, tuple) else [figure])))
        for name, figure in data.items()
        if name != "rules"
    ]
    show(data | {"file": out}, table(rows) + (f"\nWrote {out}." if out else ""), json)


def regrow_command(
    controller: options.Controller,
    out: Annotated[Path, typer.Option(help="A new controller file.")],
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Such as front_end.count=32, or robot=turtlebot4."
        ),
    ] = None,
    interpolate: Annotated[
        bool,
        typer.Option(
            "--interpolate", help="Grow nothing, and spread its weights over the new sectors."
        ),
    ] = False,
    json: options.Json = False,
) -> None:
    """Grow a controller's network or retina again, for other sensors."""
    inputs = len(regrow(controller, out, changes or (), interpolate).interface.inputs)
    text = f"Wrote {out}, with {inputs} inputs. It is untested, so run: neuromod evaluate {out}"
    show({"controller": out, "inputs": inputs}, text, json)


def register(app: typer.Typer) -> None:
    app.command("grow")(grow_command)
    app.command("regrow")(regrow_command)


VERBS = {"grow": grow, "regrow": regrow}
