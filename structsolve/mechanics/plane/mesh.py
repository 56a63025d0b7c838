"""How members are split: into elements between joints, and each element into smooth pieces."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from structsolve.model.curves import places
from structsolve.model.formula import Formula
from structsolve.model.structure import Structure

_FORMULA_PIECES = 16  # so that a narrow peak in a formula cannot pass between the points


def share_of(x: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Return distances as shares of a length, with places within round-off of an end moved onto it."""
    share = x / length
    return np.where(share < 1e-12, 0.0, np.where(share > 1 - 1e-12, 1.0, share))


def ranks(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for groups of the given sizes laid end to end, each entry's group and its rank in it."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


@dataclass(frozen=True, eq=False)
class Mesh:
    """Pieces in order along the members.

    Attributes:
        start, end: Shares of the member's length.
        opens: Whether the piece is the first of its element.
    """

    member: np.ndarray
    start: np.ndarray
    end: np.ndarray
    opens: np.ndarray

    def __len__(self) -> int:
        return len(self.member)

    @cached_property
    def keys(self) -> np.ndarray:
        return places(self.member, self.start)

    @cached_property
    def first(self) -> np.ndarray:
        """Each element's first piece."""
        return np.flatnonzero(self.opens)

    @cached_property
    def last(self) -> np.ndarray:
        """Each element's last piece."""
        return np.append(self.first[1:], len(self)) - 1

    def shares(self, local: np.ndarray, pieces: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return (pieces, k) shares of the member's length, at k places from 0 to 1 on each piece."""
        return self.start[pieces, None] + (self.end - self.start)[pieces, None] * local

    def cut(self, member: np.ndarray, share: np.ndarray, *, joints: bool = False) -> Mesh:
        """Return this mesh with more cuts, which may also be new joints."""
        new = places(member, share)[(share > 0) & (share < 1)]
        if not len(new):
            return self
        keys, position = np.unique(np.concatenate([self.keys, new]), return_inverse=True)
        opens = np.zeros(len(keys), bool)
        opens[position[np.concatenate([self.opens, np.full(len(new), joints)])]] = True
        start = keys.imag.copy()
        following = np.append(start[1:], 0.0)
        return Mesh(keys.real.astype(int), start, np.where(following == 0, 1.0, following), opens)

    def halves(self, chosen: np.ndarray) -> Mesh:
        """Return the two halves of the chosen pieces, alone."""
        start, end = self.start[chosen], self.end[chosen]
        bounds = np.column_stack([start, (start + end) / 2, end])
        member = np.repeat(self.member[chosen], 2)
        return Mesh(member, bounds[:, :2].ravel(), bounds[:, 1:].ravel(), np.ones(len(member), bool))


def first_mesh(structure: Structure) -> Mesh:
    """Return one element for each member, cut wherever a load or the stiffness jumps."""
    lengths, loads = structure.lengths, structure.loads
    count = len(lengths)
    lines, points = loads.lines, loads.points
    by_formula = [
        any(isinstance(profile, Formula) for profile in section.dimensions.values())
        for section in structure.sections
    ]
    probed = np.union1d(
        np.flatnonzero(np.array(by_formula)[structure.members.section]),
        lines["member"][lines["formula"] >= 0],
    )
    even = np.concatenate([probed, list(structure.members.losses)]).astype(int)
    zones = [_FORMULA_PIECES] * len(probed) + [len(zones) for zones in structure.members.losses.values()]
    group, rank = ranks(np.array(zones, int))
    loaded = np.concatenate([np.repeat(lines["member"], 2), points["member"]])
    at = share_of(np.concatenate([lines["between"].ravel(), points["at"]]), lengths[loaded])
    whole = Mesh(np.arange(count), np.zeros(count), np.ones(count), np.ones(count, bool))
    return whole.cut(
        np.concatenate([loaded, even[group]]), np.concatenate([at, rank / np.array(zones)[group]])
    )
