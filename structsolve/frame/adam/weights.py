"""Loss weights: what each residual is multiplied by before it is squared."""

from typing import NamedTuple

import numpy as np

from structsolve.frame.adam.conditions import JointConditions
from structsolve.mechanics.plane.equations import THETA, M, N, U
from structsolve.mechanics.plane.pieces import Statement
from structsolve.model.training import LossWeights


class Weighting(NamedTuple):
    """The units of the unknowns, and the roots of the loss weights.

    Attributes:
        states: (pieces, 6) the SI size of a network's output of 1.
        unknowns: The same for all start states, end states and free movements in a row.
        equations: (6,) factors on the equations' residuals, which are in the units of `states`.
        conditions: Factors on the joint conditions' SI residuals.
    """

    states: np.ndarray
    unknowns: np.ndarray
    equations: np.ndarray
    conditions: np.ndarray


def weigh(statement: Statement, conditions: JointConditions, by_hand: LossWeights | None) -> Weighting:
    """Measure every state in a unit of its own, and every condition against the terms that it adds up.

    The automatic units all store the same strain energy in their member, so that no stiff rod drowns a
    slender beam. Weights given by hand apply to the usual dimensionless states instead.
    """
    structure, mesh, joints = statement.properties.structure, statement.mesh, conditions.joints
    length = structure.lengths[mesh.member]
    axial, bending = statement.scale[:, N], statement.scale[:, M] * statement.lengths
    if by_hand is None:
        # A member on a bed bends over a length of its own, however long it is.
        span = 1 / np.maximum(1 / length, (structure.members.foundation[mesh.member] / bending) ** 0.25)
        stretch, turn = np.sqrt(length / axial), np.sqrt(span / bending)
    else:
        span, stretch, turn = length, length, np.ones(len(mesh))
    moves = np.column_stack([stretch, turn * span, turn])
    states = np.hstack([moves, moves * np.column_stack([axial / length, bending / span**3, bending / span])])

    movements = np.full(len(joints.fixed), np.inf)
    at_ends = states[np.column_stack([mesh.first, mesh.last])][..., [U, U, THETA]]
    np.minimum.at(movements, joints.freedoms.ravel(), at_ends.ravel())
    unknowns = np.concatenate([states.ravel(), states.ravel(), movements[joints.free]])
    terms = np.sqrt(conditions.residuals[:, : len(unknowns)].power(2) @ unknowns**2)

    given = by_hand or LossWeights()
    in_rod = np.isin(np.arange(6), (U, N))
    boundary = np.where(in_rod, given.rod_boundary, given.beam_boundary)
    coupling = np.repeat([given.displacement, given.rotation, given.force, given.moment], [2, 1, 2, 1])
    factors = np.where(conditions.boundary, boundary[conditions.state], coupling[conditions.state])
    equations = np.where(in_rod, given.rod, given.beam)
    return Weighting(states, unknowns, np.sqrt(equations), np.sqrt(factors) / terms)
