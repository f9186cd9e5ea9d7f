"""Arguments and options that several commands share."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from typer import Argument, Option

Overrides = Mapping[str, Any] | Iterable[str]  # {"search.population": 200}, or "KEY=VALUE" texts

ANOTHER_TOPIC = "The topic in the bag, if it is neither the robot's nor the only one of its type."


def _load_plugins(files: list[str] | None) -> None:
    for file in files or ():
        from neuromod_core.plugins import load_plugin

        load_plugin(file)


Bag = Annotated[str, Argument(help="A ROS 2 bag's folder, or a .mcap, .db3 or ROS 1 .bag file.")]
Controller = Annotated[
    str, Argument(help="A controller file, a run folder, or the name of a shipped champion.")
]
Experiment = Annotated[str, Argument(help="An experiment file, or the name of a shipped one.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Use the workers of this running Dask scheduler.")
]
Plugin = Annotated[
    list[str] | None,
    Option(
        metavar="FILE.py",
        callback=_load_plugins,
        help="Run your own file, whose model or task a controller was made with.",
    ),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, such as search.population=200."),
]
Workers = Annotated[
    int | None, Option(min=1, max=1024, help="How many cores to use. By default, all.")
]
