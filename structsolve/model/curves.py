"""Quantities along members, as a Legendre series on each piece of a member."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

QUANTITIES = ("u", "w", "rotation", "N", "V", "M")
"""What a frame's curves hold, in member axes."""

_ROOTS, _WEIGHTS = legendre.leggauss(24)
GAUSS, GAUSS_WEIGHTS = (_ROOTS + 1) / 2, _WEIGHTS / 2
"""Places and weights on a piece that runs from 0 to 1."""
TO_SERIES = np.linalg.inv(legendre.legvander(_ROOTS, len(_ROOTS) - 1)).T
"""`values @ TO_SERIES` is the series through values at `GAUSS`."""

_NEGLIGIBLE = 1e-13
_TIE = 1e-10  # extremes this close are equal, and the first along the member is reported


def places(member: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return keys that sort by member and then by share of its length, as complex numbers do."""
    return member + 1j * share


def trimmed(series: np.ndarray, size: float | np.ndarray) -> np.ndarray:
    """Drop the trailing terms that are round-off beside `size` in every series."""
    matters = (np.abs(series) > _NEGLIGIBLE * size).reshape(-1, series.shape[-1]).any(axis=0)
    return series[..., : np.flatnonzero(matters).max(initial=0) + 1]


def _series_at(series: np.ndarray, local: np.ndarray) -> np.ndarray:
    """Return (n,) values of (n, terms) series, each at its own place in [−1, 1]."""
    return np.einsum("nk,nk->n", series, legendre.legvander(local, series.shape[1] - 1))


@dataclass(frozen=True, eq=False)
class Curves:
    """Piecewise smooth functions along members, which may jump between pieces.

    Attributes:
        member: (p,) each piece's member, in rising order.
        start, end: (p,) its ends as shares of the member's length.
        series: (p, quantities, terms) Legendre coefficients.
    """

    member: np.ndarray
    start: np.ndarray
    end: np.ndarray
    series: np.ndarray

    @cached_property
    def _keys(self) -> np.ndarray:
        return places(self.member, self.start)

    def piece_at(
        self, member: np.ndarray, share: np.ndarray, before: np.ndarray | bool = False
    ) -> np.ndarray:
        """Return the piece that holds each place. At a cut, `before` chooses the piece that ends there."""
        nudged = np.where(before & (share > 0), np.nextafter(share, 0), share)
        return np.searchsorted(self._keys, places(member, nudged), side="right") - 1

    def on_pieces(self, piece: np.ndarray, share: np.ndarray) -> np.ndarray:
        """Return (n, quantities, k) values at (n, k) shares of the length, on (n,) given pieces."""
        start, end = self.start[piece, None], self.end[piece, None]
        terms = legendre.legvander(2 * (share - start) / (end - start) - 1, self.series.shape[2] - 1)
        return self.series[piece] @ terms.transpose(0, 2, 1)

    def at(self, member: np.ndarray, share: np.ndarray, before: np.ndarray | bool = False) -> np.ndarray:
        """Return (n, quantities) values at (n,) places."""
        piece = self.piece_at(member, share, before)
        step = 1 + 2_000_000 // self.series[0].size  # bounds the memory for gathered series
        blocks = [
            self.on_pieces(piece[first : first + step], share[first : first + step, None])[..., 0]
            for first in range(0, len(piece), step)
        ]
        return np.concatenate(blocks) if blocks else np.zeros((0, self.series.shape[1]))

    def sampled(self, local: np.ndarray) -> np.ndarray:
        """Return (p, quantities, k) values at the same k places, from 0 to 1, on every piece."""
        terms = legendre.legvander(2 * local - 1, self.series.shape[2] - 1)
        return (self.series.reshape(-1, terms.shape[1]) @ terms.T).reshape(*self.series.shape[:2], -1)

    def only(self, quantity: str) -> Curves:
        """Return the curves of one of `QUANTITIES`."""
        series = self.series[:, [QUANTITIES.index(quantity)]]
        return replace(self, series=trimmed(series, np.abs(series).max()))

    def derivative(self, lengths: np.ndarray) -> Curves:
        """Return the rates of change with x, given the members' lengths."""
        piece_lengths = (self.end - self.start) * lengths[self.member]
        return replace(self, series=legendre.legder(self.series, axis=2) * (2 / piece_lengths)[:, None, None])

    def extremes(self) -> np.ndarray:
        """Return (members, 4): the first quantity's minimum, its place, its maximum and its place."""
        series = self.series[:, 0]
        every = np.arange(len(series))
        turning, local = _turning_points(series)
        signs = (-1.0) ** np.arange(series.shape[1])
        piece = np.concatenate([every, turning, every])
        values = np.concatenate([series @ signs, _series_at(series[turning], local), series.sum(axis=1)])
        inside = self.start[turning] + (local + 1) / 2 * (self.end - self.start)[turning]
        shares = np.concatenate([self.start, inside, self.end])
        order = np.argsort(piece, kind="stable")
        member, values, shares = self.member[piece[order]], values[order], shares[order]
        opens = np.diff(member, prepend=-1) != 0
        first, group = np.flatnonzero(opens), np.cumsum(opens) - 1
        tie = _TIE * np.maximum.reduceat(np.abs(values), first)
        columns = []
        for reduce in (np.minimum, np.maximum):
            best = reduce.reduceat(values, first)
            reached = np.abs(values - best[group]) <= tie[group]
            columns += [best, np.minimum.reduceat(np.where(reached, shares, 1.0), first)]
        return np.column_stack(columns)


def _turning_points(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the piece and place in [−1, 1] of every point where a series' slope changes sign."""
    slopes = legendre.legder(series, axis=1)
    grid = -np.cos(np.linspace(0, np.pi, 4 * slopes.shape[1]))
    sampled = slopes @ legendre.legvander(grid, slopes.shape[1] - 1).T
    sloping = np.abs(sampled).max(axis=1) > _TIE * np.abs(series[:, 0])
    rising = sampled > 0
    piece, interval = np.nonzero((rising[:, 1:] != rising[:, :-1]) & sloping[:, None])
    low, high, rises_first = grid[interval], grid[interval + 1], rising[piece, interval]
    own = slopes[piece]
    for _ in range(14):
        middle = (low + high) / 2
        later = (_series_at(own, middle) > 0) == rises_first
        low, high = np.where(later, middle, low), np.where(later, high, middle)
    at_low, at_high = _series_at(own, low), _series_at(own, high)
    secant = np.divide(at_low, at_low - at_high, out=np.zeros_like(low), where=at_low != at_high)
    return piece, low + (high - low) * secant.clip(0, 1)
