"""Expand xacro, of any age, into plain URDF. A plain URDF passes through unchanged."""

import contextlib
import io
import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.dom import expatbuilder
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

import xacro
from xacro import substitution_args

from neuromod_controller.robots.packages import Packages
from neuromod_core.errors import InputError

LARGEST_BYTES, MOST_ELEMENTS = 10_000_000, 100_000
_UNFOUND = "/(package not found)/"  # harmless in a mesh's or a plugin's path, but not in an include
# Up to ROS Melodic, these needed no "xacro:". The attribute tells them from Gazebo's tags.
_OLD_TAGS = {"include": "filename", "property": "name", "macro": "name", "insert_block": "name"}
_OLD_TAGS |= {"if": "value", "unless": "value", "arg": "default"}
_URDF_TAGS = {"robot", "link", "joint", "origin", "inertial", "inertia", "mass", "visual", "box"}
_URDF_TAGS |= {"collision", "geometry", "cylinder", "sphere", "mesh", "material", "transmission"}


def expanded(path: Path, packages: Packages, arguments: Mapping[str, str]) -> Element:
    """Return the description's root element. `arguments` are the values of `$(arg NAME)`."""
    elements, call_macro = itertools.count(), xacro.handle_macro_call

    def find(name: str) -> str:
        return str(packages.find(name) or _UNFOUND + name)

    def visit(node: Any, macros: Any, symbols: Any) -> bool:
        if next(elements) > MOST_ELEMENTS:
            raise InputError(f"expands to over {MOST_ELEMENTS:,} elements; check its macros")
        if _is_old_macro_call(node, macros):
            node.tagName = node.nodeName = f"xacro:{node.tagName}"
        return bool(call_macro(node, macros, symbols))

    # xacro has no hooks, and finds packages through a sourced ROS alone.
    with (
        patch.multiple(xacro, parse=_parse, handle_macro_call=visit),
        patch.object(substitution_args, "_eval_find", find),
        patch.dict(substitution_args._eval_dict, find=find),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        try:
            document = xacro.process_file(str(path.absolute()), mappings=dict(arguments))
            return _as_element(document.documentElement)
        except Exception as error:  # a description's expressions can raise anything
            included = xacro.filestack[-1] if len(xacro.filestack) > 1 else None
            raise InputError(f"{path}: {_explained(error, included)}") from None


def _parse(_: None, filename: str) -> Any:
    """Parse as leniently as ROS does: old files use prefixes that they never declare."""
    try:
        with open(filename, "rb") as file:
            text = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        xacro.filestack.pop()
        raise xacro.XacroException(exc=error) from None
    if len(text) > LARGEST_BYTES:
        raise InputError(f"larger than the limit of {LARGEST_BYTES // 10**6} MB; check the path")
    start = re.match(rb"(\xef\xbb\xbf)?(\s*(?:<!--.*?-->\s*)*?)(<\?xml[^>]*>)", text, re.DOTALL)
    if start:  # expat wants the declaration first, and not the version "0.0" that some give
        declaration = re.sub(rb"version\s*=\s*\S[\d.]*\S", b'version="1.0"', start[3])
        text = declaration + start[2] + text[start.end() :]
    document = expatbuilder.parseString(text, namespaces=False)
    for node in document.getElementsByTagName("*"):
        if node.hasAttribute(_OLD_TAGS.get(node.tagName, "")) and not _is_in(node, "gazebo"):
            node.tagName = node.nodeName = f"xacro:{node.tagName}"
    return document


def _is_in(node: Any, tag: str) -> bool:
    while node := node.parentNode:
        if node.nodeName == tag:
            return True
    return False


def _is_old_macro_call(node: Any, macros: Any) -> bool:
    name = node.tagName
    is_own_body = (
        any(macro is macros[name] for macro in xacro.macrostack) if name in macros else True
    )
    return not (is_own_body or name in _URDF_TAGS or _is_in(node, "gazebo"))


def _as_element(node: Any) -> Element:
    element = Element(node.tagName, dict(node.attributes.items()))
    texts = (child.data for child in node.childNodes if child.nodeType == child.TEXT_NODE)
    element.text = "".join(texts).strip()
    element.extend(_as_element(c) for c in node.childNodes if c.nodeType == c.ELEMENT_NODE)
    return element


def _explained(error: Exception, included: str | None) -> str:
    cause: Any = error
    while getattr(cause, "exc", None):
        cause = cause.exc
    place, text = f"in {included}: " if included else "", " ".join(str(error).split())
    if unfound := re.search(re.escape(_UNFOUND) + r"([^/\s']+)", text):
        return f"needs the package {unfound[1]}; give a folder that holds it as --package-path"
    if isinstance(cause, substitution_args.ArgException):
        return f"needs the argument {cause}; give it as --arg {cause}:=VALUE"
    if isinstance(cause, OSError):
        named = f"{cause.filename}: " if xacro.filestack else ""
        return f"{place}{named}{cause.strerror}; check the path"
    if isinstance(cause, ExpatError):
        return f"{place}not well-formed XML ({cause}); correct it there"
    if isinstance(cause, RecursionError):
        return "nested too deeply; look for a macro or an include that uses itself"
    return place + (text if isinstance(cause, InputError) else f"xacro: {text:.300}")
