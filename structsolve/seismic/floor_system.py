"""A building reduced to its floors: what mechanics gives the network before any training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from structsolve.model.building import Building
from structsolve.model.building_response import LinearModel


@dataclass(frozen=True, eq=False)
class FloorSystem:
    """The elastic building in the freedoms (ux, uy, rz) of each floor's centre of mass, from the ground up.

    Attributes:
        mass: (3F,) kg and kg·m².
        modes: (3F, 3F) mode shapes in columns, of unit modal mass.
        frequencies: (3F,) rad/s, ascending.
        damping: (3F, 3F) in modal coordinates, 1/s.
        centres: (F, 2) m.
        heights: (F,) of the storeys, m.
        edges: (F, 2, 2) the least and greatest x, then y, of each storey's column lines, m.
    """

    mass: np.ndarray
    modes: np.ndarray
    frequencies: np.ndarray
    damping: np.ndarray
    centres: np.ndarray
    heights: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, building: Building, linear: LinearModel) -> "FloorSystem":
        """Return the system of a building whose condensed matrices are `linear`."""
        shapes, floors = linear.modes.shapes, building.floors
        edges = np.array([np.column_stack([at.min(axis=0), at.max(axis=0)]) for at in building.column_lines])
        modal = (shapes, 2 * np.pi / linear.modes.periods, shapes.T @ linear.damping @ shapes)
        return cls(linear.mass, *modal, floors.centre, floors.heights, edges)

    @property
    def floors(self) -> int:
        return len(self.heights)

    @cached_property
    def sway(self) -> np.ndarray:
        """(2, 3F) the floors' motion when the whole building moves by one along x, and along y."""
        return np.tile(np.eye(3)[:2], self.floors)

    @cached_property
    def participation(self) -> np.ndarray:
        """(3F, 2) modal load of a unit ground acceleration along x and along y, sign reversed."""
        return self.modes.T @ (self.mass * self.sway).T

    @cached_property
    def periods(self) -> np.ndarray:
        """The periods of the modes that move the most mass along x and along y, s."""
        return 2 * np.pi / self.frequencies[np.abs(self.participation).argmax(axis=0)]

    @cached_property
    def edge_drifts(self) -> np.ndarray:
        """(F, 2, 2, 3F): from the floors' freedoms to the drift ratios on the outermost column lines.

        Floors are rigid, so no other line drifts more.
        """
        return self.drift_map(self.edges[:, ::-1])

    def peak_drifts(self, floors: np.ndarray) -> np.ndarray:
        """Return (F, 2), each storey's peak drift ratio along x and y in a (steps, 3F) history."""
        drifts = floors @ self.edge_drifts.reshape(-1, len(self.mass)).T
        return np.abs(drifts).max(axis=0).reshape(-1, 2, 2).max(axis=2)

    def drift_map(self, positions: np.ndarray) -> np.ndarray:
        """Return the (F, 2, lines, 3F) map from the floors' freedoms to the drift ratios of frame lines.

        Args:
            positions: (F, 2, lines): the y of each line that runs along x, then the x of each along y, m.
        """
        drifts = np.zeros((*positions.shape, self.floors, 3))
        for storey, height in enumerate(self.heights):
            for floor, sign in ((storey, 1), (storey - 1, -1))[: 1 + (storey > 0)]:
                for axis, turn in enumerate((-1, 1)):
                    arms = positions[storey, axis] - self.centres[floor, 1 - axis]
                    drifts[storey, axis, :, floor, axis] = sign / height
                    drifts[storey, axis, :, floor, 2] = sign * turn * arms / height
        return drifts.reshape(*positions.shape, -1)

    def joint_map(self, xyz: np.ndarray, floor: np.ndarray) -> np.ndarray:
        """Return the (joints, 2, 3F) map from the floors' freedoms to the ux and uy of joints on them.

        A joint whose `floor` is −1 stays still.
        """
        rows = np.zeros((len(xyz), 2, self.floors, 3))
        moving = np.flatnonzero(floor >= 0)
        rows[moving, :, floor[moving], :2] = np.eye(2)
        rows[moving, :, floor[moving], 2] = (xyz[moving, :2] - self.centres[floor[moving]])[:, ::-1] * [-1, 1]
        return rows.reshape(len(xyz), 2, -1)

    def joint_norm(self, xyz: np.ndarray, floor: np.ndarray) -> np.ndarray:
        """Return a (3F, 3F) matrix R such that ‖u·R‖ is the norm of all these joints' ux and uy."""
        return np.transpose(np.linalg.qr(self.joint_map(xyz, floor).reshape(2 * len(xyz), -1), mode="r"))

    def equivalent_lines(self) -> tuple[np.ndarray, np.ndarray]:
        """Replace each storey by two frame lines along x and two along y that have its stiffness.

        The lines stand one radius of gyration either side of the storey's centre of stiffness.

        Returns:
            Their positions, as `drift_map` takes them, and their stiffness per drift ratio squared in N·m.
            Both are (F, 2, 2).
        """
        root = self.mass[:, None] * self.modes * self.frequencies
        positions, stiffness = np.empty((2, self.floors, 2, 2))
        for storey, height in enumerate(self.heights):
            # Everything above the storey moves as one body, so that this storey alone deforms.
            body = np.zeros((self.floors, 3, 3))
            body[storey:] = np.eye(3)
            body[storey:, :2, 2] = self.centres[storey:, ::-1] * [-1, 1]
            work = body.reshape(-1, 3).T @ root
            block = work @ work.T
            sway = block.diagonal()[:2]
            centre = block[:2, 2] / sway * [-1, 1]
            radius = np.sqrt(max(block[2, 2] - sway @ centre**2, 0) / sway.sum())
            positions[storey] = centre[:, None] + max(radius, 0.1 * height) * np.array([-1, 1])
            stiffness[storey] = sway[:, None] * height**2 / 2
        return positions, stiffness
