"""Progress on standard error: one changing line in a terminal, a log elsewhere."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from neuromod.printing import amount
from neuromod_core.wording import number

if TYPE_CHECKING:
    from neuromod_evolution.evolution import Evolution
    from neuromod_evolution.study_runs import Status


class _LiveLine:
    """Use it in a `with` block, which ends its line."""

    def __init__(self) -> None:
        self._rewrites = sys.stderr.isatty()
        self._period_s = 0.1 if self._rewrites else 2
        self._shown_at: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_line()

    def _end_line(self) -> None:
        if self._rewrites and self._shown_at is not None:
            print(file=sys.stderr)
        self._shown_at = None

    def _say(self, sentence: str) -> None:
        """Print a line that stays."""
        self._end_line()
        print(sentence, file=sys.stderr, flush=True)

    def _update(self, line: Callable[[], str], is_last: bool) -> None:
        now = time.monotonic()
        if is_last or self._shown_at is None or now - self._shown_at >= self._period_s:
            self._shown_at = now
            # In a terminal: back to the margin, no wrapping, the line, and clear what follows it.
            text = f"\r\x1b[?7l{line()}\x1b[K\x1b[?7h" if self._rewrites else f"{line()}\n"
            print(text, end="", file=sys.stderr, flush=True)


class LiveProgress(_LiveLine):
    """A watcher for runs."""

    _warned = 0

    def __call__(self, evolution: "Evolution") -> None:
        for warning in evolution.warnings[self._warned :]:
            self._say(f"warning: {warning}")
        self._warned = len(evolution.warnings)
        if evolution.progress.history:
            self._update(lambda: _run_line(evolution), evolution.finished)


class LiveStudy(_LiveLine):
    """A watcher for studies."""

    def __call__(self, status: "Status") -> None:
        done, runs, kept, workers, seconds_left = status
        left = duration(seconds_left)
        if done > kept:
            self._update(lambda: f"run {done}/{runs}  about {left} left", done == runs)
        elif kept < runs:
            self._say(
                f"{runs - kept} of {runs} runs to go, {workers} at a time: "
                f"about {left} if each uses its whole budget."
            )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _run_line(evolution: "Evolution") -> str:
    row, stage = evolution.progress.history[-1], evolution.progress.stage
    later = evolution.experiment.course[stage.number :]
    last = stage.after_generations + sum(own.search.settings.generations for own in later)
    done = max(row.generation / last, row.steps / (later[-1].search.settings.steps or float("inf")))
    left_s = 0 if evolution.finished else round(row.seconds * max(1 / done - 1, 0))
    return (
        f"gen {row.generation}/{last}  best {number(row.best)}  "
        f"mean {number(row.mean)}  success {row.success:.0%}  "
        f"{amount(row.steps / row.seconds)} steps/s  {left_s // 60}:{left_s % 60:02} left"
    )
