"""Equilibrium on the deflected shape: the axial forces are iterated until they reproduce themselves."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from structsolve.mechanics.plane.elements import Elements
from structsolve.mechanics.plane.equations import Formulation
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.pieces import Conditions, Pieces, ShearBucklingError, fit_pieces
from structsolve.mechanics.plane.statics import Equilibrium, equilibrium
from structsolve.mechanics.sparse import NotPositiveDefiniteError
from structsolve.model.errors import NoAnswerError, quoted
from structsolve.model.frame_result import CaseResult

_CONVERGED = 1e-10
_MOST_ITERATIONS = 80
_MEMORY = 5  # earlier iterates that Anderson's acceleration mixes


def second_order(
    name: str, first: CaseResult, pieces: Pieces, factors: np.ndarray, formulation: Formulation
) -> tuple[Equilibrium, Pieces]:
    """Solve one combination, given its first-order result and its (cases,) factors.

    Raises:
        NoAnswerError: The load is above buckling.
    """
    properties, mesh = pieces.statement.properties, pieces.statement.mesh
    axial, column = first.curves().only("N"), factors[:, None]
    # Loads along a member fix how N varies on it, so one number a member is unknown: the change in N.
    change = stable = np.zeros(len(first.end_forces))
    tried: list[np.ndarray] = []
    misses: list[np.ndarray] = []
    losses: list[tuple[float, float, float]] = []
    joints, retreats = None, 0
    for _ in range(_MOST_ITERATIONS):
        series = axial.series.copy()
        series[:, 0, 0] += change[axial.member]
        try:
            pieces = fit_pieces(properties, mesh, Conditions(replace(axial, series=series)), formulation)
            if joints is None or pieces.statement.mesh is not mesh:
                mesh = pieces.statement.mesh
                joints = Joints(properties.structure, mesh)
            elements = Elements(pieces, joints, column)
            solve = joints.pattern.factorize(elements.stiffness, joints.springs[joints.free])
        except (NotPositiveDefiniteError, ShearBucklingError):
            retreats += 1
            if not losses or retreats > 8:
                break
            change, tried, misses = (change + stable) / 2, [], []
            continue
        found = equilibrium(elements, solve, column)
        losses.append(found.losses[-1])
        miss = first.end_forces[:, 0] - found.cases[0].end_forces[:, 0] - change
        if np.abs(miss).max() <= _CONVERGED * found.cases[0].force_size:
            return Equilibrium(found.cases, losses), pieces
        stable, tried, misses = change, [*tried[-_MEMORY:], change + miss], [*misses[-_MEMORY:], miss]
        mix = np.linalg.lstsq(np.diff(misses, axis=0).T, miss, rcond=1e-12)[0]
        change = tried[-1] - mix @ np.diff(tried, axis=0)
    raise NoAnswerError(
        f"The frame buckles under {quoted(name)}: it has no stable second-order equilibrium. Lower the load "
        "or stiffen the frame; `analysis: {order: 1, buckling: 1}` gives the critical factor and shape."
    )
