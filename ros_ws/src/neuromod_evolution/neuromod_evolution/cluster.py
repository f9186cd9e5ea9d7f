"""Workers on other machines, through a running Dask scheduler. They need no shared disk."""

import copy
import logging
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neuromod_controller.genome import Encoding, Genomes
from neuromod_core.errors import InputError, require_extra
from neuromod_evolution.engine import Engine, Outcomes
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.parcel import Parcel, moved
from neuromod_evolution.seeds import Seeds
from neuromod_evolution.stepped import CHUNKS_PER_WORKER, chunked
from neuromod_evolution.workers import Job

CONNECT_SECONDS = 10
_turn = threading.Lock()  # tracing and PyBullet are for one thread of a process at a time


class Cluster:
    """Dask runs a lost worker's jobs again, and gives jobs to workers that join late."""

    def __init__(self, address: str) -> None:
        require_extra("distributed", "dask")
        from distributed import Client

        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"--scheduler {address}: no Dask scheduler answers there; "
                "give the address that it printed, such as tcp://127.0.0.1:8786"
            ) from None
        self._address = address
        self._parcels: dict[str, Any] = {}
        if not self.count:
            logging.getLogger(__name__).warning("%s has no workers yet; waiting for one", address)

    @property
    def count(self) -> int:
        return len(self._client.nthreads())

    def finishing(self, work: Callable[..., Any], jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        from distributed import KilledWorker, as_completed
        from distributed.client import FutureCancelledError

        submit, positions = self._client.submit, {}
        for number, job in enumerate(jobs):
            call = partial(_carry_out, work, job)  # so that Dask does not look inside the job
            positions[submit(call, self._parcel(job), pure=False, priority=-number)] = number
        try:
            for future in as_completed(list(positions), loop=self._client.loop):
                yield positions.pop(future), future.result()
        except (KilledWorker, FutureCancelledError) as error:
            problem = "workers keep dying" if isinstance(error, KilledWorker) else "it has gone"
            raise OSError(f"--scheduler {self._address}: {problem}; see its log") from None

    def _parcel(self, job: Job) -> Any:
        """Return the future of the files that the job's experiments read, for workers to share."""
        experiments = [own for own in job if isinstance(own, Experiment)]
        tasks = repr([stage.task for own in experiments for stage in own.course])
        if tasks not in self._parcels:
            parcel = Parcel.of(path for own in experiments for path in own.files())
            # Unlike scattered data, a result is made again if its worker dies.
            sent = partial(copy.copy, parcel)
            self._parcels[tasks] = self._client.submit(sent, pure=False) if parcel.files else None
        return self._parcels[tasks]

    def close(self) -> None:
        self._client.close()


def _carry_out(work: Callable[..., Any], job: Job, parcel: Parcel | None) -> Any:
    from distributed import get_worker

    with _turn:
        if parcel:
            root = parcel.unpack(Path(get_worker().local_directory))
            job = tuple(moved(own, root) if isinstance(own, Experiment) else own for own in job)
        return work(*job)


class ClusterEngine(Engine):
    """Another engine's batches, shared out among a cluster's workers."""

    def __init__(self, experiment: Experiment, encoding: Encoding, address: str) -> None:
        kind, settings = experiment.engine.kind, experiment.engine.settings
        if kind.name == "ros":
            raise InputError("engine: ros drives one robot from here; leave out --scheduler")
        super().__init__(settings, experiment.problem(), encoding)
        self._cluster, self._experiment = Cluster(address), experiment
        self._key, self._least_episodes = uuid.uuid4().hex, max(kind.usual_episodes**2 // 4096, 1)

    def evaluate(self, genomes: Genomes, seeds: Seeds) -> Outcomes:
        seeds = np.broadcast_to(seeds, (len(genomes), np.shape(seeds)[-1]))
        most = max(self._cluster.count, 1) * CHUNKS_PER_WORKER
        chunks = chunked(genomes, seeds, min(max(seeds.size // self._least_episodes, 1), most))
        jobs = [(self._experiment, self._key, *chunk) for chunk in chunks]
        done = dict(self._cluster.finishing(evaluate_chunk, jobs))
        return {
            name: np.concatenate([done[i][name].ravel() for i in sorted(done)]).reshape(
                seeds.shape + first.shape[2:]
            )
            for name, first in done[0].items()
        }

    def close(self) -> None:
        self._cluster.close()


_engines: dict[str, Engine] = {}  # this worker's, for the latest search only


def evaluate_chunk(experiment: Experiment, key: str, genomes: Genomes, seeds: Seeds) -> Outcomes:
    if key not in _engines:
        while _engines:
            _engines.popitem()[1].close()
        problem = experiment.problem()
        _engines[key] = experiment.open_engine(problem, experiment.space(), 1)
    return _engines[key].evaluate(genomes, seeds)
