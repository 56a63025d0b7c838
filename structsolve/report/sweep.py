"""A parameter study as one table and one plot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from structsolve.model.report import Report, TextTable
from structsolve.model.sweep import Axis, SweepRow
from structsolve.report.csv_table import csv_bytes, heading

_MOST_PANELS, _MOST_LINES, _MOST_TICKS = 9, 10, 20


def sweep_report(axes: Sequence[Axis], rows: Sequence[SweepRow], method: str, *, plots: bool) -> Report:
    """Return the report for rows in the order of the grid, whose last axis changes fastest."""
    sizes = [len(axis.values) for axis in axes]
    indices = np.unravel_index([row.point for row in rows], sizes)
    headings = dict.fromkeys(name for row in rows for name in row.values)
    results = {name: np.array([row.values.get(name, np.nan) for row in rows]) for name in headings}
    varied = {
        heading(axis.path, axis.unit): axis.labels[index] for axis, index in zip(axes, indices, strict=True)
    }
    table: dict[str, Any] = {
        **varied,
        "case": [row.case for row in rows],
        **results,
        "failure": [row.failure for row in rows],
    }
    files = {"sweep.csv": csv_bytes(table)}
    if plots and results:
        files["sweep.png"] = _plot(axes, indices, rows, results)
    ranges = {name: [np.nanmin(values), np.nanmax(values)] for name, values in results.items()}
    summary = {
        "method": method,
        "varied": [axis.path for axis in axes],
        "points": int(np.prod(sizes)),
        "failed_points": sum(bool(row.failure) for row in rows),
        "ranges": ranges,
    }
    shown = [(name, f"{low:.5g}", f"{high:.5g}") for name, (low, high) in ranges.items()]
    return Report(
        summary, files, [TextTable(f"{summary['points']:,} points", ("result", "least", "greatest"), shown)]
    )


def _plot(
    axes: Sequence[Axis],
    indices: Sequence[np.ndarray],
    rows: Sequence[SweepRow],
    results: dict[str, np.ndarray],
) -> bytes:
    """Plot each result against the first axis, with a line for each case and value of the other axes."""
    from structsolve.report.figure import new_figure, png_bytes

    def label(axis: Axis, index: int) -> str:
        return (
            str(axis.labels[index]) if axis.labels.dtype == object else f"{axis.labels[index]:g} {axis.unit}"
        )

    lines: dict[str, list[int]] = {}
    for number, row in enumerate(rows):
        if not row.failure:
            others = [f"{a.path} = {label(a, i[number])}" for a, i in zip(axes[1:], indices[1:], strict=True)]
            lines.setdefault(", ".join(filter(None, [row.case, *others])), []).append(number)
    drawn = [
        list(lines)[i] for i in np.unique(np.linspace(0, len(lines) - 1, _MOST_LINES).round().astype(int))
    ]
    names, first = list(results)[:_MOST_PANELS], axes[0]
    across = min(3, len(names))
    down = -(-len(names) // across)
    figure = new_figure(max(3.8 * across, 6), 2.9 * down + 0.8)
    named = first.labels.dtype == object
    x = np.arange(len(first.labels)) if named else first.labels
    order = np.argsort(x)
    for number, name in enumerate(names, 1):
        panel = figure.add_subplot(down, across, number)
        for line in drawn:
            values = np.full(len(x), np.nan)  # a point with no answer leaves a gap
            values[indices[0][lines[line]]] = results[name][lines[line]]
            panel.plot(x[order], values[order], marker="o" if len(x) <= 30 else "", ms=3, label=line)
        if named:
            every = slice(None, None, -(-len(x) // _MOST_TICKS))
            panel.set_xticks(x[every], first.labels[every], rotation=45, ha="right")
        panel.set(xlabel=heading(first.path, first.unit), title=name)
        panel.grid()
    if len(lines) > 1:
        title = f"{len(drawn)} of {len(lines)} lines; sweep.csv has all" if len(drawn) < len(lines) else None
        figure.legend(panel.lines, drawn, loc="outside lower center", ncols=across, title=title)
    return png_bytes(figure)
