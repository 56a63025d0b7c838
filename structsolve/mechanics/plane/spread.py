"""Member loads shared out over pieces, as amounts of a few standard shapes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from structsolve.mechanics.plane.equations import THETA, N, S, U
from structsolve.mechanics.plane.mesh import Mesh, ranks, share_of
from structsolve.mechanics.plane.properties import Local
from structsolve.model.curves import places
from structsolve.model.structure import Structure

Column = tuple[int, str | int]
"""The state whose derivative a load adds to, and the load's shape: a name, or a slot for formulas."""


@dataclass(frozen=True, eq=False)
class Spread:
    """The distributed loads on each piece.

    Attributes:
        amounts: (pieces, columns, cases) SI multiples of each column's shape.
        formulas: (pieces, slots) the formula in each slot, or −1.
        peaks: Each formula's largest size, which its shape is divided by.
    """

    columns: list[Column]
    amounts: np.ndarray
    formulas: np.ndarray
    peaks: np.ndarray

    def shapes(
        self,
        structure: Structure,
        mesh: Mesh,
        pieces: np.ndarray,
        local: np.ndarray,
        along: Local,
        middle: Local,
    ) -> np.ndarray:
        """Return (pieces, columns, k) shapes at k places, given the properties there and at the middle."""
        named = {
            "even": lambda: 1.0,
            "rising": lambda: local,
            "area": lambda: along.section.area / middle.section.area,
            "top": lambda: along.section.top / middle.section.top,
            "depth": lambda: np.nan_to_num(middle.section.depth / along.section.depth, nan=1.0),
        }
        shapes = np.zeros((len(pieces), len(self.columns), len(local)))
        for index, (_, shape) in enumerate(self.columns):
            if isinstance(shape, str):
                shapes[:, index] = named[shape]()
                continue
            used = self.formulas[pieces, shape]
            for formula in np.unique(used[used >= 0]):
                rows = used == formula
                length = structure.lengths[mesh.member[pieces[rows]], None]
                values = structure.loads.formulas[formula](mesh.shares(local, pieces[rows]) * length, length)
                # Round-off can put a piece's end just outside the range where a root is defined.
                shapes[rows, index] = np.nan_to_num(values / self.peaks[formula], posinf=1e30, neginf=-1e30)
        return shapes


def no_loads(mesh: Mesh) -> Spread:
    return Spread([], np.zeros((len(mesh), 0, 0)), np.zeros((len(mesh), 0), int), np.zeros(0))


def _covered(
    mesh: Mesh, member: np.ndarray, start: np.ndarray | float, end: np.ndarray | float
) -> np.ndarray:
    """Return (2, n) pairs of a load and a piece that lies under it."""
    first, past = (np.searchsorted(mesh.keys, places(member, np.asarray(share))) for share in (start, end))
    load, rank = ranks(past - first)
    return np.stack([load, first[load] + rank])


def _peaks(structure: Structure) -> np.ndarray:
    loads = structure.loads
    peaks = np.full(len(loads.formulas), 1e-300)
    for index, formula in enumerate(loads.formulas):
        lines = loads.lines[loads.lines["formula"] == index]
        x = np.linspace(lines["between"][:, 0], lines["between"][:, 1], 513)
        peaks[index] = np.nanmax(np.abs(formula(x, structure.lengths[lines["member"]])), initial=1e-300)
    return peaks


def spread_loads(structure: Structure, mesh: Mesh, middle: Local) -> Spread:
    """Return the line loads, weights and temperatures on each piece. `middle` has one column."""
    loads, count = structure.loads, len(structure.loads.cases)
    totals: dict[Column, np.ndarray] = {}

    def add(column: Column, piece: np.ndarray, case: np.ndarray, amount: np.ndarray) -> None:
        if amount.any():
            summed = np.bincount(piece * count + case, amount, len(mesh) * count).reshape(-1, count)
            totals[column] = totals.get(column, 0.0) + summed

    def add_force(shape: str | int, piece: np.ndarray, case: np.ndarray, vector: np.ndarray) -> None:
        add((N, shape), piece, case, -vector[:, 0])
        add((S, shape), piece, case, -vector[:, 1])

    between = share_of(loads.lines["between"], structure.lengths[loads.lines["member"], None])
    load, piece = _covered(mesh, loads.lines["member"], between[:, 0], between[:, 1])
    case, q, direction, formula = (loads.lines[name][load] for name in ("case", "q", "direction", "formula"))
    start, end = between[load].T
    gradient = (q[:, 1] - q[:, 0]) / (end - start)
    add_force("even", piece, case, (q[:, 0] + gradient * (mesh.start[piece] - start))[:, None] * direction)
    add_force("rising", piece, case, (gradient * (mesh.end - mesh.start)[piece])[:, None] * direction)

    peaks, typed = _peaks(structure), np.flatnonzero(formula >= 0)
    pairs, pair = np.unique(piece[typed] * len(peaks) + formula[typed], return_inverse=True)
    holder, held = np.divmod(pairs, max(len(peaks), 1))
    slot = np.arange(len(pairs)) - np.searchsorted(holder, holder)
    formulas = np.full((len(mesh), slot.max(initial=-1) + 1), -1)
    formulas[holder, slot] = held
    for number in range(formulas.shape[1]):
        rows = typed[slot[pair] == number]
        add_force(number, piece[rows], case[rows], peaks[formula[rows], None] * direction[rows])

    load, piece = _covered(mesh, loads.weights["member"], 0.0, 1.0)
    add_force("area", piece, loads.weights["case"][load], middle.mass[piece] * loads.weights["gravity"][load])

    load, piece = _covered(mesh, loads.thermal["member"], 0.0, 1.0)
    heat = loads.thermal[load]
    expansion = structure.member_material("expansion")[heat["member"]]
    difference = expansion * (heat["bottom"] - heat["top"])
    add((U, "even"), piece, heat["case"], expansion * heat["top"])
    add((U, "top"), piece, heat["case"], difference * middle.section.top[piece, 0])
    add((THETA, "depth"), piece, heat["case"], np.nan_to_num(difference / middle.section.depth[piece, 0]))

    amounts = np.stack(list(totals.values()), axis=1) if totals else np.zeros((len(mesh), 0, count))
    return Spread(list(totals), amounts, formulas, peaks)


def jumps(structure: Structure, mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the jumps in state at (pieces, 6, cases) starts, and at (elements, 6, cases) members' ends."""
    points, count = structure.loads.points, len(structure.loads.cases)
    at_starts, at_ends = np.zeros((len(mesh), 6, count)), np.zeros((len(mesh.first), 6, count))
    share = share_of(points["at"], structure.lengths[points["member"]])
    piece = np.searchsorted(mesh.keys, places(points["member"], share))
    size, inside = np.hstack([points["gap"], -points["value"]]), share < 1
    np.add.at(at_starts.swapaxes(1, 2), (piece[inside], points["case"][inside]), size[inside])
    element = np.searchsorted(mesh.last, piece[~inside] - 1)
    np.add.at(at_ends.swapaxes(1, 2), (element, points["case"][~inside]), size[~inside])
    return at_starts, at_ends
