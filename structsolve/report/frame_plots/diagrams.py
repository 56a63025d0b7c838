"""N, V and M on the frame: as diagrams, or as the members' colours where there is no room for those."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from structsolve.model.studies import DIMENSIONS
from structsolve.report.colours import BLUE, GREY, INK, RED
from structsolve.report.frame_plots.canvas import MARGIN, Canvas
from structsolve.report.frame_plots.symbols import draw_frame, draw_supports
from structsolve.report.frame_plots.traces import Trace
from structsolve.report.frame_plots.view import View
from structsolve.report.frame_plots.wording import number, short, unit

NAMES = {"N": "Axial force", "V": "Shear force", "M": "Bending moment"}
_READING = {
    "N": "Blue is tension, red is compression.",
    "V": "Blue is positive, drawn on the member's +y side.",
    "M": "Drawn on the tension side; blue is positive.",
}
_MOST_LABELS = 240
_OUTLINED = 10.0
_ROUND_OFF = 1e-10
_MOST_TRIED = 3000
_TOO_SMALL = 0.004  # of the largest value, to be worth a label
_MINOR = 0.1  # of the largest value
_SHORT = 60.0  # labels of minor values, and on members shorter than this, keep as far from others
_SHADES = (
    *("#8c1c13", "#c0392b", "#dd7563", "#eeb0a3", "#d5d8dc"),
    *("#a3c3e3", "#5f97cd", "#1f5fa8", "#10376b"),
)


def diagram_picture(
    view: View,
    quantity: str,
    subject: str,
    traces: Sequence[Trace],
    note: str = "",
    reference: Trace | None = None,
) -> bytes:
    """Return a PNG of one quantity.

    Args:
        subject: What follows the quantity's name in the title.
        traces: One for a load case; the lower and the upper bound for an envelope. SI units.
        reference: Another solver's values, drawn as rings.
    """
    structure, canvas = view.structure, view.canvas()
    size = structure.units.size(DIMENSIONS[quantity])
    title = f"{NAMES[quantity]} {quantity} [{unit(structure.units, DIMENSIONS[quantity])}]{subject}"
    low, high = traces[0], traces[-1]
    largest = max(-low.value.min(), high.value.max())
    if not largest:
        canvas.heading(title, "Zero in every member.")
        draw_frame(canvas, view)
        return canvas.png()
    bounds = " to ".join(
        f"{number(trace.value[at] / size * (abs(trace.value[at]) > _ROUND_OFF * largest))} in "
        + short(structure.members.names[trace.member[at]])
        for trace, at in ((low, low.value.argmin()), (high, high.value.argmax()))
    )
    if view.crowded:
        canvas.heading(title, f"From {bounds}. Each member has the colour of its largest value.", note)
        _draw_colours(canvas, view, traces, largest, size)
        return canvas.png()
    canvas.heading(title, f"From {bounds}. {_READING[quantity]}", note)
    across = 1j * view.along * (-1 if quantity == "M" else 1) * view.reach / largest
    if quantity == "N" and np.mean(structure.members.ends == 0) > 0.5:
        # In a truss full-size diagrams cross every neighbour, so each bar gets a narrow band about its axis.
        across = -view.above * 0.2 * view.reach / largest
        _draw_diagram(canvas, view, traces, -across)
    _draw_diagram(canvas, view, traces, across)
    draw_frame(canvas, view)
    if reference:
        canvas.dots(_points(view, reference, across), 1.2 * view.pen, INK, None)
    if _write_peaks(canvas, view, traces, across, size):
        canvas.footnote("Some values find no room here; the tables have them all.")
    return canvas.png()


def _points(view: View, trace: Trace, across: np.ndarray) -> np.ndarray:
    return view.point(trace.member, trace.share) + across[trace.member] * trace.value


def _closed(view: View, trace: Trace, across: np.ndarray, feet: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each member's diagram joined to its (m, 2) feet, and where each of those lines starts."""
    first = np.flatnonzero(trace.starts)
    at = np.column_stack([first, np.append(first[1:], len(trace.share))]).ravel()
    starts = np.insert(np.zeros(len(trace.share), bool), at, np.tile([True, False], len(first)))
    return np.insert(_points(view, trace, across), at, feet.ravel()), starts


def _draw_diagram(canvas: Canvas, view: View, traces: Sequence[Trace], across: np.ndarray) -> None:
    traces = [trace.with_crossings() for trace in traces]
    width = min(0.65 * view.pen, 1.5)
    for trace, part, colour in ((traces[0], np.minimum, RED), (traces[-1], np.maximum, BLUE)):
        lobes = trace._replace(value=part(trace.value, 0))
        points, starts = _closed(view, lobes, across, view.ends)
        canvas.lines(points, None, starts=starts, fill=colour, opacity=0.17)
        # Lines down to the nodes of many short members would blot out the shading.
        tips = _points(view, lobes, across)[
            np.column_stack([lobes.starts, np.roll(lobes.starts, -1)]).nonzero()[0]
        ]
        feet = np.where(view.lengths[:, None] > _OUTLINED, view.ends, tips.reshape(-1, 2))
        canvas.lines(_closed(view, lobes, across, feet)[0], colour, width, starts=starts)
    if len(traces) == 2:  # where both bounds have one sign, the lesser lies inside the shading
        for trace, part, colour in ((traces[0], np.maximum, BLUE), (traces[1], np.minimum, RED)):
            inner = trace._replace(value=part(trace.value, 0))
            canvas.lines(_points(view, inner, across), colour, width / 2, starts=inner.starts)


def _write_peaks(
    canvas: Canvas, view: View, traces: Sequence[Trace], across: np.ndarray, size: float
) -> bool:
    """Write values from the largest down, and return whether any was left out."""
    found = []
    for trace, sign in ((traces[0], -1), (traces[-1], 1)):
        first = np.flatnonzero(trace.starts)
        spread = np.maximum.reduceat(trace.value, first) - np.minimum.reduceat(trace.value, first)
        rows = trace.peaks()
        rows = rows[sign * trace.value[rows] > 0]
        member, value = trace.member[rows], trace.value[rows]
        constant = spread[member] < 1e-4 * np.abs(value)
        found.append((member, np.where(constant, 0.5, trace.share[rows]), value))
    peaks = Trace(*map(np.concatenate, zip(*found, strict=True)))
    points, magnitude = _points(view, peaks, across), np.abs(peaks.value)
    order = np.argsort(-magnitude, kind="stable")
    order = np.concatenate([[peaks.value.argmin(), peaks.value.argmax()], order])
    order = order[magnitude[order] > _TOO_SMALL * magnitude.max()]
    written: list[tuple[complex, str]] = []
    missed = len(order) > _MOST_TRIED
    for row in order[:_MOST_TRIED].tolist():
        if len(written) == (_MOST_LABELS if view.roomy else _MOST_LABELS // 8):
            return True
        member, at, value = peaks.member[row], complex(points[row]), peaks.value[row]
        text = number(value / size)
        if any(text == other and abs(at - place) < 24 for place, other in written):
            continue
        governs = row in order[:2]
        near = any(abs(at - place) < _SHORT for place, _ in written)
        away, keep_to = np.sign(across[member] * value), 0j
        if peaks.share[row] in (0, 1):
            end, joined = int(peaks.share[row]), view.structure.members.nodes
            inward = view.leaving[member, end]
            away = np.sign(away + 0.45 * inward)
            if (view.leaving[joined == joined[member, end]] / inward).real.min() < -0.7:
                keep_to = inward  # past the joint, it would be read as the next member's value
        minor = view.lengths[member] < _SHORT or magnitude[row] < _MINOR * magnitude[order[:2]].max()
        colour = BLUE if value > 0 else RED
        if (near and minor and not governs) or not canvas.label(
            at, away, text, colour, view.text_size, bold=governs, keep_to=keep_to
        ):
            missed = True
        else:
            written.append((at, text))
    return missed


def _draw_colours(canvas: Canvas, view: View, traces: Sequence[Trace], largest: float, size: float) -> None:
    low, high = (
        reduce.reduceat(trace.value, np.flatnonzero(trace.starts))
        for reduce, trace in ((np.minimum, traces[0]), (np.maximum, traces[-1]))
    )
    count = len(_SHADES)
    shade = ((np.where(high >= -low, high, low) / largest + 1) * count / 2).astype(int).clip(0, count - 1)
    for index in sorted(range(count), key=lambda index: abs(index - count // 2)):  # the largest go on top
        canvas.lines(view.ends[shade == index], _SHADES[index], 3 * view.pen)
    draw_supports(canvas, view, GREY)
    edges = np.linspace(3 * MARGIN, 3 * MARGIN + 540, count + 1) + 40j
    for left, right, colour in zip(edges, edges[1:], _SHADES, strict=False):
        canvas.lines([left, right, right + 10j, left + 10j], None, fill=colour)
    for edge, value in zip(edges, np.linspace(-largest, largest, count + 1), strict=True):
        canvas.text(edge - 10j, number(value / size), GREY, 10, align=0.5)
    for values, member, colour in ((low, low.argmin(), RED), (high, high.argmax(), BLUE)):
        if values[member]:
            canvas.dots(view.ends[member].mean(), 7, INK, None)
            canvas.label(
                view.ends[member].mean(), 1j, number(values[member] / size), colour, bold=True, gap=9
            )
