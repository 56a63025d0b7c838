"""The lowest eigenvalues of a pencil, by block iteration (LOBPCG) with each mode at its own λ."""

from contextlib import suppress
from functools import reduce

import numpy as np

from structsolve.mechanics.plane.pencil import Pencil
from structsolve.mechanics.sparse import NotPositiveDefiniteError, Solve
from structsolve.model.errors import NoAnswerError

_CONVERGED, _ACCEPTED = 1e-7, 1e-5  # of a mode's residual; its eigenvalue's error is about the square
_MOST_ITERATIONS = 300
_SHIFT_AT = (2, 6, 14, 30, 62, 126)
_MARGIN = 1e-3  # below the highest mode found, where the count is checked


def lowest_modes(pencil: Pencil, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest eigenvalues, which must lie below the pencil's top, and (unknowns, count) modes.

    A block finds coinciding modes, and Sturm's count confirms that none was skipped.
    """
    unknowns = len(pencil.springs)
    width = min(unknowns, count + max(3, count // 4))
    solve = pencil.factorize(0.0)
    random = np.random.default_rng(0)
    modes = solve(random.standard_normal((unknowns, width)))
    search = random.standard_normal((unknowns, width))
    values, worst = np.zeros(width), 1.0
    for iteration in range(_MOST_ITERATIONS):
        kept = _orthonormal(pencil, modes, np.zeros((unknowns, 0)))
        basis = np.hstack([kept, _orthonormal(pencil, search, kept)])
        natural = pencil.natural(basis)
        flat = natural.reshape(-1, basis.shape[1])
        projected = np.array([flat.T @ (term @ natural).reshape(flat.shape) for term in pencil.series])
        values, mix = _ritz_pairs(pencil, projected, values, count, closeness=0.1 * worst)
        modes, moved, terms = basis @ mix, natural @ mix, pencil.terms(values).T
        pushed = pencil.gather(
            reduce(np.add, ((b @ moved) * at for b, at in zip(pencil.series, terms, strict=True)))
        )
        inverse = np.einsum("ik,ik->k", modes, pushed)
        residuals = pushed - inverse * pencil.stiffness_times(modes)
        corrections = solve(residuals)
        energies = np.abs(np.einsum("ik,ik->k", residuals, corrections))[:count]
        found = len(values) >= count and (inverse[:count] * pencil.top > 1 - _MARGIN).all()
        worst = min(1.0, float((np.sqrt(energies) / inverse[:count]).max())) if found else 1.0
        if worst < _CONVERGED or (worst < _ACCEPTED and iteration > _MOST_ITERATIONS // 3):
            order = np.argsort(values[:count], kind="stable")
            below = values[order[-1]] * (1 - _MARGIN)
            if pencil.count_below(below) <= (values[:count] < below * (1 + _MARGIN / 2)).sum():
                return values[order], modes[:, order]
            worst, corrections = 1.0, solve(random.standard_normal(modes.shape))
        search = np.hstack([corrections, basis[:, kept.shape[1] :] @ mix[kept.shape[1] :]])
        values = np.append(values, [pencil.top] * (width - len(values)))
        if iteration in _SHIFT_AT:
            # A shift just below the first mode separates close modes, and hides those of reversed load.
            solve = _shifted(pencil, values[0]) or solve
    raise NoAnswerError(
        "The modes do not converge. Ask for fewer, or check very stiff and very soft members."
    )


def _shifted(pencil: Pencil, estimate: float) -> Solve | None:
    """Factorise just below the first eigenvalue, given an estimate that may be far too high."""
    for share in 0.95 * 0.7 ** np.arange(40):
        with suppress(NotPositiveDefiniteError):
            return pencil.factorize(share * estimate)
    return None


def _orthonormal(pencil: Pencil, vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return a basis of unit strain energy for what the vectors add to the orthonormal `others`."""
    for _ in range(2):
        forces = pencil.stiffness_times(vectors)
        size = np.sqrt(np.abs(np.einsum("ik,ik->k", vectors, forces))) + 1e-300
        overlap = others.T @ forces / size
        squares, turn = np.linalg.eigh((vectors / size).T @ (forces / size) - overlap.T @ overlap)
        new = squares > 1e-11
        vectors = (vectors / size - others @ overlap) @ (turn[:, new] / np.sqrt(squares[new]))
        if not new.any():
            break
    return vectors


def _ritz_pairs(
    pencil: Pencil, projected: np.ndarray, estimates: np.ndarray, count: int, closeness: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return better eigenvalues, and their modes in the basis where K₀ is the identity.

    Mode k is the k-th of the linear problem with B taken at its own estimate. Close estimates share one
    decomposition, which saves time and keeps coinciding modes apart.
    """
    columns, anchor, vectors = [], np.inf, projected[0]
    for k, estimate in enumerate(estimates[: len(projected[0])]):
        if k < count and abs(estimate - anchor) > max(closeness, 1e-9) * estimate:
            anchor = estimate
            vectors = np.linalg.eigh(np.tensordot(pencil.terms(anchor)[0], projected, 1))[1]
        columns.append(vectors[:, -1 - k])
    mix = np.column_stack(columns)
    series = np.einsum("ik,jik->kj", mix, projected @ mix)

    def inverse(values: np.ndarray) -> np.ndarray:
        return 1 / np.maximum(np.einsum("kj,kj->k", pencil.terms(values), series), 1 / pencil.top)

    # Each value solves λ = 1 / (xᵀB(λ)x). B changes slowly, so Steffensen's method needs few steps.
    values = inverse(estimates[: len(columns)])
    for _ in range(5):
        once = inverse(values)
        bend = inverse(once) - 2 * once + values
        step = np.divide((once - values) ** 2, bend, out=values - once, where=abs(bend) > 1e-12 * values)
        values = np.clip(values - step, 0, pencil.top)
    return values, mix
