"""The lines of a record file, and the numbers on them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from structsolve.inputs.files import read_bytes
from structsolve.model.errors import InputError

MOST_MEGABYTES = 32
MOST_LINES = 1_000_000
MOST_VALUES = 4_000_000
HEADER_LINES = 200
"""How far into a file its header may reach."""
HEADER_WIDTH = 400
"""How much of a header line is searched."""

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eEdD][-+]?\d+)?"
HAS_NUMBER = re.compile(
    r"""^[\s"]*[-+\N{MINUS SIGN}]?[.,]?\d|[,;\t][ "]*[-+]?\d*[.,]\d[-+\deE]*[ "]*(?:[,;\t]|$)"""
)
"""Finds a line that starts with a number, or has one in a cell of its own."""

_TOUCHING = re.compile(r"(?<=[\d.])(?=[-+])")
_AS_PYTHON = str.maketrans({"D": "e", "d": "e", "\N{MINUS SIGN}": "-", "_": "?"})


class NotAccelerationError(InputError):
    """The file holds velocity, displacement or a spectrum."""


@dataclass(frozen=True, eq=False)
class RecordText:
    """A record file's lines; an index is a line number less one."""

    path: Path
    lines: list[str]

    @classmethod
    def read(cls, path: Path) -> RecordText:
        """Return the file's lines, without the padding that tapes and DOS left at the end."""
        # Agencies write station names in any encoding; only the numbers and keywords matter.
        content = (
            read_bytes(path, MOST_MEGABYTES).decode("utf-8-sig", errors="replace").rstrip("\x1a\x00 \r\n")
        )
        text = cls(
            path,
            content.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").split("\n", MOST_LINES),
        )
        if ("\x00" in content and content.count("\x00") > len(content) / 10) or content.startswith("PK\x03"):
            raise text.error(None, "this is not UTF-8 text", "Save the record as plain text or as CSV UTF-8.")
        if len(text.lines) > MOST_LINES:
            raise text.error(
                None, f"the file has over {MOST_LINES:,} lines", "Cut the event out of the recording."
            )
        return text

    @property
    def header(self) -> list[str]:
        """The lines in which a header can lie."""
        return [line[:HEADER_WIDTH] for line in self.lines[:HEADER_LINES]]

    def error(self, index: int | None, problem: str, remedy: str) -> InputError:
        """Return an error at the line with this index, or about the whole file."""
        return InputError(
            f"{problem[:1].upper()}{problem[1:]}. {remedy}",
            file=self.path,
            line=None if index is None else index + 1,
        )

    def not_acceleration(self, index: int, quantity: str) -> NotAccelerationError:
        """Return the error for a file that holds another quantity."""
        problem = f"The file holds {quantity.strip().lower()}, not an acceleration history. Use that instead."
        return NotAccelerationError(problem, file=self.path, line=index + 1)

    def find(self, pattern: str) -> tuple[int, re.Match[str]] | None:
        """Return the first header line that matches, whatever its letter case, and the match."""
        for index, line in enumerate(self.header):
            if match := re.search(pattern, line, re.IGNORECASE):
                return index, match
        return None

    def require(self, pattern: str, what: str) -> tuple[int, re.Match[str]]:
        """Return what `find` does, or refuse the file for lacking `what`."""
        if found := self.find(pattern):
            return found
        raise self.error(None, f"the header does not give {what}", "Download the record again, unedited.")

    def values(self, start: int, stop: int | None = None, width: int | None = None) -> NDArray[np.float64]:
        """Return the numbers on the lines from `start` to `stop`, in reading order.

        Args:
            start: Index of the first line.
            stop: Index after the last line; by default the end, less any closing remarks.
            width: The Fortran field width, for numbers that fill their fields and touch.
        """
        lines = self.lines[start : self.end_of_numbers() if stop is None else stop]
        cells = split_values(" ".join(lines))
        if len(cells) > MOST_VALUES:
            raise self.too_many_values()
        if (values := to_numbers(cells)) is not None:
            return values
        found: list[NDArray[np.float64]] = []
        for index, line in enumerate(lines, start):
            values = to_numbers(split_values(line))
            if values is None and width:
                values = to_numbers([line[at : at + width] for at in range(0, len(line.rstrip()), width)])
            if values is None:
                raise self.not_a_number(index, split_values(line))
            found.append(values)
        return np.concatenate(found)

    def counted_values(
        self, count: int, start: int, stop: int | None = None, width: int | None = None
    ) -> NDArray[np.float64]:
        """Return exactly `count` values as `values` does; zeros that pad the last line are dropped."""
        values = self.values(start, stop, width)
        if values.size < count or values[count:].any() or values.size > count + 10:
            problem = f"the header announces {count} values but {values.size} follow"
            raise self.error(
                start, problem, "The file is cut or edited: download it again, or correct the count."
            )
        return values[:count]

    def end_of_numbers(self) -> int:
        """Return the index after the last line that `HAS_NUMBER`."""
        stop = len(self.lines)
        while stop and not HAS_NUMBER.search(self.lines[stop - 1][:HEADER_WIDTH]):
            stop -= 1
        return stop

    def not_a_number(self, index: int, cells: Sequence[str]) -> InputError:
        """Return the error that names the first of a line's cells that is no number."""
        cell = next(cell for cell in cells if not is_number(cell))
        problem = f"{cell[:40]!r} is not a finite number" if cell.strip() else "a value is missing"
        return self.error(index, problem, "Correct the line; gaps in a record are never filled in.")

    def too_many_values(self) -> InputError:
        """Return the error for a file past the size limit."""
        return self.error(
            None, f"the file has over {MOST_VALUES:,} values", "Cut the event out of the recording."
        )


def split_values(line: str) -> list[str]:
    """Split at blanks, and before a sign that touches the previous number."""
    return _TOUCHING.sub(" ", line, count=MOST_VALUES).split(None, MOST_VALUES)


def to_numbers(cells: Sequence[str]) -> NDArray[np.float64] | None:
    """Return the cells as finite numbers, or None if one is not; Fortran's `D` exponent is understood."""
    try:
        values = np.array(
            list(map(float, "\n".join(cells).translate(_AS_PYTHON).split("\n") if cells else ()))
        )
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def to_number(cell: str) -> float:
    """Return one cell as a number, NaN if it is none."""
    values = to_numbers([cell])
    return math.nan if values is None else float(values[0])


def is_number(cell: str) -> bool:
    """Return whether the cell is a finite number."""
    return not math.isnan(to_number(cell))
