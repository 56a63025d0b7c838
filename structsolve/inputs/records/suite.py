"""Suite files: CSV tables that list records with their scales and x and y pairs. A folder's index is one."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from structsolve.inputs.item import Item
from structsolve.inputs.records.file import open_record
from structsolve.inputs.records.options import LAYOUTS, RecordOptions
from structsolve.inputs.records.text import RecordText
from structsolve.inputs.table import read_table
from structsolve.model.errors import InputError, quoted
from structsolve.model.motion import Motion
from structsolve.model.units import TIME, Units

MOST_RECORDS = 10_000

_FILES = ("file", "record", "x", "y")
_SCALES = ("scale", "scale_factor", "factor", "sf")
_NAMES = (*_FILES, "name", "unit", "channel", "channel_x", "channel_y", "layout", "split")
_EVENTS = ("sequence", "earthquake", "event")
_COLUMNS = (*_NAMES, *_EVENTS, *_SCALES, "dt")
_SEPARATORS = re.compile(r"[,;\t|]")


@dataclass(frozen=True)
class Entry:
    """One row of a suite.

    Attributes:
        row: The row, for errors.
        files: Each record by its axis, `x` or `y`; by "" when the row leaves the direction open.
        name: The name that the row gives its run, or its first file's stem.
        scale: The factor on its records.
        earthquake: Its sequence, earthquake or event; empty if not given.
        split: `train`, `test`, or empty.
    """

    row: Item
    files: dict[str, Path]
    name: str
    scale: float
    earthquake: str
    split: str

    def motions(self, axis: str, options: RecordOptions, count: int | None) -> tuple[Motion, ...]:
        """Return the unscaled horizontal channels of one file; the row's own options come first."""
        cells = self.row.entries()
        channel = cells.get(f"channel_{axis}") or cells.get("channel")
        own = RecordOptions(
            cells["dt"].number(TIME, positive=True) if "dt" in cells else options.dt,
            cells["unit"].text() if "unit" in cells else options.unit,
            channel.text() if channel else options.channel,
            cells["layout"].keyword(LAYOUTS) if "layout" in cells else options.layout,
        )
        try:
            motions = open_record(self.files[axis], own).horizontal(count)
        except InputError as error:
            raise self.row.error(str(error)) from None
        return tuple(replace(motion, earthquake=self.earthquake or motion.earthquake) for motion in motions)


def is_suite(text: RecordText) -> bool:
    """Return whether the file has a column of file names and no row of numbers."""
    rows = [[cell.strip(' "').lower() for cell in _SEPARATORS.split(line)] for line in text.header]
    numeric = any(re.fullmatch(r"""[\s\d.,;"eE+-]*\d[\s.,;"]*""", line) for line in text.header)
    return not numeric and any(cell in _FILES for row in rows[:30] for cell in row)


def read_suite(path: Path) -> list[Entry]:
    """Return a suite's rows. File names count from the suite's own folder; columns of notes are skipped."""
    table = read_table(path, (), _COLUMNS, names=(*_NAMES, *_EVENTS), units=Units(), other_columns=True)
    _refuse_misspelt_columns(RecordText.read(path))
    if len(table.rows) > MOST_RECORDS:
        raise InputError(f"A suite is limited to {MOST_RECORDS:,} rows. Split it.", file=path)
    return [_entry(row, path.parent) for row in table.rows]


def _entry(row: Item, folder: Path) -> Entry:
    cells = row.entries()
    files = {axis: cells[axis] for axis in "xy" if axis in cells}
    if files and "file" in cells:
        raise row.error("This row has both `file` and `x` or `y`. Keep one or the other.")
    # Beside `file`, `x` or `y`, a `record` column is only a label.
    if not files and (single := cells.get("file") or cells.get("record")):
        files = {"": single}
    if not files:
        raise row.error("This row names no record. Fill in `file`, `x` or `y`.")
    paths = {axis: folder / cell.text().replace("\\", "/") for axis, cell in files.items()}
    scales = [cells[column] for column in _SCALES if column in cells]
    if len(scales) > 1:
        raise row.error("This row has two scale factors. Keep one.")
    scale = scales[0].number(minimum=-1e4, maximum=1e4) if scales else 1.0
    if scale == 0:
        raise scales[0].error("A scale of 0 leaves no motion. Delete the row, or give a factor.")
    return Entry(
        row,
        paths,
        cells["name"].text() if "name" in cells else next(iter(paths.values())).stem,
        scale,
        next((cells[column].text() for column in _EVENTS if column in cells), ""),
        cells["split"].text().lower() if "split" in cells else "",
    )


def _refuse_misspelt_columns(text: RecordText) -> None:
    """Other columns are notes, but one that was meant to scale or to pair records must not be skipped."""
    for index, line in enumerate(text.header):
        cells = [
            re.sub(r"[\s-]+", "_", re.sub(r"[(\[].*", "", cell).strip(' "')).lower()
            for cell in _SEPARATORS.split(line)
        ]
        if not set(cells) & set(_FILES):
            continue
        for cell in cells:
            near = get_close_matches(cell, ("scale", "channel", "layout", "unit", "split"), n=1, cutoff=0.79)
            meant = "scale" if re.search(r"scal|factor|^sf_", cell) else "".join(near)
            if axis := re.fullmatch(r"(?:file|record)_?([xy])|([xy])_?(?:file|record)", cell):
                meant = axis[1] or axis[2]
            if meant and cell not in _COLUMNS:
                raise text.error(
                    index, f"the column {quoted(cell)} is unknown", f"Did you mean {quoted(meant)}?"
                )
        return
