"""A node's parameters, declared from a `Settings` class with its descriptions and ranges."""

from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from neuromod_core.errors import InputError
from neuromod_core.settings import Settings, validate

S = TypeVar("S", bound=Settings)


def declare(
    node: Node,
    kind: type[S],
    changeable: Collection[str] = (),
    on_change: Callable[[S, set[str]], None] | None = None,
    given: Mapping[str, Any] | None = None,
) -> S:
    """Declare one parameter per setting, and return the settings that the node starts with.

    Every setting needs a default that is a bool, a number, a string or a tuple of these. `given`
    overrides the defaults and the command line. Settings that are not `changeable` are read-only.
    `on_change` gets the new settings and the names that were set; it refuses them by raising
    InputError.
    """
    fields, source = kind.model_fields, f"{node.get_name()} parameters"
    # A shared file may hold other nodes' parameters, so only near misses count as mistakes.
    written = {
        name: parameter.value
        for name, parameter in node._parameter_overrides.items()
        if name in fields or get_close_matches(name, fields, cutoff=0.75)
        if not node.has_parameter(name)
    }
    start = validate(kind, written | dict(given or {}), source)
    for name, value in start.as_data().items():
        descriptor = _descriptor(fields[name], value, read_only=name not in changeable)
        node.declare_parameter(name, value, descriptor, ignore_override=True)

    def as_declared(parameters: list[Parameter]) -> list[Parameter]:
        """People type 1 for 1.0, which ROS would refuse."""
        return [
            Parameter(item.name, value=float(item.value))
            if type(item.value) is int and type(getattr(start, item.name, None)) is float
            else item
            for item in parameters
        ]

    def check(parameters: list[Parameter]) -> SetParametersResult:
        changes = {item.name: item.value for item in parameters if item.name in fields}
        try:
            current = {name: node.get_parameter(name).value for name in fields}
            settings = validate(kind, current | changes, source)
            if changes and on_change:
                on_change(settings, set(changes))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_pre_set_parameters_callback(as_declared)
    node.add_on_set_parameters_callback(check)
    return start


def _descriptor(field: FieldInfo, value: Any, *, read_only: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=" ".join((field.description or "").split()), read_only=read_only
    )
    low, high = _bound(field, "ge", "gt"), _bound(field, "le", "lt")
    if low is not None and high is not None and isinstance(value, float):
        bounds = FloatingPointRange(from_value=float(low), to_value=float(high))
        descriptor.floating_point_range = [bounds]
    elif low is not None and high is not None:
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    elif words := [word for word in get_args(field.annotation) if isinstance(word, str)]:
        descriptor.additional_constraints = f"One of: {', '.join(words)}"
    return descriptor


def _bound(field: FieldInfo, *keys: str) -> Any:
    bounds = (getattr(rule, key) for rule in field.metadata for key in keys if hasattr(rule, key))
    return next(bounds, None)
