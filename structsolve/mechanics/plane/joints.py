"""The joint conditions: which freedoms elements share, which are held, and what acts on them."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from structsolve.mechanics.axes import plane_rotation
from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.sparse import Pattern
from structsolve.model.structure import PLANE, Structure


class Joints:
    """The nodes, then the joints inside members. Each has three freedoms, in its support's axes if any.

    Attributes:
        member: (elements,) each element's member.
        freedoms: (elements, 6) the freedoms at its two ends.
        rotation: (elements, 6, 6) from those freedoms to member axes.
        ends: (elements, 2) rotational stiffness between each end and its joint: inf rigid, 0 hinged.
        axes: (joints, 3, 3) from global axes to each joint's own.
        fixed, loose: Whether each freedom is held, or is a rotation that nothing is attached to.
        springs: The support stiffness on each freedom that is not fixed.
        free: The freedoms that are unknown.
    """

    def __init__(self, structure: Structure, mesh: Mesh) -> None:
        self.structure = structure
        self.member = member = mesh.member[mesh.first]
        outer = np.column_stack([mesh.start[mesh.first] == 0, mesh.end[mesh.last] == 1])
        inner = len(structure.nodes.names) - 1 + np.cumsum(~outer[:, 0])
        joints = np.where(outer, structure.members.nodes[member], np.column_stack([inner, inner + 1]))
        count = int(inner[-1]) + 1
        self.freedoms = (3 * joints[:, :, None] + np.arange(3)).reshape(-1, 6)
        self.ends = np.where(outer, structure.members.ends[member], np.inf)

        supports = structure.supports
        angle = np.zeros(count)
        angle[supports.nodes] = supports.angle
        cosine, sine = np.cos(angle), np.sin(angle)
        self.axes = plane_rotation(cosine, sine)
        x, y = (structure.chords[:, :2] / structure.lengths[:, None])[member].T
        self.rotation = np.zeros((len(member), 6, 6))
        for joint, block in zip(joints.T, (slice(0, 3), slice(3, 6)), strict=True):
            turned = x * cosine[joint] + y * sine[joint], y * cosine[joint] - x * sine[joint]
            self.rotation[:, block, block] = plane_rotation(*turned)

        stiffness = np.zeros((count, 3))
        stiffness[supports.nodes] = supports.stiffness[:, PLANE]
        self.fixed = np.isinf(stiffness).ravel()
        self.springs = np.where(self.fixed, 0.0, stiffness.ravel())
        self.loose = np.zeros(3 * count, bool)
        self.loose[2::3] = (np.bincount(joints[self.ends > 0], minlength=count) == 0) & (stiffness[:, 2] == 0)
        self.free = np.flatnonzero(~self.fixed & ~self.loose)

    @cached_property
    def pattern(self) -> Pattern:
        unknown = np.full(len(self.fixed), -1)
        unknown[self.free] = np.arange(len(self.free))
        return Pattern(unknown[self.freedoms], len(self.free))

    @cached_property
    def lever(self) -> np.ndarray:
        """(freedoms, 1): 1 for a translation and a typical length for a rotation, to compare the two."""
        return np.tile([1.0, 1.0, self.structure.lengths.mean()], len(self.axes))[:, None]

    def gather(self, forces: np.ndarray) -> np.ndarray:
        """Return the (freedoms, cases) sums of (elements, 6, cases) end forces."""
        count = forces.shape[2]
        slots = self.freedoms[..., None] * count + np.arange(count)
        return np.bincount(slots.ravel(), forces.ravel(), len(self.fixed) * count).reshape(-1, count)

    def actions(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the (freedoms, cases) loads on the joints, and the movements of the supports."""
        loads = self.structure.loads
        applied, moved = np.zeros((2, len(self.axes), 3, len(loads.cases)))
        for total, table in ((applied, loads.joints), (moved, loads.movements)):
            np.add.at(total.swapaxes(1, 2), (table["node"], table["case"]), table["value"])
        return (self.axes @ applied).reshape(len(self.fixed), -1), moved.reshape(len(self.fixed), -1)

    def at_nodes(self, values: np.ndarray) -> np.ndarray:
        """Return (freedoms, cases) values as (nodes, 3, cases) in global axes."""
        count = len(self.structure.nodes.names)
        return self.axes[:count].swapaxes(1, 2) @ values[: 3 * count].reshape(count, 3, -1)

    def masses(self) -> np.ndarray:
        """Return the (joints, 3, 3) lumped mass matrices in the joints' axes."""
        lumped = np.zeros((len(self.axes), 3))
        if self.structure.masses is not None:
            lumped[: len(self.structure.masses)] = self.structure.masses[:, PLANE]
        return (self.axes * lumped[:, None]) @ self.axes.swapaxes(1, 2)
