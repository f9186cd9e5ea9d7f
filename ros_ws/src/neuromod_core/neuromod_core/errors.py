"""The errors that reach users as one line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the file, the key and the remedy."""


class RuleError(InputError):
    """A model or task breaks a rule of lanes code."""


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put the file or key at fault in front of any InputError raised within."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the remedy for a misspelt `word`: the nearest known word, or else all of them."""
    choices = sorted(known)
    if len(longer := [choice for choice in choices if choice.startswith(f"{word}-")]) > 1:
        return f"choose from {', '.join(longer)}"
    nearest = get_close_matches(word, choices, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"


def require_extra(module: str, extra: str) -> None:
    """Raise InputError, naming the extra that holds `module`, unless it can be imported."""
    if find_spec(module) is None:
        raise InputError(
            f'{module} is not installed: run pip install ".[{extra}]" in the neuromod folder'
        )
