"""Split a text or CSV record into its header and its rows of numbers."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from structsolve.inputs.records.header import stated_step
from structsolve.inputs.records.text import (
    HAS_NUMBER,
    HEADER_LINES,
    HEADER_WIDTH,
    MOST_VALUES,
    RecordText,
    is_number,
    split_values,
    to_numbers,
)

_SAMPLED_LINES = 200
_EMPTY = ' \t,;"\N{NO-BREAK SPACE}'
# A spreadsheet's error, such as #DIV/0!, is a damaged row and no comment.
_COMMENT = re.compile(r"\s*(?:[%!]|//|#(?![A-Z/0]+[!?]|N/A|#+[,;\t]))")
_VALUE = re.compile(r"\s*[-+\N{MINUS SIGN}]?(?:\d*[.,]\d|\d+(?:[eE][-+]?\d+)?\.?\s*$)")
_ONLY_NUMBERS = re.compile(r"""[-+\N{MINUS SIGN}\d\s.,;"eEdD]+""")
_GAP = re.compile(r"[-+]?(?:nan|inf|infinity)|#[a-z/0]+[!?]|#n/a|n/?a|null", re.I)


@dataclass(frozen=True)
class Dialect:
    """How a file lays out its cells.

    Attributes:
        separator: What lies between cells; None for blanks.
        decimal_comma: Whether a comma marks decimals.
        numeric: The places of the columns that hold numbers, or None for all. Others are remarks, or empty.
    """

    separator: str | None
    decimal_comma: bool
    numeric: frozenset[int] | None = None

    def cells(self, line: str) -> list[str]:
        """Return a line's cells as text, without the empty ones at its end."""
        if self.separator is None:
            return line.replace('"', " ").split()
        line = line.rstrip(self.separator + " \t")
        cells = line.split(self.separator, MOST_VALUES)
        if '"' in line and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        while cells and not cells[-1].strip():
            cells.pop()
        if self.numeric is None or self.numeric.issuperset(range(len(cells))):
            return cells
        return [cell for place, cell in enumerate(cells) if place in self.numeric or _VALUE.match(cell)]

    def numeric_cells(self, line: str) -> list[str]:
        """Return a line's cells with decimal points."""
        if self.separator is None:
            return split_values((line.replace(",", ".") if self.decimal_comma else line).replace('"', " "))
        cells = self.cells(line)
        return [cell.replace(",", ".") for cell in cells] if self.decimal_comma else cells


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's rows of numbers.

    Attributes:
        header: The lines above them that are not empty.
        dialect: How the cells are separated.
        values: Every number, in reading order.
        widths: How many numbers each row has.
        indices: Each row's line index.
    """

    header: list[str]
    dialect: Dialect
    values: NDArray[np.float64]
    widths: NDArray[np.intp]
    indices: list[int]


def read_grid(text: RecordText) -> Grid:
    """Return the file's numbers; anything else between the first row and the last is an error."""
    filled = [index for index in range(text.end_of_numbers()) if text.lines[index].strip(_EMPTY)]
    uncommented = [index for index in filled if not _COMMENT.match(text.lines[index])]
    sampled = uncommented[:: len(uncommented) // _SAMPLED_LINES + 1]
    sample = [line for index in sampled if HAS_NUMBER.search(line := text.lines[index][:HEADER_WIDTH])]
    if not sample:
        remedy = "Use PEER AT2, USGS SMC, CSMIP V2, K-NET, ESM, or columns of numbers in text or CSV."
        raise text.error(None, "the file has no rows of numbers", remedy)
    dialect = _dialect(text, sample, uncommented[-1])
    if dialect.separator:
        rows = [enumerate(dialect.cells(text.lines[index][: 100 * HEADER_WIDTH])) for index in sampled]
        dialect = replace(
            dialect, numeric=frozenset(at for row in rows for at, cell in row if _VALUE.match(cell))
        )
    indices = uncommented[_first_row(text, dialect, uncommented) :]

    cells: list[str] = []
    widths = []
    for index in indices:
        row = dialect.numeric_cells(text.lines[index])
        cells += row
        widths.append(len(row))
        if len(cells) > MOST_VALUES:
            raise text.too_many_values()
    values = to_numbers(cells)
    if values is None:
        index = indices[int(np.searchsorted(np.cumsum(widths), _first_bad_cell(cells), side="right"))]
        raise text.not_a_number(index, dialect.numeric_cells(text.lines[index]))
    header = [text.lines[index][:HEADER_WIDTH] for index in filled[:HEADER_LINES] if index < indices[0]]
    return Grid(header, dialect, values, np.array(widths), indices)


def _dialect(text: RecordText, sample: list[str], last: int) -> Dialect:
    """Return the dialect of some numeric lines; `last` is the index of the file's last row."""
    if plain := [line for line in sample if _ONLY_NUMBERS.fullmatch(line)]:
        joined = "\n".join(plain)
    else:  # every row carries a remark or a date
        joined = re.sub(r"[^\t\n,;]*[A-CF-Za-cf-z:/][^\t\n,;]*", "", "\n".join(sample[len(sample) // 2 :]))
    decimal_comma = "," in joined and "." not in joined
    if ";" in joined:
        return Dialect(";", decimal_comma)
    if re.search(r"\d\"?\t", joined) and not re.search(r"\d +[-+.\d]|\t\t", joined):
        return Dialect("\t", decimal_comma)
    if "," not in joined:
        return Dialect(None, decimal_comma=False)
    if not decimal_comma or '"' in joined:
        return Dialect(",", decimal_comma)
    # Commas and no points: decimal commas, or whole numbers between commas.
    if re.search(r",[-+ \n]|,\d+,", joined):
        return Dialect(",", decimal_comma=False)
    if re.search(r"\d +[-+\d]|,0\d|-0,|,\d+[eE]", joined):
        return Dialect(None, decimal_comma=True)
    problem = (
        f"{text.lines[last].strip()[:40]!r} may be one number with a decimal comma, or two whole numbers"
    )
    raise text.error(
        last, problem, "Save the file with decimal points, or with semicolons between the columns."
    )


def _first_row(text: RecordText, dialect: Dialect, indices: list[int]) -> int:
    """Return the place in `indices` where the numbers start.

    Numeric lines of another width count as header when words follow them.
    """
    rows = [
        dialect.numeric_cells(text.lines[index][: 100 * HEADER_WIDTH]) for index in indices[:HEADER_LINES]
    ]
    numeric = [
        bool(row) and all(is_number(cell) or _GAP.fullmatch(cell.strip()) for cell in row[:50])
        for row in rows
    ]
    widths = Counter(len(row) for row, is_row in zip(rows, numeric, strict=True) if is_row)
    if not widths:
        raise text.not_a_number(indices[len(rows) - 1], [*rows[-1], ""])
    width = widths.most_common(1)[0][0]
    first = next(place for place, row in enumerate(rows) if numeric[place] and len(row) == width)
    while first and (numeric[first - 1] or _is_damaged_row(rows, first - 1, width)):
        first -= 1
    return first


def _is_damaged_row(rows: list[list[str]], place: int, width: int) -> bool:
    """Return whether a line above the numbers is one of them, mistyped, which must not pass as a title."""
    decimal = [bool(re.match(r"\s*(?:[-+]?\d*\.\d|0\s*$)", cell)) for cell in rows[place]]
    titled = place > 0 and len(rows[place - 1]) == width and not any(map(is_number, rows[place - 1]))
    return len(decimal) == width and (
        decimal[0] or (titled and any(decimal) and not stated_step([" ".join(rows[place])]))
    )


def _first_bad_cell(cells: list[str]) -> int:
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if to_numbers(cells[low:middle]) is None else (middle, high)
    return low
