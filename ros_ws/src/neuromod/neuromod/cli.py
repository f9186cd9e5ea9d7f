"""The `neuromod` program. Exit status: 0 done, 2 bad input, 1 anything else."""

import gc
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import Annotated, Any

import typer

from neuromod import __version__, options
from neuromod.commands import modules
from neuromod_core.errors import InputError, RuleError


def application() -> typer.Typer:
    app = typer.Typer(
        help="Evolve neuromodulated robot controllers, verify them, and drive robots with them.",
        add_completion=False,
        rich_markup_mode=None,  # drawing boxes would double the time of --help
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_own_options)
    for module in modules():
        module.register(app)
    return app


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print("neuromod", __version__)
        raise typer.Exit


def _own_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None: ...


def run(arguments: Sequence[str]) -> int:
    """Carry out one command line, and return its exit status."""
    command = typer.main.get_command(application())
    _add_everywhere(command, _plugin_option())
    try:
        with command.make_context("neuromod", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        message = error.format_message().rstrip(".")
        return _fail(message if message.endswith("?") else f"{message}; see --help", 2)
    except RuleError as error:
        return _fail(_in_users_file(error) or str(error), 2)
    except InputError as error:
        return _fail(str(error), 2)
    except (OSError, MemoryError, BrokenExecutor, KeyboardInterrupt) as trouble:
        return _fail("; ".join([_cause(trouble), *getattr(trouble, "__notes__", ())]), 1)
    except Exception as error:
        if explanation := _in_users_file(error):
            return _fail(explanation, 2)
        raise
    return 0


def _cause(trouble: BaseException) -> str:
    if isinstance(trouble, OSError):
        return f"{trouble.filename}: {trouble.strerror}" if trouble.filename else str(trouble)
    if isinstance(trouble, BrokenExecutor):
        return "a worker process died, perhaps for lack of memory"
    return "out of memory" if isinstance(trouble, MemoryError) else "stopped"


def _plugin_option() -> Any:
    """Return --plugin, which acts before the command and is not passed on to it."""
    holder = typer.Typer(add_completion=False)

    @holder.command()
    def hold(plugin: options.Plugin = None) -> None: ...

    (option,) = typer.main.get_command(holder).params
    option.expose_value = False
    return option


def _add_everywhere(command: Any, option: Any) -> None:
    command.params.append(option)
    for subcommand in getattr(command, "commands", {}).values():
        _add_everywhere(subcommand, option)


def _in_users_file(error: Exception) -> str | None:
    from neuromod_core.plugins import explained

    return explained(error)


def _fail(message: str, status: int) -> int:
    print("neuromod:", " ".join(message.splitlines()), file=sys.stderr)
    return status


def main() -> None:
    # Imports and tracing make many objects and little garbage. Looking for it, all along and again
    # at exit, would take a tenth of a short command's time.
    gc.set_threshold(20_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
