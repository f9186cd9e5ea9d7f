"""What the commands that join a ROS graph share."""

from importlib.util import find_spec
from typing import Annotated, Any

from typer import Context, Option
from typer.core import TyperCommand

from neuromod_core.errors import InputError

_MARK = "--ros-args"

Seconds = Annotated[float, Option(min=0.1, max=600, help="How long to listen.")]


class RosCommand(TyperCommand):
    """A command that leaves all from `--ros-args` on to ROS, except its own options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        start = args.index(_MARK) if _MARK in args else len(args)
        own, for_ros, rest = args[:start], [], iter(args[start:])
        options = {name: item for item in self.get_params(ctx) for name in item.opts}
        for word in rest:
            if word.startswith("--") and (option := options.get(word)):
                own += [word] if getattr(option, "is_flag", False) else [word, next(rest, "")]
            else:
                for_ros.append(word)
        ctx.meta[_MARK] = for_ros
        return super().parse_args(ctx, own)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), f"[{_MARK} ...]"]


def ros_arguments(context: Context) -> list[str]:
    return context.meta[_MARK]


def require_ros() -> None:
    if find_spec("rclpy") is None:
        raise InputError(
            "ROS 2 is not available: source /opt/ros/jazzy/setup.bash, "
            'or run pip install ".[ros]" in the neuromod folder'
        )
