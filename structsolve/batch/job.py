"""One unit of work: a pure function of some input files, and the folder for its report."""

from __future__ import annotations

import hashlib
import math
import os
import pickle
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

from structsolve import __version__
from structsolve.model.errors import StructsolveError
from structsolve.model.report import Report

FAULT = "This is a fault in structsolve; STRUCTSOLVE_DEBUG=1 shows where."

_MOST_NAMED = 4
_LIBRARIES = ("numpy", "scipy", "numba", "torch", "cv2")


@dataclass(frozen=True)
class Job:
    """A command's work on one input.

    Attributes:
        command: The command's name, such as "seismic simulate".
        inputs: Every file that `work` reads. A cluster's workers get copies of them.
        folder: Where the report goes, below the output folder.
        work: Called with the inputs. Bind options with `functools.partial`: work that cannot be pickled runs
            in the main process and is never taken as done. Wrap a progress bar in `LocalProgress`.
        slow: Whether it takes seconds, so that starting worker processes always pays.
        local: Whether `work` finds some inputs by itself, so that it cannot run on copies.
    """

    command: str
    inputs: tuple[Path, ...]
    folder: Path
    work: Callable[..., Report]
    slow: bool = False
    local: bool = False

    @property
    def name(self) -> str:
        if len(self.inputs) > _MOST_NAMED:
            return f"{self.inputs[0]} + {len(self.inputs) - 1} files"
        return " + ".join(map(str, self.inputs)) or self.folder.as_posix()

    def fingerprint(self, hashes: list[str | None]) -> str | None:
        """Return a digest of the release, the options and the inputs' hashes; None if one is unknown."""
        if None in hashes:  # a missing file, or a pipe
            return None
        try:
            options = pickle.dumps(self.work)
        except (pickle.PicklingError, AttributeError, TypeError):
            return None
        return hashlib.sha256(repr((__version__, self.command, hashes)).encode() + options).hexdigest()


def failed_job(command: str, inputs: tuple[Path, ...], folder: Path, error: StructsolveError) -> Job:
    """Return a job for an error found while planning, so that earlier results are moved aside as usual."""
    return Job(command, inputs, folder, partial(_fail, error), local=True)


def _fail(error: StructsolveError, *_inputs: Path) -> NoReturn:
    raise error


@dataclass(frozen=True)
class Attempt:
    """What came of running a job. A failure has a status, a message and perhaps a draft report."""

    report: Report | None
    status: int = 0
    message: str = ""
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)


def attempt(job: Job, copies: list[bytes] | None = None) -> Attempt:
    """Run a job, on copies of its inputs if given. One job's failure must not stop a batch."""
    if copies is None:
        return _attempt(job, job.inputs)
    # The same content has the same path in every job, so a worker's caches of loaded files hit.
    folders = [Path(_scratch().name, hashlib.sha256(data).hexdigest()) for data in copies]
    paths = tuple(folder / path.name for folder, path in zip(folders, job.inputs, strict=True))
    try:
        for path, data in zip(paths, copies, strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return _attempt(job, paths)
    finally:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def _attempt(job: Job, paths: tuple[Path, ...]) -> Attempt:
    started = time.perf_counter()
    status, message, report = 0, "", None
    try:
        report = job.work(*paths)
    except StructsolveError as error:
        error.file = error.file or job.name
        status, message, report = error.status, str(error), error.report
    except MemoryError:
        status, message = 3, f"{job.name}: There is not enough memory. Use fewer --jobs or a smaller model."
    except Exception as error:
        if os.environ.get("STRUCTSOLVE_DEBUG"):
            raise
        status, message = 1, f"{job.name}: {type(error).__name__}: {error}. {FAULT}"
    originals = {str(copy): str(path) for copy, path in zip(paths, job.inputs, strict=True) if copy != path}
    message = _plain(message, originals)
    if report:
        display = [_plain(part, originals) if isinstance(part, str) else part for part in report.display]
        report = replace(report, summary=_plain(report.summary, originals), display=display)
    versions = {"structsolve": __version__, "python": platform.python_version()}
    versions |= {name: str(sys.modules[name].__version__) for name in _LIBRARIES if name in sys.modules}
    return Attempt(report, status, message, time.perf_counter() - started, versions)


def _plain(value: Any, originals: Mapping[str, str]) -> Any:
    """Return a value in JSON's types: null for a number that is not finite, and originals for copies."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry, originals) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry, originals) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, str | Path):
        value = str(value)
        for copy, original in originals.items():
            value = value.replace(copy, original)
    return value
