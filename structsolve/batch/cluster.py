"""The workers of a Dask cluster, which need structsolve but no shared disk."""

import logging
import pickle
import queue
import re
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from structsolve import __version__
from structsolve.model.errors import InputError, NoAnswerError, quoted

# Solvers keep state for the whole process (OpenSees's model, torch's seed), so a worker's threads take turns.
_ONE_AT_A_TIME = threading.Lock()

_CONNECT_SECONDS = 4
_PATIENCE_SECONDS = 300.0
_TASKS_PER_THREAD = 3  # more would only pile up results on the workers
_INSTALL = f"Install structsolve {__version__} on every worker."


def on_cluster(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    indices: Sequence[int],
    *,
    address: str,
    notify: Callable[[str], None],
) -> Generator[tuple[int, Any], None, list[int]]:
    """Yield positions and results; return those that Dask gave up on because their workers kept dying."""
    with _connect(address) as client:
        try:
            return (yield from _feed(client, function, items, indices, notify))
        except (OSError, CancelledError):
            raise NoAnswerError(f"The scheduler at {address} is gone. Start it, and add --resume.") from None


def _connect(address: str) -> Any:
    advice = "Start one with `dask scheduler`, and give its address as tcp://HOST:PORT."
    if not re.fullmatch(r"(?:(?:tcp|tls)://)?[^/\s]+:\d{1,5}", address):
        raise InputError(f"--cluster {quoted(address)} is not a scheduler's address. {advice}")
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask. Install structsolve with its `cluster` extra.") from None
    for log in ("distributed", "distributed.client"):  # they hold tracebacks of what is reported here
        logging.getLogger(log).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. {advice}") from None


def _feed(
    client: Any,
    function: Callable[[Any], Any],
    items: Sequence[Any],
    indices: Sequence[int],
    notify: Callable[[str], None],
) -> Generator[tuple[int, Any], None, list[int]]:
    from distributed import KilledWorker

    def task(payload: bytes, release: str) -> bytes | None:
        # Being local, this travels by value, and its payload is opaque: the scheduler needs no structsolve.
        try:
            from structsolve.batch import cluster
        except ImportError:
            return None
        return cluster.answer(payload) if cluster.__version__ == release else None

    waiting = iter(indices)
    lost: list[int] = []
    running: dict[Any, int] = {}
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threads, counted, staffed, told = 0, -1.0, time.monotonic(), False
    while True:
        if time.monotonic() - counted > 1:
            if client.status != "running":
                raise ConnectionError
            threads, counted = sum(client.nthreads().values()), time.monotonic()
            if threads:
                staffed, told = counted, False
            elif counted - staffed > _PATIENCE_SECONDS:
                raise NoAnswerError("The cluster has no worker. Start some with `dask worker`; add --resume.")
            elif not told:
                notify(f"The cluster has no worker. Waiting up to {_PATIENCE_SECONDS:g} s for `dask worker`.")
                told = True
        for index in islice(waiting, max(_TASKS_PER_THREAD * max(threads, 1) - len(running), 0)):
            future = client.submit(task, pickle.dumps((function, items[index])), __version__, pure=False)
            running[future] = index
            future.add_done_callback(ended.put)
        if not running:
            return lost
        try:
            future = ended.get(timeout=1)
        except queue.Empty:
            continue
        index = running.pop(future)
        try:
            result = future.result()
        except KilledWorker:
            lost.append(index)
            continue
        if result is None:
            raise InputError(f"A worker of the cluster has no structsolve, or another release. {_INSTALL}")
        yield index, pickle.loads(result)


def answer(payload: bytes) -> bytes:
    """Run a pickled function on its pickled item, on a worker."""
    with _ONE_AT_A_TIME:
        function, item = pickle.loads(payload)
        return pickle.dumps(function(item))
