"""Running one function over many inputs: here, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from structsolve.model.errors import InputError, NoAnswerError

T = TypeVar("T")
_WORTH_WORKERS = 3.0  # seconds of work left, above which starting processes pays


def _numbered(function: Callable[[Any], T], index: int, item: Any) -> tuple[int, T]:
    return index, function(item)


@dataclass(frozen=True)
class Pool:
    """Where work runs.

    Attributes:
        jobs: Worker processes. None uses every core once the work proves long enough.
        cluster: The address of a Dask scheduler, which takes the place of local workers.
    """

    jobs: int | None = None
    cluster: str | None = None

    def map(
        self, function: Callable[[Any], T], items: Sequence[Any], *, slow: bool = True
    ) -> Iterator[tuple[int, T]]:
        """Yield each item's position and result as it finishes. The function and items must be picklable.

        Args:
            slow: Whether an item takes seconds. Otherwise the first few are timed here before workers start.
        """
        if self.cluster and items:
            yield from self._on_cluster(function, items)
            return
        done, started = 0, 0.0
        while done < len(items):
            left = len(items) - done
            # The first item pays for imports, so it is left out of the estimate.
            estimate = (time.perf_counter() - started) / (done - 1) * left if done > 1 else 0.0
            if left > 1 and self.jobs != 1 and (slow or self.jobs or estimate > _WORTH_WORKERS):
                yield from self._on_cores(function, items, done)
                return
            yield done, function(items[done])
            done += 1
            started = started or time.perf_counter()

    def _on_cores(self, function: Callable[[Any], T], items: Sequence[Any], first: int) -> Iterator[Any]:
        from concurrent.futures.process import BrokenProcessPool

        import joblib

        workers = min(self.jobs or joblib.cpu_count(), len(items) - first)
        # The loky backend caps each worker's numerical threads at its share of the cores.
        parallel = joblib.Parallel(workers, backend="loky", return_as="generator_unordered", max_nbytes=None)
        try:
            yield from parallel(
                joblib.delayed(_numbered)(function, i, items[i]) for i in range(first, len(items))
            )
        except BrokenProcessPool:
            advice = "Rerun with --resume, and with fewer --jobs if memory ran out."
            raise NoAnswerError(f"A worker process was killed. {advice}") from None

    def _on_cluster(self, function: Callable[[Any], T], items: Sequence[Any]) -> Iterator[Any]:
        try:
            import distributed
        except ImportError:
            raise InputError("--cluster needs Dask. Install structsolve with its `cluster` extra.") from None
        try:
            client = distributed.Client(self.cluster, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            advice = "Start one with `dask scheduler`, and give its address as tcp://host:port."
            raise InputError(f"No Dask scheduler answers at {self.cluster} ({error}). {advice}") from None
        with client:
            # Only a few tasks for each thread are in flight, so results never pile up on the workers.
            futures = (client.submit(_numbered, function, i, items[i], pure=False) for i in range(len(items)))
            running = distributed.as_completed(loop=client.loop)
            while True:
                room = 4 * max(sum(client.nthreads().values()), 2) - running.count()
                running.update(list(islice(futures, max(room, 0))))
                if running.is_empty():
                    return
                for future in running.next_batch():
                    try:
                        yield future.result()
                    except (distributed.KilledWorker, distributed.CancelledError) as error:
                        problem = f"The cluster lost a task ({type(error).__name__}). Rerun with --resume."
                        raise NoAnswerError(problem) from None
