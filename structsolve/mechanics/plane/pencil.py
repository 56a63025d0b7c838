"""The exact stiffness as a function of a load factor or a squared frequency λ: K(λ) = K₀ − λ B(λ)."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from structsolve.mechanics.plane.elements import Elements
from structsolve.mechanics.plane.equations import Formulation
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.plane.pieces import Conditions, fit_pieces, solve_pieces, state_problem
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.mechanics.sparse import Solve

_UNLOADED = np.zeros((0, 1))
_INTERPOLATED = 1e-10


class Pencil:
    """K(λ) for λ from 0 to `top`, on a mesh whose elements are all safe up to there.

    Element matrices act on natural coordinates: the start's movement, and the far end's departure from
    moving rigidly with it. A very stiff member then adds no round-off to the energy of a soft mode.

    Args:
        conditions: The members' conditions at a given λ.
        lumped: Whether the nodes' masses are part of B.
    """

    def __init__(
        self,
        properties: MemberProperties,
        mesh: Mesh,
        conditions: Callable[[float], Conditions],
        top: float,
        formulation: Formulation,
        *,
        lumped: bool,
    ) -> None:
        self.properties, self.top = properties, top
        self._conditions, self._formulation = conditions, formulation
        pieces = fit_pieces(properties, mesh, conditions(top), formulation)
        self.mesh = mesh = pieces.statement.mesh
        self.joints = joints = Joints(properties.structure, mesh)
        self._at_top = Elements(pieces, joints, _UNLOADED)
        self.springs = joints.springs[joints.free]
        rigid = np.tile(np.eye(6), (len(mesh.first), 1, 1))
        rigid[:, 3:, :3] = np.eye(3)
        rigid[:, 4, 2] = np.add.reduceat(pieces.statement.lengths, mesh.first)
        self._from_natural = rigid
        self._to_natural = (2 * np.eye(6) - rigid) @ joints.rotation
        self._masses = np.zeros((len(rigid), 6, 6))
        if lumped:
            # Each joint's mass rides on one of the elements that meet there.
            element, end = np.divmod(np.unique(joints.freedoms[:, ::3], return_index=True)[1], 2)
            self._masses.reshape(-1, 2, 3, 2, 3)[element, end, :, end] = joints.masses()

    def elements(self, value: float) -> Elements:
        statement = state_problem(self.properties, self.mesh, self._conditions(value))
        return Elements(solve_pieces(statement, self._formulation), self.joints, _UNLOADED)

    def _natural_stiffness(self, value: float) -> np.ndarray:
        elements, rigid = self.elements(value), self._from_natural
        stiffness = rigid.swapaxes(1, 2) @ (elements.local_forces @ (elements.local_start @ rigid))
        return (stiffness + stiffness.swapaxes(1, 2)) / 2

    def count_below(self, value: float) -> int:
        """Return how many eigenvalues lie below a value, by Sturm's count."""
        stiffness = (
            self._at_top.stiffness - value * self._masses if value == self.top else self._blocks(value)
        )
        return self.joints.pattern.negative_eigenvalues(stiffness, self.springs)

    @cached_property
    def elastic(self) -> np.ndarray:
        """(elements, 6, 6) K₀."""
        return self._natural_stiffness(0.0)

    @cached_property
    def series(self) -> np.ndarray:
        """(terms, elements, 6, 6) Chebyshev coefficients of B."""
        scale = np.sqrt(self._at_top.rigidity[:, [0, 0, 1, 0, 0, 1]])
        size = scale[:, :, None] * scale[:, None] / self.top
        for count in (9, 18, 36):
            nodes = chebyshev.chebpts1(count)
            secants = [(self.elastic - self._natural_stiffness(at)) / at for at in (nodes + 1) / 2 * self.top]
            series = np.tensordot(np.linalg.inv(chebyshev.chebvander(nodes, count - 1)), secants, 1)
            # The axial stiffness may dwarf the rest, so a term is also compared with B itself.
            least = np.minimum(size, np.abs(series[0] / size).max(axis=(1, 2), keepdims=True) * size)
            matters = (np.abs(series) > _INTERPOLATED * least + 1e-14 * size).any(axis=(1, 2, 3))
            if not matters[-1]:
                break
        series = series[: np.flatnonzero(matters).max(initial=0) + 1]
        placed = self.joints.rotation.swapaxes(1, 2) @ self._from_natural
        series[0] += placed.swapaxes(1, 2) @ self._masses @ placed
        return series

    def terms(self, values: np.ndarray | float) -> np.ndarray:
        """Return the (values, terms) weights that give B at each value from `series`."""
        return chebyshev.chebvander(2 * np.asarray(values) / self.top - 1, len(self.series) - 1)

    def _blocks(self, value: float) -> np.ndarray:
        """Return the elements' K(λ) in the joints' axes."""
        natural = self.elastic - value * np.tensordot(self.terms(value)[0], self.series, 1)
        return self._to_natural.swapaxes(1, 2) @ natural @ self._to_natural

    def factorize(self, value: float) -> Solve:
        """Factorise K(λ), which is positive definite below the first eigenvalue."""
        return self.joints.pattern.factorize(self._blocks(value), self.springs)

    def whole(self, vectors: np.ndarray) -> np.ndarray:
        """Return (unknowns, k) vectors on all freedoms."""
        every = np.zeros((len(self.joints.fixed), vectors.shape[1]))
        every[self.joints.free] = vectors
        return every

    def natural(self, vectors: np.ndarray) -> np.ndarray:
        """Return the (elements, 6, k) natural coordinates of (unknowns, k) vectors."""
        return self._to_natural @ self.whole(vectors)[self.joints.freedoms]

    def gather(self, forces: np.ndarray) -> np.ndarray:
        """Return the (unknowns, k) joint forces that match (elements, 6, k) natural forces."""
        return self.joints.gather(self._to_natural.swapaxes(1, 2) @ forces)[self.joints.free]

    def stiffness_times(self, vectors: np.ndarray) -> np.ndarray:
        return self.gather(self.elastic @ self.natural(vectors)) + self.springs[:, None] * vectors
