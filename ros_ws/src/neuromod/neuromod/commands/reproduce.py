"""`reproduce`."""

import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neuromod import options
from neuromod.printing import show

if TYPE_CHECKING:
    from neuromod_analysis.claim import Claim
    from neuromod_analysis.reproduction import Trial

USUAL_FOLDER = Path("studies/claims")


def reproduce(
    claims: str | Sequence[str] = (),
    quick: bool = False,
    out: str | Path = USUAL_FOLDER,
    workers: int | None = None,
    scheduler: str | None = None,
    watcher: "Callable[[type[Claim]], None] | None" = None,
) -> "list[Trial]":
    """Put published claims to the test: those named, or all. The folder `out` keeps the work."""
    from neuromod_analysis.claim import Bench
    from neuromod_analysis.reproduction import chosen_claims, reproduce_claims

    chosen = chosen_claims([claims] if isinstance(claims, str) else claims, quick=quick)
    try:
        return reproduce_claims(chosen, Bench(Path(out).expanduser(), workers, scheduler), watcher)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("finished work is kept, and the same command carries on")
        raise


def reproduce_command(
    claims: Annotated[
        list[str] | None, typer.Argument(help="By default all of them, which takes hours.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Only those that take seconds.")] = False,
    out: Annotated[Path, typer.Option(help="Where the runs and the page go.")] = USUAL_FOLDER,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Put published claims to the test, and give a verdict on each."""
    from neuromod_analysis.reproduction import PAGE

    def announce(claim: "type[Claim]") -> None:
        print(f"testing {claim.name}", file=sys.stderr, flush=True)

    trials = reproduce(claims or (), quick, out, workers, scheduler, announce)
    rows = [trial.as_data() for trial in trials]
    tally = ", ".join(
        f"{n} {verdict}" for verdict, n in Counter(r["verdict"] for r in rows).items()
    )
    text = "\n\n".join([*map(_paragraph, rows), f"{tally}. Figures: {out / PAGE}"])
    show({"claims": rows, "report": out / PAGE}, text, json)


def _paragraph(row: dict[str, Any]) -> str:
    lines = (
        row["statement"],
        "published ({source}): {published}".format(**row),
        f"ours: {row['ours']}",
    )
    wrapped = (textwrap.fill(x, 100, initial_indent="  ", subsequent_indent="    ") for x in lines)
    return "\n".join([f"{row['name']}: {row['verdict']}", *wrapped])


def register(app: typer.Typer) -> None:
    app.command("reproduce")(reproduce_command)


VERBS = {"reproduce": reproduce}
