"""Results on standard output, for people or as JSON."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from neuromod_core.wording import counted, number


def show(data: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(_finite(data), default=str) if as_json else text)


def _finite(item: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(item, dict):
        return {key: _finite(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [_finite(value) for value in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


def table(rows: Iterable[Sequence[str]]) -> str:
    cells = list(rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def amount(count: float) -> str:
    """Return a large count in thousands or millions."""
    if count >= 1e6:
        return f"{count / 1e6:,.1f} M"
    return f"{count / 1e3:.1f} k" if count >= 1e3 else f"{count:.0f}"


def scores(evaluation: dict[str, Any]) -> str:
    """Return the data of an `Evaluation` as a table, with its baseline beneath."""
    rows = [("", "success (95% interval)", "fitness (95% interval)")]
    for label, own in (("", evaluation), ("scripted ", evaluation["baseline"])):
        if own:
            low, high = own["success_interval"]
            ends = " to ".join(map(number, own["fitness_interval"] or ())) or "no interval"
            success = f"{own['success']:.1%} ({low:.1%} to {high:.1%})"
            rows.append((label + own["policy"], success, f"{number(own['fitness'])} ({ends})"))
    episodes = counted(evaluation["episodes"], "unseen episode")
    title = f"{evaluation['task']}, {episodes} on the {evaluation['engine']} engine:"
    return f"{title}\n{table(rows)}"
