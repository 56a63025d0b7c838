"""The frame itself: members, supports, hinges and foundations."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from structsolve.model.structure import PLANE
from structsolve.report.colours import GREEN, GREY, INK, ORANGE, WHITE
from structsolve.report.frame_plots.canvas import Canvas
from structsolve.report.frame_plots.view import View

_SIDES = np.array([-1j, -1, 1, 1j])
"""Where a support's ground may lie, in its own axes, in order of preference."""


def _ground(depth: float, half: float = 1.0) -> list[np.ndarray]:
    feet = np.arange(-half + 0.35, half + 0.01, 0.33) - 1j * depth
    return [np.array([-half, half]) - 1j * depth, *(np.array([foot, foot - 0.35 - 0.4j]) for foot in feet)]


def _wheels(depth: float) -> list[np.ndarray]:
    rim = 0.2 * np.exp(1j * np.linspace(0, 2 * np.pi, 13))
    return [rim + x - 1j * (depth + 0.2) for x in (-0.38, 0.38)]


_TRIANGLE = np.array([0, -0.65 - 1.05j, 0.65 - 1.05j, 0])
_ZIGZAG = np.array([0, 0, 1, -1, 1, -1, 1, 0, 0]) * 0.33 - 1j * np.array(
    [0, 0.55, 0.68, 0.92, 1.16, 1.4, 1.64, 1.77, 2.05]
)
_ANGLES = np.linspace(0, 3.75 * np.pi, 60)
_SPIRAL = (0.2 + 0.062 * _ANGLES) * np.exp(1j * _ANGLES)
_SYMBOLS = {
    "clamp": _ground(0, 1.2),
    "pin": [_TRIANGLE, *_ground(1.05)],
    "roller": [_TRIANGLE, *_wheels(1.05), *_ground(1.45)],
    "slider": [np.array([-0.8, 0.8, 0.8 - 0.2j, -0.8 - 0.2j, -0.8]), *_wheels(0.2), *_ground(0.6)],
    "spring": [_ZIGZAG, *_ground(2.05, 0.68)],
    "coil": [_SPIRAL, _SPIRAL[-1] + np.array([-0.22, 0.22]) * np.exp(1j * _ANGLES[-1])],
    "lock": [0.4 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])],
}
"""The lines of each symbol, with its node at 0 and its ground below."""


def support_symbols(view: View) -> list[tuple[str, int, complex]]:
    """Return each symbol to draw: its kind, its node, and the direction from the node to its ground."""
    structure, supports = view.structure, view.structure.supports
    turn = np.ones(len(view.nodes), complex)
    turn[supports.nodes] = np.exp(1j * supports.angle)
    joined = structure.members.nodes.ravel()
    # How nearly some member points to each side; the ground goes where none does.
    blocked = np.full((len(view.nodes), 4), -1.0)
    np.maximum.at(blocked, joined, ((view.leaving.ravel() / turn[joined])[:, None] / _SIDES).real)
    symbols = []
    for node, (x, y, rz) in zip(supports.nodes.tolist(), supports.stiffness[:, PLANE].tolist(), strict=True):
        crowding = blocked[node].tolist()
        across = 1 if crowding[1] <= crowding[2] + 1e-6 else 2
        upright = 0 if crowding[0] < 0.8 or crowding[0] <= crowding[3] else 3
        found = []
        if x == y == rz == np.inf:
            found.append(("clamp", int(np.argmin(blocked[node] + [0, 0.3, 0.3, 0.01]))))
        elif x == y == np.inf:
            found.append(("pin", upright if crowding[upright] < 0.8 else across))
        else:
            held = "slider" if rz == np.inf else "roller"
            found += [
                (held if k == np.inf else "spring", side) for k, side in ((x, across), (y, upright)) if k
            ]
            if rz == np.inf and np.inf not in (x, y):
                found.append(("lock", 0))
        if 0 < rz < np.inf:
            found.append(("coil", 0))
        symbols += [(kind, node, complex(_SIDES[side] * turn[node])) for kind, side in found]
    return symbols


def draw_supports(canvas: Canvas, view: View, colour: str = INK) -> None:
    placed = defaultdict(list)
    for kind, node, ground in support_symbols(view):
        placed[kind].append((view.nodes[node], 1j * ground * view.symbol))
    for kind, rows in placed.items():
        at, turn = np.array(rows).T[..., None]
        lines = _SYMBOLS[kind]
        starts = np.concatenate([np.arange(len(line)) == 0 for line in lines])
        canvas.lines(
            at + turn * np.concatenate(lines),
            GREEN if kind in ("spring", "coil") else colour,
            max(view.symbol / 13, 0.5),
            starts=np.tile(starts, len(rows)),
        )


def draw_foundations(canvas: Canvas, view: View) -> None:
    """Draw a row of springs under each bedded member, or to the right of an upright one."""
    bedded = np.flatnonzero(view.structure.members.foundation)
    if not len(bedded):
        return
    down = -view.above
    # Springs are spaced along all the members laid end to end, so that short ones do not crowd them.
    bounds = np.concatenate([[0], np.cumsum(view.lengths[bedded])])
    places = np.arange(min(8, bounds[-1] / 2), bounds[-1], max(16, bounds[-1] / 2000))
    row = np.searchsorted(bounds, places, side="right") - 1
    feet = view.point(bedded[row], (places - bounds[row]) / view.lengths[bedded[row]])
    canvas.lines(feet[:, None] + 8j * down[bedded[row], None] * _ZIGZAG, GREEN, 0.7)
    canvas.lines(view.ends[bedded] + 16.4 * down[bedded, None], GREEN, 1.0)


def end_marks(view: View) -> np.ndarray:
    """Return (m, 2) points just inside the members' ends."""
    return view.ends + view.leaving * np.minimum(9, view.lengths / 4)[:, None]


def draw_releases(canvas: Canvas, view: View) -> None:
    """Draw a ring at each hinge, one for a node where all are hinged, and a coil at each semi-rigid end."""
    members = view.structure.members
    visible = (view.lengths > 14)[:, None]
    hinged, sprung = (members.ends == 0) & visible, (members.ends > 0) & (members.ends < np.inf) & visible
    stiff = np.bincount(members.nodes[members.ends > 0], minlength=len(view.nodes)) > 0
    pins = np.unique(members.nodes[hinged & ~stiff[members.nodes]])
    radius, marks = 1.2 + 1.1 * view.pen, end_marks(view)
    canvas.dots(np.concatenate([marks[hinged & stiff[members.nodes]], view.nodes[pins]]), radius)
    canvas.dots(marks[sprung], 1.5 * radius, WHITE)
    canvas.lines(marks[sprung][:, None] + 1.7 * radius * _SPIRAL, ORANGE, 0.5 * view.pen)


def draw_frame(canvas: Canvas, view: View) -> None:
    """Draw the members' axes, with all that holds and releases them."""
    draw_foundations(canvas, view)
    canvas.lines(view.ends, GREY if view.crowded else INK, view.pen)
    draw_supports(canvas, view)
    draw_releases(canvas, view)
