"""What a command produces for one input, before any of it touches the disk."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all, as long work advances."""


@dataclass(frozen=True)
class LocalProgress:
    """Progress that is shown by this process alone: sent to another, it arrives as None."""

    advance: Progress

    def __call__(self, done: int, total: int) -> None:
        self.advance(done, total)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


@dataclass(frozen=True)
class TextTable:
    """A small table for the terminal. Cells are plain text, never markup."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Report:
    """The contents of one result folder.

    Attributes:
        summary: Headline results and `method`, for `summary.json`. Numpy values are allowed.
        files: File name to content. A name may hold a subfolder.
        display: Lines and tables for the terminal.
    """

    summary: Mapping[str, Any]
    files: Mapping[str, bytes] = field(default_factory=dict)
    display: Sequence[str | TextTable] = ()
