"""Load cases and combinations, as one table for each kind of load. All values are in SI units."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from structsolve.model.formula import Formula

JOINT = np.dtype([("case", int), ("node", int), ("value", float, 3)])
"""A load (fx, fy, mz) in global axes, or a support movement (ux, uy, rz) in the support's axes."""

LINE = np.dtype(
    [
        ("case", int),
        ("member", int),
        ("between", float, 2),
        ("q", float, 2),
        ("direction", float, 2),
        ("formula", int),
    ]
)
"""A line load: `q` at both ends of `between`, or a formula (an index, else -1), times `direction`,
which is (axial, normal) in member axes."""

POINT = np.dtype([("case", int), ("member", int), ("at", float), ("value", float, 3), ("gap", float, 3)])
"""At one place on a member, in member axes: a load (axial, normal, moment), and a `gap`, the jump in
(u, w, rotation) that makes the deflected shape an influence line."""

THERMAL = np.dtype([("case", int), ("member", int), ("top", float), ("bottom", float)])
"""The temperature change of a member's +y and −y faces."""

WEIGHT = np.dtype([("case", int), ("member", int), ("gravity", float, 2)])
"""A member's own weight: the acceleration (axial, normal) in member axes that acts on its mass."""


@dataclass(frozen=True, eq=False)
class Loads:
    """Every load on a structure.

    Attributes:
        combinations: For each combination, a factor for each case.
    """

    cases: tuple[str, ...] = ()
    combinations: dict[str, np.ndarray] = field(default_factory=dict)
    joints: np.ndarray = field(default_factory=lambda: np.zeros(0, JOINT))
    movements: np.ndarray = field(default_factory=lambda: np.zeros(0, JOINT))
    lines: np.ndarray = field(default_factory=lambda: np.zeros(0, LINE))
    points: np.ndarray = field(default_factory=lambda: np.zeros(0, POINT))
    thermal: np.ndarray = field(default_factory=lambda: np.zeros(0, THERMAL))
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0, WEIGHT))
    formulas: tuple[Formula, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The cases, then the combinations."""
        return (*self.cases, *self.combinations)

    @property
    def factors(self) -> np.ndarray:
        """The factor on each case (rows) for each of `names` (columns)."""
        return np.column_stack([np.eye(len(self.cases)), *self.combinations.values()])
