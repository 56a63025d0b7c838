"""Running jobs and writing their reports, each to a folder of its own."""

from __future__ import annotations

import itertools
import json
import os
import re
import tempfile
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from structsolve.batch.job import Attempt, Job, attempt
from structsolve.batch.pool import KILLED, Pool
from structsolve.model.errors import InputError
from structsolve.model.report import TextTable
from structsolve.report.folder import SUMMARY, ResultFolder, file_hash

_KILLED = Attempt(None, status=3)


@dataclass(frozen=True)
class Outcome:
    """How one job ended.

    Attributes:
        index: The job's position in the batch.
        status: 0 done, 2 bad input, 3 no valid answer, 1 a fault in structsolve.
        summary: What `summary.json` holds, or the failure in the same form.
        skipped: Whether an earlier run's results were still valid.
    """

    index: int
    job: Job
    folder: Path
    status: int
    summary: dict[str, Any]
    message: str = ""
    display: Sequence[str | TextTable] = ()
    notices: Sequence[str] = ()
    skipped: bool = False


@dataclass(frozen=True)
class _Task:
    """A job with its place in the batch and on disk."""

    index: int
    job: Job
    folder: Path
    hashes: list[str | None]
    fingerprint: str | None


def exit_status(statuses: Sequence[int]) -> int:
    """Return a batch's exit status: bad input outranks no answer."""
    return min((status for status in statuses if status), default=0)


def run_jobs(
    jobs: Sequence[Job], out: Path, pool: Pool | None = None, *, resume: bool = False
) -> Generator[Outcome, None, None]:
    """Run jobs and yield each outcome once its folder is written. Only this process writes.

    Args:
        resume: Skip jobs that finished earlier with the same inputs and options.
    """
    pool = pool or Pool()
    hash_of = cache(file_hash)
    here, away = [], []
    for index, (job, folder) in enumerate(zip(jobs, result_folders(jobs, out), strict=True)):
        hashes = [hash_of(path) for path in job.inputs]
        task = _Task(index, job, folder, hashes, job.fingerprint(hashes))
        if resume and (summary := ResultFolder(folder).finished_summary(job.command, task.fingerprint)):
            summary |= {"input": job.name, "folder": str(folder)}
            yield Outcome(index, job, folder, 0, summary, skipped=True)
        elif job.local or task.fingerprint is None:
            here.append(task)
        else:
            away.append(task)
    if here or away:
        _require_writable(out)
    for task in here:
        yield _finish(task, attempt(task.job))
    sent = [task.job for task in away]
    results = pool.map(
        _attempt_copies if pool.cluster else attempt,
        _WithCopies(sent) if pool.cluster else sent,
        slow=any(job.slow for job in sent),
        killed=_KILLED,
    )
    for position, result in results:
        task = away[position]
        yield _finish(
            task, replace(result, message=f"{task.job.name}: {KILLED}") if result is _KILLED else result
        )


def _require_writable(out: Path) -> None:
    """Refuse before the work, and not after it."""
    nearest = next(path for path in (out.absolute(), *out.absolute().parents) if os.path.lexists(path))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(_unwritable(error), file=out) from None


def _unwritable(error: OSError) -> str:
    return f"The results cannot be written ({error.strerror}). Choose another --out."


class _WithCopies(Sequence[Any]):
    """Jobs with the content of their inputs, read only as each is sent."""

    def __init__(self, jobs: list[Job]) -> None:
        self._jobs = jobs

    def __len__(self) -> int:
        return len(self._jobs)

    def __getitem__(self, index: Any) -> Any:
        job = self._jobs[index]
        try:
            return job, [path.read_bytes() for path in job.inputs]
        except OSError:
            return job, None  # gone since it was hashed, as its reader will say


def _attempt_copies(sent: tuple[Job, list[bytes] | None]) -> Attempt:
    return attempt(*sent)


def _sources(job: Job) -> list[str]:
    return [os.path.realpath(path) for path in job.inputs]


def result_folders(jobs: Sequence[Job], out: Path) -> list[Path]:
    """Return each job's folder, numbered where another input of the same name already has it."""
    taken: set[str] = set()
    folders = []
    for job in jobs:
        # The stem of a file named `...yaml` must not lead out of the output folder.
        name = Path(*("__" if part == ".." else part for part in job.folder.parts or "_"))
        sources = _sources(job)
        for number in itertools.count(1):
            folder = name if number == 1 else Path(f"{name}-{number}")
            if str(folder).casefold() not in taken and not _held_by_another(out, folder, sources):
                break
        taken.add(str(folder).casefold())
        folders.append(out / folder)
    return folders


def _held_by_another(out: Path, folder: Path, sources: list[str]) -> bool:
    """Return whether the folder is named after another file. One that was moved or deleted gives it up."""
    if os.path.isfile(out / folder):
        return True
    for earlier in ResultFolder(out / folder).sources():
        for old, new in zip(earlier, sources, strict=False):
            stem = Path(old).stem.casefold()
            named = any(re.fullmatch(rf"{re.escape(stem)}(-\d+)?", part.casefold()) for part in folder.parts)
            if old != new and os.path.isfile(old) and (named or stem == Path(new).stem.casefold()):
                return True
    return False


def _finish(task: _Task, result: Attempt) -> Outcome:
    job, status, message, report = task.job, result.status, result.message, result.report
    heading = {"command": job.command, "input": job.name, "status": status}
    summary: dict[str, Any] = {**heading, "seed": None, **(report.summary if report else {}), **heading}
    summary |= {"error": message} if status else {}
    summary |= {
        "folder": str(task.folder),
        "input_sha256": task.hashes[0] if len(task.hashes) == 1 else task.hashes,
        "versions": result.versions,
        "total_seconds": result.seconds,
    }
    files = {**report.files, SUMMARY: (json.dumps(summary, indent=2) + "\n").encode()} if report else {}
    notices: list[str] = []
    try:
        notices = ResultFolder(task.folder).write(
            job.command, _sources(job), task.fingerprint, files, failed=status != 0
        )
    except OSError as error:
        status, message, report = 2, f"{message} {task.folder}: {_unwritable(error)}".strip(), None
        summary = heading | {"status": status, "error": message}
        try:
            notices = ResultFolder(task.folder).write(job.command, _sources(job), None, {}, failed=True)
        except OSError:
            notices = [f"What is in {task.folder} comes from an earlier run."]
    return Outcome(
        task.index, job, task.folder, status, summary, message, report.display if report else (), notices
    )
