"""Quantities along members, as a Legendre series on each piece of a member."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev, legendre

QUANTITIES = ("u", "w", "rotation", "N", "V", "M")
"""What a frame's curves hold, in member axes."""

_ROOTS, _WEIGHTS = legendre.leggauss(24)
GAUSS, GAUSS_WEIGHTS = (_ROOTS + 1) / 2, _WEIGHTS / 2
"""Places and weights on a piece that runs from 0 to 1."""
TO_SERIES = np.linalg.inv(legendre.legvander(_ROOTS, len(_ROOTS) - 1)).T
"""`values @ TO_SERIES` is the series through values at `GAUSS`."""

_FROM_COSINES = np.triu(np.linalg.solve(chebyshev.chebvander(_ROOTS, 23), legendre.legvander(_ROOTS, 23)))
_DERIVATIVE = np.pad(legendre.legder(np.eye(24)), ((0, 1), (0, 0))).T
_NEGLIGIBLE = 1e-13
_TIE = 1e-10  # extremes this close are equal, and the first along the member is reported


def places(member: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return keys that sort by member and then by share of its length, as complex numbers do."""
    return member + 1j * share


def trimmed(series: np.ndarray, size: float | np.ndarray) -> np.ndarray:
    """Drop the trailing terms that are round-off beside `size` in every series."""
    matters = (np.abs(series) > _NEGLIGIBLE * size).reshape(-1, series.shape[-1]).any(axis=0)
    return series[..., : np.flatnonzero(matters).max(initial=0) + 1]


def _terms(local: np.ndarray, count: int) -> np.ndarray:
    """Return the first Legendre polynomials at places in [−1, 1], from cosines: few calls for any count."""
    return np.cos(np.arccos(local.clip(-1, 1))[..., None] * np.arange(count)) @ _FROM_COSINES[:count, :count]


def _slopes(series: np.ndarray) -> np.ndarray:
    count = series.shape[-1]
    return series @ _DERIVATIVE[:count, :count]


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
        terms = _terms(2 * (share - start) / (end - start) - 1, self.series.shape[2])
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
        terms = _terms(2 * local - 1, self.series.shape[2])
        return (self.series.reshape(-1, terms.shape[1]) @ terms.T).reshape(*self.series.shape[:2], -1)

    def only(self, *quantities: str) -> Curves:
        """Return the curves of some of `QUANTITIES`."""
        series = self.series[:, [QUANTITIES.index(quantity) for quantity in quantities]]
        return replace(self, series=trimmed(series, np.abs(series).max(axis=(0, 2), keepdims=True)))

    def derivative(self, lengths: np.ndarray) -> Curves:
        """Return the rates of change with x, given the members' lengths."""
        piece_lengths = (self.end - self.start) * lengths[self.member]
        return replace(self, series=_slopes(self.series) * (2 / piece_lengths)[:, None, None])

    def extremes(self) -> np.ndarray:
        """Return (members, quantities, 4): the minimum, its place, the maximum and its place."""
        pieces, quantities, count = self.series.shape
        series = self.series.swapaxes(0, 1).reshape(-1, count)
        every = np.arange(len(series))
        turning, local, peaks = _turning_points(series)
        piece = turning % pieces
        inside = self.start[piece] + (local + 1) / 2 * (self.end - self.start)[piece]
        row = np.concatenate([every, turning, every])
        values = np.concatenate([series @ (-1.0) ** np.arange(count), peaks, series @ np.ones(count)])
        shares = np.concatenate([*[self.start] * quantities, inside, *[self.end] * quantities])
        order = np.argsort(row, kind="stable")
        row, values, shares = row[order], values[order], shares[order]
        curve = row // pieces * (self.member[-1] + 1) + self.member[row % pieces]
        opens = np.concatenate([[True], curve[1:] != curve[:-1]])
        first, group = np.flatnonzero(opens), np.cumsum(opens) - 1
        tie = _TIE * np.maximum.reduceat(np.abs(values), first)
        columns = []
        for reduce in (np.minimum, np.maximum):
            best = reduce.reduceat(values, first)
            reached = np.abs(values - best[group]) <= tie[group]
            columns += [best, np.minimum.reduceat(np.where(reached, shares, 1.0), first)]
        return np.array(columns).reshape(4, quantities, -1).T


def _turning_points(series: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, the place in [−1, 1] and the value wherever a series' slope changes sign."""
    slopes, count = _slopes(series), series.shape[1]
    grid = -np.cos(np.arange(4 * count) * (np.pi / (4 * count - 1)))
    sloping = np.flatnonzero(np.abs(series[:, 2:]).sum(axis=1) > _TIE * np.abs(series[:, 0]))
    rising = slopes[sloping] @ _terms(grid, count).T > 0
    found, interval = np.nonzero(rising[:, 1:] != rising[:, :-1])
    row, rises_first = sloping[found], rising[found, interval]
    own = np.stack([series[row], slopes[row], _slopes(slopes[row])], axis=1)
    low, high = grid[interval], grid[interval + 1]
    place = (low + high) / 2
    for _ in range(6):  # Newton's method, kept inside the bracket
        _, slope, bend = np.einsum("nik,nk->in", own, _terms(place, count))
        later = (slope > 0) == rises_first
        low, high = np.where(later, place, low), np.where(later, high, place)
        place = (place - np.divide(slope, bend, out=np.zeros_like(bend), where=bend != 0)).clip(low, high)
    return row, place, np.einsum("nk,nk->n", own[:, 0], _terms(place, count))
