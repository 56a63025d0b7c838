"""Things that a frame may validly be, but that are usually slips."""

import numpy as np

from structsolve.mechanics.plane.mesh import ranks
from structsolve.model.errors import listing
from structsolve.model.structure import Structure

_ON_LINE = 1e-6  # of the member's length
_PAIRS_AT_ONCE = 1_000_000


def likely_slips(structure: Structure) -> tuple[str, ...]:
    """Return a warning for nodes that share a place, and for nodes on a member that is not joined to them."""
    names, xy = structure.nodes.names, structure.nodes.xyz[:, :2]
    order = np.lexsort(xy.T)
    twins = np.flatnonzero((np.diff(xy[order], axis=0) == 0).all(axis=1))
    warnings = []
    if len(twins):
        pairs = listing(f"{names[order[i]]} and {names[order[i + 1]]}" for i in twins)
        warnings.append(f"These nodes share a place but are not joined: {pairs}.")
    if crossed := _nodes_on_members(structure):
        pairs = listing(f"{names[node]} on {structure.members.names[member]}" for node, member in crossed)
        warnings.append(
            f"These nodes lie on a member but are not joined to it: {pairs}. Split it to join them."
        )
    return tuple(warnings)


def _nodes_on_members(structure: Structure) -> list[tuple[int, int]]:
    xy, chords, lengths = structure.nodes.xyz[:, :2], structure.chords[:, :2], structure.lengths
    found: list[tuple[int, int]] = []
    for axis in (0, 1):
        # Only nodes strictly between a member's ends along its longer extent can lie on it.
        members = np.flatnonzero(np.abs(chords).argmax(axis=1) == axis)
        order = np.argsort(xy[:, axis])
        ends, margin = np.sort(xy[structure.members.nodes[members], axis]), _ON_LINE * lengths[members]
        first, past = np.searchsorted(xy[order, axis], [ends[:, 0] + margin, ends[:, 1] - margin])
        batch = np.cumsum(past - first) // _PAIRS_AT_ONCE
        for rows in np.split(np.arange(len(members)), np.flatnonzero(np.diff(batch)) + 1):
            row, rank = ranks((past - first)[rows])
            member, node = members[rows[row]], order[first[rows[row]] + rank]
            x, y = (xy[node] - xy[structure.members.nodes[member, 0]]).T
            on = np.abs(x * chords[member, 1] - y * chords[member, 0]) < _ON_LINE * lengths[member] ** 2
            found += zip(node[on].tolist(), member[on].tolist(), strict=True)
    return found
