"""One unit of work: a pure function of some input files, and the folder for its report."""

from __future__ import annotations

import hashlib
import json
import math
import os
import pickle
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from structsolve import __version__
from structsolve.model.errors import StructsolveError
from structsolve.model.report import Report
from structsolve.report.folder import file_hash

_LIBRARIES = ("numpy", "scipy", "numba", "torch", "cv2")


@dataclass(frozen=True)
class Job:
    """A command's work on one input.

    Attributes:
        command: The command's name, such as "seismic simulate".
        inputs: Every file that `work` reads. A cluster's workers get copies of them.
        folder: Where the report goes, below the output folder.
        work: Called with the inputs. It must be picklable, so bind options with `functools.partial`.
        slow: Whether it takes seconds, so that starting worker processes always pays.
    """

    command: str
    inputs: tuple[Path, ...]
    folder: Path
    work: Callable[..., Report]
    slow: bool = False

    @property
    def name(self) -> str:
        return " + ".join(map(str, self.inputs)) or self.command

    def fingerprint(self, hashes: list[str | None]) -> str:
        """Return a digest of the release, the options and the inputs' hashes."""
        try:
            options = pickle.dumps(self.work)
        except (pickle.PicklingError, AttributeError, TypeError):
            options = os.urandom(16)  # work that holds a progress bar is never taken as done
        return hashlib.sha256(repr((__version__, self.command, hashes)).encode() + options).hexdigest()

    def input_hashes(self) -> list[str | None]:
        return [file_hash(path) for path in self.inputs]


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
    if copies is not None:
        with tempfile.TemporaryDirectory() as scratch:
            paths = tuple(Path(scratch, str(number), path.name) for number, path in enumerate(job.inputs))
            for path, data in zip(paths, copies, strict=True):
                path.parent.mkdir()
                path.write_bytes(data)
            return _attempt(job, paths)
    return _attempt(job, job.inputs)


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
        advice = "This is a fault in structsolve; STRUCTSOLVE_DEBUG=1 shows where."
        status, message = 1, f"{job.name}: {type(error).__name__}: {error}. {advice}"
    for copy, original in zip(paths, job.inputs, strict=True):
        message = message.replace(str(copy), str(original))
    versions = {"structsolve": __version__, "python": platform.python_version()}
    versions |= {name: str(sys.modules[name].__version__) for name in _LIBRARIES if name in sys.modules}
    return Attempt(report, status, message, time.perf_counter() - started, versions)


def plain(value: Any) -> Any:
    """Return a value in JSON's own types, with null for a number that is not finite."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def summary_bytes(summary: Mapping[str, Any]) -> bytes:
    return (json.dumps(summary, indent=2) + "\n").encode()
