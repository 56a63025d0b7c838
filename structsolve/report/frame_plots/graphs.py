"""Pictures with axes: one member's curves, and influence lines."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from structsolve.model import units as u
from structsolve.model.curves import QUANTITIES, Curves
from structsolve.model.frame_digest import InfluenceLines
from structsolve.model.frame_result import CaseResult
from structsolve.model.structure import Structure
from structsolve.model.studies import DIMENSIONS, Route
from structsolve.report.colours import BLUE, FAINT, GREEN, INK, ORANGE
from structsolve.report.frame_plots.canvas import Canvas
from structsolve.report.frame_plots.chart import Chart
from structsolve.report.frame_plots.loads import applied_line_load
from structsolve.report.frame_plots.traces import Trace, sample
from structsolve.report.frame_plots.view import WIDTH
from structsolve.report.frame_plots.wording import short, unit

_PANELS = {
    "w": ("Deflection w", u.LENGTH),
    "u": ("Axial movement u", u.LENGTH),
    "M": ("Bending moment M", u.MOMENT),
    "N": ("Axial force N", u.FORCE),
    "V": ("Shear force V", u.FORCE),
    "n": ("Recovered axial load n", u.LINE_LOAD),
    "q": ("Recovered transverse load q", u.LINE_LOAD),
    "rotation": ("Rotation", u.NUMBER),
}
"""Two to a row: the beam's quantities, each from the one above, and beside them the rod's."""
_SLIVER = 1e-5  # of a member: the slope on a shorter piece is mostly round-off
_ROUND_OFF = 1e-7
_RINGS = np.linspace(0.025, 0.975, 20)


def member_curves(curves: Curves, member: int) -> Curves:
    """Return one member's `QUANTITIES`, as member 0."""
    own = (curves.member == member) & (curves.end - curves.start > _SLIVER)
    return Curves(np.zeros(own.sum(), int), curves.start[own], curves.end[own], curves.series[own])


def recovered(
    structure: Structure, member: int, own: Curves, share: np.ndarray, before: np.ndarray
) -> np.ndarray:
    """Return the line load n + iq, N/m, that is in equilibrium with a member's curves at some places."""
    length, on = structure.lengths[[member]], np.zeros(len(share), int)
    slopes = own.derivative(length)
    value, rate, second = (
        dict(zip(QUANTITIES, curves.at(on, share, before).T, strict=True))
        for curves in (own, slopes, slopes.derivative(length))
    )
    q = rate["V"] + structure.members.foundation[member] * value["w"]
    if structure.analysis.order == 2:
        q -= rate["N"] * rate["w"] + value["N"] * second["w"]
    return -rate["N"] + 1j * q


def member_picture(
    structure: Structure,
    member: int,
    heading: tuple[str, str],
    case: CaseResult,
    curves: Curves,
    factors: np.ndarray,
    reference: Curves | None,
) -> bytes:
    """Return a PNG of one member's curves in one case, and of the loads that follow from their slopes."""
    units, length = structure.units, structure.lengths[member]
    canvas = Canvas(WIDTH, 728)
    canvas.heading(*heading)
    own = member_curves(curves, member)
    on, share, values = sample(own, 1 + max(8, 100 // len(own.member)))
    before = np.append(np.diff(share) <= _SLIVER, True)
    load = recovered(structure, member, own, share.clip(own.start[0]), before)
    found = dict(zip(QUANTITIES, values, strict=True)) | {"n": load.real, "q": load.imag}
    inset = (share + np.where(before, -1e-9, 1e-9)) * length  # so that a load's edge falls on one side
    applied = applied_line_load(structure, member, inset, factors)
    given = {"n": applied.real, "q": applied.imag}
    rings = reference.at(np.full(len(_RINGS), member), _RINGS).T if reference else ()
    ringed = dict(zip(QUANTITIES, rings, strict=False))
    move = max(np.abs(values[:2]).max(), np.abs(values[2]).max() * length, case.move_size)
    extremes = dict(zip(QUANTITIES, own.extremes().swapaxes(0, 1), strict=True))
    for index, (name, (title, dimension)) in enumerate(_PANELS.items()):
        moves = dimension.force == 0
        typical = (
            move * length ** (dimension.length - 1) if moves else case.force_size * length**dimension.length
        )
        trace = Trace(on, share, found[name])
        if name in QUANTITIES:
            trace = trace.with_extremes(extremes[name])
        size, real = units.size(dimension), np.abs(trace.value).max() > _ROUND_OFF * typical
        x, y = trace.share * length / units.metres, trace.value / size * real
        corner = complex(68 + 420 * (index % 2), 532 - 162 * (index // 2))
        held = np.concatenate([y, given.get(name, y * size) / size * real])
        chart = Chart(canvas, corner, corner + 332 + 114j, length / units.metres, held)
        chart.draw_axes(f"{title} [{unit(units, dimension) or 'rad'}]", f"x [{units.length}]" * (index > 5))
        colour = ORANGE if name in given else BLUE
        chart.curve(x, y, colour)
        if name in given and real:
            canvas.lines(chart.point(x, given[name] / size), INK, 1.0, dashed=True)
        if name in ringed:
            canvas.dots(chart.point(_RINGS * chart.length, ringed[name] / size * real), 2.4, INK, None)
        chart.write_peaks(x, y, colour)
    return canvas.png()


def influence_picture(structure: Structure, influence: InfluenceLines, route: Route, index: int) -> bytes:
    """Return a PNG of one influence line, with the nodes that the route passes."""
    units, response = structure.units, influence.responses[index]
    dimension, length = DIMENSIONS[response.quantity], influence.length / units.metres
    line = replace(influence.lines, series=influence.lines.series[:, [index]])
    on, share, (values,) = sample(line, 1 + max(4, 400 // len(line.member)))
    trace = Trace(on, share, values).with_extremes(line.extremes()[:, 0])
    real = influence.values[:, index].any() or np.abs(values).max() > _ROUND_OFF
    x, y = trace.share * length, trace.value * units.newtons / units.size(dimension) * real
    canvas = Canvas(WIDTH, 340)
    canvas.heading(
        f"Influence line of {response.name}",
        f"Its value when a weight of 1 {units.force} stands at each place.",
    )
    chart = Chart(canvas, 68 + 54j, WIDTH - 30 + 256j, length, y)
    ends = structure.members.nodes[route.members]
    nodes = np.append(
        ends[np.arange(len(ends)), route.backwards.astype(int)], ends[-1, int(not route.backwards[-1])]
    )
    places = np.append(0, np.cumsum(structure.lengths[route.members])) / units.metres
    shown = np.isin(nodes, structure.supports.nodes) | (len(nodes) <= 25)
    canvas.lines(chart.point(places[shown, None], [chart.bottom, chart.top]), FAINT, 0.7)
    chart.draw_axes(
        f"{response.quantity} [{unit(units, dimension) or 'rad'} per {units.force}]",
        f"Distance along the route [{units.length}]",
    )
    chart.curve(x, y, GREEN)
    canvas.dots(chart.point(places[shown], 0), 2.6)
    chart.write_peaks(x, y, GREEN)
    for node, place in list(zip(nodes[shown], places[shown], strict=True))[:40]:
        canvas.label(
            complex(chart.point(place, 0)), -1j, short(structure.nodes.names[node]), INK, 10.5, gap=5
        )
    return canvas.png()
