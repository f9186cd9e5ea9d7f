"""Where whole runs are carried out: in this process, in local ones, or on a Dask cluster."""

import concurrent.futures
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, Protocol

from loky import ProcessPoolExecutor, cpu_count

Job = tuple[Any, ...]  # the arguments of one call


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many jobs can be under way at once."""

    def finishing(self, work: Callable[..., Any], jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        """Yield each job's position and result, as soon as it is done."""

    def close(self) -> None:
        """Drop whatever is still under way."""


class LocalWorkers:
    """Processes joined by pipes, so that nothing listens on the network."""

    def __init__(self, count: int | None) -> None:
        self.count = count or cpu_count()
        self._pool: ProcessPoolExecutor | None = None

    def finishing(self, work: Callable[..., Any], jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        if min(self.count, len(jobs)) <= 1:
            yield from enumerate(work(*job) for job in jobs)
            return
        self._pool = ProcessPoolExecutor(min(self.count, len(jobs)), initializer=serve_parent)
        positions = {self._pool.submit(work, *job): number for number, job in enumerate(jobs)}
        for future in concurrent.futures.as_completed(positions):
            yield positions.pop(future), future.result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


def serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def open_workers(count: int | None, scheduler: str | None) -> closing[Workers]:
    from neuromod_evolution.cluster import Cluster  # which builds on this module

    return closing(LocalWorkers(count) if scheduler is None else Cluster(scheduler))
