"""A rigid-jointed 3D frame of round bars: linear statics, and buckling by stability functions.

Each member is one element. Its stiffness under axial force is the exact solution of the beam-column
equation, so buckling loads need no mesh. Shear deformation and torsional buckling are left out.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsolve.mechanics.axes import space_axes
from structsolve.mechanics.sparse import NotPositiveDefiniteError, Pattern, Solve
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.model.structure import PLANE, Structure

# A member's eight strain measures. Each has one stiffness, and none is coupled to another.
_STRETCH, _TWIST = 0, 1
_S_BEND, _C_BEND, _SWAY = slice(2, 4), slice(4, 6), slice(6, 8)
_BENDING = slice(2, 6)

_SERIES_BELOW = 1e-3
_INVERSE_ITERATIONS = 3
_HALVINGS = 40


@dataclass(frozen=True, eq=False)
class Statics:
    """The response to each load case; the first axis is the case.

    Attributes:
        displacements: (cases, nodes, 6) in global axes, m and rad.
        axial: (cases, members) in N, tension positive.
        moments: (cases, members, 2) the size of the bending moment at each end, N·m.
        reactions: (cases, nodes, 6) acting on the structure, N and N·m.
    """

    displacements: np.ndarray
    axial: np.ndarray
    moments: np.ndarray
    reactions: np.ndarray


@dataclass(frozen=True, eq=False)
class Buckling:
    """The lowest critical load. The arrays give each member's share in its mode, on one scale.

    Attributes:
        factor: On the scaled forces; 0 if the constant ones alone buckle the frame.
        shape: (nodes, 6) the joints' movement.
        bowing: (members,) the work that compression does as a member bows between its joints.
        swaying: (members,) the work that compression does as a member's chord turns.
        stretching: (members,) the axial strain energy that resists them.
        bending: (members,) the bending and twisting energy that resists them.
    """

    factor: float
    shape: np.ndarray
    bowing: np.ndarray
    swaying: np.ndarray
    stretching: np.ndarray
    bending: np.ndarray


class SpaceFrame:
    """A structure's stiffness. Every section bends alike about all axes, and has J = 2 I.

    Attributes:
        area: (members,) in m². `inertia` is in m⁴, and `radius`, to the outer fibre, in m.
        euler_loads: (members,) the buckling load of each with pinned ends, N.
    """

    def __init__(self, structure: Structure) -> None:
        _refuse_what_would_be_ignored(structure)
        self._structure = structure
        members, lengths = structure.members, structure.lengths
        properties = np.array([section.properties() for section in structure.sections])[members.section]
        self.area, self.inertia, self.radius = properties[:, 0], properties[:, 1], properties[:, 3] / 2
        modulus = structure.member_material("elastic_modulus")
        self.euler_loads = np.pi**2 * modulus * self.inertia / lengths**2
        self._axial = modulus * self.area / lengths
        self._torsional = structure.member_material("shear_modulus") * 2 * self.inertia / lengths
        self._flexural = modulus * self.inertia / lengths
        self._strain_of = _strain_matrices(structure)

        self._free = np.ones((len(structure.nodes.xyz), 6), dtype=bool)
        self._free[structure.supports.nodes] = structure.supports.stiffness == 0
        numbers = np.where(self._free, self._free.cumsum().reshape(-1, 6) - 1, -1)
        self._pattern = Pattern(numbers[members.nodes].reshape(-1, 12), int(self._free.sum()))

    def statics(self) -> Statics:
        """Solve every load case to first order."""
        stiffness = self._stiffness(np.zeros(len(self.area)))
        solve = self._factorize(stiffness)
        if solve is None:
            raise NoAnswerError("The frame is a mechanism. Add a member or a support.")
        loads, nodes = self._structure.loads, self._structure.members.nodes
        forces = np.zeros((len(loads.cases), *self._free.shape))
        at: Any = (loads.joints["case"][:, None], loads.joints["node"][:, None], PLANE)
        np.add.at(forces, at, loads.joints["value"])
        displacements = np.zeros_like(forces)
        displacements[:, self._free] = solve(forces[:, self._free].T).T

        stresses = stiffness * self._strains(displacements)
        s_bend, c_bend = stresses[..., _S_BEND], stresses[..., _C_BEND]
        moments = np.linalg.norm(np.stack([s_bend + c_bend, s_bend - c_bend], axis=2), axis=3)
        end_forces = (stresses[:, :, None] @ self._strain_of).reshape(len(forces), -1, 2, 6)
        reactions = -forces
        np.add.at(reactions.swapaxes(0, 1), nodes, np.moveaxis(end_forces, 0, 2))
        return Statics(displacements, stresses[..., _STRETCH], moments, reactions * ~self._free)

    def is_stable(self, axial: np.ndarray) -> bool:
        """Return whether the frame stays straight under these member forces, N, tension positive."""
        below_clamped = (-axial < 4 * self.euler_loads).all()
        return bool(below_clamped) and self._factorize(self._stiffness(axial)) is not None

    def buckling(
        self, constant: np.ndarray, scaled: np.ndarray, *, tolerance: float = 1e-7
    ) -> Buckling | None:
        """Find the least factor at which the member forces `constant + factor * scaled` buckle the frame.

        No frame outlasts its weakest member with clamped ends. Below that load, the frame is stable
        exactly while its stiffness is positive definite (Wittrick and Williams, 1971).

        Returns:
            None if `scaled` compresses no member.
        """
        compressed = scaled < -1e-9 * np.abs(scaled).max()
        if not compressed.any():
            return None
        if not self.is_stable(constant):
            own = self.buckling(np.zeros_like(constant), constant, tolerance=tolerance)
            assert own is not None
            return Buckling(0.0, own.shape, own.bowing, own.swaying, own.stretching, own.bending)

        clamped = np.full(len(scaled), np.inf)
        clamped[compressed] = (4 * self.euler_loads + constant)[compressed] / -scaled[compressed]
        ceiling = high = float(clamped.min())
        for _ in range(_HALVINGS):
            low = high / 2
            if solve := self._factorize(self._stiffness(constant + low * scaled)):
                break
            high = low
        while high - low > tolerance * high:
            middle = (low + high) / 2
            if trial := self._factorize(self._stiffness(constant + middle * scaled)):
                low, solve = middle, trial
            else:
                high = middle
        if high == ceiling or solve is None:
            # One member bows between joints that its neighbours hold still.
            alone, nothing = 1.0 * (np.arange(len(scaled)) == clamped.argmin()), np.zeros(len(scaled))
            return Buckling(high, np.zeros(self._free.shape), alone, nothing, nothing, alone)
        return self._mode((low + high) / 2, constant + low * scaled, solve)

    def _mode(self, factor: float, axial: np.ndarray, solve: Solve) -> Buckling:
        """Find the mode by inverse iteration, with the factors of the nearly singular stiffness."""
        elastic = self._stiffness(np.zeros_like(axial))
        loss = elastic - self._stiffness(axial)
        shape = np.zeros(self._free.shape)
        shape[self._free] = solve(np.cos(np.arange(self._pattern.size) ** 2.0))
        for _ in range(_INVERSE_ITERATIONS):
            forces = (loss * self._strains(shape))[:, None] @ self._strain_of
            shape[self._free] = solve(self._pattern.scatter(forces[:, 0]))
            shape /= np.abs(shape).max()
        squares = self._strains(shape) ** 2
        bowing = (loss * squares)[:, _BENDING].sum(axis=1).clip(min=0)
        energy = elastic * squares
        return Buckling(
            factor=factor,
            shape=shape,
            bowing=bowing,
            swaying=(loss * squares)[:, _SWAY].sum(axis=1).clip(min=0),
            stretching=energy[:, _STRETCH],
            bending=energy[:, _TWIST:].sum(axis=1),
        )

    def _strains(self, displacements: np.ndarray) -> np.ndarray:
        """Map (..., nodes, 6) to (..., members, 8)."""
        ends = displacements[..., self._structure.members.nodes, :]
        return (self._strain_of @ ends.reshape(*ends.shape[:-2], 12, 1))[..., 0]

    def _stiffness(self, axial: np.ndarray) -> np.ndarray:
        """Return the (members, 8) stiffness of each strain measure under these axial forces."""
        s_bend, c_bend = stability_functions(-axial / self.euler_loads)
        stiffness = np.empty((len(axial), 8))
        stiffness[:, _STRETCH], stiffness[:, _TWIST] = self._axial, self._torsional
        stiffness[:, _S_BEND] = (s_bend * self._flexural)[:, None]
        stiffness[:, _C_BEND] = (c_bend * self._flexural)[:, None]
        stiffness[:, _SWAY] = (axial / self._structure.lengths)[:, None]
        return stiffness

    def _factorize(self, stiffness: np.ndarray) -> Solve | None:
        try:
            return self._pattern.factorize(self._strain_of.mT @ (stiffness[:, :, None] * self._strain_of))
        except NotPositiveDefiniteError:
            return None


def stability_functions(load_ratio: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a beam-column's stiffness in double and in single curvature, over EI/L.

    These are s(1 + c)/2 and s(1 − c)/2 in Livesley's notation: 3 and 1 with no axial force.

    Args:
        load_ratio: Compression over the pin-ended Euler load, below 4. Tension is negative.
    """
    square = np.pi**2 / 4 * load_ratio
    small = np.abs(square) < _SERIES_BELOW
    safe = np.where(small, 1.0, square)
    angle = np.sqrt(np.abs(safe))
    single = angle / np.where(safe > 0, np.tan(angle), np.tanh(angle))
    # (1 − u cot u)/u² loses its digits as u tends to zero.
    softness = np.where(small, 1 / 3 + square * (1 / 45 + square * 2 / 945), (1 - single) / safe)
    return 1 / softness, 1 - square * softness


def _strain_matrices(structure: Structure) -> np.ndarray:
    """Return (members, 8, 12): the strain measures from the global movement of both ends."""
    axes = space_axes(structure.chords)
    along, across = axes[:, 0], axes[:, 1:]
    # Turning the chord about y moves its far end along −z, and turning it about z, along +y.
    chord_turn = np.stack([-axes[:, 2], axes[:, 1]], axis=1) / structure.lengths[:, None, None]
    matrices = np.zeros((len(axes), 8, 2, 6))
    for end, sign in enumerate((-1, 1)):
        shift, turn = matrices[:, :, end, :3], matrices[:, :, end, 3:]
        shift[:, _STRETCH] = turn[:, _TWIST] = sign * along
        turn[:, _S_BEND], shift[:, _S_BEND] = across, -2 * sign * chord_turn
        turn[:, _C_BEND] = -sign * across
        shift[:, _SWAY] = sign * across
    return matrices.reshape(-1, 8, 12)


def _refuse_what_would_be_ignored(structure: Structure) -> None:
    members, supports, loads = structure.members, structure.supports, structure.loads
    on_members = (loads.movements, loads.lines, loads.points, loads.thermal, loads.weights)
    found = {
        "hinged or sprung member ends": np.isfinite(members.ends).any(),
        "foundations": members.foundation.any(),
        "sprung or turned supports": supports.angle.any()
        or ((supports.stiffness > 0) & np.isfinite(supports.stiffness)).any(),
        "loads other than at joints": any(map(len, on_members)) or loads.combinations,
        "sections that are not round and uniform": not all(
            section.shape in ("circle", "tube", "given") and section.is_uniform
            for section in structure.sections
        ),
        "materials without a shear modulus": not all(m.shear_modulus for m in structure.materials),
        "masses or floors": structure.masses is not None or structure.building is not None,
    }
    for what, present in found.items():
        if present:
            raise InputError(f"The 3D frame solver does not take {what}. Remove them.")
