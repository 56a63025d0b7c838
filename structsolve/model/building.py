"""What a building adds to a `Structure`: rigid floors, walls, slabs, reinforcement, gravity and damping.

z is up and the ground is at z = 0. Floor f, counted from 0, is the top of storey f + 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from structsolve.model.errors import InputError
from structsolve.model.section import Section

if TYPE_CHECKING:
    from structsolve.model.structure import Structure

KINDS = ("column", "beam", "brace")
COLUMN, BEAM, BRACE = range(3)
TOLERANCE = 1e-3
"""Points closer than this, in m, are one point."""


@dataclass(frozen=True)
class Bars:
    """Longitudinal bars of a concrete section.

    Attributes:
        material: Index into the structure's materials.
        cover: From the concrete's face to the bars' centres, m.
        ratio: Share of the gross area that is spread round the perimeter, or along both faces of a wall.
        top, bottom: Areas at the two faces across the depth, m².
    """

    material: int
    cover: float
    ratio: float = 0.0
    top: float = 0.0
    bottom: float = 0.0


@dataclass(frozen=True, eq=False)
class Floors:
    """Floors that are rigid in their plane and carry all of the mass.

    Attributes:
        elevation: (F,) m.
        centre: (F, 2) centre of mass, m.
        mass: (F,) kg.
        inertia: (F,) about the vertical through the centre, kg·m².
    """

    elevation: np.ndarray
    centre: np.ndarray
    mass: np.ndarray
    inertia: np.ndarray

    def __len__(self) -> int:
        return len(self.elevation)

    @property
    def heights(self) -> np.ndarray:
        """(F,) storey heights, m."""
        return np.diff(self.elevation, prepend=0.0)

    @property
    def masses(self) -> np.ndarray:
        """(3F,) the diagonal mass matrix on each floor's (ux, uy, rz)."""
        return np.column_stack([self.mass, self.mass, self.inertia]).ravel()


@dataclass(frozen=True, eq=False)
class Walls:
    """Shear wall panels, one storey high.

    Attributes:
        nodes: (w, 4) corners in order: two along the bottom, then back along the top.
        section: (w,) indices of rectangles whose `b` is the wall's length and `h` its thickness.
        material: (w,) indices into the structure's materials.
    """

    names: tuple[str, ...]
    nodes: np.ndarray
    section: np.ndarray
    material: np.ndarray


@dataclass(frozen=True)
class Slab:
    """One convex panel of a floor: its corner nodes in order, thickness in m, kg/m³, and added load in Pa."""

    name: str
    floor: int
    nodes: tuple[int, ...]
    thickness: float
    density: float
    load: float


@dataclass(frozen=True, eq=False)
class Building:
    """The parts of a building that a frame lacks.

    Attributes:
        node_floor: (n,) the floor that each node moves with, or −1.
        node_load: (n,) downward gravity force, N.
        member_kind: (m,) indices into `KINDS`. A beam lies in a floor, and a brace is pinned at both ends.
        member_angle: (m,) turn of the section about the member's axis, rad.
        member_load: (m,) downward gravity load along a beam, N/m.
        member_restrained: (m,) whether a brace is kept from buckling.
        bars: For each of the structure's sections, its bars or None.
        column_lines: For each storey, the (k, 2) plan positions of its columns and wall ends, m.
        damping: Ratio to critical.
        collapse_drift: The storey drift ratio that counts as collapse.
    """

    floors: Floors
    walls: Walls
    slabs: tuple[Slab, ...]
    node_floor: np.ndarray
    node_load: np.ndarray
    member_kind: np.ndarray
    member_angle: np.ndarray
    member_load: np.ndarray
    member_restrained: np.ndarray
    bars: tuple[Bars | None, ...]
    column_lines: tuple[np.ndarray, ...]
    damping: float
    collapse_drift: float

    def drift_matrix(self) -> np.ndarray:
        """Return the (F, 2, 2, 3F) map from the floors' (ux, uy, rz) to storey drift ratios.

        Its axes are the storey, the direction (x, y), and the two outermost column lines. Floors are rigid,
        so no other line drifts more than both of these.
        """
        floors = self.floors
        matrix = np.zeros((len(floors), 2, 2, len(floors), 3))
        for storey, lines in enumerate(self.column_lines):
            outermost = np.array([lines.min(axis=0), lines.max(axis=0)])
            for floor, sign in ((storey, 1.0), (storey - 1, -1.0))[: storey + 1]:
                arm = outermost - floors.centre[floor]
                matrix[storey, 0, :, floor, 0] = matrix[storey, 1, :, floor, 1] = sign
                matrix[storey, 0, :, floor, 2] = -sign * arm[:, 1]
                matrix[storey, 1, :, floor, 2] = sign * arm[:, 0]
        return matrix.reshape(len(floors), 2, 2, -1) / floors.heights[:, None, None, None]


def building_of(structure: Structure) -> Building:
    """Return a structure's building part, and refuse a structure that has none."""
    if structure.building is None:
        raise InputError("This is not a building. Give a file with `storeys`, such as the office4 example.")
    return structure.building


def section_sizes(section: Section) -> dict[str, float]:
    """Return the dimensions of a building's section in m. They never vary along a member."""
    return cast("dict[str, float]", dict(section.dimensions))


def joints_between(xyz: np.ndarray, first: int, second: int, among: np.ndarray) -> tuple[int, ...]:
    """Return those of the joints `among`, which holds both ends, that lie on a straight line, in order."""
    chord = xyz[second] - xyz[first]
    offsets = xyz[among] - xyz[first]
    share = offsets @ chord / (chord @ chord)
    aside = offsets - share.clip(0, 1)[:, None] * chord
    on = (aside * aside).sum(axis=1) < TOLERANCE**2
    inner = (joint for joint in among[on][share[on].argsort()].tolist() if joint not in (first, second))
    return (first, *inner, second)
