"""Tables of an incremental dynamic analysis, with demands in pelicun's layout."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from structsolve.model.ida import IdaCurve, IdaRun, IdaStudy
from structsolve.model.report import TextTable
from structsolve.model.units import GRAVITY
from structsolve.report.csv_table import csv_bytes

_Row = tuple[int, IdaCurve, IdaRun]


def ida_tables(study: IdaStudy) -> dict[str, bytes]:
    """Return every table by its file name."""
    rows = _numbered(study.curves)
    files = {
        "runs.csv": _runs(rows),
        "stripes.csv": _stripes(study),
        "fragility.csv": _fragilities(study),
        "capacities.csv": _capacities(study),
        "demands.csv": _demands(study, rows),
    }
    for stripe in study.stripes:
        here = [row for row in rows if row[2].intensity == stripe.intensity]
        # A table that lacked the records stopped at lower intensities would understate the demand.
        if stripe.finished and len(here) + sum(c.collapse < stripe.intensity for c in study.curves) == len(
            study.curves
        ):
            files[f"demands/{stripe.intensity:.10g}g.csv"] = _demands(study, here)
    return files


def _runs(rows: Sequence[_Row]) -> bytes:
    """Return a row for each run. One that did not finish has no demands."""
    runs = [run for _, _, run in rows]

    def finished(values: Sequence[float]) -> list[float | None]:
        return [value if run.status == "finished" else None for run, value in zip(runs, values, strict=True)]

    return csv_bytes(
        {
            "run": [number for number, _, _ in rows],
            "record": [curve.record for _, curve, _ in rows],
            "intensity [g]": [run.intensity for run in runs],
            "scale": [run.scale for run in runs],
            "pga [g]": [run.accelerations[0].max() / GRAVITY for run in runs],
            "method": [run.method for run in runs],
            "status": [run.status for run in runs],
            "drift": finished([run.drift for run in runs]),
            "storey": finished([int(run.drifts.max(axis=1).argmax()) + 1 for run in runs]),
            "residual": finished([run.residuals.max() for run in runs]),
            "acceleration [g]": finished([run.accelerations[1:].max() / GRAVITY for run in runs]),
            "reason": [run.reason for run in runs],
        }
    )


def fragility_summary(study: IdaStudy) -> list[dict[str, Any]]:
    """Return the fits for `summary.json`."""
    return [
        {
            "limit": fit.name,
            "drift": fit.drift,
            "median_g": fit.median,
            "dispersion": fit.dispersion,
            "median_interval_g": fit.interval,
            "reached": fit.reached,
            "problem": fit.problem or None,
        }
        for fit in study.fragilities
    ]


def study_display(study: IdaStudy) -> list[str | TextTable]:
    """Return a tally of the runs and the fits for the terminal, and a line for each limit that has none."""
    runs = [run for curve in study.curves for run in curve.runs]
    answered, endings = sum(run.method == "surrogate" for run in runs), Counter(run.status for run in runs)
    tally = [
        f"{len(runs)} runs of {len(study.curves)} records: {answered} by the network, "
        f"{len(runs) - answered} by finite elements; {endings['collapsed']} collapsed."
    ]
    if not answered:
        tally.append(runs[0].reason)
    if unknown := endings["not converged"]:
        tally.append(f"{unknown} did not converge, and count neither as collapse nor as survival.")
    rows = [
        (
            fit.name,
            f"{fit.median:.3g}",
            "{:.3g} to {:.3g}".format(*fit.interval),
            f"{fit.dispersion:.2f}",
            f"{fit.reached} of {len(fit.bounds)}",
        )
        for fit in study.fragilities
        if not fit.problem
    ]
    header = ("limit", "median [g]", "90% interval [g]", "dispersion", "reached by")
    tables = [TextTable(f"Fragility in {study.plan.measure}", header, rows)] if rows else []
    return [
        *tally,
        *tables,
        *(f"No fit for {fit.name}: {fit.problem}." for fit in study.fragilities if fit.problem),
    ]


def _numbered(curves: Sequence[IdaCurve]) -> list[_Row]:
    pairs = [(curve, run) for curve in curves for run in curve.runs]
    return [(number, curve, run) for number, (curve, run) in enumerate(pairs, start=1)]


def _stripes(study: IdaStudy) -> bytes:
    stripes = study.stripes
    columns: dict[str, list[Any]] = {
        "intensity [g]": [stripe.intensity for stripe in stripes],
        "finished": [stripe.finished for stripe in stripes],
        "collapsed": [stripe.collapsed for stripe in stripes],
        "unknown": [stripe.unknown for stripe in stripes],
    }
    for place, percent in enumerate((16, 50, 84)):
        columns[f"drift_{percent}"] = [stripe.percentiles[place] for stripe in stripes]
    return csv_bytes(columns)


def _fragilities(study: IdaStudy) -> bytes:
    fits = study.fragilities
    return csv_bytes(
        {
            "limit": [fit.name for fit in fits],
            "drift": [fit.drift for fit in fits],
            "measure": [study.plan.measure] * len(fits),
            "median [g]": [fit.median for fit in fits],
            "dispersion": [fit.dispersion for fit in fits],
            "median_low [g]": [fit.interval[0] for fit in fits],
            "median_high [g]": [fit.interval[1] for fit in fits],
            "records": [len(fit.bounds) for fit in fits],
            "reached": [fit.reached for fit in fits],
            "problem": [fit.problem for fit in fits],
        }
    )


def _capacities(study: IdaStudy) -> bytes:
    bounds = np.concatenate([fit.bounds for fit in study.fragilities])
    return csv_bytes(
        {
            "limit": [fit.name for fit in study.fragilities for _ in study.curves],
            "record": [curve.record for curve in study.curves] * len(study.fragilities),
            "lower [g]": bounds[:, 0],
            "upper [g]": bounds[:, 1],
        }
    )


def _demands(study: IdaStudy, rows: Sequence[_Row]) -> bytes:
    """Return pelicun's table: columns `event-type-location-direction`, a row of units, then a row a run.

    pelicun drops the rows whose ERROR is 1, and fails on a column of text, so a row's label names its method.
    """
    runs = [run for _, _, run in rows]
    columns: dict[str, list[Any]] = {"": ["Units", *(f"{number}_{run.method}" for number, _, run in rows)]}
    axes = [axis for axis in range(2) if any("xy"[axis] in curve.direction for curve in study.curves)]
    kinds = (
        ("PFA", "g", 0, [run.accelerations / GRAVITY for run in runs]),
        ("PID", "rad", 1, [run.drifts for run in runs]),
        ("RID", "rad", 1, [run.residuals for run in runs]),
    )
    for kind, unit, first, tables in kinds:
        for place in range(len(tables[0]) if tables else 0):
            for axis in axes:
                values = [
                    t[place, axis] if run.status == "finished" else None
                    for run, t in zip(runs, tables, strict=True)
                ]
                columns[f"1-{kind}-{first + place}-{axis + 1}"] = [unit, *values]
    measure = "PGA" if study.plan.period is None else f"SA_{study.plan.period:.2f}"
    columns[f"1-{measure}-0-1"] = ["g", *(run.intensity for run in runs)]
    columns["1-ERROR-0-1"] = ["", *(int(run.status != "finished") for run in runs)]
    return csv_bytes(columns)
