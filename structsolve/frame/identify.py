"""The inverse problem: unknown values fitted to measurements, with the networks holding the physics.

The output weights are eliminated exactly at every trial, so the physics, boundary and coupling terms stay
at round-off and only the data term is left to minimise (variable projection).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize, special

from structsolve.frame.variants import read_responses, solve_variants
from structsolve.model.errors import NoAnswerError, StructsolveError, listing
from structsolve.model.history import LossHistory
from structsolve.model.identification import Identification, Measurements, Unknown
from structsolve.model.report import Progress
from structsolve.model.structure import Structure
from structsolve.model.studies import DIMENSIONS, STRAINS

CONFIDENCE = 0.9
_STEP = 1e-4  # of the search coordinate, for central differences
_FURTHEST = np.log(1e6)  # from the first guess
_NO_EFFECT = 1e-6  # change in the weighted readings for a unit step, over the readings
_WIDEST = np.log(10.0)  # a positive value whose interval spans more than this is not determined
_IMPLAUSIBLE = 1e-4  # chance of so bad a fit, given the stated noise
_MOST_NOISE = 0.2
_FLOOR = 0.05  # with no stated noise, a reading is weighed as at least this share of the largest of its kind
_MOST_TRIALS = 100

Build = Callable[[Sequence[float]], Structure]
"""Returns the frame with the unknowns at the given values."""


def identify_values(
    build: Build,
    unknowns: Sequence[Unknown],
    measurements: Measurements,
    solver: str = "pinn",
    progress: Progress | None = None,
) -> Identification:
    """Fit the unknowns by weighted least squares, with intervals from the curvature at the best fit.

    Raises:
        NoAnswerError: The readings cannot determine some unknown, or the frame cannot explain them.
    """
    readings, count = measurements.values, len(unknowns)
    stated, spare = measurements.sigmas is not None, len(readings) - count
    if spare < (0 if stated else 2):
        advice = "Add readings." if stated else "Add readings, or state their noise in a `sigma` column."
        raise NoAnswerError(f"{len(readings)} readings cannot determine {count} unknowns. {advice}")
    sigmas = _relative_noise(measurements) if measurements.sigmas is None else measurements.sigmas
    misfits: list[float] = []

    def values_at(x: np.ndarray) -> np.ndarray:
        return np.array([unknown.value(own) for unknown, own in zip(unknowns, x.tolist(), strict=True)])

    def weighted(trials: np.ndarray) -> np.ndarray:
        return (
            _predict([build(values_at(x).tolist()) for x in trials], measurements, solver) - readings
        ) / sigmas

    def residuals(x: np.ndarray) -> np.ndarray:
        try:
            return weighted(x[None])[0]
        except StructsolveError:
            if not misfits:
                raise
            return np.full(len(readings), np.inf)  # an impossible frame: the search takes a shorter step

    def jacobian(x: np.ndarray) -> np.ndarray:
        steps = _STEP * np.maximum(1, np.abs(x))
        found = weighted(x + np.vstack([np.zeros(count), np.diag(steps), -np.diag(steps)]))
        misfits.append(float(np.mean(found[0] ** 2)))
        if progress:
            progress(len(misfits), _MOST_TRIALS)
        return (found[1 : 1 + count] - found[1 + count :]).T / (2 * steps)

    signed = np.array([unknown.kind == "signed" for unknown in unknowns])
    reach = np.where(signed, np.inf, _FURTHEST)
    fit = optimize.least_squares(
        residuals,
        np.zeros(count),
        jacobian,
        (-reach, reach),
        ftol=1e-12,
        xtol=1e-10,
        gtol=1e-12,
        max_nfev=_MOST_TRIALS,
    )
    scale = np.where(signed, np.maximum(1, np.abs(fit.x)), 1.0)
    _, strengths, directions = np.linalg.svd(fit.jac * scale, full_matrices=False)
    blind = strengths <= _NO_EFFECT * np.linalg.norm(readings / sigmas)
    _refuse_undetermined(
        unknowns, np.linalg.norm(directions[blind], axis=0) > 0.05, "other values fit them as well"
    )

    squares = float(fit.fun @ fit.fun)
    noise = None if stated else float(np.sqrt(squares / spare))
    if spare and (special.chdtrc(spare, squares) < _IMPLAUSIBLE if noise is None else noise > _MOST_NOISE):
        worst = int(np.abs(fit.fun).argmax())
        raise NoAnswerError(
            "No values of the unknowns explain the readings within their noise. The worst is "
            f"{measurements.responses[worst].name}, reading {worst + 1}. Check its sign and unit, the sigma "
            "column, the first guesses, and whether something else in the frame is unknown."
        )
    root = directions.T / strengths * scale[:, None]
    spread = np.linalg.norm(root, axis=1)
    level = (1 + CONFIDENCE) / 2
    half = spread * (special.ndtri(level) if noise is None else special.stdtrit(spare, level) * noise)
    vague = ~signed & ((2 * half > _WIDEST) | (fit.active_mask != 0))
    _refuse_undetermined(unknowns, vague, "the interval spans more than a factor of 10")
    if fit.status < 1:
        raise NoAnswerError(f"The fit does not converge in {_MOST_TRIALS} trials. Start from better guesses.")
    return Identification(
        tuple(unknowns),
        measurements,
        estimates=values_at(fit.x),
        low=values_at(fit.x - half),
        high=values_at(fit.x + half),
        correlation=root @ root.T / np.outer(spread, spread),
        fitted=readings + fit.fun * sigmas,
        sigmas=sigmas if noise is None else sigmas * noise,
        noise=noise,
        history=LossHistory(np.arange(len(misfits)), {"data": np.array(misfits)}),
    )


def _refuse_undetermined(unknowns: Sequence[Unknown], undetermined: np.ndarray, reason: str) -> None:
    if undetermined.any():
        names = listing(unknown.path for unknown, vague in zip(unknowns, undetermined, strict=True) if vague)
        raise NoAnswerError(
            f"The readings cannot determine {names}: {reason}. Add readings at other places or under other "
            "loads, or mark fewer values as unknown."
        )


def _relative_noise(measurements: Measurements) -> np.ndarray:
    sizes = np.abs(measurements.values)
    kinds = np.array([str((DIMENSIONS[r.quantity], r.quantity in STRAINS)) for r in measurements.responses])
    for kind in set(kinds):
        sizes[kinds == kind] = sizes[kinds == kind].clip(min=_FLOOR * sizes[kinds == kind].max())
    if not sizes.all():
        raise NoAnswerError("Readings that are all zero say nothing of their noise. Add a `sigma` column.")
    return sizes


def _predict(variants: list[Structure], measurements: Measurements, solver: str) -> np.ndarray:
    """Return (variants, readings) responses."""
    predicted = np.zeros((len(variants), len(measurements.values)))
    for positions, result in solve_variants(variants, solver):
        if isinstance(result, NoAnswerError):
            raise result
        for name in dict.fromkeys(measurements.cases):
            rows = [row for row, case in enumerate(measurements.cases) if case == name]
            responses = [[measurements.responses[row] for row in rows]] * len(positions)
            case = result.cases[name]
            predicted[np.ix_(positions, rows)] = read_responses(
                result.structure, case, case.curves(), responses
            )
    return predicted
