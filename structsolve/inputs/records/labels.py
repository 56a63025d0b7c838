"""What the titles above a record's columns say about them."""

import re
from dataclasses import dataclass

from structsolve.inputs.records.channel import unit_size
from structsolve.inputs.records.grid import Grid
from structsolve.inputs.records.header import TIME_UNITS, states_peak

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_WORD_WITH_UNIT = re.compile(r"[^\s(\[]+(?:\s*[(\[][^()\[\]]*[)\]])?|[(\[][^()\[\]]*[)\]]")
_TIME = re.compile(r"(?:t|sec|secs|seconds)$|(?:elapsed.)?(?:time|zeit|tiempo|temps|tempo)", re.I)
_OTHER_NAME = re.compile(r"(?<![a-z])(?:vel|dis[pl]|dis\b|period|freq)", re.I)
_OTHER_UNIT = re.compile(r"(?:[cm]?m|in|ft)(?:/s|/sec)?|hz", re.I)


@dataclass(frozen=True)
class Label:
    """A column's name, and its unit as spelled."""

    name: str
    unit: str | None

    @property
    def is_time(self) -> bool:
        """Whether the column is time."""
        timed = (self.unit or "").lower() in TIME_UNITS and not _OTHER_NAME.search(self.name)
        return timed or (bool(_TIME.match(self.name)) and not unit_size(self.unit or ""))

    @property
    def is_other_quantity(self) -> bool:
        """Whether the column is velocity, displacement, or the axis of a spectrum."""
        if unit_size(self.unit or ""):
            return False
        return bool(
            _OTHER_NAME.search(self.name) or _OTHER_UNIT.fullmatch((self.unit or "").replace(" ", ""))
        )


def read_labels(grid: Grid, width: int) -> list[Label] | None:
    """Return the columns' labels, if the header ends in a row of titles, or of titles and then units."""
    rows = [
        _titles(grid, line, width) for line in grid.header if re.search(r"\w", line) and not states_peak(line)
    ]
    if not rows or rows[-1] is None:
        return None
    units = [cell.strip("()[] ") for cell in rows[-1]]
    if all(_is_unit(unit) or unit in ("", "-") for unit in units):
        names = rows[-2] if len(rows) > 1 and rows[-2] else [""] * width
        titles = [_label(name) for name in names]
        return [Label(t.name, unit) if _is_unit(unit) else t for t, unit in zip(titles, units, strict=True)]
    return [_label(cell) for cell in rows[-1]]


def _titles(grid: Grid, line: str, width: int) -> list[str] | None:
    line = line.lstrip("#%!/ ")
    splits = [grid.dialect.cells(line), re.split(r"\t|\s{2,}", line.strip()), _WORD_WITH_UNIT.findall(line)]
    if grid.dialect.separator is None:
        splits = [*splits[1:], line.split(",")]
    elif grid.dialect.separator != "\t":
        splits = splits[:1]
    return next(([cell.strip(' "') for cell in cells] for cells in splits if len(cells) == width), None)


def _label(title: str) -> Label:
    """Split `Acceleration (m/s²)`, `accel_g`, `a in gal` or `t / s`."""
    for match in _BRACKETED.finditer(title):
        if _is_unit(match[1].strip()) or "/" in match[1]:
            return Label((title[: match.start()] + title[match.end() :]).strip(" _"), match[1].strip())
    for match in re.finditer(r"(?: in |[ _,/:]+)", title):
        unit = title[match.end() :]
        # A lone "s" after a name is more often south than seconds.
        if unit_size(unit) or (_is_unit(unit) and _TIME.match(title[: match.start()])):
            return Label(title[: match.start()], unit)
    return Label(title, None)


def _is_unit(spelled: str) -> bool:
    return bool(unit_size(spelled) or spelled.lower() in TIME_UNITS or _OTHER_UNIT.fullmatch(spelled))
