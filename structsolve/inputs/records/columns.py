"""Records in text or CSV: columns with or without time, or values wrapped along the lines."""

import re

import numpy as np
from numpy.typing import NDArray

from structsolve.inputs.records.channel import STEPS, Channel, file_names_vertical, names_vertical
from structsolve.inputs.records.grid import Grid, read_grid
from structsolve.inputs.records.header import TIME_UNITS, stated_count, stated_step, stated_unit
from structsolve.inputs.records.labels import Label, read_labels
from structsolve.inputs.records.options import RecordOptions
from structsolve.inputs.records.text import RecordText

MOST_COLUMNS = 200

_JITTER = 0.26  # of a step: times rounded for print stay within it, a lost row does not
_DIRECTION = re.compile(
    r"\b(?:component|direction|orientation|channel)\s*[:=]\s*([^\s,;]+)|\b(vertical)\b", re.I
)

_Array = NDArray[np.float64]


def parse(text: RecordText, options: RecordOptions) -> list[Channel]:
    """Return the file's columns of acceleration, in order."""
    grid = read_grid(text)
    width = int(np.bincount(grid.widths).argmax())
    labels = read_labels(grid, width)
    whole_rows = grid.values[np.repeat(grid.widths == width, grid.widths)].reshape(-1, width)
    timed = width > 1 and (_rises(whole_rows[:, 0]) or any(label.is_time for label in labels or ()))
    if timed and options.layout == "wrapped":
        raise text.error(
            grid.indices[0], "the file has a time column, so it is not wrapped", "Leave out --layout."
        )
    if options.layout == "wrapped" or (
        options.layout is None and stated_count(grid.header) == grid.values.size
    ):
        labels, whole_rows, width = read_labels(grid, 1), grid.values[:, None], 1
        _require_width(text, grid, max(grid.widths), grid.widths[:-1])
    elif width > 1 and not timed and options.layout is None and not _name_channels(labels):
        problem = f"{width} values a line, with no titles and no time column, may be one channel or {width}"
        remedy = "Pass --layout wrapped if the values run along the lines, or --layout columns."
        raise text.error(grid.indices[0], problem, remedy)
    else:
        _require_width(text, grid, width, grid.widths)
    if width > MOST_COLUMNS:
        raise text.error(
            grid.indices[0], f"there are over {MOST_COLUMNS} columns", "Put each channel in a column."
        )
    if (count := stated_count(grid.header)) not in (None, len(whole_rows)):
        problem = f"the header announces {count} values but {len(whole_rows)} follow"
        raise text.error(grid.indices[0], problem, "The file is cut or edited: correct the count.")
    return _channels(text, grid, whole_rows, labels, options)


def _name_channels(labels: list[Label] | None) -> bool:
    """Return whether the labels are column titles, and not a sentence with as many words."""
    return labels is not None and all(
        label.unit
        or names_vertical(label.name) is not None
        or re.match(r"acc|ch|col|comp|a\d", label.name, re.I)
        for label in labels
    )


def _require_width(text: RecordText, grid: Grid, width: int, widths: NDArray[np.intp]) -> None:
    if (odd := np.flatnonzero(widths != width)).size:
        problem = f"this line has {widths[odd[0]]} values where the others have {width}"
        remedy = (
            "Correct the line, or start it with # if it is a remark; gaps in a record are never filled in."
        )
        raise text.error(grid.indices[odd[0]], problem, remedy)


def _channels(
    text: RecordText, grid: Grid, table: _Array, titles: list[Label] | None, options: RecordOptions
) -> list[Channel]:
    labels = titles or [Label("", None)] * table.shape[1]
    rising = [place for place in range(table.shape[1]) if _rises(table[:, place]) or labels[place].is_time]
    if others := [label for label in labels if label.is_other_quantity]:
        places = [p for p, label in enumerate(labels) if not label.is_other_quantity and p not in rising]
        if not places or any(labels[place].is_other_quantity for place in rising[:1]):
            raise text.not_acceleration(grid.indices[0], repr(others[0].name))
    else:
        places = [place for place in range(table.shape[1]) if place not in rising]
    if not places:
        raise text.error(
            grid.indices[0], "every column rises steadily, as time does", "Add the accelerations."
        )

    dt = _time_step(text, grid, table, labels, rising, options)
    common_unit = stated_unit(grid.header[:-1] if titles and len(places) > 1 else grid.header)
    channels = []
    for number, place in enumerate(places, start=1):
        name = labels[place].name
        vertical = names_vertical(name) if len(name.split()) <= 3 else None
        if vertical is None and len(places) == 1:
            vertical = _is_vertical_file(text, grid)
        channels.append(
            Channel(
                name[:40] or str(number), table[:, place], labels[place].unit or common_unit, dt, vertical
            )
        )
    return channels


def _is_vertical_file(text: RecordText, grid: Grid) -> bool:
    for line in grid.header:
        if (match := _DIRECTION.search(line)) and (
            vertical := names_vertical(match[1] or match[2])
        ) is not None:
            return vertical
    return file_names_vertical(text.path.name)


def _rises(column: _Array) -> bool:
    """Return whether a column climbs as time or a row number does, slips apart; no accelerogram does."""
    steps = np.diff(column)
    if steps.size < 2 or not 0 < (usual := np.median(steps)) < 2 * steps.mean():
        return False
    return bool(
        np.mean(np.abs(steps - usual) <= 0.01 * usual) > 0.6
        or (steps.size > 10 and np.mean(steps > 0) > 0.95)
    )


def _time_step(
    text: RecordText,
    grid: Grid,
    table: _Array,
    labels: list[Label],
    rising: list[int],
    options: RecordOptions,
) -> float | None:
    """Return the step from the time column or the header; a column that only counts rows gives none."""
    stated = stated_step(grid.header)
    steps = []
    for place in rising:
        step, unit = _even_step(text, grid, table[:, place]), (labels[place].unit or "").lower()
        if unit and unit not in TIME_UNITS:
            raise text.error(grid.indices[0], f"the rising column is in {unit!r}", "Give time in s or ms.")
        if unit or step <= STEPS[1]:
            steps.append(step * TIME_UNITS.get(unit, 1.0))
        elif len(rising) == 1 and stated is None and options.dt is None:
            problem = f"the first column rises by {step:g} a row, which cannot be seconds"
            raise text.error(grid.indices[0], problem, "Pass --dt SECONDS, or title the column 'time [ms]'.")
    if len(steps) > 1 and not all(
        np.allclose(table[:, place], table[:, rising[-1]]) for place in rising[-len(steps) :]
    ):
        raise text.error(
            grid.indices[0], "several columns hold different times", "Put one sample on each line."
        )
    if steps and stated is not None and not np.isclose(steps[0], stated, rtol=0.02):
        problem = f"the header's time step is {stated:g} s, but the time column's is {steps[0]:g} s"
        raise text.error(grid.indices[0], problem, "Correct the one that is wrong.")
    return steps[0] if steps else stated


def _even_step(text: RecordText, grid: Grid, time: _Array) -> float:
    step = (time[-1] - time[0]) / max(time.size - 1, 1)
    if not step > 0 or np.abs(time - time[0] - step * np.arange(time.size)).max() > _JITTER * step:
        steps = np.diff(time, prepend=time[0] - step)
        row = int(np.abs(steps - np.median(steps)).argmax())
        problem = f"time steps by {steps[row]:g} here but by {np.median(steps):g} elsewhere"
        remedy = (
            "A row is missing or repeated, or the times are rounded too far: give equally spaced samples."
        )
        raise text.error(grid.indices[row], problem, remedy)
    return float(f"{step:.7g}")
