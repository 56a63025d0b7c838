"""The joint conditions as residuals, for a loss.

Each quantity here is a sparse matrix in SI units. It acts on one long vector: the six states at the start
of every piece, the same at every end, the free movements of the joints, and the factor on each load case.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse

from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.plane.spread import jumps


class JointConditions:
    """As many conditions as there are start states and free movements.

    Attributes:
        residuals: What is zero once every condition holds.
        state: For each residual, the state that it is mostly about.
        boundary: Whether each residual belongs to a support or a free end.
        movements, reactions: On every freedom.
        end_forces: What the joints apply to the elements, six rows each, in member axes.
    """

    def __init__(self, joints: Joints, mesh: Mesh) -> None:
        self.joints = joints
        states, freedoms, free = 12 * len(mesh), joints.freedoms.ravel(), joints.free
        applied, moved = joints.actions()
        unknowns, cases = states + len(free), applied.shape[1]
        entry = sparse.eye_array(unknowns + cases, format="csr")

        def known(values: np.ndarray) -> sparse.csr_array:
            return sparse.csr_array(values.reshape(-1, cases)) @ entry[unknowns:]

        starts, ends = np.arange(states).reshape(2, -1, 6)
        start_jumps, end_jumps = jumps(joints.structure, mesh)
        outer = np.stack([starts[mesh.first], ends[mesh.last]], axis=1)
        outer_jumps = np.stack([-start_jumps[mesh.first], end_jumps], axis=1)
        end_moves = entry[outer[..., :3].ravel()] + known(outer_jumps[:, :, :3])
        facing = sparse.diags_array(np.tile([-1.0, -1, -1, 1, 1, 1], len(outer)))
        self.end_forces = facing @ (entry[outer[..., 3:].ravel()] + known(outer_jumps[:, :, 3:]))

        freedom = sparse.eye_array(len(joints.fixed), format="csr")
        to_members = sparse.block_diag(list(map(sparse.csr_array, joints.rotation))) @ freedom[freedoms]
        self.movements = freedom[free].T @ entry[states:unknowns] + known(moved * joints.fixed[:, None])
        self.reactions = to_members.T @ self.end_forces - known(applied)

        # A rigid end follows its joint. Any other turns against it by its moment over its stiffness.
        stiffness = np.insert(joints.ends, [0, 0, 1, 1], np.inf, axis=1).ravel()
        rigid = np.isinf(stiffness)
        fit = sparse.diags_array(np.where(rigid, 1.0, stiffness)) @ (end_moves - to_members @ self.movements)
        fit += sparse.diags_array(1.0 * ~rigid) @ self.end_forces
        balance = self.reactions + sparse.diags_array(joints.springs) @ (self.movements - known(moved))
        later = np.flatnonzero(~mesh.opens)
        cuts = entry[starts[later].ravel()] - entry[ends[later - 1].ravel()] - known(start_jumps[later])
        self.residuals = sparse.vstack([fit, balance.tocsr()[free], cuts], format="csr")

        outside = np.bincount(freedoms)[::3] == 1
        outside[joints.structure.supports.nodes] = True
        self.boundary = np.pad(outside[np.concatenate([freedoms, free]) // 3], (0, cuts.shape[0]))
        largest = np.ravel(abs(self.residuals[:, :states]).argmax(axis=1)) % 6
        self.state = np.concatenate([freedoms % 3 + 3 * (stiffness == 0), largest[len(freedoms) :]])
