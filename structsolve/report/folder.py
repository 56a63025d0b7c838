"""A result folder, which remembers what each command wrote so that it never destroys anything else."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

SUMMARY = "summary.json"
MANIFEST = ".structsolve.json"
_MANIFEST_VERSION = 1
_STAGING = ".structsolve-unfinished"
_EARLIER = "previous"


def write_atomically(path: Path, data: bytes) -> None:
    """Write one file so that a reader sees all of it or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.unfinished")
    try:
        unfinished.write_bytes(data)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def file_hash(path: Path) -> str | None:
    """Return a file's SHA-256, or None if it is not a readable file."""
    try:
        if not path.is_file():
            return None
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _tagged(name: str, tag: str, number: int = 1) -> str:
    """Return a name such as `summary.seismic-train.json` or `members.kept-2.csv`."""
    ending = tag.replace(" ", "-") + (f"-{number}" if number > 1 else "")
    return Path(name).with_stem(f"{Path(name).stem}.{ending}").as_posix()


class ResultFolder:
    """One input's results.

    The manifest lists, for each command, its input files, a fingerprint of the finished job and the hash
    of every file written. A file whose hash differs, or that is not listed, belongs to the user.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._runs: dict[str, dict[str, Any]] = {}
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["version"] == _MANIFEST_VERSION:
                for command, run in manifest["runs"].items():
                    files = {name: digest for name, digest in run["files"].items() if self._is_inside(name)}
                    sources = [str(source) for source in run["sources"]]
                    self._runs[command] = {**run, "sources": sources, "files": files}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self._runs = {}  # with no record, every file counts as the user's

    @staticmethod
    def _is_inside(name: str) -> bool:
        return not Path(name).is_absolute() and ".." not in Path(name).parts

    def sources(self) -> list[list[str]]:
        """Return the input files of each command's last run here."""
        return [run["sources"] for run in self._runs.values()]

    def finished_summary(self, command: str, job: str | None) -> dict[str, Any] | None:
        """Return the summary if this very job finished here and all its files are intact."""
        run = self._runs.get(command)
        if (
            not run
            or job is None
            or run.get("job") != job
            or SUMMARY not in run["files"]
            or self._intact(command) != run["files"]
        ):
            return None
        shutil.rmtree(self.path / _STAGING, ignore_errors=True)  # of a run that was killed
        return json.loads((self.path / SUMMARY).read_bytes())

    def write(
        self,
        command: str,
        sources: list[str],
        job: str | None,
        files: Mapping[str, bytes],
        *,
        failed: bool = False,
    ) -> list[str]:
        """Replace the command's results, and return a notice for each of the user's files that was renamed.

        The summary goes first and comes last, so a folder that has one is complete.

        Args:
            sources: The input files.
            job: The fingerprint by which `finished_summary` knows this run.
            failed: Whether `files` are only drafts. The earlier results then move to `previous/`.
        """
        if failed and not files and command not in self._runs:
            return []
        staging = self.path / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            names = sorted(files, key=lambda name: name == SUMMARY)
            for number, name in enumerate(names):
                (staging / str(number)).write_bytes(files[name])
            notices: list[str] = []
            self._find_moved_files()
            kept = self._retire(command, notices, keep=failed)
            for name in reversed(names):
                self._make_room(name, notices)
            hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in names}
            run = {"sources": sources, "job": None if failed else job, "failed": failed}
            self._runs[command] = run | {"files": kept | hashes}
            (staging / MANIFEST).write_text(json.dumps({"version": _MANIFEST_VERSION, "runs": self._runs}))
            (staging / MANIFEST).replace(self.path / MANIFEST)
            for number, name in enumerate(names):
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / str(number)).replace(self.path / name)
            return notices
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _find_moved_files(self) -> None:
        """Follow the files that a run renamed before it was killed."""
        for command, run in self._runs.items():
            for name, digest in list(run["files"].items()):
                if os.path.lexists(self.path / name):
                    continue
                for moved in (f"{_EARLIER}/{name}", _tagged(name, command)):
                    if file_hash(self.path / moved) == digest:
                        run["files"][moved] = digest

    def _intact(self, command: str) -> dict[str, str]:
        files = self._runs.get(command, {}).get("files", {})
        return {name: digest for name, digest in files.items() if file_hash(self.path / name) == digest}

    def _retire(self, command: str, notices: list[str], *, keep: bool) -> dict[str, str]:
        """Delete the command's unedited files, or move them aside and return their new names."""
        kept: dict[str, str] = {}
        for name, digest in sorted(self._intact(command).items(), key=lambda entry: entry[0] != SUMMARY):
            path = self.path / name
            if keep and name.startswith(f"{_EARLIER}/"):
                kept.setdefault(name, digest)
            elif not keep or self._runs[command].get("failed"):  # drafts never displace results
                path.unlink()
            else:
                aside = f"{_EARLIER}/{name}"
                if file_hash(self.path / aside) != self._runs[command]["files"].get(aside):
                    self._make_room(aside, notices)
                (self.path / aside).parent.mkdir(parents=True, exist_ok=True)
                path.replace(self.path / aside)
                kept[aside] = digest
            for parent in Path(name).parents[:-1]:
                if not any((self.path / parent).iterdir()):
                    (self.path / parent).rmdir()
        for name in self._runs.get(command, {}).get("files", {}):
            if name not in kept:
                self._make_room(name, notices)  # an edited table must not pass as a new one
        return kept

    def _make_room(self, name: str, notices: list[str]) -> None:
        """Rename whatever has this name. Another command's file stays on that command's list."""
        path = self.path / name
        if not os.path.lexists(path):
            return
        digest = file_hash(path)
        owner = next(
            (c for c, run in self._runs.items() if digest and run["files"].get(name) == digest), None
        )
        choices = (_tagged(name, owner or "kept", number) for number in itertools.count(1))
        free = next(choice for choice in choices if not os.path.lexists(self.path / choice))
        path.rename(self.path / free)
        if owner:
            files = self._runs[owner]["files"]
            files[free] = files.pop(name)
        else:
            notices.append(f"{path} was written or edited by someone else, and is kept as {Path(free).name}.")
