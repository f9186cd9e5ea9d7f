"""A node's parameters, declared from a `Settings` class with its descriptions and ranges."""

from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any, get_args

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


def declare[S: Settings](
    node: Node,
    kind: type[S],
    changeable: Collection[str] = (),
    on_change: Callable[[S, set[str]], None] | None = None,
    given: Mapping[str, Any] | None = None,
    implied: Callable[[set[str]], Mapping[str, Any]] = lambda names: {},
) -> S:
    """Declare one parameter per setting, and return the settings that the node starts with.

    Every setting needs a default that is a bool, a number, a string or a tuple of these. `given`
    overrides the defaults and the command line. Settings that are not `changeable` are read-only.
    `on_change` gets the new settings and the names that were set; it refuses them by raising
    InputError. `implied` gives values to set along with these names, unless they are among them.
    """
    fields, source = kind.model_fields, f"{node.get_name()} parameters"
    written = _written(node, fields)
    start = validate(kind, written | dict(given or {}), source)
    for name, value in start.as_data().items():
        descriptor = _descriptor(fields[name], value, read_only=name not in changeable)
        node.declare_parameter(name, value, descriptor, ignore_override=True)

    def completed(parameters: list[Parameter]) -> list[Parameter]:
        values = {item.name: item.value for item in parameters}
        for name, value in values.items():  # people type 1 for 1.0, which ROS would refuse
            if type(value) is int and type(getattr(start, name, None)) is float:
                values[name] = float(value)
        values = {**implied(set(values)), **values}
        return [Parameter(name, value=value) for name, value in values.items()]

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

    node.add_pre_set_parameters_callback(completed)  # rclpy cannot chain two of these
    node.add_on_set_parameters_callback(check)
    return start


def _written(node: Node, known: Collection[str]) -> dict[str, Any]:
    """Return the values given at the start. Near misses are kept, for validation to refuse."""
    written = {}
    for name, parameter in node._parameter_overrides.items():
        if node.has_parameter(name) or "." in name:  # rclpy's own
            continue
        if get_close_matches(name, known, cutoff=0.75) or any(k.startswith(name) for k in known):
            written[name] = parameter.value
        else:  # a shared file may hold other nodes' parameters
            node.get_logger().warning(f"{name} is no parameter of this node, and is ignored")
    return written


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
