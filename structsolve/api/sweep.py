"""Parameter studies: one frame file solved over a grid of values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from structsolve.batch.pool import Pool
from structsolve.frame.variants import read_responses, solve_variants
from structsolve.inputs.document import MAX_MEGABYTES, parse_document
from structsolve.inputs.files import read_bytes
from structsolve.inputs.frame_file import read_frame
from structsolve.inputs.item import Item
from structsolve.inputs.overrides import with_settings, with_value
from structsolve.inputs.sweep import MAX_POINTS, read_axis, read_watches
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.model.frame_digest import ENVELOPED
from structsolve.model.frame_result import FrameResult
from structsolve.model.report import Progress, Report
from structsolve.model.studies import DIMENSIONS, Response
from structsolve.model.sweep import Axis, SweepRow
from structsolve.report.csv_table import heading
from structsolve.report.frame_tables import unit_of
from structsolve.report.sweep import sweep_report

_MEMBERS_AT_ONCE = 5000
_SLOW_POINTS_AT_ONCE = 8  # for analyses that cannot be merged


@dataclass(frozen=True)
class SweepOptions:
    """The texts of `--vary`, `--watch` and `--set`, and the other options of `structsolve sweep`."""

    vary: tuple[str, ...]
    watch: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    solver: str = "pinn"
    plots: bool = True


def sweep(
    path: Path, options: SweepOptions, pool: Pool | None = None, progress: Progress | None = None
) -> Report:
    """Solve every combination of the varied values.

    Raises:
        NoAnswerError: Some point has no answer. The error's report holds the table, with that point blank.
    """
    text = read_bytes(path, MAX_MEGABYTES)
    root = with_settings(parse_document(text, str(path)), options.settings)
    axes = [read_axis(root, option) for option in options.vary]
    count = math.prod(len(axis.values) for axis in axes)
    if not 0 < count <= MAX_POINTS or len({axis.path for axis in axes}) < len(axes):
        raise InputError(f"A sweep varies each path once, over 1 to {MAX_POINTS:,} points in all.")
    first = read_frame(_at_point(root, axes, 0))
    analysis = first.analysis
    if analysis.trains or analysis.patterns:
        raise InputError(
            "A sweep does not run moving or patterned loads. Add --set moving={} --set patterns=[]."
        )
    slow = analysis.order == 2 or analysis.buckling or analysis.modes
    step = _SLOW_POINTS_AT_ONCE if slow else max(1, _MEMBERS_AT_ONCE // len(first.lengths))
    batches = [range(start, min(start + step, count)) for start in range(0, count, step)]
    rows: list[SweepRow] = []
    done = 0
    for index, found in (pool or Pool()).map(
        partial(_solve_points, root, axes, options), batches, slow=False
    ):
        rows += found
        done += len(batches[index])
        if progress:
            progress(done, count)
    rows.sort(key=lambda row: row.point)
    report = sweep_report(axes, rows, options.solver, plots=options.plots)
    if failures := [row.failure for row in rows if row.failure]:
        problem = f"{len(failures)} of {count} points have no answer, and are blank in sweep.csv. The first:"
        raise NoAnswerError(f"{problem} {failures[0]}", report=report)
    return report


def _at_point(root: Item, axes: Sequence[Axis], point: int) -> Item:
    for axis in reversed(axes):
        point, index = divmod(point, len(axis.values))
        root = with_value(root, axis.path, axis.values[index])
    return root


def _solve_points(root: Item, axes: Sequence[Axis], options: SweepOptions, points: range) -> list[SweepRow]:
    variants = [read_frame(_at_point(root, axes, point)) for point in points]
    watches = [read_watches(root, variant, options.watch) for variant in variants]
    rows = []
    for positions, result in solve_variants(variants, options.solver):
        if isinstance(result, NoAnswerError):
            rows.append(SweepRow(points[positions[0]], "", {}, result.problem))
            continue
        for name in result.cases or ("",):
            columns = _headlines(result, name, [watches[position] for position in positions])
            rows += [
                SweepRow(points[position], name, dict(zip(columns, values, strict=True)))
                for position, values in zip(
                    positions, np.array(list(columns.values())).T.tolist(), strict=True
                )
            ]
    return rows


def _headlines(result: FrameResult, name: str, watches: list[list[Response]]) -> dict[str, np.ndarray]:
    """Return a column for each headline of a case, with a value for each merged part."""
    structure, units, parts = result.structure, result.structure.units, len(watches)
    columns = {}
    if name in result.cases:
        case = result.cases[name]
        curves = case.curves()
        for response, values in zip(
            watches[0], read_responses(structure, case, curves, watches).T, strict=True
        ):
            columns[heading(response.name, unit_of(response.quantity, units))] = values / units.size(
                DIMENSIONS[response.quantity]
            )
        moves = np.hypot(*case.displacements[:, :2].T).reshape(parts, -1)
        columns[heading("max node movement", units.length)] = moves.max(axis=1) / units.metres
        for quantity in ENVELOPED:
            largest = np.abs(curves.only(quantity).extremes()[..., ::2]).reshape(parts, -1).max(axis=1)
            columns[heading(f"max |{quantity}|", unit_of(quantity, units))] = largest / units.size(
                DIMENSIONS[quantity]
            )
    for number, shape in enumerate(result.buckling.get(name, ()), 1):
        columns[f"buckling factor {number}"] = np.array([shape.value])
    for number, shape in enumerate(result.modes, 1):
        columns[f"frequency {number} [Hz]"] = np.array([shape.value])
    if not columns:
        raise InputError("There is nothing to tabulate. Add `loads`, or `analysis: {modes: 3}`.")
    return columns
