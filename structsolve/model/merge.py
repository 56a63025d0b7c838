"""Several frames as the unconnected parts of one, so that a single solve serves them all."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from structsolve.model.structure import Members, Nodes, Structure, Supports

_TABLES = ("joints", "movements", "lines", "points", "thermal", "weights")


def likeness(structure: Structure) -> Hashable | None:
    """Return a key that is equal for frames that can be merged, or None for one that must be solved alone."""
    analysis, loads = structure.analysis, structure.loads
    if analysis.order == 2 or analysis.buckling or analysis.modes:
        return None
    sizes = len(structure.nodes.names), len(structure.members.names)
    return sizes, analysis.shear_deformation, loads.names, loads.factors.tobytes()


def merged(parts: Sequence[Structure]) -> Structure:
    """Return one frame whose nodes and members are those of each like part in turn."""
    first = parts[0]
    if len(parts) == 1:
        return first
    counts = {
        "node": [len(part.nodes.names) for part in parts],
        "member": [len(part.members.names) for part in parts],
        "section": [len(part.sections) for part in parts],
        "material": [len(part.materials) for part in parts],
        "formula": [len(part.loads.formulas) for part in parts],
    }
    offsets = {kind: np.cumsum(sizes) - sizes for kind, sizes in counts.items()}

    def joined(owner: str, attribute: str, kind: str | None = None) -> np.ndarray:
        arrays = [getattr(getattr(part, owner), attribute) for part in parts]
        whole, sizes = np.concatenate(arrays, dtype=arrays[0].dtype), list(map(len, arrays))
        for column in set(whole.dtype.names or ()) & set(offsets):
            whole[column] += np.repeat(offsets[column], sizes) * (whole[column] >= 0)
        return (whole.T + np.repeat(offsets[kind], sizes)).T if kind else whole

    losses = {
        int(offset) + member: zones
        for offset, part in zip(offsets["member"], parts, strict=True)
        for member, zones in part.members.losses.items()
    }
    tables: dict[str, Any] = {name: joined("loads", name) for name in _TABLES}
    return replace(
        first,
        nodes=Nodes(first.nodes.names * len(parts), joined("nodes", "xyz")),
        members=Members(
            first.members.names * len(parts),
            joined("members", "nodes", "node"),
            joined("members", "section", "section"),
            joined("members", "material", "material"),
            joined("members", "ends"),
            joined("members", "foundation"),
            losses,
        ),
        sections=tuple(section for part in parts for section in part.sections),
        materials=tuple(material for part in parts for material in part.materials),
        supports=Supports(
            joined("supports", "nodes", "node"), joined("supports", "stiffness"), joined("supports", "angle")
        ),
        loads=replace(
            first.loads, formulas=tuple(f for part in parts for f in part.loads.formulas), **tables
        ),
        masses=None,
    )
