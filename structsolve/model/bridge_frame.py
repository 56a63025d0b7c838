"""A bridge expanded into the common model: both trusses, the struts and braces, supports and loads."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from structsolve.model.bridge import Bridge
from structsolve.model.bridge_outline import midspan_shares, outline
from structsolve.model.loads import JOINT, Loads
from structsolve.model.material import Material
from structsolve.model.section import Section
from structsolve.model.structure import Members, Nodes, Structure, Supports
from structsolve.model.units import GRAVITY, Units

WEIGHT_CASE, LOAD_CASE = 0, 1


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A bridge's joints and members in 3D, before they have sections. z runs from near to far.

    Attributes:
        members: (m, 2) the near truss's members, then the far one's, the struts and the braces.
        owners: (m,) each member's index in the truss. The bracing has the index after the last.
        lengths: (m,) in m.
        shares: (nodes,) each joint's share of the test load.
    """

    nodes: Nodes
    member_names: tuple[str, ...]
    members: np.ndarray
    owners: np.ndarray
    lengths: np.ndarray
    supports: Supports
    shares: np.ndarray

    def counts(self, bridge: Bridge) -> np.ndarray:
        """Return each 3D member's strands."""
        return np.append(bridge.strands, bridge.bracing_strands)[self.owners]

    def strand_masses(self, bridge: Bridge) -> np.ndarray:
        """Return the mass of each 3D member's strands, kg."""
        return self.counts(bridge) * self.lengths * bridge.strand.area * bridge.strand.density

    def mass(self, bridge: Bridge) -> float:
        """Return the mass of strands and glue, kg."""
        strands = float(self.strand_masses(bridge).sum())
        return strands + bridge.glue.mass_on(strands)


def skeleton_of(bridge: Bridge) -> Skeleton:
    """Lay out a bridge that has no unknowns."""
    truss = bridge.truss
    assert bridge.width is not None
    # Twins numbered side by side, from left to right, keep the stiffness matrix's band narrow.
    order = np.argsort(truss.nodes[:, 0], kind="stable")
    near = 2 * np.argsort(order)
    xyz = np.column_stack([truss.nodes[order].repeat(2, axis=0), np.tile([0, bridge.width], len(order))])
    node_names = tuple(f"{truss.node_names[i]}{side}" for i in order for side in ("", " far"))

    braces, brace_names = _braces(bridge, near)
    members = np.vstack([near[truss.members], near[truss.members] + 1, np.add.outer(near, [0, 1]), braces])
    in_truss = len(truss.members)
    owners = np.full(len(members), in_truss)
    owners[: 2 * in_truss] = np.tile(np.arange(in_truss), 2)
    shares = np.zeros(len(xyz))
    shares[near] = shares[near + 1] = load_shares(bridge) / 2
    return Skeleton(
        nodes=Nodes(node_names, xyz),
        member_names=(
            *truss.member_names,
            *(f"{name} far" for name in truss.member_names),
            *(f"strut {name}" for name in truss.node_names),
            *brace_names,
        ),
        members=members,
        owners=owners,
        lengths=np.linalg.norm(xyz[members[:, 1]] - xyz[members[:, 0]], axis=1),
        supports=_table(near[list(bridge.supports)]),
        shares=shares,
    )


def load_shares(bridge: Bridge) -> np.ndarray:
    """Return the share of the test load at each joint of the truss."""
    truss = bridge.truss
    if not bridge.load_at:
        return midspan_shares(truss.nodes, truss.members, bridge.supports)
    return np.bincount(bridge.load_at, minlength=len(truss.nodes)) / len(bridge.load_at)


def _braces(bridge: Bridge, near: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return a diagonal or two across the face between each outline member and its twin."""
    truss = bridge.truss
    middle = truss.nodes[list(bridge.supports)].mean(axis=0)
    # Rounding keeps the choice the same for joints that differ only by round-off.
    reach = ((truss.nodes - middle) / bridge.span).round(6)
    outwards = [(abs(x), x, -y) for x, y in reach.tolist()]
    faces = sorted({member for _, member in outline(truss.nodes, truss.members)})
    braces, names = [], []
    for member in faces if bridge.bracing != "struts" else []:
        # Mirrored about midspan, the diagonals do not twist the bridge as its chords change length.
        inner, outer = near[sorted(truss.members[member].tolist(), key=outwards.__getitem__)]
        braces.append((outer, inner + 1))
        names.append(f"brace {truss.member_names[member]}")
        if bridge.bracing == "crossed":
            braces.append((inner, outer + 1))
            names.append(f"counter-brace {truss.member_names[member]}")
    return np.array(braces, dtype=np.intp).reshape(-1, 2), names


def _table(near: np.ndarray) -> Supports:
    """Every support holds y. Friction stops sliding and turning in plan, and holds nothing more."""
    nodes = np.concatenate([np.sort(near), np.sort(near) + 1])
    stiffness = np.zeros((len(nodes), 6))
    stiffness[:, 1] = stiffness[0, 0] = stiffness[[0, len(near) - 1], 2] = np.inf
    return Supports(nodes, stiffness, np.zeros(len(nodes)))


def bridge_structure(bridge: Bridge, skeleton: Skeleton, gluing: float = 1.0) -> Structure:
    """Return the bridge as a frame with two load cases: its own weight, and a test load of 1 N.

    Args:
        gluing: A bundle of n strands has n^(1 + gluing) times one strand's second moment: at 1 it is a
            solid rod of the same area, and at 0 the strands bend apart.
    """
    strand = bridge.strand
    counts, section = np.unique(skeleton.counts(bridge), return_inverse=True)
    inertia = math.pi / 64 * strand.diameter**4
    sections = tuple(
        Section(
            f"{n} strands",
            "given",
            {
                "A": n * strand.area,
                "I": n ** (1 + gluing) * inertia,
                "depth": n ** (gluing / 2) * strand.diameter,
            },
        )
        for n in counts.tolist()
    )
    shear_modulus = strand.elastic_modulus / (2 * (1 + strand.poisson_ratio))
    material = Material(
        "strand", strand.elastic_modulus, shear_modulus, strand.density, None, strand.strength
    )

    size = len(skeleton.shares)
    lumps = np.bincount(skeleton.members.ravel(), skeleton.strand_masses(bridge).repeat(2), size)
    joints = np.zeros((2, size), JOINT)
    joints["node"], joints["case"][LOAD_CASE] = np.arange(size), LOAD_CASE
    joints["value"][WEIGHT_CASE, :, 1] = -GRAVITY * skeleton.mass(bridge) * lumps / lumps.sum()
    joints["value"][LOAD_CASE, :, 1] = -skeleton.shares
    return Structure(
        title=bridge.title,
        units=Units("mm", "N", 1e-3, 1.0),
        nodes=skeleton.nodes,
        members=Members.rigid(skeleton.member_names, skeleton.members, section, np.zeros_like(section)),
        sections=sections,
        materials=(material,),
        supports=skeleton.supports,
        loads=Loads(cases=("own weight", "test load"), joints=joints.ravel()),
    )
