"""Assembling element matrices into one symmetric system, and solving it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Solve = Callable[[np.ndarray], np.ndarray]
"""Maps right-hand sides, (size,) or (size, k), to solutions."""

_NARROW = 2e8  # size × band²: below this, looking for a better order costs more than it saves
_SMALL = 2500  # up to this many unknowns and a narrow band, numpy is done before scipy would have loaded
_WIDEST = 600  # beyond this band, a general sparse factorisation needs less memory


class NotPositiveDefiniteError(ArithmeticError):
    """The matrix is singular or indefinite: a mechanism, or a load above buckling."""


class Pattern:
    """Which unknowns each element joins. One pattern serves any number of matrices.

    Args:
        freedoms: (elements, k) numbers of the unknowns, with −1 for one that is held.
        size: The number of unknowns.
    """

    def __init__(self, freedoms: np.ndarray, size: int) -> None:
        self.freedoms, self.size = freedoms, size
        self._place = np.arange(size)
        self._band = self._bandwidth(freedoms)
        if size * self._band**2 > max(_NARROW, size**2 * 2.0):
            from scipy.sparse.csgraph import reverse_cuthill_mckee

            links = self.assemble(np.ones((*freedoms.shape, freedoms.shape[1])))
            place = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True))
            band = self._bandwidth(np.append(place, -1)[freedoms])
            if band < self._band:
                self._place, self._band = place, band

    def _bandwidth(self, freedoms: np.ndarray) -> int:
        lowest = np.where(freedoms < 0, self.size, freedoms).min(axis=1)
        return int((freedoms.max(axis=1) - lowest).max(initial=0))

    @cached_property
    def _band_slots(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows and columns of an element's upper triangle, and where each entry lies in the band."""
        placed = np.append(self._place, -1)[self.freedoms]
        first, second = np.triu_indices(placed.shape[1])
        low = np.minimum(placed[:, first], placed[:, second])
        high = np.maximum(placed[:, first], placed[:, second])
        spare = self.size * (self._band + 1)  # held freedoms add up here, outside the matrix
        return first, second, np.where(low < 0, spare, low * self._band + high).ravel()

    def scatter(self, vectors: np.ndarray) -> np.ndarray:
        """Return the (size,) sum of (elements, k) element vectors."""
        return np.bincount(self.freedoms.ravel() + 1, vectors.ravel(), self.size + 1)[1:]

    def assemble(self, blocks: np.ndarray, diagonal: np.ndarray | None = None) -> csc_array:
        """Return the sparse sum of (elements, k, k) matrices and a diagonal."""
        from scipy.sparse import csc_array

        rows, columns = np.broadcast_arrays(self.freedoms[:, :, None], self.freedoms[:, None, :])
        free = (rows >= 0) & (columns >= 0)
        every = np.arange(self.size)
        values = np.concatenate([blocks[free], np.zeros(self.size) if diagonal is None else diagonal])
        places = (np.concatenate([rows[free], every]), np.concatenate([columns[free], every]))
        return csc_array((values, places), shape=(self.size, self.size))

    def factorize(self, blocks: np.ndarray, diagonal: np.ndarray | None = None) -> Solve:
        """Factorise that sum, which must be positive definite."""
        if self.size == 0:
            return np.copy
        if self._band > _WIDEST and self.size > 3 * _WIDEST:
            factors = _symmetric_lu(self.assemble(blocks, diagonal))
            if not (factors.U.diagonal() > 0).all():
                raise NotPositiveDefiniteError
            return factors.solve
        place, height = self._place, self._band + 1
        first, second, slots = self._band_slots
        band = np.bincount(slots, blocks[:, first, second].ravel(), self.size * height + 1)
        band = band[:-1].reshape(-1, height)
        if diagonal is not None:
            band[place, 0] += diagonal
        if self.size <= _SMALL and self.size * self._band**2 <= _NARROW / 10:
            return _block_cholesky(band, place)
        from scipy.linalg import lapack

        factor, failed = lapack.dpbtrf(band.T, lower=1, overwrite_ab=1)
        if failed or not np.isfinite(factor[0]).all():
            raise NotPositiveDefiniteError

        def solve(right: np.ndarray) -> np.ndarray:
            ordered = np.empty(right.shape, order="F")
            ordered[place] = right
            return lapack.dpbtrs(factor, ordered, lower=1, overwrite_b=1)[0][place] if right.size else ordered

        return solve

    def negative_eigenvalues(self, blocks: np.ndarray, diagonal: np.ndarray | None = None) -> int:
        """Count that sum's negative eigenvalues, by Sylvester's law of inertia."""
        return (
            int((_symmetric_lu(self.assemble(blocks, diagonal)).U.diagonal() < 0).sum()) if self.size else 0
        )


def _block_cholesky(band: np.ndarray, place: np.ndarray) -> Solve:
    """Factorise a band, whose row i holds the entries from the diagonal on, as a block-tridiagonal matrix."""
    size, height = band.shape
    width = min(size, max(height - 1, 32))
    count = -(-size // width)
    rows = np.zeros((count * width, 2 * width + 1))
    rows[:size, :height], rows[size:, 0] = band, 1.0
    # Reading rows one entry shorter shifts each by its place in the block.
    upper = rows.reshape(count, -1)[:, :-width].reshape(count, width, 2 * width)
    inverses, links = [], [np.zeros((0, width))]
    for block in upper:
        try:
            inverses.append(np.linalg.inv(np.linalg.cholesky(block[:, :width].T - links[-1].T @ links[-1])))
        except np.linalg.LinAlgError:
            raise NotPositiveDefiniteError from None
        links.append(inverses[-1] @ block[:, width:])
    if not np.isfinite(inverses).all():
        raise NotPositiveDefiniteError

    def solve(right: np.ndarray) -> np.ndarray:
        ordered = np.zeros(((count + 1) * width, *right.shape[1:]))
        ordered[place] = right
        parts = np.split(ordered, count + 1)
        for k in range(count):
            parts[k][:] = inverses[k] @ parts[k]
            parts[k + 1] -= links[k + 1].T @ parts[k]
        for k in reversed(range(count)):
            parts[k][:] = inverses[k].T @ (parts[k] - links[k + 1] @ parts[k + 1])
        return ordered[place]

    return solve


def _symmetric_lu(matrix: csc_array) -> Any:
    """Factorise with pivots on the diagonal only, so that their signs are the eigenvalues' signs."""
    from scipy.sparse.linalg import splu

    try:
        return splu(
            matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options={"SymmetricMode": True}
        )
    except RuntimeError:
        raise NotPositiveDefiniteError from None
