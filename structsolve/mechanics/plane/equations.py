"""The equations of a piece of a member, stated once for every solver.

The state is (u, w, θ, N, S, M): movements, and the forces on the cut's +x face, in member axes. With line
loads n and q, thermal strain ε and curvature κ, a bed k and mass m vibrating at ω,

    u′ = N/EA + ε        w′ = θ − V/GAs          θ′ = M/EI + κ
    N′ = −n − mω²u       S′ = −q + (k − mω²)w    M′ = V = N₀w′ − S

where N₀ is the axial force of second-order theory. Here they are dimensionless: a piece runs from 0 to 1
and its stiffnesses at the middle are 1. The functions work on numpy arrays and on torch tensors.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from structsolve.model.curves import GAUSS

U, W, THETA, N, S, M = range(6)

FRESH = np.concatenate([[0.0], ((GAUSS[1:] + GAUSS[:-1]) / 2)[1::2], [1.0]])
"""Places where the residual is tested, and nothing is fitted."""
POINTS = np.concatenate([GAUSS, FRESH])


class Coefficients(NamedTuple):
    """Dimensionless 1/EA, 1/EI, 1/GAs, N₀, k − mω² and −mω², at points along pieces."""

    axial: Any
    bending: Any
    shear: Any
    force: Any
    bed: Any
    axial_bed: Any

    def take(self, index: Any) -> "Coefficients":
        return Coefficients(*(field[index] for field in self))


def slope(y: Sequence[Any], c: Coefficients) -> Any:
    """Return w′. Shear strain follows Engesser: it is driven by V, the force across the deflected axis."""
    relief = 1 / (1 + c.shear * c.force)
    return relief * y[THETA] + (relief * c.shear) * y[S]


def shear_force(y: Sequence[Any], c: Coefficients) -> Any:
    """Return V = M′."""
    relief = 1 / (1 + c.shear * c.force)
    return (relief * c.force) * y[THETA] - relief * y[S]


RATES: tuple[Callable[[Sequence[Any], Coefficients], Any], ...] = (
    lambda y, c: c.axial * y[N],
    slope,
    lambda y, c: c.bending * y[M],
    lambda y, c: c.axial_bed * y[U],
    lambda y, c: c.bed * y[W],
    shear_force,
)
"""Each state's derivative without its source, which is ε for u, κ for θ, −n for N and −q for S."""


@dataclass(frozen=True, eq=False)
class UnitProblems:
    """For each kind of piece, six problems that start from a unit state, then one for each shape of load.

    Attributes:
        coefficients: (kinds, 1, points) at `POINTS`.
        targets: For each load, the state whose derivative it adds to.
        shapes: (kinds, loads, points).
    """

    coefficients: Coefficients
    targets: np.ndarray
    shapes: np.ndarray

    def take(self, kinds: np.ndarray) -> "UnitProblems":
        return UnitProblems(self.coefficients.take(kinds), self.targets, self.shapes[kinds])

    @property
    def starts(self) -> np.ndarray:
        """(6, problems): the state at the start of the piece."""
        return np.eye(6, 6 + len(self.targets))

    def source(self, state: int) -> np.ndarray:
        """Return (kinds, problems, points): what each problem adds to one state's derivative."""
        added = np.zeros((len(self.shapes), 6 + len(self.targets), len(POINTS)))
        loads = np.flatnonzero(self.targets == state)
        added[:, 6 + loads] = self.shapes[:, loads]
        return added


class UnitSolutions(NamedTuple):
    """The solutions of `UnitProblems`.

    Attributes:
        values: (kinds, problems, 6, points) at `GAUSS`, with V in the place of S.
        ends: (kinds, 6, problems) the state at the end of the piece.
        residual: (kinds,) the formulation's own measure of its error.
        losses: (kinds, 2) the mean square residual before and after solving.
    """

    values: np.ndarray
    ends: np.ndarray
    residual: np.ndarray
    losses: np.ndarray


Formulation = Callable[[UnitProblems], UnitSolutions]
"""A way to solve the equations on pieces: the networks, or the reference element."""
