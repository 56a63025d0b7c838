"""The one model that every solver reads. It is frozen, in SI units, and held in arrays."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from structsolve.model.loads import Loads
from structsolve.model.material import Material
from structsolve.model.section import Section
from structsolve.model.studies import Influence, Pattern, Train
from structsolve.model.training import Training
from structsolve.model.units import Units

if TYPE_CHECKING:
    from structsolve.model.building import Building

PLANE = [0, 1, 5]
"""Of a node's six freedoms (ux, uy, uz, rx, ry, rz), those of a frame in the x-y plane."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """Named points. `xyz` is (n, 3), in m; a plane frame has z = 0."""

    names: tuple[str, ...]
    xyz: np.ndarray


@dataclass(frozen=True, eq=False)
class Members:
    """Straight bars.

    Attributes:
        nodes: (m, 2) indices of the first and second node.
        section: (m,) indices into the structure's sections.
        material: (m,) indices into the structure's materials.
        ends: (m, 2) rotational stiffness between each end and its node, N·m/rad: inf rigid, 0 hinged.
        foundation: (m,) stiffness of a Winkler bed, N/m².
        losses: For a damaged member, the share of EI lost in each of some equal zones along it.
    """

    names: tuple[str, ...]
    nodes: np.ndarray
    section: np.ndarray
    material: np.ndarray
    ends: np.ndarray
    foundation: np.ndarray
    losses: dict[int, tuple[float, ...]] = field(default_factory=dict)

    @classmethod
    def rigid(
        cls, names: tuple[str, ...], nodes: np.ndarray, section: np.ndarray, material: np.ndarray
    ) -> Members:
        """Return members with rigid ends and no foundation."""
        return cls(names, nodes, section, material, np.full((len(names), 2), np.inf), np.zeros(len(names)))


@dataclass(frozen=True, eq=False)
class Supports:
    """Held nodes.

    Attributes:
        nodes: (s,) node indices.
        stiffness: (s, 6) for each freedom, N/m or N·m/rad: inf fixed, 0 free.
        angle: (s,) turn of the support's axes about z, rad.
    """

    nodes: np.ndarray
    stiffness: np.ndarray
    angle: np.ndarray


@dataclass(frozen=True)
class Analysis:
    """What to compute for a frame.

    Attributes:
        buckling, modes: How many critical load factors and natural modes.
        training: Settings for `--optimizer adam`.
    """

    order: int = 1
    shear_deformation: bool = False
    buckling: int = 0
    modes: int = 0
    influence: Influence | None = None
    trains: tuple[Train, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    training: Training = field(default_factory=Training)


@dataclass(frozen=True, eq=False)
class Structure:
    """A frame, a building or a bridge.

    Attributes:
        units: The units of the file, in which results are reported.
        masses: (n, 6) lumped at nodes for vibration, kg or kg·m², or None.
        building: Floors, panels and reinforcement, for a building.
    """

    title: str
    units: Units
    nodes: Nodes
    members: Members
    sections: tuple[Section, ...]
    materials: tuple[Material, ...]
    supports: Supports
    loads: Loads = field(default_factory=Loads)
    masses: np.ndarray | None = None
    analysis: Analysis = field(default_factory=Analysis)
    building: Building | None = None

    @cached_property
    def chords(self) -> np.ndarray:
        """(m, 3) vectors from each member's first node to its second, m."""
        return self.nodes.xyz[self.members.nodes[:, 1]] - self.nodes.xyz[self.members.nodes[:, 0]]

    @cached_property
    def lengths(self) -> np.ndarray:
        """(m,) member lengths, m."""
        return np.sqrt(np.einsum("ij,ij->i", self.chords, self.chords))

    def member_material(self, attribute: str) -> np.ndarray:
        """Return one attribute of each member's material, with 0 where the file gave none."""
        values = np.array([getattr(material, attribute) or 0.0 for material in self.materials])
        return values[self.members.material]
