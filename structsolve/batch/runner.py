"""Running jobs and writing their reports, each to a folder of its own."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from structsolve.batch.job import Attempt, Job, attempt, plain, summary_bytes
from structsolve.batch.pool import Pool
from structsolve.model.report import TextTable
from structsolve.report.folder import SUMMARY, ResultFolder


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


def exit_status(statuses: Sequence[int]) -> int:
    """Return a batch's exit status: bad input outranks no answer."""
    return min((status for status in statuses if status), default=0)


def run_jobs(
    jobs: Sequence[Job], out: Path, pool: Pool | None = None, *, resume: bool = False
) -> Iterator[Outcome]:
    """Run jobs and yield each outcome once its folder is written.

    Args:
        resume: Skip jobs that finished earlier with the same inputs and options.
    """
    pool = pool or Pool()
    folders = result_folders(jobs, out)
    hashes = [job.input_hashes() for job in jobs]
    fingerprints = [job.fingerprint(digests) for job, digests in zip(jobs, hashes, strict=True)]
    waiting = []
    for index, job in enumerate(jobs):
        folder = folders[index]
        summary = ResultFolder(folder).finished_summary(job.command, fingerprints[index]) if resume else None
        if summary is not None:
            yield Outcome(index, job, folder, 0, summary, skipped=True)
        elif pool.cluster and None in hashes[index]:
            # A file that cannot be read cannot be sent; its reader says why.
            yield _finish(index, job, folder, attempt(job), hashes[index], fingerprints[index])
        else:
            waiting.append(index)
    pending = [jobs[index] for index in waiting]
    slow = any(job.slow for job in pending)
    results = (
        pool.map(_attempt_copies, _WithCopies(pending))
        if pool.cluster
        else pool.map(attempt, pending, slow=slow)
    )
    for position, result in results:
        index = waiting[position]
        yield _finish(index, jobs[index], folders[index], result, hashes[index], fingerprints[index])


class _WithCopies(Sequence[Any]):
    """Jobs with the content of their inputs, read only as each is sent."""

    def __init__(self, jobs: list[Job]) -> None:
        self._jobs = jobs

    def __len__(self) -> int:
        return len(self._jobs)

    def __getitem__(self, index: Any) -> Any:
        job = self._jobs[index]
        return job, [path.read_bytes() for path in job.inputs]


def _attempt_copies(sent: tuple[Job, list[bytes]]) -> Attempt:
    return attempt(*sent)


def _sources(job: Job) -> list[str]:
    return [str(path.resolve()) for path in job.inputs]


def result_folders(jobs: Sequence[Job], out: Path) -> list[Path]:
    """Return each job's folder, numbered where another input of the same name already has it."""
    taken: set[str] = set()
    folders = []
    for job in jobs:
        sources = _sources(job)
        for number in itertools.count(1):
            folder = out / (job.folder if number == 1 else f"{job.folder}-{number}")
            if str(folder).casefold() in taken:
                continue
            earlier = ResultFolder(folder).sources(job.command)
            # A file that has since been moved or deleted gives up its folder.
            if not any(
                old != new and Path(old).exists() and Path(old).stem.casefold() == Path(new).stem.casefold()
                for old, new in zip(earlier, sources, strict=False)
            ):
                break
        taken.add(str(folder).casefold())
        folders.append(folder)
    return folders


def _finish(
    index: int, job: Job, folder: Path, result: Attempt, hashes: list[str | None], fingerprint: str
) -> Outcome:
    status, message, report = result.status, result.message, result.report
    summary: dict[str, Any] = {"command": job.command, "input": job.name, "status": status, "seed": None}
    summary |= plain(report.summary) if report else {}
    summary |= {"error": message} if status else {}
    summary |= {
        "folder": str(folder),
        "input_sha256": hashes[0] if len(hashes) == 1 else hashes,
        "versions": result.versions,
        "total_seconds": result.seconds,
    }
    files = {**report.files, SUMMARY: summary_bytes(summary)} if report else {}
    notices: list[str] = []
    try:
        notices = ResultFolder(folder).write(
            job.command, _sources(job), None if status else fingerprint, files
        )
    except OSError as error:
        problem = f"{folder}: The results cannot be written ({error.strerror}). Choose another --out."
        status, message, report = status or 2, f"{message} {problem}".strip(), None
        summary = {"command": job.command, "input": job.name, "status": status, "error": message}
    return Outcome(index, job, folder, status, summary, message, report.display if report else (), notices)
