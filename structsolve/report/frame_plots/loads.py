"""One load case, drawn on the frame."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from structsolve.model import curves
from structsolve.model import units as u
from structsolve.model.loads import Loads
from structsolve.model.structure import Structure
from structsolve.report.colours import BLUE, GREY, ORANGE, PURPLE, RED
from structsolve.report.frame_plots.canvas import Canvas, Label
from structsolve.report.frame_plots.symbols import draw_frame
from structsolve.report.frame_plots.view import View
from structsolve.report.frame_plots.wording import amount, number, short

_MOST_DRAWN = 1500  # loads of one kind; past that, the loaded places are only marked
_MOST_LABELS = 80
_SHARES = np.linspace(0, 1, 41)
_ARC = np.exp(1j * np.radians(np.linspace(-70, 200, 28)))


def _intensity(loads: Loads, row: np.void, x: np.ndarray, length: float) -> np.ndarray:
    """Return a line load's q at `x` metres along its member, N/m."""
    if row["formula"] < 0:
        return np.interp(x, row["between"], row["q"])
    return loads.formulas[row["formula"]](x.clip(1e-13 * length, (1 - 1e-13) * length), length)


def applied_line_load(structure: Structure, member: int, x: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Return n + iq, N/m in member axes, at `x` metres along a member, given a factor on each case."""
    loads, length = structure.loads, structure.lengths[member]
    total = np.zeros(len(x), complex)
    for row in loads.lines[loads.lines["member"] == member]:
        on = (x >= row["between"][0]) & (x <= row["between"][1])
        total[on] += factors[row["case"]] * complex(*row["direction"]) * _intensity(loads, row, x[on], length)
    for row in loads.weights[loads.weights["member"] == member]:
        area = structure.sections[structure.members.section[member]].properties(x, length).area
        mass = area * structure.member_material("density")[member]
        total += factors[row["case"]] * complex(*row["gravity"]) * mass
    return total


def load_picture(view: View, case: int) -> bytes:
    """Return a PNG of the loads of one case."""
    structure, canvas = view.structure, view.canvas()
    loads, units = structure.loads, structure.units
    joints, movements, lines, points, thermal, weights = (
        table[table["case"] == case]
        for table in (loads.joints, loads.movements, loads.lines, loads.points, loads.thermal, loads.weights)
    )
    places = np.concatenate(
        [
            view.nodes[joints["node"]],
            view.point(points["member"], points["at"] / structure.lengths[points["member"]]),
        ]
    )
    values = np.concatenate([joints["value"], points["value"]])
    forces = values[:, :2] @ [1, 1j] * np.concatenate([np.ones(len(joints)), view.along[points["member"]]])
    weighed = np.unique(weights["member"])
    marked = view.crowded or max(len(lines), len(places)) > _MOST_DRAWN

    notes = []
    if len(weighed):
        notes.append(
            f"Self-weight of {'all' if len(weighed) == len(view.lengths) else 'the shaded'} members."
        )
    if marked:
        plain = lines[lines["formula"] < 0]
        for text, sizes, dimension in (
            (
                "Blue: line loads",
                np.abs(plain["q"]).max(axis=1) * np.hypot(*plain["direction"].T),
                u.LINE_LOAD,
            ),
            ("Red: forces", np.abs(forces), u.FORCE),
            ("Red: moments", np.abs(values[:, 2]), u.MOMENT),
        ):
            if sizes.any():
                notes.append(f"{text} up to {amount(sizes.max(), units, dimension)}.")
    else:
        notes.append("Arrows show the direction of each load, and are not to scale.")
    if len(thermal):
        notes.append("Orange: temperature.")
    canvas.heading("Loads" + view.case_suffix(loads.cases[case]), " ".join(notes))

    if len(weighed) < len(view.lengths):
        canvas.lines(view.ends[weighed], "#c3c9d1", 4 * view.pen)
    canvas.lines(view.ends[thermal["member"]], "#f5bf8b", 4 * view.pen)
    draw_frame(canvas, view)
    if marked:
        canvas.lines(view.ends[np.unique(lines["member"])], BLUE, 1.6 * view.pen)
        canvas.dots(np.unique(places.round()), 1.5 * view.pen + 1, RED, RED)
        labels = _movements(canvas, view, movements)
    else:
        spread = _line_loads(canvas, view, lines)
        labels = _point_loads(canvas, view, places, forces, values[:, 2])
        labels += _movements(canvas, view, movements) + spread
    for _, member, top, bottom in thermal[: _MOST_LABELS + 1].tolist():
        text = f"ΔT {number(top)}" + ("" if top == bottom else f" top, {number(bottom)} bottom")
        labels.append(Label(view.ends[member].mean(), -view.above[member], text, ORANGE))
    # On a regular frame one label stands for all the equal loads.
    written = labels if len(labels) <= _MOST_LABELS // 2 else list({one.text: one for one in labels}.values())
    placed = sum(canvas.label(*label) for label in written[:_MOST_LABELS])
    if placed < len(labels):
        canvas.footnote("Repeated values, and those that find no room, are not written.")
    if len(view.nodes) <= 12:
        for at, side, name in zip(view.nodes, view.open_sides, structure.nodes.names, strict=True):
            canvas.label(at, side, short(name), GREY, 10.5, gap=6)
    return canvas.png()


def _line_loads(canvas: Canvas, view: View, lines: np.ndarray) -> list[Label]:
    """Draw each as a block of arrows, stacked on those before it. An axial one lies beside its member."""
    structure = view.structure
    profiles = []
    for row in lines:
        length = structure.lengths[row["member"]]
        x = row["between"][0] + _SHARES * np.ptp(row["between"])
        profiles.append(
            (x / length, _intensity(structure.loads, row, x, length) * np.hypot(*row["direction"]))
        )
    largest = max((np.abs(q).max() for _, q in profiles), default=0.0)
    opens, closes = (np.sort(curves.places(lines["member"], x)) for x in lines["between"].T)
    deepest = (1 + np.arange(len(opens)) - np.searchsorted(closes, opens, side="right")).max(initial=1)
    tallest = min(0.7 * view.reach, 1.1 * view.reach / deepest)
    head = float(np.clip(0.3 * tallest, 3, 7))
    stacks: dict[tuple[int, bool], list[tuple[float, float, float]]] = defaultdict(list)
    outlines, tails, tips, labels = [], [], [], []
    for row, (shares, q) in zip(lines, profiles, strict=True):
        if not q.any():
            continue
        member, local, peak = row["member"], complex(*row["direction"]), np.abs(q).argmax()
        heights = q / abs(q[peak]) * tallest * max(abs(q[peak]) / largest, 0.5)
        direction, normal = np.sign(local) * view.along[member], 1j * view.along[member]
        axial = abs(local.imag) < 0.3 * abs(local)
        side = -view.above[member] if axial else -normal * np.sign(local.imag * q[peak])
        stack = stacks[member, bool(side == normal)]
        lift = max(
            (top for low, high, top in stack if low < shares[-1] and shares[0] < high), default=view.pen
        )
        feet = view.point(member, shares) + side * lift
        count = int(np.clip(abs(feet[-1] - feet[0]) / (3 * head), 1, 60))
        at = np.linspace(0, 1, count + 1)
        points, sizes = np.interp(at, _SHARES, feet), np.interp(at, _SHARES, heights)
        if axial:
            middles, half = (
                (points[1:] + points[:-1]) / 2 + head * side,
                np.sign(sizes[1:] + sizes[:-1]) * head,
            )
            tails.append(middles - half * direction)
            tips.append(middles + half * direction)
            outline, thickness = feet + 2 * head * side, 2 * head
        else:
            tails.append(points - sizes * direction)
            tips.append(points)
            outline, thickness = feet - heights * direction, np.abs(heights * local.imag).max() / abs(local)
            canvas.lines([feet[0], *outline, feet[-1]], None, fill=BLUE, opacity=0.1)
            outlines.append(outline)
        stack.append((shares[0], shares[-1], lift + thickness + 2))
        projected = abs(local) < 1 - 1e-9 and np.isclose(abs(local) ** 2, abs(local.imag), rtol=1e-9, atol=0)
        uniform = np.ptp(q) == 0
        written = [len(q) // 2] if uniform else [0, -1] if row["formula"] < 0 else [peak]
        for index in (index for index in written if q[index]):
            text = amount(abs(q[index]) / (abs(local) if projected else 1), structure.units, u.LINE_LOAD)
            text = (
                "up to " * bool(row["formula"] >= 0 and not uniform) + text + " projected" * bool(projected)
            )
            inward = view.along[member] * ((index == 0) * 1.0 - (index == -1))
            labels.append(Label(outline[index], np.sign(side + 1.1 * inward), text, BLUE))
    if tips:
        canvas.lines(outlines, BLUE, 0.9)
        arrows = np.array([np.concatenate(tails), np.concatenate(tips)])
        if np.median(view.lengths[lines["member"]]) < 2 * head:  # keeps one of those that nearly coincide
            arrows = arrows[:, np.unique((arrows[1] / (3 * head)).round(), return_index=True)[1]]
        canvas.arrows(arrows[0], arrows[1], BLUE, head / 8, head)
    return labels


def _turns(canvas: Canvas, centres: np.ndarray, signs: np.ndarray, radius: float, colour: str) -> None:
    """Draw curved arrows, counter-clockwise where the sign is positive."""
    arcs = centres[:, None] + radius * np.where(signs[:, None] > 0, _ARC, -_ARC.conj())
    canvas.lines(arcs[:, :-2], colour, radius / 9)
    canvas.arrows(arcs[:, -5], arcs[:, -1], colour, radius / 9, 0.55 * radius)


def _point_loads(
    canvas: Canvas, view: View, places: np.ndarray, forces: np.ndarray, moments: np.ndarray
) -> list[Label]:
    """Draw the loads, summed at each place. Those in x and in y at a node keep their own arrows."""
    units, length = view.structure.units, max(view.reach, 16)
    places, which = np.unique(places, return_inverse=True)
    summed, turning = np.zeros(len(places), complex), np.bincount(which, moments, len(places))
    np.add.at(summed, which, forces)
    split = np.isin(places, view.nodes)
    at = np.concatenate([places, places])
    parts = np.concatenate([np.where(split, summed.real, summed), np.where(split, 1j * summed.imag, 0)])
    at, parts = at[parts != 0], parts[parts != 0]
    # An arrow that would lie on a member pulls from the open side instead.
    hidden = np.zeros(len(at), bool)
    for row, (place, part) in enumerate(zip(at, parts, strict=True)):
        leaving = view.leaving[view.ends == place] / np.sign(part)
        hidden[row] = (leaving.real < -0.97).any() and not (leaving.real > 0.97).any()
    outward = np.where(hidden, 1, -1) * np.sign(parts)
    near, far = at + outward * view.pen, at + outward * length
    canvas.arrows(
        np.where(hidden, near, far), np.where(hidden, far, near), RED, 0.9 * view.pen, 4 + length / 8
    )
    radius, turned = min(17.0, 0.45 * length), np.flatnonzero(turning)
    _turns(canvas, places[turned], turning[turned], radius, RED)
    return [
        Label(end, side, amount(abs(part), units, u.FORCE), RED)
        for end, side, part in zip(far, outward, parts, strict=True)
    ] + [
        Label(
            places[row] + radius * (0.7 + 0.7j),
            (1 + 1j) / 2**0.5,
            amount(abs(turning[row]), units, u.MOMENT),
            RED,
        )
        for row in turned
    ]


def _movements(canvas: Canvas, view: View, movements: np.ndarray) -> list[Label]:
    supports, units = view.structure.supports, view.structure.units
    labels = []
    for row in movements[:_MOST_DRAWN]:
        at, (x, y, rz) = view.nodes[row["node"]], row["value"]
        turn = np.exp(1j * supports.angle[supports.nodes == row["node"]][0])
        for move in (move * turn for move in (x, 1j * y) if move):
            tip = at + 3 * view.symbol * np.sign(move)
            canvas.arrows(at, tip, PURPLE, 1.6, 0.6 * view.symbol)
            labels.append(Label(tip, np.sign(move), f"moved {amount(abs(move), units, u.LENGTH)}", PURPLE))
        if rz:
            _turns(canvas, np.array([at]), np.array([rz]), 1.4 * view.symbol, PURPLE)
            labels.append(Label(at + 1.4 * view.symbol, 1, f"turned {number(abs(rz))} rad", PURPLE))
    return labels
