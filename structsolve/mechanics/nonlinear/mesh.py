"""A building as the line elements that both engines analyse.

A wall is one element on its centre line, tied to the joints along its edges by stiff arms.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from structsolve.mechanics.axes import space_axes
from structsolve.mechanics.nonlinear.fibres import Fibres, elastic_fibres, member_fibres, wall_fibres
from structsolve.model.building import (
    BEAM,
    COLUMN,
    TOLERANCE,
    Bars,
    Building,
    building_of,
    joints_between,
    section_sizes,
)
from structsolve.model.structure import Structure

_ARM_STIFFNESS = 30.0  # times the wall's own, uncracked


class Element(NamedTuple):
    """A member, a wall or an arm.

    Attributes:
        kind: An index into `KINDS`. A wall is a column, and an arm is a beam.
        axes: Rows are its x, y and z axes.
        hinges: Whether each end is free to turn in bending.
        load: N/m, downward on a beam.
        shear_stiffness: GA for shear along y, N; infinite but for walls.
    """

    name: str
    kind: int
    nodes: tuple[int, int]
    length: float
    axes: np.ndarray
    fibres: Fibres
    hinges: tuple[bool, bool] = (False, False)
    load: float = 0.0
    restrained: bool = False
    shear_stiffness: float = np.inf


@dataclass(frozen=True, eq=False)
class Mesh:
    """The structure's joints in their own order, then the centres of the walls' edges.

    Attributes:
        names: Of the structure's joints only.
        floor: (n,) the floor that each node moves with, or −1.
        held: (n, 6) the freedoms that a support holds.
        load: (n,) downward gravity force, N, without that along beams.
    """

    building: Building
    names: tuple[str, ...]
    xyz: np.ndarray
    floor: np.ndarray
    held: np.ndarray
    load: np.ndarray
    elements: tuple[Element, ...]


def build_mesh(structure: Structure) -> Mesh:
    """Return a building's nodes and elements."""
    building = building_of(structure)
    walls, centres, corners = _walls(structure)
    held = np.zeros((len(structure.nodes.xyz), 6), bool)
    held[structure.supports.nodes] = np.isinf(structure.supports.stiffness)
    return Mesh(
        building,
        structure.nodes.names,
        np.vstack([structure.nodes.xyz, *centres]),
        np.append(building.node_floor, building.node_floor[corners[:, 0]]),
        np.vstack([held, held[corners].any(axis=1)]),
        np.pad(building.node_load, (0, len(corners))),
        (*_members(structure), *walls),
    )


def _members(structure: Structure) -> list[Element]:
    building, members = building_of(structure), structure.members

    @cache
    def fibres(section: int, material: int, flat: bool) -> Fibres:
        design = (structure.sections[section], structure.materials[material], building.bars[section])
        return member_fibres(*design, structure.materials, flat=flat)

    along, y, z = np.moveaxis(space_axes(structure.chords), 1, 0)
    cosine, sine = np.cos(building.member_angle)[:, None], np.sin(building.member_angle)[:, None]
    axes = np.stack([along, cosine * y + sine * z, cosine * z - sine * y], axis=1)
    kinds, nodes, hinges = building.member_kind.tolist(), members.nodes.tolist(), (members.ends == 0).tolist()
    return [
        Element(
            name,
            kinds[k],
            tuple(nodes[k]),
            float(structure.lengths[k]),
            axes[k],
            fibres(members.section[k], members.material[k], kinds[k] == BEAM),
            tuple(hinges[k]),
            float(building.member_load[k]),
            bool(building.member_restrained[k]),
        )
        for k, name in enumerate(members.names)
    ]


def _walls(structure: Structure) -> tuple[list[Element], list[np.ndarray], np.ndarray]:
    """Return the elements, the added nodes, and the (added, 2) corners between which each of those lies."""
    building, xyz = building_of(structure), structure.nodes.xyz
    walls = building.walls
    elements: list[Element] = []
    centres: list[np.ndarray] = []
    corners: list[tuple[int, int]] = []
    middles: dict[frozenset[int], int] = {}

    @cache
    def fibres(section: int, material: int) -> Fibres:
        bars = cast(Bars, building.bars[section])
        return wall_fibres(
            structure.sections[section], structure.materials[material], bars, structure.materials
        )

    def middle(name: str, first: int, second: int, arm: Fibres) -> int:
        """Return the node in the middle of an edge, and lay the edge's arms the first time."""
        if frozenset((first, second)) in middles:
            return middles[frozenset((first, second))]
        level = np.flatnonzero(np.abs(xyz[:, 2] - xyz[first, 2]) < TOLERANCE)
        chain = [(joint, xyz[joint]) for joint in joints_between(xyz, first, second, level)]
        centre = (xyz[first] + xyz[second]) / 2
        node = next((joint for joint, at in chain if np.linalg.norm(at - centre) < 50 * TOLERANCE), None)
        if node is None:
            node = len(xyz) + len(centres)
            centres.append(centre)
            corners.append((first, second))
            chain = sorted(
                [*chain, (node, centre)], key=lambda link: float(np.linalg.norm(link[1] - xyz[first]))
            )
        axes = space_axes((xyz[second] - xyz[first])[None])[0]
        for (a, start), (b, end) in pairwise(chain):
            elements.append(Element(name, BEAM, (a, b), float(np.linalg.norm(end - start)), axes, arm))
        middles[frozenset((first, second))] = node
        return node

    for name, (a, b, c, d), section, material in zip(
        walls.names, walls.nodes.tolist(), walls.section, walls.material, strict=True
    ):
        own, sizes = fibres(section, material), section_sizes(structure.sections[section])
        height, shear_modulus = xyz[d, 2] - xyz[a, 2], structure.materials[material].shear_modulus or 0.0
        bending = _ARM_STIFFNESS * own.stiffness()[1, 1] * max(sizes["b"] / height, 1.0)
        arm = elastic_fibres(bending, shear_modulus * height * sizes["h"] ** 3 / 3)
        ends = (middle(name, a, b, arm), middle(name, d, c, arm))
        up, along = np.array([0.0, 0.0, 1.0]), (xyz[b] - xyz[a]) / sizes["b"]
        axes = np.array([up, along, np.cross(up, along)])
        shear = shear_modulus * structure.sections[section].properties().shear_area
        elements.append(Element(name, COLUMN, ends, float(height), axes, own, shear_stiffness=shear))
    return elements, centres, np.array(corners, int).reshape(-1, 2)
