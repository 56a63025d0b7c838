"""Running one function over many inputs: here, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from structsolve.model.errors import NoAnswerError

T = TypeVar("T")
_Workers = Callable[[Sequence[int]], Generator[tuple[int, Any], None, list[int]]]

KILLED = "Its worker process was killed, also when it ran alone. It may need more memory."

_WORTH_WORKERS = 3.0  # seconds of work left, above which starting processes pays


@dataclass(frozen=True)
class Pool:
    """Where work runs.

    Attributes:
        jobs: Worker processes. None uses every core once the work proves long enough.
        cluster: The address of a Dask scheduler, which takes the place of local workers.
        notify: Told when the work has to wait.
    """

    jobs: int | None = None
    cluster: str | None = None
    notify: Callable[[str], None] = warnings.warn

    def map(
        self,
        function: Callable[[Any], T],
        items: Sequence[Any],
        *,
        slow: bool = True,
        killed: T | None = None,
    ) -> Iterator[tuple[int, T]]:
        """Yield each item's position and result as it finishes. The function and items must be picklable.

        Args:
            slow: Whether an item takes seconds. Otherwise the first few are timed here before workers start.
            killed: The result of an item that kills its worker; by default that is an error.
        """
        workers: _Workers
        if self.cluster:
            from structsolve.batch.cluster import on_cluster

            done, workers = 0, partial(on_cluster, function, items, address=self.cluster, notify=self.notify)
        else:
            done = yield from self._here(function, items, slow=slow)
            if done == len(items):
                return
            from structsolve.batch.cores import on_cores

            workers = partial(on_cores, function, items, jobs=self.jobs)
        yield from _despite_deaths(workers, range(done, len(items)), killed)

    def _here(
        self, function: Callable[[Any], T], items: Sequence[Any], *, slow: bool
    ) -> Generator[tuple[int, T], None, int]:
        """Work in this process until workers would pay, and return how many items that took."""
        started = 0.0
        for done in range(len(items)):
            left = len(items) - done
            # The first item pays for imports, so it is left out of the estimate.
            estimate = (time.perf_counter() - started) / (done - 1) * left if done > 1 else 0.0
            if left > 1 and (slow or self.jobs or estimate > _WORTH_WORKERS) and self._processes() > 1:
                return done
            yield done, function(items[done])
            started = started or time.perf_counter()
        return len(items)

    def _processes(self) -> int:
        if self.jobs:
            return self.jobs
        import joblib

        return joblib.cpu_count()


def _despite_deaths(workers: _Workers, indices: Sequence[int], killed: Any) -> Iterator[tuple[int, Any]]:
    """A dying worker takes innocent items with it, so each of those gets a second try on its own."""
    left = set(indices)

    def run(chosen: Sequence[int]) -> Generator[tuple[int, Any], None, list[int]]:
        results = workers(chosen)
        try:
            while True:
                index, result = next(results)
                left.remove(index)
                yield index, result
        except StopIteration as end:
            return end.value
        finally:
            results.close()

    while left:
        for suspect in (yield from run(sorted(left))):
            if (yield from run([suspect])):
                if killed is None:
                    raise NoAnswerError(f"A task failed. {KILLED}")
                left.remove(suspect)
                yield suspect, killed
