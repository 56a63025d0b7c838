"""The frame deflected by a load, or in a mode of buckling or vibration."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from structsolve.model import units as u
from structsolve.model.curves import Curves
from structsolve.report.colours import BLUE, GREY, INK, PURPLE
from structsolve.report.frame_plots.canvas import Canvas
from structsolve.report.frame_plots.symbols import draw_foundations, draw_supports
from structsolve.report.frame_plots.traces import sample
from structsolve.report.frame_plots.view import View
from structsolve.report.frame_plots.wording import amount, number, round_down, short

_UNMOVED = "#b4bbc4"
_ROUND_OFF = 1e-15  # of the longest member
_ZOOMS = 3


def _moves(view: View, curves: Curves) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return members, shares and movements in global axes, m."""
    member, share, (along, across) = sample(replace(curves, series=curves.series[:, :2]), view.samples)
    return member, share, (along + 1j * across) * view.along[member]


def _largest_move(view: View, curves: Curves, member: int, share: float) -> tuple[float, complex]:
    """Return the place and value of the largest movement near a sampled one."""
    reach = 1 / (view.samples - 1)
    for _ in range(_ZOOMS):
        shares = (share + reach * np.linspace(-1, 1, 101)).clip(0, 1)
        moves = curves.at(np.full(len(shares), member), shares)[:, :2] @ [1, 1j]
        best = np.abs(moves).argmax()
        share, reach = shares[best], reach / 50
    return share, moves[best] * view.along[member]


def _room(view: View) -> float:
    """Return about how far from its place the largest movement is drawn."""
    return float(np.clip(view.reach, 28, 48))


def _draw(canvas: Canvas, view: View, member: np.ndarray, points: np.ndarray, colour: str) -> None:
    draw_foundations(canvas, view)
    if not view.crowded:
        canvas.lines(view.ends, _UNMOVED, 0.6 * view.pen)
    draw_supports(canvas, view, GREY)
    canvas.lines(points, colour, view.pen, starts=np.diff(member, prepend=-1) != 0)


def deflection_picture(
    view: View, subject: str, curves: Curves, reference: Curves | None, note: str
) -> bytes:
    """Return a PNG of the deflected shape, with its magnification and its largest movement."""
    structure, canvas = view.structure, view.canvas()
    member, share, moves = _moves(view, curves)
    at = int(np.abs(moves).argmax())
    if abs(moves[at]) <= _ROUND_OFF * structure.lengths.max():
        canvas.heading(f"Deflected shape{subject}", "Nothing moves.")
        _draw(canvas, view, member, view.point(member, share), BLUE)
        return canvas.png()
    peak, move = _largest_move(view, curves, member[at], share[at])
    factor = round_down(1.4 * _room(view) / view.scale / abs(move))
    largest, name = amount(abs(move), structure.units, u.LENGTH), short(structure.members.names[member[at]])
    place = amount(peak * structure.lengths[member[at]], structure.units, u.LENGTH)
    canvas.heading(
        f"Deflected shape{subject}",
        f"Movements × {number(factor)}. The largest is {largest}, in {name} at x = {place}.",
        note,
    )
    gain = factor * view.scale
    _draw(canvas, view, member, view.point(member, share) + gain * moves, BLUE)
    if reference:
        on, shares = view.ring_places
        moved = (reference.at(on, shares)[:, :2] @ [1, 1j]) * view.along[on]
        canvas.dots(view.point(on, shares) + gain * moved, 1.4 * view.pen, INK, None)
    tip = complex(view.point(member[at], peak) + gain * move)
    canvas.dots(tip, 3.2, BLUE)
    canvas.label(tip, np.sign(move), largest, BLUE, 12, bold=True, gap=6)
    return canvas.png()


def mode_picture(view: View, title: str, note: str, curves: Curves) -> bytes:
    """Return a PNG of a mode shape, which has no size."""
    canvas = view.canvas()
    canvas.heading(title, note)
    member, share, moves = _moves(view, curves)
    gain = _room(view) / max(np.abs(moves).max(), 1.0)  # a shape's largest translation is 1 m
    _draw(canvas, view, member, view.point(member, share) + gain * moves, PURPLE)
    return canvas.png()
