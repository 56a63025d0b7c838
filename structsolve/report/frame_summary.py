"""A frame's headline results, for `summary.json` and for the terminal."""

from __future__ import annotations

from typing import Any

import numpy as np

from structsolve.model.frame_digest import ENVELOPED, CaseDigest, FrameDigest
from structsolve.model.report import TextTable
from structsolve.model.structure import Structure
from structsolve.model.studies import DIMENSIONS, REACTIONS
from structsolve.report.frame_tables import unit_of

METHODS = {
    "pinn": "coupled networks, output layers by Gauss-Newton",
    "pinn-adam": "coupled networks, all layers by Adam and L-BFGS",
    "fem": "stiffness method",
}
_MOST_ROWS = 12


def _case_summary(structure: Structure, case: CaseDigest) -> dict[str, Any]:
    units = structure.units
    moves = np.hypot(*case.displacements[:, :2].T)
    node = int(moves.argmax())
    summary: dict[str, Any] = {
        "displacement": {"max": moves[node] / units.metres, "node": structure.nodes.names[node]}
    }
    for quantity, (low, _, high, _) in zip(ENVELOPED, case.extremes.transpose(1, 2, 0), strict=True):
        size, names = units.size(DIMENSIONS[quantity]), structure.members.names
        summary[quantity] = {
            "min": low.min() / size,
            "min_member": names[low.argmin()],
            "max": high.max() / size,
            "max_member": names[high.argmax()],
        }
    loads, reactions, error = case.balance
    summary["balance"] = {
        "loads": loads / units.newtons,
        "reactions": reactions / units.newtons,
        "error": error,
    }
    return summary


def frame_summary(digest: FrameDigest) -> dict[str, Any]:
    """Return the headlines in the file's units."""
    result, structure = digest.result, digest.result.structure
    summary: dict[str, Any] = {
        "title": structure.title,
        "method": result.method,
        "order": structure.analysis.order,
        "units": {"length": structure.units.length, "force": structure.units.force},
        "nodes": len(structure.nodes.names),
        "members": len(structure.members.names),
        "pieces": result.pieces,
        "residual": result.residual,
        "balance_error": max((case.balance.error for case in digest.cases.values()), default=None),
        "solve_seconds": result.solve_seconds,
        "cases": {name: _case_summary(structure, case) for name, case in digest.cases.items()},
        "warnings": digest.warnings,
    }
    if result.buckling:
        summary["buckling_factors"] = {
            name: [s.value for s in shapes] for name, shapes in result.buckling.items()
        }
    if result.modes:
        summary["frequencies_hz"] = [shape.value for shape in result.modes]
    if digest.reference:
        summary["check"] = {"against": digest.reference.method, "differences": digest.differences}
    return summary


def _table(title: str, header: list[str], rows: list[list[Any]]) -> TextTable:
    if len(rows) > _MOST_ROWS:
        title += f" (the first {_MOST_ROWS} of {len(rows)})"
    cells = [
        [cell if isinstance(cell, str) else f"{cell + 0.0:.5g}" for cell in row] for row in rows[:_MOST_ROWS]
    ]
    return TextTable(title, header, cells)


def _largest(bounds: dict[str, Any]) -> float:
    return max(bounds["min"], bounds["max"], key=abs)


def frame_display(digest: FrameDigest, summary: dict[str, Any]) -> list[str | TextTable]:
    """Return a few lines and small tables."""
    result, structure = digest.result, digest.result.structure
    units = structure.units
    order = "second order, " if structure.analysis.order == 2 else ""
    parts: list[str | TextTable] = [
        f"{structure.title or 'Frame'}: {summary['nodes']:,} nodes, {summary['members']:,} members; "
        f"{order}{METHODS[result.method]}."
    ]

    def headings(quantities: tuple[str, ...]) -> list[str]:
        return [f"{name} [{unit_of(name, units)}]" for name in quantities]

    if digest.cases:
        rows = [
            [name, *(_largest(case[quantity]) for quantity in ENVELOPED), case["displacement"]["max"]]
            for name, case in summary["cases"].items()
        ]
        parts.append(
            _table("Largest values", ["case", *headings(ENVELOPED), f"node movement [{units.length}]"], rows)
        )
        sizes = [units.size(DIMENSIONS[name]) for name in REACTIONS]
        if 0 < len(digest.cases) * len(structure.supports.nodes) <= _MOST_ROWS:
            rows = [
                [name, structure.nodes.names[node], *(reaction / sizes)]
                for name, case in digest.cases.items()
                for node, reaction in zip(structure.supports.nodes, case.reactions, strict=True)
            ]
            parts.append(_table("Reactions", ["case", "node", *headings(REACTIONS)], rows))
    if result.buckling:
        rows = [
            [name, shapes[0].value if shapes else "no compression"]
            for name, shapes in result.buckling.items()
        ]
        parts.append(_table("Buckling", ["case", "lowest factor"], rows))
    if result.modes:
        rows = [
            [
                number,
                mode.value,
                1 / mode.value,
                *(round(100 * share, 1) for share in mode.participation or ()),
            ]
            for number, mode in enumerate(result.modes, 1)
        ]
        parts.append(
            _table("Modes", ["mode", "frequency [Hz]", "period [s]", "mass x [%]", "mass y [%]"], rows)
        )
    if digest.trains:
        sizes = [units.size(DIMENSIONS[name]) for name in ("N", "V", "M")]
        rows = [
            [name, side, *(values / sizes)]
            for name, train in digest.trains.items()
            for side, values in (
                ("min", train.members.low.min(axis=0)),
                ("max", train.members.high.max(axis=0)),
            )
        ]
        parts.append(_table("Moving loads", ["train", "", *headings(("N", "V", "M"))], rows))
    balance = f"; loads and reactions balance to {summary['balance_error']:.0e}" if digest.cases else ""
    parts.append(f"Residual {result.residual:.0e}{balance}.")
    if digest.reference:
        found = ", ".join(f"{kind} {ratio:.0e}" for kind, ratio in digest.differences.items())
        parts.append(f"Largest relative difference from --solver {digest.reference.method}: {found}.")
    return parts + [f"Warning: {warning}" for warning in digest.warnings]
