"""A search's progress on standard error: one changing line in a terminal, a log elsewhere."""

import sys
import time
from typing import TYPE_CHECKING, Self

from neuromod.printing import amount, number

if TYPE_CHECKING:
    from neuromod_evolution.evolution import Evolution


class LiveProgress:
    """A watcher for runs. Use it in a `with` block, which ends its line."""

    def __init__(self) -> None:
        self._rewrites = sys.stderr.isatty()
        self._period_s = 0.1 if self._rewrites else 2
        self._shown_at: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._rewrites and self._shown_at is not None:
            print(file=sys.stderr)

    def __call__(self, evolution: "Evolution") -> None:
        now = time.monotonic()
        is_due = self._shown_at is None or now - self._shown_at >= self._period_s
        if evolution.progress.history and (is_due or evolution.finished):
            self._shown_at, line = now, _line(evolution)
            # In a terminal: back to the margin, no wrapping, the line, and clear what follows it.
            text = f"\r\x1b[?7l{line}\x1b[K\x1b[?7h" if self._rewrites else f"{line}\n"
            print(text, end="", file=sys.stderr, flush=True)


def _line(evolution: "Evolution") -> str:
    row, settings, stage = (
        evolution.progress.history[-1],
        evolution.settings,
        evolution.progress.stage,
    )
    later = evolution.experiment.course[stage.number :]
    last = stage.after_generations + sum(own.search.settings.generations for own in later)
    done = max(row.generation / last, row.steps / (settings.steps or float("inf")))
    left_s = 0 if evolution.finished else round(row.seconds * max(1 / done - 1, 0))
    return (
        f"gen {row.generation}/{last}  best {number(row.best)}  "
        f"mean {number(row.mean)}  success {row.success:.0%}  "
        f"{amount(row.steps / row.seconds)} steps/s  {left_s // 60}:{left_s % 60:02} left"
    )
