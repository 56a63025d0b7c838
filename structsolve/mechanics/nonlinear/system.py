"""The unknowns of a mesh, and each element's deformations in terms of them.

The joints' unknowns come first, in an order that keeps the matrix narrow, and the floors' (ux, uy, rz) last.
An element has eight deformations, each with the force that works on it:

    0     twist                       torque
    1, 2  end rotations across z      end moments ∫σ·z dA
    3     elongation                  axial force N
    4, 5  end rotations across y      end moments ∫σ·y dA
    6, 7  chord offsets along y, z    N·offset / L, which is P-Delta

A beam has the first three only. Its floor is rigid, so it cannot bend sideways, and it is left free to
lengthen as it cracks: a floor that held it would put it in false compression and double its strength.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from structsolve.mechanics.nonlinear.mesh import Mesh
from structsolve.model.building import BEAM, BRACE
from structsolve.model.errors import InputError

IN_PLANE, OUT_OF_PLANE = [0, 1, 5], [2, 3, 4]
_SLOTS = [2, 3, 4, 8, 9, 10, 0, 1, 5, 6, 7, 11]  # a beam uses the first six
_LARGEST_PROFILE = 6e7  # matrix entries, of 12 bytes each


@dataclass(frozen=True, eq=False)
class System:
    """Arrays over the nodes (n), the elements (m) and the unknowns.

    Attributes:
        size: The number of unknowns.
        node_freedoms: (n, 6) the unknown behind each motion, or −1. In a floor's plane it is the floor's.
        node_maps: (n, 6, 6) from those unknowns to the node's own motions.
        freedoms: (m, 12) each element's unknowns, or −1.
        maps: (m, 8, 12) from those to its deformations.
        carried: (m, 6) whether it carries each of the first six forces.
        stiffness: (m, 8, 8) uncracked and unloaded.
        gravity: (size,) the loads, with those along beams moved to their ends.
    """

    mesh: Mesh
    size: int
    node_freedoms: np.ndarray
    node_maps: np.ndarray
    freedoms: np.ndarray
    maps: np.ndarray
    carried: np.ndarray
    stiffness: np.ndarray
    gravity: np.ndarray

    @property
    def joint_size(self) -> int:
        """The number of unknowns that are not a floor's."""
        return self.size - 3 * len(self.mesh.building.floors)

    def joint_motions(self, unknowns: np.ndarray) -> np.ndarray:
        """Return (k, joints, 6) motions of the structure's own joints, from (k, size) unknowns."""
        count = len(self.mesh.names)
        freedoms, arms = self.node_freedoms[:count], self.node_maps[:count, :2, 5].astype(unknowns.dtype)
        motions = unknowns.take(freedoms, axis=1)
        motions *= freedoms >= 0
        for axis in range(2):
            motions[:, :, axis] += motions[:, :, 5] * arms[:, axis]
        return motions


def build_system(mesh: Mesh) -> System:
    """Number a mesh's unknowns and relate its elements to them."""
    elements, floors = mesh.elements, mesh.building.floors
    nodes, kinds = np.array([e.nodes for e in elements]), np.array([e.kind for e in elements])
    lengths, bends = np.array([e.length for e in elements]), ~np.array([e.hinges for e in elements])
    upright = (kinds != BEAM)[:, None]
    carried = np.column_stack([kinds != BRACE, bends, upright, bends & upright])

    on_floor = mesh.floor >= 0
    node_maps = np.tile(np.eye(6), (len(mesh.xyz), 1, 1))
    node_maps[on_floor, :2, 5] = (mesh.xyz[on_floor, :2] - floors.centre[mesh.floor[on_floor]])[:, ::-1] * [
        -1,
        1,
    ]
    local = _local_maps(np.array([e.axes for e in elements]), lengths)
    local *= np.hstack([carried, upright, upright])[:, :, None]
    maps = np.concatenate(
        [local[:, :, :6] @ node_maps[nodes[:, 0]], local[:, :, 6:] @ node_maps[nodes[:, 1]]], 2
    )

    # A rotation that nothing resists, as where only braces meet, is no unknown.
    free, resisted = ~mesh.held, np.zeros(mesh.held.shape, bool)
    np.logical_or.at(resisted, nodes, np.abs(local[:, :6]).max(axis=1).reshape(-1, 2, 6) > 1e-9)
    free[:, 3:] &= resisted[:, 3:]
    free[np.flatnonzero(on_floor)[:, None], IN_PLANE] = False
    order = _narrow_order(mesh.xyz, nodes, free.sum(axis=1))
    node_freedoms = np.full(free.shape, -1)
    node_freedoms[order] = np.where(free[order], free[order].cumsum().reshape(-1, 6) - 1, -1)
    node_freedoms[np.flatnonzero(on_floor)[:, None], IN_PLANE] = (
        free.sum() + 3 * mesh.floor[on_floor, None] + np.arange(3)
    )
    size = int(free.sum()) + 3 * len(floors)

    freedoms = node_freedoms[nodes].reshape(-1, 12)[:, _SLOTS]
    freedoms[kinds == BEAM, 6:] = -1
    maps = maps[:, :, _SLOTS] * (freedoms >= 0)[:, None]
    halves = np.array([e.load for e in elements]) * lengths / 2
    weights = mesh.load + np.bincount(nodes.ravel(), np.repeat(halves, 2), len(mesh.xyz))
    gravity = -np.bincount(node_freedoms[:, 2] + 1, weights, size + 1)[1:]
    stiffness = _initial_stiffness(mesh, lengths, carried)
    return System(mesh, size, node_freedoms, node_maps, freedoms, maps, carried, stiffness, gravity)


def _local_maps(axes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return (m, 8, 12) maps from both nodes' motions, in global axes, to the deformations."""
    x, y, z = np.moveaxis(axes, 1, 0)
    none = np.zeros_like(x)

    def offset(axis: np.ndarray) -> np.ndarray:
        return np.hstack([-axis, none, axis, none])

    def turns(axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.hstack([none, axis, none, none]), np.hstack([none, none, none, axis])

    def end_rotations(across: np.ndarray, about: np.ndarray) -> list[np.ndarray]:
        chord, (first, second) = offset(across) / lengths[:, None], turns(about)
        return [first - chord, chord - second]

    twist = turns(x)[1] - turns(x)[0]
    return np.stack([twist, *end_rotations(z, -y), offset(x), *end_rotations(y, z), offset(y), offset(z)], 1)


def _initial_stiffness(mesh: Mesh, lengths: np.ndarray, carried: np.ndarray) -> np.ndarray:
    sections = {fibres: np.linalg.inv(fibres.stiffness()) for fibres in {e.fibres for e in mesh.elements}}
    section = np.array([sections[e.fibres] for e in mesh.elements])
    # Forces 1 to 5 load these components of a section, and vary along the member as 1 − ξ, ξ or 1.
    component, start, end = [2, 2, 0, 1, 1], np.array([1, 0, 1, 1, 0]), np.array([0, 1, 1, 0, 1])
    overlap = (np.outer(start + end, start + end) + np.outer(start, start) + np.outer(end, end)) / 6
    flexibility = section[:, component][:, :, component] * overlap * lengths[:, None, None]
    shear = 1 / (np.array([e.shear_stiffness for e in mesh.elements]) * lengths)
    flexibility[:, 3:, 3:] += shear[:, None, None] * np.array([[1, -1], [-1, 1]])
    both = carried[:, 1:, None] & carried[:, None, 1:]
    stiffness = np.zeros((len(lengths), 8, 8))
    stiffness[:, 1:6, 1:6] = np.linalg.inv(np.where(both, flexibility, np.eye(5))) * both
    stiffness[:, 0, 0] = np.array([e.fibres.torsion for e in mesh.elements]) / lengths * carried[:, 0]
    return stiffness


def _narrow_order(xyz: np.ndarray, nodes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the order of the nodes, among a few, whose matrix has the smallest profile."""
    first, second = nodes[(counts[nodes] > 0).all(axis=1)].T
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(xyz), len(xyz))).tocsr()
    sweeps = [np.lexsort(xyz.T[keys].round(3)) for keys in ([2, 1, 0], [2, 0, 1], [0, 1, 2], [1, 0, 2])]

    def profile(order: np.ndarray) -> int:
        place = np.empty(len(xyz), int)
        place[order] = counts[order].cumsum()
        reach = place.copy()
        np.minimum.at(reach, np.append(first, second), place[np.append(second, first)])
        return int((place - reach) @ counts)

    best = min([reverse_cuthill_mckee(links + links.T, symmetric_mode=True), *sweeps], key=profile)
    if profile(best) > _LARGEST_PROFILE:
        raise InputError(
            "This building's matrix would need over 700 MB. Use a coarser grid, or model one wing."
        )
    return best
