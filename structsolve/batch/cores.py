"""Worker processes on this machine."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any
from warnings import catch_warnings

import joblib


def on_cores(
    function: Callable[[Any], Any], items: Sequence[Any], indices: Sequence[int], *, jobs: int | None
) -> Generator[tuple[int, Any], None, list[int]]:
    """Yield positions and results until all are done or a worker dies; return those then under way."""
    under_way: set[int] = set()

    def calls() -> Iterator[Any]:
        for index in indices:
            under_way.add(index)
            yield joblib.delayed(_call)(function, index, items[index], os.getcwd())

    # Loky caps each worker's numerical threads at its share of the cores. One worker would mean this process.
    parallel = joblib.Parallel(
        max(min(jobs or joblib.cpu_count(), len(indices)), 2),
        backend="loky",
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=_follow,
        initargs=(os.getpid(),),
    )
    try:
        with _ignoring_interrupts():
            results = parallel(calls())
        try:
            for index, result in results:
                under_way.remove(index)
                yield index, result
        finally:
            with catch_warnings(action="ignore"):  # of tasks that were cancelled on purpose
                results.close()
    except BrokenProcessPool:
        return sorted(under_way)
    return []


def _call(function: Callable[[Any], Any], index: int, item: Any, folder: str) -> tuple[int, Any]:
    os.chdir(folder)  # a worker outlives the batch that started it
    return index, function(item)


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """Workers started here inherit this, so Ctrl-C reaches only the main process, which stops them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow(parent: int) -> None:
    """End this worker when the main process is killed, instead of holding a core and its pipes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # only there does an orphan get a new parent
        threading.Thread(target=watch, daemon=True).start()
