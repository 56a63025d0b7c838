"""From a solution to what is reported: stations, true extremes, envelopes and the balance check."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from structsolve.frame.envelope import EnvelopeBuilder
from structsolve.frame.influence import influence_lines
from structsolve.frame.stations import case_stations
from structsolve.frame.trains import train_envelope
from structsolve.mechanics.plane.balance import Ledger
from structsolve.model.curves import QUANTITIES
from structsolve.model.errors import InputError
from structsolve.model.frame_digest import ENVELOPED, CaseDigest, FrameDigest
from structsolve.model.frame_result import FrameResult
from structsolve.model.report import Progress

MAX_ROWS = 25_000_000
_ROUND_OFF = 1e-11  # of the largest value of its kind
_COLUMNS = [QUANTITIES.index(name) for name in ENVELOPED]


def _cleaned(values: np.ndarray, floor: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < floor, 0.0, values)


def digest_result(result: FrameResult, count: int = 11, progress: Progress | None = None) -> FrameDigest:
    """Tabulate a result at `count` equal steps along each member, and run the file's moving-load studies."""
    structure, loads = result.structure, result.structure.loads
    if count < 2 or count * len(structure.lengths) * max(len(result.cases), 1) > MAX_ROWS:
        raise InputError(f"Use at least 2 stations, and at most {MAX_ROWS:,} over all members and cases.")
    solver, length = "fem" if result.method == "fem" else "pinn", structure.lengths.mean()
    columns = dict(zip(loads.names, loads.factors.T, strict=True))
    enveloped = tuple(loads.combinations or loads.cases)
    everywhere = case_stations(structure, count, np.ones(len(loads.cases), bool))
    builder, cases = EnvelopeBuilder(structure, everywhere, solver), {}
    ledger: Ledger | None = None
    for name, case in result.cases.items():
        curves = case.curves()
        stations = case_stations(structure, count, columns[name] != 0) if len(loads.points) else everywhere
        values = curves.at(*stations)
        move = max(np.abs(values[:, :2]).max(), np.abs(values[:, 2]).max() * length, case.move_size / 10)
        floor = (
            _ROUND_OFF
            * np.outer([move, case.force_size], [1, 1, 1]).ravel()
            * [1, 1, 1 / length, 1, 1, length]
        )
        values, reactions = _cleaned(values, floor), _cleaned(case.reactions, floor[3:])
        curves = replace(curves, series=_cleaned(curves.series, floor[:, None] / 100))
        extremes = curves.only(*ENVELOPED).extremes()
        extremes[..., ::2] = _cleaned(extremes[..., ::2], floor[_COLUMNS, None])
        ledger = ledger or Ledger(structure, curves)
        sums = ledger.balance(case, curves, columns[name])
        sums = sums._replace(
            loads=_cleaned(sums.loads, floor[3]), reactions=_cleaned(sums.reactions, floor[3])
        )
        cases[name] = CaseDigest(
            _cleaned(case.displacements, floor[:3]), reactions, stations, values, extremes, sums
        )
        if name in enveloped:
            shared = (
                values if len(values) == len(everywhere.member) else _cleaned(curves.at(*everywhere), floor)
            )
            builder.add(name, columns[name], shared[:, _COLUMNS], reactions)
        if progress:
            progress(len(cases), len(result.cases))
    analysis = structure.analysis
    return FrameDigest(
        result,
        cases,
        builder.envelope() if cases else None,
        influence_lines(structure, analysis.influence, count, solver) if analysis.influence else None,
        {train.name: train_envelope(result, train, count, solver, progress) for train in analysis.trains},
    )
