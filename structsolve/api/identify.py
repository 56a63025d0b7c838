"""Finding a frame's unknown stiffnesses, springs and loads from measurements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from structsolve.frame.identify import identify_values
from structsolve.inputs.document import load_document
from structsolve.inputs.frame_file import read_frame
from structsolve.inputs.measurements import read_measurements, read_unknowns
from structsolve.inputs.overrides import number_text, with_settings, with_value
from structsolve.model.identification import Identification
from structsolve.model.report import Progress, Report
from structsolve.model.structure import Structure
from structsolve.report.identification import identification_report


def identify(
    frame: str | PathLike[str],
    measurements: str | PathLike[str],
    *,
    solver: str = "pinn",
    settings: Sequence[str] = (),
    progress: Progress | None = None,
) -> Identification:
    """Find the values that a frame file lists under `identify`, from a CSV table of readings.

    Raises:
        NoAnswerError: The readings cannot determine some unknown, or the frame cannot explain them.
    """
    root = with_settings(load_document(Path(frame)), settings)
    readings = read_measurements(Path(measurements), read_frame(root))
    unknowns = read_unknowns(root)

    def build(values: Sequence[float]) -> Structure:
        changed = root
        for unknown, value in zip(unknowns, values, strict=True):
            changed = with_value(changed, unknown.path, number_text(value, unknown.typed_unit))
        structure = read_frame(changed)
        return replace(
            structure, analysis=replace(structure.analysis, buckling=0, modes=0)
        )  # no reading needs them

    return identify_values(build, unknowns, readings, solver, progress)


def identify_report(
    frame: Path,
    measurements: Path,
    *,
    solver: str,
    settings: Sequence[str],
    plots: bool,
    progress: Progress | None = None,
) -> Report:
    """Return everything that `structsolve identify` writes."""
    found = identify(frame, measurements, solver=solver, settings=settings, progress=progress)
    return identification_report(found, solver, plots=plots)
