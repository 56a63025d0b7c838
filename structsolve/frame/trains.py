"""Envelopes for an axle train, with the worst position found exactly rather than by stepping."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial import legendre

from structsolve.frame.influence import route_lines
from structsolve.frame.stations import case_stations
from structsolve.model.curves import QUANTITIES, Curves
from structsolve.model.frame_digest import UNDER_TRAIN, Bounds, Envelope, Stations
from structsolve.model.frame_result import FrameResult
from structsolve.model.report import Progress
from structsolve.model.structure import Structure
from structsolve.model.studies import REACTIONS, Response, Train

_RESPONSES_AT_ONCE = 132
_ZOOMS, _ZOOM_POINTS = 5, 9


def _passage(lines: Curves, weights: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """Return (responses, 4) extremes and the first axle's places. Distances are shares of the route.

    Between two positions at which some axle crosses a cut, a response is one smooth series.
    """
    cuts = np.unique(np.append(lines.start, 1.0)[:, None] + behind)
    start, end = (bound[np.diff(cuts) > 1e-12] for bound in (cuts[:-1], cuts[1:]))
    count, terms = lines.series.shape[1:]
    roots = legendre.leggauss(terms)[0]
    positions = start[:, None] + (end - start)[:, None] * (roots + 1) / 2
    values = np.zeros((len(start), count, terms))
    for weight, offset in zip(weights, behind, strict=True):
        middle = (start + end) / 2 - offset
        on = np.flatnonzero((middle > 0) & (middle < 1))
        values[on] += weight * lines.on_pieces(
            lines.piece_at(np.zeros(len(on), int), middle[on]), positions[on] - offset
        )
    series = values.swapaxes(0, 1).reshape(-1, terms) @ np.linalg.inv(legendre.legvander(roots, terms - 1)).T
    first, span = start[0], end[-1] - start[0]
    start, end = (np.tile((bound - first) / span, count) for bound in (start, end))
    response = np.repeat(np.arange(count), len(values))
    extremes = Curves(response, start, end, series[:, None]).extremes()[:, 0]
    extremes[:, 1::2] = first + span * extremes[:, 1::2]
    return extremes


def _bounds(
    structure: Structure, train: Train, responses: Sequence[Response], solver: str, progress: Progress | None
) -> Bounds:
    """Return what the train alone adds to each response, travelling either way."""
    length, units = structure.lengths[train.route.members].sum(), structure.units
    passages = []
    for first in range(0, len(responses), _RESPONSES_AT_ONCE):
        lines = route_lines(structure, train.route, responses[first : first + _RESPONSES_AT_ONCE], solver)
        passages.append([_passage(lines, train.weights, way * train.offsets / length) for way in (1, -1)])
        if progress:
            progress(first, len(responses))
    onward, back = np.concatenate(passages, axis=1)
    arms = np.array([length if response.quantity in ("M", "mz") else 1 for response in responses])
    floor = 1e-8 * train.weights.sum() * arms
    fields = []
    for column, sign in ((0, -1), (2, 1)):
        turned = sign * back[:, column] > sign * onward[:, column] + floor
        value, place = np.where(turned[:, None], back, onward)[:, column : column + 2].T
        present = sign * value > floor
        causes = [
            f"first axle at {round(at, 9) + 0.0:.8g} going {'back' if way else 'on'}" if on else "no train"
            for at, way, on in zip((place * length / units.metres).tolist(), turned, present, strict=True)
        ]
        fields += [value * present, np.array(causes, object)]
    return Bounds(*fields)


def train_envelope(
    result: FrameResult, train: Train, count: int, solver: str, progress: Progress | None = None
) -> Envelope:
    """Return the envelope at every member's stations, and where M peaks between them on the route."""
    structure, loads = result.structure, result.structure.loads
    beside = result.cases[train.beside] if train.beside else None
    curves = beside.curves() if beside else None
    acting = (
        loads.factors[:, loads.names.index(train.beside)] != 0
        if train.beside
        else np.zeros(len(loads.cases), bool)
    )

    def on_members(stations: Stations, quantities: Sequence[str]) -> Bounds:
        lengths = structure.lengths.tolist()
        responses = [
            Response("", quantity, member, lengths[member] * (share if quantity == "M" else _inside(share)))
            for member, share in zip(stations.member.tolist(), stations.share.tolist(), strict=True)
            for quantity in quantities
        ]
        steady = curves.at(*stations)[:, [QUANTITIES.index(q) for q in quantities]] if curves else 0.0
        return _added(_bounds(structure, train, responses, solver, progress), steady, len(quantities))

    stations = case_stations(structure, count, acting)
    bounds = on_members(stations, UNDER_TRAIN)
    peaks = _moment_peaks(stations, bounds, train.route.members, 1 / (count - 1), on_members)
    if len(peaks.member):
        columns = zip((*stations, *bounds), (*peaks, *on_members(peaks, UNDER_TRAIN)), strict=True)
        joined = [np.concatenate(pair) for pair in columns]
        order = np.lexsort((joined[1], joined[0]))
        stations, bounds = Stations(*(f[order] for f in joined[:3])), Bounds(*(f[order] for f in joined[3:]))
    held = [
        Response("", quantity, node) for node in structure.supports.nodes.tolist() for quantity in REACTIONS
    ]
    reactions = _added(_bounds(structure, train, held, solver, None), beside.reactions if beside else 0.0, 3)
    return Envelope(stations, UNDER_TRAIN, bounds, reactions)


def _inside(share: float) -> float:
    """Move a cut just off a member's end, so that an axle can stand beyond it even at a free tip."""
    return min(max(share, 1e-9), 1 - 1e-9)


def _added(bounds: Bounds, steady: np.ndarray | float, width: int) -> Bounds:
    low, low_cause, high, high_cause = (field.reshape(-1, width) for field in bounds)
    steady = np.where(np.abs(steady) > 1e-11 * np.abs(steady).max(), steady, 0.0)
    return Bounds(low + steady, low_cause, high + steady, high_cause)


def _moment_peaks(
    stations: Stations,
    bounds: Bounds,
    members: np.ndarray,
    reach: float,
    bounds_at: Callable[[Stations, Sequence[str]], Bounds],
) -> Stations:
    """Return where the M envelope peaks between stations, by closing in from each station that is a peak."""
    sizes = np.array([-bounds.low[:, -1], bounds.high[:, -1]])
    rises = np.diff(sizes) > 1e-9 * np.abs(sizes).max()
    inside = np.isin(stations.member, members) & (stations.share % 1 > 0)
    sagging, row = np.nonzero(rises[:, :-1] & ~rises[:, 1:] & ((sizes > 0) & inside)[:, 1:-1])
    member, share = stations.member[row + 1], stations.share[row + 1]
    for _ in range(_ZOOMS if len(row) else 0):
        tried = (share[:, None] + reach * np.linspace(-1, 1, _ZOOM_POINTS)).clip(0, 1)
        near = Stations(np.repeat(member, _ZOOM_POINTS), tried.ravel(), np.zeros(tried.size, bool))
        low, _, high, _ = (field.reshape(tried.shape) for field in bounds_at(near, ("M",)))
        share = tried[np.arange(len(row)), np.where(sagging[:, None], high, -low).argmax(axis=1)]
        reach *= 2 / (_ZOOM_POINTS - 1)
    new = np.abs(share - stations.share[row + 1]) > 1e-9
    return Stations(member[new], share[new], np.zeros(new.sum(), bool))
