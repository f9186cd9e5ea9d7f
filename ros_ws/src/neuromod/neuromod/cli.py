"""The `neuromod` program. Exit status: 0 done, 2 bad input, 1 anything else."""

import sys
from collections.abc import Sequence

import typer

from neuromod.commands import modules
from neuromod_core.errors import InputError


def application() -> typer.Typer:
    app = typer.Typer(
        help="Evolve neuromodulated robot controllers, verify them, and drive robots with them.",
        add_completion=False,
        rich_markup_mode=None,  # drawing boxes would double the time of --help
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in modules():
        module.register(app)
    return app


def run(arguments: Sequence[str]) -> int:
    """Carry out one command line, and return its exit status."""
    command = typer.main.get_command(application())
    try:
        with command.make_context("neuromod", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        return _fail(f"{error.format_message().rstrip('.')}; see --help", 2)
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt as interrupt:
        return _fail("; ".join(["stopped", *getattr(interrupt, "__notes__", ())]), 1)
    return 0


def _fail(message: str, status: int) -> int:
    print("neuromod:", " ".join(message.splitlines()), file=sys.stderr)
    return status


def main() -> None:
    sys.exit(run(sys.argv[1:]))
