"""Tables and summaries of analysed ground motions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from structsolve.model.motion import MotionAnalysis
from structsolve.model.report import TextTable
from structsolve.model.units import GRAVITY
from structsolve.report.csv_table import csv_bytes, heading

# Each measure's name, its unit, that unit's size in SI, and its key in the summary.
_MEASURES = (
    ("pga", "g", GRAVITY, "pga_g"),
    ("pgv", "m/s", 1.0, "pgv_m_per_s"),
    ("pgd", "m", 1.0, "pgd_m"),
    ("arias", "m/s", 1.0, "arias_m_per_s"),
    ("cav", "m/s", 1.0, "cav_m_per_s"),
    ("d5_75", "s", 1.0, "d5_75_s"),
    ("d5_95", "s", 1.0, "d5_95_s"),
    ("mean_period", "s", 1.0, "mean_period_s"),
    ("housner", "m", 1.0, "housner_m"),
)


def channel_summary(analysis: MotionAnalysis) -> dict[str, Any]:
    """Return one channel's entry in `summary.json`."""
    motion = analysis.motion
    facts = {"name": motion.channel, "npts": motion.npts, "dt": motion.dt, "vertical": motion.vertical}
    return facts | {key: getattr(analysis.measures, name) / size for name, _, size, key in _MEASURES}


def measure_columns(analyses: Sequence[MotionAnalysis]) -> dict[str, list[float]]:
    """Return the intensity measures as columns, with a row for each motion."""
    return {
        heading(name, unit): [getattr(analysis.measures, name) / size for analysis in analyses]
        for name, unit, size, _ in _MEASURES
    }


def measures_display(analyses: Sequence[MotionAnalysis], names: Sequence[str]) -> TextTable:
    """Return the main measures for the terminal."""
    columns = measure_columns(analyses)
    shown = ("pga [g]", "pgv [m/s]", "arias [m/s]", "d5_95 [s]")
    rows = [
        (
            name,
            str(analysis.motion.npts),
            f"{analysis.motion.dt:g}",
            *(f"{columns[key][row]:.4g}" for key in shown),
        )
        for row, (name, analysis) in enumerate(zip(names, analyses, strict=True))
    ]
    return TextTable("", ("channel", "npts", "dt [s]", *shown), rows)


def record_tables(analyses: Sequence[MotionAnalysis], names: Sequence[str]) -> dict[str, bytes]:
    """Return `measures.csv` and `spectrum.csv`, whose rows carry each channel's name from `names`."""
    spectra = [analysis.spectrum for analysis in analyses]
    spectrum = {
        "channel": np.repeat(np.array(names, dtype=object), [s.periods.size for s in spectra]),
        "period [s]": np.concatenate([s.periods for s in spectra]),
        "sa [g]": np.concatenate([s.acceleration for s in spectra]) / GRAVITY,
        "sv [m/s]": np.concatenate([s.velocity for s in spectra]),
        "sd [m]": np.concatenate([s.displacement for s in spectra]),
    }
    return {
        "measures.csv": csv_bytes({"channel": names, **measure_columns(analyses)}),
        "spectrum.csv": csv_bytes(spectrum),
    }


def history_table(analysis: MotionAnalysis) -> bytes:
    """Return one channel's history as a table that reads back as the same record."""
    motion = analysis.motion
    return csv_bytes(
        {
            "time [s]": motion.time,
            f"{'vertical ' * motion.vertical}acceleration [g]": motion.acceleration / GRAVITY,
            "velocity [m/s]": analysis.velocity,
            "displacement [m]": analysis.displacement,
        }
    )
