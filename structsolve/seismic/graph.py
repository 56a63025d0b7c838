"""A building as a heterogeneous graph (paper, section 3.1), and the building again from its graph.

Joints and parts are all nodes, and an edge ties a part to each of its joints. Features are in SI units,
with NaN for one that does not apply.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from structsolve.model.building import KINDS, building_of
from structsolve.model.material import Material
from structsolve.model.section import SHAPES
from structsolve.model.structure import Structure

PARTS = (*KINDS, "wall", "slab")
SHAPE_NAMES = ("given", "rectangle", "i", "channel", "tee", "box", "circle", "tube")
DIMENSIONS = ("b", "h", "d", "t", "tf", "tw", "r")
MATERIAL = ("elastic_modulus", "shear_modulus", "density", "strength", "hardening", "confinement")
BARS = ("cover", "ratio", "top", "bottom")

_SECTION = (
    *("shape", *DIMENSIONS, "area", "inertia"),
    *("concrete", *MATERIAL),
    *(f"bars_{name}" for name in (*BARS, "concrete", *MATERIAL)),
)
_MEMBER = (*_SECTION, "span_x", "span_y", "span_z", "hinge_1", "hinge_2", "angle", "load", "restrained")
FEATURES = {
    "joint": (
        *("x", "y", "z", "floor", "load", *(f"held_{name}" for name in ("ux", "uy", "uz", "rx", "ry", "rz"))),
        *("floor_x", "floor_y", "floor_mass", "floor_inertia"),
    ),
    **dict.fromkeys(KINDS, _MEMBER),
    "wall": (*_SECTION, "span_x", "span_y", "span_z"),
    "slab": ("thickness", "density", "load", "span_x", "span_y", "span_z"),
}
assert set(SHAPE_NAMES) == set(SHAPES)  # saved graphs hold a shape's position, so new shapes go last


@dataclass(frozen=True, eq=False)
class BuildingGraph:
    """Nodes by type and the edges between them.

    Attributes:
        features: For ``joint`` and each of `PARTS`, (nodes, len(FEATURES[type])).
        joints: For each of `PARTS`, (nodes, corners) indices of its joints, padded with −1.
        settings: The damping ratio and the drift ratio that counts as collapse.
    """

    features: Mapping[str, np.ndarray]
    joints: Mapping[str, np.ndarray]
    settings: np.ndarray

    @property
    def xyz(self) -> np.ndarray:
        """(joints, 3) m."""
        return self.features["joint"][:, :3]

    @property
    def joint_floor(self) -> np.ndarray:
        """(joints,) the floor that each moves with, or −1."""
        return self.features["joint"][:, 3].astype(int)

    @cached_property
    def rank(self) -> np.ndarray:
        """(joints,) each joint's place when sorted by position, which no numbering changes."""
        # The odd offset keeps round coordinates away from the edges of the 1 mm bins.
        return np.argsort(np.lexsort(np.floor(self.xyz.T * 1e3 + 0.371)))

    def canonical(self) -> BuildingGraph:
        """Return the same graph with its nodes in an order that depends on positions alone."""
        features, joints = {"joint": self.features["joint"][np.argsort(self.rank)]}, {}
        for part in PARTS:
            renumbered = np.append(self.rank, -1)[self.joints[part]]
            order = np.lexsort(np.sort(renumbered, axis=1).T)
            features[part], joints[part] = self.features[part][order], renumbered[order]
        return BuildingGraph(features, joints, self.settings)

    def difference(self, other: BuildingGraph) -> str | None:
        """Name the first thing in which two buildings differ. Names, numbering and units do not count."""
        first, second = self.canonical(), other.canonical()
        if not np.allclose(first.settings, second.settings, rtol=1e-6):
            return "damping or collapse drift"
        for kind in FEATURES:
            if len(first.features[kind]) != len(second.features[kind]):
                return f"number of {kind}s"
        for kind in (*PARTS, "joint"):  # a changed part also changes the joints' loads
            same = np.isclose(first.features[kind], second.features[kind], 1e-6, 1e-9, equal_nan=True)
            if not same.all():
                return f"{kind} {FEATURES[kind][same.all(axis=0).argmin()].replace('_', ' ')}"
            if kind != "joint" and not np.array_equal(first.joints[kind], second.joints[kind]):
                return f"{kind} positions"
        return None

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {f"features/{kind}": values for kind, values in self.features.items()}
        return arrays | {f"joints/{part}": self.joints[part] for part in PARTS} | {"settings": self.settings}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> BuildingGraph:
        features = {kind: arrays[f"features/{kind}"] for kind in FEATURES}
        return cls(features, {part: arrays[f"joints/{part}"] for part in PARTS}, arrays["settings"])

    def digest(self) -> str:
        """Return a hash for cache keys. It ignores numbering and most round-off."""
        arrays = self.canonical().to_arrays().values()
        rounded = (np.nan_to_num(array.round(9), nan=-1).astype(np.float32) + 0.0 for array in arrays)
        return hashlib.sha256(b"".join(array.tobytes() for array in rounded)).hexdigest()


def building_graph(structure: Structure) -> BuildingGraph:
    """Return a building's graph, with its joints in the structure's order."""
    building, members, xyz = building_of(structure), structure.members, structure.nodes.xyz
    held = np.zeros((len(xyz), 6))
    held[structure.supports.nodes] = np.isinf(structure.supports.stiffness)
    floors = np.column_stack([building.floors.centre, building.floors.mass, building.floors.inertia])
    floors = np.vstack([floors, np.full(4, np.nan)])[building.node_floor]
    features = {"joint": np.column_stack([xyz, building.node_floor, building.node_load, held, floors])}

    joints = {kind: members.nodes[building.member_kind == k] for k, kind in enumerate(KINDS)}
    joints["wall"] = building.walls.nodes.reshape(-1, 4).astype(int)
    joints["slab"] = np.full((len(building.slabs), max([4, *(len(s.nodes) for s in building.slabs)])), -1)
    for row, slab in zip(joints["slab"], building.slabs, strict=True):
        row[: len(slab.nodes)] = slab.nodes
    spans = {part: np.ptp(xyz[np.where(j < 0, j[:, :1], j)], axis=1) for part, j in joints.items()}

    sections = _section_features(structure, members.section, members.material)
    ends = np.column_stack(
        [members.ends == 0, building.member_angle, building.member_load, building.member_restrained]
    )
    for k, kind in enumerate(KINDS):
        chosen = building.member_kind == k
        features[kind] = np.hstack([sections[chosen], spans[kind], ends[chosen]])
    walls = _section_features(structure, building.walls.section, building.walls.material)
    features["wall"] = np.hstack([walls, spans["wall"]])
    slabs = np.reshape([(slab.thickness, slab.density, slab.load) for slab in building.slabs], (-1, 3))
    features["slab"] = np.hstack([slabs, spans["slab"]])
    return BuildingGraph(features, joints, np.array([building.damping, building.collapse_drift]))


def _section_features(structure: Structure, sections: np.ndarray, materials: np.ndarray) -> np.ndarray:
    def of_material(material: Material) -> list[float | None]:
        return [material.kind == "concrete", *(getattr(material, name) for name in MATERIAL)]

    pairs, inverse = np.unique(
        np.column_stack([sections, materials]).astype(int), axis=0, return_inverse=True
    )
    rows = np.full((len(pairs), len(_SECTION)), np.nan)
    for row, (index, material) in zip(rows, pairs, strict=True):
        section, bars = structure.sections[index], building_of(structure).bars[index]
        values = [SHAPE_NAMES.index(section.shape), *map(section.dimensions.get, DIMENSIONS)]
        values += [*section.properties()[:2], *of_material(structure.materials[material])]
        if bars is not None:
            values += [
                *(getattr(bars, name) for name in BARS),
                *of_material(structure.materials[bars.material]),
            ]
        row[: len(values)] = np.array(values, dtype=float)
    return rows[inverse.ravel()]
