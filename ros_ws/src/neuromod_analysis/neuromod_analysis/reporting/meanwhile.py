"""Run one function on a second core, where a process can be forked safely."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from loky import cpu_count


@contextmanager
def meanwhile[Result](
    work: Callable[[], Result], workers: int | None
) -> Iterator[Callable[[], Result]]:
    """Begin `work` if another core is free, and yield the function that gives its result.

    A fresh process would take as long to start as a report takes. A fork starts at once, but is
    safe only on Linux and without other threads, so elsewhere the work is done when asked for.
    """
    if (workers or cpu_count()) == 1 or sys.platform != "linux" or threading.active_count() > 1:
        yield work
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        yield pool.submit(work).result
