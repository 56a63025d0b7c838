"""The results of `identify`: estimates with intervals, and how well they fit each reading."""

from __future__ import annotations

import numpy as np

from structsolve.model.identification import Identification
from structsolve.model.report import Report, TextTable
from structsolve.model.studies import DIMENSIONS
from structsolve.report.csv_table import csv_bytes, heading
from structsolve.report.frame_tables import unit_of
from structsolve.report.loss import loss_files

_MOST_NAMED = 30


def identification_report(found: Identification, method: str, *, plots: bool) -> Report:
    readings, paths = found.measurements, [unknown.path for unknown in found.unknowns]
    size = np.array([readings.units.size(DIMENSIONS[response.quantity]) for response in readings.responses])
    misfit = np.divide(
        readings.values - found.fitted, found.sigmas, out=np.zeros(len(size)), where=found.sigmas > 0
    )
    estimates = {
        "unknown": paths,
        "unit": [unknown.unit for unknown in found.unknowns],
        "first_guess": [unknown.start for unknown in found.unknowns],
        "estimate": found.estimates.tolist(),
        "low": found.low.tolist(),
        "high": found.high.tolist(),
    }
    fit = {
        "case": readings.cases,
        "reading": [response.name for response in readings.responses],
        "unit": [unit_of(response.quantity, readings.units) for response in readings.responses],
        "measured": readings.values / size,
        "fitted": found.fitted / size,
        "sigma": found.sigmas / size,
        "misfit [sigma]": misfit,
    }
    files = {
        "identified.csv": csv_bytes(estimates),
        "fit.csv": csv_bytes(fit),
        "correlation.csv": csv_bytes({"unknown": paths, **dict(zip(paths, found.correlation, strict=True))}),
        **loss_files(found.history, plots=plots),
    }
    if plots:
        files["identified.png"] = _plot(found, misfit)
    rows = list(zip(*estimates.values(), strict=True))
    summary = {
        "method": method,
        "unknowns": {row[0]: dict(zip(list(estimates)[1:], row[1:], strict=True)) for row in rows},
        "readings": len(size),
        "estimated_noise": found.noise,
        "worst_misfit_sigma": np.abs(misfit).max(),
    }
    cells = [(heading(path, unit), *(f"{value:.5g}" for value in values)) for path, unit, *values in rows]
    noise = "as stated" if found.noise is None else f"estimated at {found.noise:.2%} of each reading"
    display = (
        TextTable(
            "Estimates with 90% intervals", ("unknown", "first guess", "estimate", "low", "high"), cells
        ),
        f"{len(size)} readings, with noise {noise}. The worst misses by {np.abs(misfit).max():.1f} sigma.",
    )
    return Report(summary, files, display)


def _plot(found: Identification, misfit: np.ndarray) -> bytes:
    from structsolve.report.colours import BLUE, GREY
    from structsolve.report.figure import new_figure, png_bytes

    count, names = len(found.unknowns), [response.name for response in found.measurements.responses]
    figure = new_figure(11, 1.6 + 0.25 * max(count, min(len(names), _MOST_NAMED), 6))
    left, right = figure.subplots(1, 2)
    # A loss is a share already; the others are shown beside their first guess.
    starts = np.array([u.whole if u.kind == "loss" else u.start for u in found.unknowns])
    starts = np.where(starts == 0, np.maximum(abs(found.low), abs(found.high)), starts)
    left.hlines(range(count), found.low / starts, found.high / starts, color=BLUE, lw=2)
    left.plot(found.estimates / starts, range(count), "o", color=BLUE)
    left.plot([u.start for u in found.unknowns] / starts, range(count), "x", color=GREY, label="first guess")
    labels = [
        f"{u.path} = {value:.4g} {u.unit}" for u, value in zip(found.unknowns, found.estimates, strict=True)
    ]
    left.set_yticks(range(count), labels)
    left.set(
        title="Estimates with 90% intervals",
        xlabel="over the first guess, or share of EI lost",
        ylim=(count - 0.5, -0.5),
    )
    left.legend()
    right.axvspan(-2, 2, color=GREY, alpha=0.15, lw=0)
    right.plot(misfit, np.arange(1, len(misfit) + 1), "o", ms=4, color=BLUE)
    if len(names) <= _MOST_NAMED:
        right.set_yticks(
            range(1, len(names) + 1),
            [f"{c}: {n}" for c, n in zip(found.measurements.cases, names, strict=True)],
        )
    right.set(title="Measured less fitted", xlabel="sigma", ylim=(len(names) + 0.5, 0.5))
    for panel in (left, right):
        panel.grid()
    return png_bytes(figure)
