"""One quantity as points along members, with its jumps and its true peaks."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from structsolve.model.curves import Curves, places

_MOST_POINTS = 300_000
_SAME_PLACE = 1e-9


class Trace(NamedTuple):
    """Values in order of member and share of its length. A jump is two points at one place."""

    member: np.ndarray
    share: np.ndarray
    value: np.ndarray

    @property
    def starts(self) -> np.ndarray:
        """Whether each point is the first of its member."""
        return np.diff(self.member, prepend=-1) != 0

    def with_points(self, member: np.ndarray, share: np.ndarray, value: np.ndarray) -> Trace:
        """Return the trace with points added, but for those at places that it has."""
        after = np.searchsorted(places(self.member, self.share), places(member, share)).clip(
            1, len(self.share) - 1
        )
        new = (share - self.share[after - 1] > _SAME_PLACE) & (self.share[after] - share > _SAME_PLACE)
        return Trace(
            *(
                np.insert(old, after[new], added[new])
                for old, added in zip(self, (member, share, value), strict=True)
            )
        )

    def with_extremes(self, extremes: np.ndarray) -> Trace:
        """Add each member's (minimum, its share, maximum, its share)."""
        members = np.arange(len(extremes))
        low, at_low, high, at_high = extremes.T
        return self.with_points(members, at_low, low).with_points(members, at_high, high)

    def with_crossings(self) -> Trace:
        """Add a point wherever the sign changes, so that each sign can have its own colour."""
        before = np.flatnonzero((self.value[:-1] * self.value[1:] < 0) & ~self.starts[1:])
        part = self.value[before] / (self.value[before] - self.value[before + 1])
        share = self.share[before] + part * (self.share[before + 1] - self.share[before])
        added = (self.member[before], share, np.zeros(len(share)))
        return Trace(*(np.insert(old, before + 1, new) for old, new in zip(self, added, strict=True)))

    def peaks(self) -> np.ndarray:
        """Return the points worth a label: each member's extremes and ends, and both sides of a jump."""
        starts = self.starts
        first, group = np.flatnonzero(starts), np.cumsum(starts) - 1
        ends = starts | np.roll(starts, -1)
        wanted = ends.copy()
        jumps = (np.diff(self.share) == 0) & (np.abs(np.diff(self.value)) > 1e-3 * np.abs(self.value).max())
        wanted[:-1] |= jumps
        wanted[1:] |= jumps
        for reduce in (np.minimum, np.maximum):
            best = reduce.reduceat(self.value, first)
            at_end = np.logical_or.reduceat(ends & np.isclose(self.value, best[group], 1e-6, 0), first)
            reached = np.flatnonzero((self.value == best[group]) & ~at_end[group])
            wanted[reached[np.diff(group[reached], prepend=-1) != 0]] = True
        return np.flatnonzero(wanted)


def sample(curves: Curves, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return members, shares and (quantities, points) values at up to `count` points on every piece."""
    local = np.linspace(0, 1, int(np.clip(_MOST_POINTS // len(curves.member), 2, count)))
    share = curves.start[:, None] * (1 - local) + curves.end[:, None] * local
    values = curves.sampled(local).transpose(1, 0, 2).reshape(curves.series.shape[1], -1)
    return np.repeat(curves.member, len(local)), share.ravel(), values
