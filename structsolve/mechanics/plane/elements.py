"""Pieces chained into elements, whose whole solution is linear in the movements of two joints.

Chaining transfer matrices, where assembling stiffnesses would not, stays exact for very short pieces.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.pieces import Pieces
from structsolve.mechanics.plane.spread import jumps


class Elements:
    """For joint movements d, an element starts in the state y = `start` @ d + `start_load`.

    The joints then apply `forces` @ y + `forces_load` to it, in their own axes. Forces found through y
    are in balance whatever the round-off in y, which keeps very stiff members accurate.

    Args:
        factors: (cases, columns) the combinations of load cases to carry.
    """

    def __init__(self, pieces: Pieces, joints: Joints, factors: np.ndarray) -> None:
        self.pieces, self.joints = pieces, joints
        statement = pieces.statement
        mesh, scale = statement.mesh, statement.scale
        ends = pieces.solutions.ends[statement.kind] * scale[..., None]
        self._transfer = ends[..., :6] / scale[:, None]
        self._shift = ends[..., 6:] @ (statement.amounts @ factors)
        count = len(mesh.first)
        self._jumps, end_jumps = np.zeros_like(self._shift), 0.0
        if statement.conditions.loaded and len(joints.structure.loads.points):
            self._jumps, end_jumps = (jump @ factors for jump in jumps(joints.structure, mesh))
        sizes = mesh.last - mesh.first + 1
        self._later: list[np.ndarray] = []  # for each later rank, the elements with a piece of that rank
        longer = np.arange(count)
        while len(longer := longer[sizes[longer] > len(self._later) + 1]):
            self._later.append(longer)

        self.transfer = self._transfer[mesh.first]
        for rank, longer in enumerate(self._later, 1):
            self.transfer[longer] = self._transfer[mesh.first[longer] + rank] @ self.transfer[longer]
        self.transfer_load = self._march(np.zeros((count, 6, factors.shape[1])))[1] + end_jumps

        stiffness = _inverse(self.transfer[:, :3, 3:])
        start, self.local_forces = np.zeros((2, count, 6, 6))
        start[:, :3, :3], self.local_forces[:, :3, 3:] = np.eye(3), -np.eye(3)
        start[:, 3:, :3], start[:, 3:, 3:] = -stiffness @ self.transfer[:, :3, :3], stiffness
        self.local_forces[:, 3:] = self.transfer[:, 3:]
        self.start_load, self.local_load = np.zeros((2, *self.transfer_load.shape))
        self.start_load[:, 3:] = -stiffness @ self.transfer_load[:, :3]
        self.local_load[:, 3:] = self.transfer_load[:, 3:]
        self.rigidity = np.column_stack(
            [abs(stiffness[:, 0, 0]) + abs(stiffness[:, 1, 1]), abs(stiffness[:, 2, 2])]
        )
        """(elements, 2) the size of the stiffness against translation and rotation, before any release."""
        self._release(start)
        self.local_start = start
        back = joints.rotation.swapaxes(1, 2)
        self.start = start @ joints.rotation
        self.forces, self.forces_load = back @ self.local_forces, back @ self.local_load

    def _release(self, start: np.ndarray) -> None:
        """Let a hinged or semi-rigid end turn against its joint until their moments agree."""
        for freedom, springs in zip((2, 5), self.joints.ends.T, strict=True):
            rows = np.flatnonzero(np.isfinite(springs))
            moment = self.local_forces[rows, freedom, None]
            by_movement = moment @ start[rows]
            by_load = moment @ self.start_load[rows] + self.local_load[rows, freedom, None]
            pivot = by_movement[..., freedom, None] + springs[rows, None, None]
            turning = start[rows, :, freedom, None]
            start[rows] -= turning * (by_movement / pivot)
            self.start_load[rows] -= turning * (by_load / pivot)

    def _march(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the loaded states just inside each piece's start, and at each element's end."""
        first = self.pieces.statement.mesh.first
        inside, state = self._jumps.copy(), starts.copy()
        for rank, longer in enumerate([np.arange(len(first)), *self._later]):
            piece = first[longer] + rank
            inside[piece] += state[longer]
            state[longer] = self._transfer[piece] @ inside[piece] + self._shift[piece]
        return inside, state

    def piece_starts(self, starts: np.ndarray) -> np.ndarray:
        """Return the (pieces, 6, columns) states that follow from those at the elements' starts."""
        return self._march(starts)[0] if self._later else starts + self._jumps

    @cached_property
    def stiffness(self) -> np.ndarray:
        """(elements, 6, 6) in the joints' axes."""
        return self.forces @ self.start


def _inverse(flexibility: np.ndarray) -> np.ndarray:
    """Invert (n, 3, 3) matrices in which stretching is apart from bending."""
    a, b, c, d = (flexibility[:, row, column] for row in (1, 2) for column in (1, 2))
    inverse, determinant = np.zeros_like(flexibility), a * d - b * c
    inverse[:, 0, 0] = 1 / flexibility[:, 0, 0]
    inverse[:, 1, 1], inverse[:, 1, 2] = d / determinant, -b / determinant
    inverse[:, 2, 1], inverse[:, 2, 2] = -c / determinant, a / determinant
    return inverse
