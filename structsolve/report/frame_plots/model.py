"""The picture of a frame as it was read: geometry, sections, supports and names."""

from __future__ import annotations

import numpy as np

from structsolve.model import units as u
from structsolve.model.structure import PLANE, Structure
from structsolve.report.colours import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED
from structsolve.report.frame_plots.canvas import Canvas, Label
from structsolve.report.frame_plots.symbols import draw_frame, end_marks
from structsolve.report.frame_plots.view import View
from structsolve.report.frame_plots.wording import amount, number, short

MOST_NAMED = 150
_MOST_DESCRIBED = 30  # members whose sections and stiffnesses are written out
_MOST_SHAPED = 2000
_SHARES = np.linspace(0, 1, 17)


def model_picture(structure: Structure) -> bytes:
    """Return a PNG of a plane frame with its supports, releases, tapers and names."""
    view, units = View(structure), structure.units
    canvas = view.canvas()
    count = len(structure.lengths)
    named = count <= MOST_NAMED
    wide, high = np.ptp(structure.nodes.xyz[:, :2], axis=0)
    canvas.heading(
        structure.title or "Model",
        f"Nodes {len(view.nodes):,}, members {count:,}; {amount(wide, units, u.LENGTH)} wide and "
        f"{amount(high, units, u.LENGTH)} high. "
        + (
            "Arrows show each member's x axis."
            if named
            else f"Names are left out above {MOST_NAMED} members."
        ),
    )
    clearance = _draw_tapers(canvas, view)
    for member, zones in structure.members.losses.items():
        bounds = view.point(member, np.linspace(0, 1, len(zones) + 1))
        canvas.lines(np.column_stack([bounds[:-1], bounds[1:]])[np.array(zones) != 0], RED, 3 * view.pen)
    if structure.masses is not None:
        canvas.dots(view.nodes[structure.masses.any(axis=1)], 3 * view.pen, PURPLE, PURPLE)
    if named:
        canvas.dots(view.nodes, 1.3 * view.pen, INK, INK)
        long = np.flatnonzero(view.lengths > 45)
        tips = view.point(long, 0.3)
        canvas.arrows(tips - 10 * view.along[long], tips, INK, view.pen, 4 + 3 * view.pen)
    draw_frame(canvas, view)
    if named:
        missed = _write_names(canvas, view, clearance) + (
            _write_properties(canvas, view, clearance) if count <= _MOST_DESCRIBED else 0
        )
        canvas.footnote(f"Labels left out for lack of room: {missed}." if missed else "")
    return canvas.png()


def _draw_tapers(canvas: Canvas, view: View) -> np.ndarray:
    """Outline the members whose section varies: by depth, or by the cube root of I where depth does not.

    Returns:
        (m,) how far a label at each member's middle must stand off its axis.
    """
    structure = view.structure
    varies = np.array([not section.is_uniform for section in structure.sections])[structure.members.section]
    members = np.flatnonzero(varies & (view.lengths > 8))[:_MOST_SHAPED]
    halves = np.zeros((len(members), len(_SHARES)))
    for row, member in enumerate(members):
        length = structure.lengths[member]
        section = structure.sections[structure.members.section[member]]
        found = section.properties(_SHARES.clip(1e-9, 1 - 1e-9) * length, length)
        depth = found.depth if np.ptp(found.depth) > 0 else np.cbrt(found.inertia)
        true_size = np.nan_to_num(np.max(found.depth)) * view.scale
        halves[row] = depth / np.max(depth) * np.clip(true_size, 6 * view.pen, view.reach + 6) / 2
    axis, across = view.point(members[:, None], _SHARES), 1j * view.along[members, None] * halves
    outline = np.hstack([axis + across, (axis - across)[:, ::-1], (axis + across)[:, :1]])
    canvas.lines(outline, GREY, 0.6, fill=GREY, opacity=0.16)
    clearance = np.full(len(view.lengths), 2 * view.pen)
    clearance[members] = halves[:, len(_SHARES) // 2] + 3
    return clearance


def _write_names(canvas: Canvas, view: View, clearance: np.ndarray) -> int:
    """Name the nodes and members, and return how many found no room."""
    structure = view.structure
    size = view.text_size
    placed = [
        canvas.label(at, side, short(name), INK, size, bold=True, gap=6)
        for at, side, name in zip(view.nodes, view.open_sides, structure.nodes.names, strict=True)
    ]
    placed += [
        canvas.label(at, side, short(name), BLUE, size, gap=gap, keep_to=side)
        for at, side, gap, name in zip(
            view.ends.mean(axis=1), view.above, clearance, structure.members.names, strict=True
        )
    ]
    return placed.count(False)


def _write_properties(canvas: Canvas, view: View, clearance: np.ndarray) -> int:
    """Write sections, stiffnesses and masses, and return how many found no room."""
    structure = view.structure
    members, supports, units = structure.members, structure.supports, structure.units
    notes: list[Label] = []
    for member, middle in enumerate(view.ends.mean(axis=1)):
        name, below = structure.sections[members.section[member]].name, -view.above[member]
        if not name.startswith("members."):  # a section written inside its member has no name
            notes.append(Label(middle + (clearance[member] - 5) * below, below, short(name), GREY))
        if bed := members.foundation[member]:
            notes.append(Label(middle + 30 * below, below, amount(bed, units, u.STRESS), GREEN))
        if member in members.losses:
            loss = number(100 * max(members.losses[member], key=abs))
            notes.append(Label(middle, below, f"EI loss up to {loss}%", RED))
        for mark, stiffness in zip(end_marks(view)[member], members.ends[member], strict=True):
            if 0 < stiffness < np.inf:
                notes.append(Label(mark, below, f"{amount(stiffness, units, u.MOMENT)}/rad", ORANGE))
    for node, stiffness, angle in zip(
        supports.nodes, supports.stiffness[:, PLANE], supports.angle, strict=True
    ):
        texts = [
            f"{name} {amount(k, units, u.MOMENT)}/rad"
            if name == "rz"
            else f"{name} {amount(k, units, u.LINE_LOAD)}"
            for name, k in zip(("x", "y", "rz"), stiffness, strict=True)
            if 0 < k < np.inf
        ]
        if angle:
            texts.append(f"turned {number(np.degrees(angle))}°")
        notes += [
            Label(view.nodes[node] - 1j * (27 + 14 * n), -1j, text, GREEN) for n, text in enumerate(texts)
        ]
    if structure.masses is not None:
        for node in np.flatnonzero(structure.masses.any(axis=1)):
            notes.append(
                Label(
                    view.nodes[node], (1 + 1j) / 2**0.5, f"{number(structure.masses[node].max())} kg", PURPLE
                )
            )
    return [canvas.label(*note, 10, gap=5) for note in notes].count(False)
