"""Telling a mechanism from a stable frame, and naming what is free to move."""

import numpy as np

from structsolve.mechanics.plane.elements import Elements
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mesh import first_mesh
from structsolve.mechanics.sparse import NotPositiveDefiniteError, Solve
from structsolve.model.errors import NoAnswerError, listing
from structsolve.model.structure import Structure

_SUSPECT = 1e-10  # the softest mode's stiffness over that of the members
_UNSTRAINED = 1e-8  # deformation over movement, below which a motion is a mechanism's
ILL_CONDITIONED = (
    "The joint equations cannot be solved accurately: the frame is nearly a mechanism, or its stiffnesses "
    "differ by a factor near 1e15. Check very stiff, very soft and very short members and springs."
)


def _scattered(count: int) -> np.ndarray:
    """Return numbers with no pattern that a frame's motion could be orthogonal to."""
    return np.sin(np.arange(1.0, count + 1) ** 2)


def stable_factors(elements: Elements) -> Solve:
    """Factorise the first-order stiffness.

    Raises:
        NoAnswerError: The frame is a mechanism. Round-off can hide that from a factorisation.
    """
    joints = elements.joints
    try:
        solve = joints.pattern.factorize(elements.stiffness, joints.springs[joints.free])
    except NotPositiveDefiniteError:
        refuse_mechanism(joints.structure)
        raise NoAnswerError(ILL_CONDITIONED) from None
    size = joints.pattern.scatter(elements.rigidity[:, [0, 0, 1, 0, 0, 1]])
    push = np.sqrt(size) * _scattered(len(size))
    movement = solve(push)
    if not movement @ push >= _SUSPECT * (size @ movement**2):
        refuse_mechanism(joints.structure)
    return solve


def refuse_loose_moments(joints: Joints, applied: np.ndarray) -> None:
    """Refuse a moment on a node where every member is hinged."""
    nodes = np.flatnonzero(joints.loose & applied.any(axis=1)) // 3
    if len(nodes):
        names = listing(f"{joints.structure.nodes.names[node]} (rz)" for node in nodes)
        raise NoAnswerError(
            f"The frame is a mechanism: a moment acts where every member is hinged, at {names}. "
            "Put the moment on a member, or make one end rigid."
        )


def refuse_mechanism(structure: Structure) -> None:
    """Look for a motion that deforms nothing. Geometry alone decides, so no stiffness can mask it."""
    joints = Joints(structure, first_mesh(structure))
    lengths, lever = structure.lengths, joints.lever[joints.free, 0]
    # Rows: stretch, each end's turn against the chord times the length, and each end's push on a bed.
    rows = np.zeros((len(lengths), 5, 6))
    rows[:, 0, 0], rows[:, 0, 3] = -1.0, 1.0
    for end in (0, 1):
        rows[:, 1 + end, 1], rows[:, 1 + end, 4], rows[:, 1 + end, 2 + 3 * end] = 1.0, -1.0, lengths
        rows[:, 1 + end] *= joints.ends[:, end, None] > 0
        rows[:, 3 + end, 1 + 3 * end] = structure.members.foundation > 0
    rows = rows @ joints.rotation
    springs = (joints.springs[joints.free] > 0) * lever**2
    size = joints.pattern.scatter((lengths[:, None] ** [0, 0, 2, 0, 0, 2]).astype(float)) + springs
    solve = joints.pattern.factorize(rows.swapaxes(1, 2) @ rows, springs + 1e-13 * size)
    motion = _scattered(len(size))
    for _ in range(12):
        motion = solve(size * motion)
        motion /= np.sqrt(size @ motion**2)
    whole = np.zeros((len(joints.fixed), 1))
    whole[joints.free, 0] = motion
    if np.sum((rows @ whole[joints.freedoms]) ** 2) + springs @ motion**2 > _UNSTRAINED**2:
        return
    moves = np.abs(joints.at_nodes(whole * joints.lever)[..., 0])
    free = moves > 1e-4 * moves.max()
    # Nodes that translate say most about the motion, so they come first.
    order = np.lexsort((-moves[:, :2].max(axis=1).round(9), ~free[:, :2].any(axis=1)))
    names = listing(
        (
            f"{structure.nodes.names[node]} ({', '.join(np.array(['ux', 'uy', 'rz'])[free[node]])})"
            for node in order
            if free[node].any()
        ),
        12,
    )
    raise NoAnswerError(
        f"The frame is a mechanism. These nodes can move with nothing to resist: {names}. "
        "Add a support or a member, or make a hinge rigid."
    )
