"""CSV tables as spreadsheets and people save them: any usual separator, a title above, empty rows."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from structsolve.inputs.files import read_bytes
from structsolve.inputs.item import Item, Source
from structsolve.model.errors import InputError, quoted, suggestion
from structsolve.model.units import Units

MAX_MEGABYTES = 16
MAX_ROWS = 200_000
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments", "date")  # columns that are skipped
_HEADER_WITHIN = 30  # lines
_HEADING = re.compile(r"(.*?)\s*(?:[\[(]([^\[\]()]*)[\])])?", re.DOTALL)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+(?:[eE][-+]?\d+)?(?:\s*[^\d\s,.][^,]*)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}(?!\d)")
_BARE_NUMBER = re.compile(r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Table:
    """A table's rows.

    Attributes:
        units: For each column present, the unit in its heading (`span [mm]`), or "".
        rows: Each row's filled cells by column. A bare number has its column's unit appended.
    """

    units: dict[str, str]
    rows: list[Item]


def _heading(cell: str) -> tuple[str, str]:
    match = _HEADING.fullmatch(cell.strip()[:200])
    assert match is not None
    return re.sub(r"[\s-]+", "_", match[1]).casefold(), (match[2] or "").strip()


def read_table(
    path: Path,
    required: Collection[str],
    optional: Collection[str] = (),
    *,
    names: Collection[str] = (),
    units: Units | None = None,
    other_columns: bool = False,
) -> Table:
    """Read a table with a header row. Headings match in any letter case, with spaces for underscores.

    Args:
        required: Columns that must be present. `row.fields(...)` then demands their cells.
        names: Columns that hold names, whose cells are never changed.
        units: The units of numbers that have none in their cell or heading.
        other_columns: Skip unknown columns, such as notes, instead of refusing them.
    """
    data = read_bytes(path, MAX_MEGABYTES)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("This is not UTF-8 text. Save it as CSV UTF-8.", file=path, line=line) from None
    known = {_heading(column)[0]: column for column in (*required, *optional)}
    try:
        separator, header_line, headings = _find_header(text, known, path)
        columns = _columns(headings, known, required, other_columns, path, header_line)
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        lines = []
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if reader.line_num > header_line and any(cells) and not cells[0].startswith("#"):
                lines.append((reader.line_num, cells))
            if len(lines) > MAX_ROWS:
                raise InputError(f"A table is limited to {MAX_ROWS:,} rows.", file=path)
    except csv.Error as error:
        raise InputError(f"This is not a CSV table ({error}). Check its quotes.", file=path) from None
    if not lines:
        raise InputError("There is no row under the header. Add one.", file=path, line=header_line)

    # 1,250 may be a thousand or a decimal: it is a decimal only if some other number shows that.
    numeric = [index for index, (column, _) in columns.items() if column not in names]
    commas = [c[i] for _, c in lines for i in numeric if i < len(c) and _DECIMAL_COMMA.fullmatch(c[i])]
    decimal_comma = any(not _THOUSANDS.match(cell) for cell in commas)
    source, rows = Source(str(path), units), []
    for line, cells in lines:
        row = Item({}, line, source, None, 0)
        if any(cells[len(headings) :]):
            raise row.error("This row has more cells than the header. Check for a decimal comma.")
        for index, (column, unit) in columns.items():
            cell = cells[index] if index < len(cells) else ""
            if column not in names:
                if decimal_comma and _DECIMAL_COMMA.fullmatch(cell):
                    cell = cell.replace(",", ".")
                if unit not in ("", "-") and _BARE_NUMBER.fullmatch(cell):
                    cell = f"{cell} {unit}"
            if cell:
                row.value[column] = Item(cell, line, source, row, column)
        rows.append(row)
    return Table(dict(columns.values()), rows)


def _find_header(text: str, known: Collection[str], path: Path) -> tuple[str, int, list[str]]:
    """Return the separator, line and cells of the early row that names the most known columns."""
    early = io.StringIO(text[:200_000], newline=None).readlines()[:_HEADER_WITHIN]
    most, best = 0, None
    for number, line in enumerate(early, 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            count = sum(_heading(cell)[0] in known for cell in cells)
            if count > most:
                most, best = count, (separator, number, cells)
    if best is None:
        raise InputError(f"There is no header row. Add one with the columns {', '.join(known)}.", file=path)
    return best


def _columns(
    headings: list[str], known: dict[str, str], required: Collection[str], others: bool, path: Path, line: int
) -> dict[int, tuple[str, str]]:
    """Return each known column's name and unit by its position."""
    columns: dict[int, tuple[str, str]] = {}
    for index, heading in enumerate(headings):
        name, unit = _heading(heading)
        if name in known:
            if known[name] in dict(columns.values()):
                raise InputError(
                    f"The column {quoted(heading)} is given twice. Keep one.", file=path, line=line
                )
            columns[index] = (known[name], unit)
        elif name and not others and name not in _REMARKS:
            problem = f"The column {quoted(heading)} is unknown. {suggestion(name, known.values())}"
            raise InputError(problem, file=path, line=line)
    for column in required:
        if column not in dict(columns.values()):
            raise InputError(f"The column {quoted(column)} is missing. Add it.", file=path, line=line)
    return columns
