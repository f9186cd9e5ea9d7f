"""The rules that every model and task must keep, for `neuromod check` and the shared tests.

A rule is a function of a subject. Its docstring states it, and it raises RuleError with the remedy.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from neuromod_core.errors import InputError
from neuromod_core.plugins import explained

Rule = Callable[[Any], None]


class Ruling(NamedTuple):
    rule: str
    problem: str | None  # None if the rule is kept


def rulings(subject: Any, first: Iterable[Rule], others: Iterable[Rule]) -> list[Ruling]:
    """Apply the rules. Nothing more can be tried once one of the `first` is broken."""
    found = []
    for rule in first:
        found.append(_ruling(rule, subject))
        if found[-1].problem:
            return found
    return found + [_ruling(rule, subject) for rule in others]


def _ruling(rule: Rule, subject: Any) -> Ruling:
    statement = (rule.__doc__ or "").rstrip(".")
    try:
        rule(subject)
    except Exception as error:  # whatever a user's code raises is a finding
        is_worded = isinstance(error, InputError | NotImplementedError)
        return Ruling(statement, explained(error) or (str(error) if is_worded else repr(error)))
    return Ruling(statement, None)
