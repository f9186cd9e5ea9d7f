"""Self-contained HTML pages with one look. Each template extends templates/page.html."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from neuromod_core.errors import InputError
from neuromod_core.files import check_is_new, write_atomically
from neuromod_core.wording import number

_SIGNATURE = b'<meta name="generator" content="neuromod">'


def percent(share: float | None) -> str:
    return "–" if share is None or share != share else f"{100 * share:.1f}".removesuffix(".0") + "%"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("neuromod_analysis"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, percent=percent)
    return environment


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(**context)


def check_page_path(path: Path) -> None:
    """Raise InputError unless `path` is free, or holds a page that can simply be made again."""
    if not os.path.isfile(path):
        return check_is_new(path)
    with path.open("rb") as file:
        if _SIGNATURE not in file.read(400):
            raise InputError(f"{path}: is not one of our pages; delete it, or choose another --out")
    return None


def write_page(path: Path, template: str, **context: Any) -> None:
    """Write a page, replacing an earlier page but no other file."""
    check_page_path(path)
    write_atomically(path, render(template, **context), durable=False)
