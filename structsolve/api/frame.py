"""Plane frames: load, solve, and report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from structsolve.frame.adam import refuse_out_of_scope, train_frame
from structsolve.frame.comparison import differences
from structsolve.frame.digest import digest_result
from structsolve.frame.slips import likely_slips
from structsolve.frame.solve import solve_structure
from structsolve.inputs.document import MAX_MEGABYTES, load_document, parse_document
from structsolve.inputs.files import read_bytes
from structsolve.inputs.frame_file import read_frame
from structsolve.inputs.overrides import with_settings
from structsolve.model.errors import InputError, NoAnswerError, quoted, suggestion
from structsolve.model.frame_result import FrameResult
from structsolve.model.report import Progress, Report
from structsolve.model.structure import Structure
from structsolve.report.csv_table import csv_bytes
from structsolve.report.frame_html import frame_html
from structsolve.report.frame_summary import frame_display, frame_summary
from structsolve.report.frame_tables import frame_tables
from structsolve.report.loss import loss_files

AGREEMENT = {"gauss-newton": 1e-6, "adam": 1e-3}
"""How closely the networks must match the reference solver when compared, by optimizer."""


@dataclass(frozen=True)
class FrameOptions:
    """The options of `structsolve frame`. `settings` are its `--set PATH=VALUE` texts."""

    solver: str = "pinn"
    optimizer: str = "gauss-newton"
    check: bool = False
    stations: int = 11
    seed: int = 0
    settings: tuple[str, ...] = ()
    plots: bool = True


def load_frame(path: str | PathLike[str], settings: Sequence[str] = ()) -> Structure:
    """Read a frame file, with any `path=value` settings applied.

    Raises:
        InputError: The file is wrong; the error has its line, item and a remedy.
    """
    return read_frame(with_settings(load_document(Path(path)), settings))


def solve_frame(
    frame: Structure | str | PathLike[str],
    *,
    solver: str = "pinn",
    optimizer: str = "gauss-newton",
    check: bool = False,
    seed: int = 0,
) -> FrameResult:
    """Solve a frame, or a frame file. Results are in SI units.

    Args:
        solver: "pinn", or "fem" for the stiffness method.
        optimizer: "gauss-newton", or "adam" to train every layer. Adam's result is always checked.
        check: Also run the other solver, and refuse a result that differs from it.

    Raises:
        NoAnswerError: A mechanism, a load above buckling, or no convergence.
    """
    structure = frame if isinstance(frame, Structure) else load_frame(frame)
    return _solve(structure, FrameOptions(solver, optimizer, check, seed=seed, plots=False))[0]


def _solve(
    structure: Structure, options: FrameOptions, progress: Progress | None = None
) -> tuple[FrameResult, FrameResult | None, dict[str, float]]:
    if options.optimizer not in AGREEMENT:
        advice = suggestion(options.optimizer, AGREEMENT)
        raise InputError(f"There is no optimizer {quoted(options.optimizer)}. {advice}")
    adam = options.optimizer == "adam"
    if adam and options.solver != "pinn":
        raise InputError("Adam trains the networks, and --solver fem has none. Drop one of the two options.")
    if adam:
        refuse_out_of_scope(structure)
    reference = None
    if adam or options.check:
        reference = solve_structure(structure, "pinn" if options.solver == "fem" else "fem")
    if adam:
        result = train_frame(structure, options.seed, progress)
    else:
        result = solve_structure(structure, options.solver, progress)
    found = differences(result, reference) if reference else {}
    for kind, ratio in found.items():
        if not ratio <= AGREEMENT[options.optimizer]:
            advice = "Try another --seed, more epochs or no --optimizer." if adam else "Trust neither result."
            raise NoAnswerError(
                f"The networks and the reference solver differ by {ratio:.1e} in {kind}, above the limit of "
                f"{AGREEMENT[options.optimizer]:g}. {advice}",
                report=Report({"differences": found}, loss_files(result.history, plots=options.plots))
                if adam
                else None,
            )
    return result, reference, found


def frame_report(path: Path, options: FrameOptions, progress: Progress | None = None) -> Report:
    """Return everything that `structsolve frame` writes for one file."""
    source = read_bytes(path, MAX_MEGABYTES)
    structure = read_frame(with_settings(parse_document(source, str(path)), options.settings))
    result, reference, found = _solve(structure, options, progress)
    digest = digest_result(result, options.stations, progress)
    digest = replace(digest, reference=reference, differences=found, warnings=likely_slips(structure))
    summary = frame_summary(digest) | {"settings": options.settings}
    if options.optimizer == "adam":
        summary["seed"] = options.seed
    tables = frame_tables(digest)
    files = {f"{stem}.csv": csv_bytes(columns) for stem, columns in tables.items()}
    pictures = {}
    if options.plots:
        from structsolve.report.frame_plots import frame_pictures

        pictures = frame_pictures(digest)  # loss.png is among them
    files |= loss_files(result.history, plots=False) | pictures
    files["report.html"] = frame_html(digest, summary, tables, pictures, path.name, source)
    return Report(summary, files, frame_display(digest, summary))
