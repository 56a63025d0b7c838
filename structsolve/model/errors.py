"""The two ways in which a job can fail, each with its exit status."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from os import PathLike

from structsolve.model.report import Report


class StructsolveError(Exception):
    """A failure that the user can act on. The message gives the cause and a remedy.

    Attributes:
        file: The input at fault, when known.
        line: Its line, counted from 1.
        item: The place in the file, such as `members.beam.section`.
        report: Drafts that are still worth writing, such as an overlay to correct.
    """

    status = 1

    def __init__(
        self,
        problem: str,
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        item: str | None = None,
        report: Report | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.file = None if file is None else str(file)
        self.line = line
        self.item = item
        self.report = report

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}", self.item) if part)
        return f"{place}: {self.problem}" if place else self.problem


class InputError(StructsolveError):
    """The input is wrong, ambiguous or past a limit."""

    status = 2


class NoAnswerError(StructsolveError):
    """The input is valid but has no trustworthy answer: a mechanism, buckling, no convergence."""

    status = 3


def quoted(text: str) -> str:
    """Return a user's text for a message: in quotes, short, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice nearest to a mistyped word, or lists the choices."""
    by_folded = {choice.casefold(): choice for choice in islice(choices, 50_000)}
    nearest = get_close_matches(word[:100].casefold(), by_folded, n=1, cutoff=0.6)
    if nearest:
        return f"Did you mean {quoted(by_folded[nearest[0]])}?"
    if not by_folded:
        return "None is defined."
    return f"Use one of: {listing(by_folded.values(), 16)}."


def listing(names: Iterable[str], most: int = 8) -> str:
    """Return names separated by commas, cut short after `most`."""
    every = list(names)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")
