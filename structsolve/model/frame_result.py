"""What a frame analysis returns. Values are in SI units, with the signs of docs/frame-file.md."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from structsolve.model.curves import QUANTITIES, Curves
from structsolve.model.errors import InputError, quoted, suggestion
from structsolve.model.history import LossHistory
from structsolve.model.structure import Structure


class Movement(NamedTuple):
    """A node's movement in global axes, m and rad. `rz` is NaN where every member is hinged."""

    ux: float
    uy: float
    rz: float


class Reaction(NamedTuple):
    """What a support applies to the structure, in global axes, N and N·m."""

    fx: float
    fy: float
    mz: float


class Balance(NamedTuple):
    """The (fx, fy) sums of loads and of reactions, N, and the worst misfit of force or moment as a ratio."""

    loads: np.ndarray
    reactions: np.ndarray
    error: float


@dataclass(frozen=True, eq=False)
class CaseResult:
    """The response to one load case or combination.

    Attributes:
        displacements: (nodes, 3) ux, uy, rz.
        reactions: (supports, 3) fx, fy, mz.
        end_forces: (members, 6) what the nodes apply to each member's two ends, in member axes.
        curves: Builds `QUANTITIES` along every member. They are large, so they are not kept.
        force_size, move_size: The forces (N) and movements (m) in play; values far below are round-off.
    """

    displacements: np.ndarray
    reactions: np.ndarray
    end_forces: np.ndarray
    curves: Callable[[], Curves]
    force_size: float
    move_size: float = 0.0


@dataclass(frozen=True, eq=False)
class Shape:
    """A buckling or vibration mode, scaled so that its largest translation is 1 m.

    Attributes:
        value: The critical load factor, or the natural frequency in Hz.
        participation: For vibration, the effective mass in x and y as shares of the whole mass.
    """

    value: float
    curves: Curves
    participation: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class FrameResult:
    """A solved frame.

    Attributes:
        method: The solver that produced it.
        cases: Results by the name of the load case or combination.
        residual: The largest dimensionless residual of the members' equations, on points not trained on.
        pieces: How many pieces the members were split into.
        buckling: Each case's buckling modes, lowest factor first.
    """

    structure: Structure
    method: str
    cases: dict[str, CaseResult]
    history: LossHistory
    residual: float
    pieces: int
    solve_seconds: float
    buckling: dict[str, list[Shape]] = field(default_factory=dict)
    modes: list[Shape] = field(default_factory=list)

    def case(self, name: str | None = None) -> CaseResult:
        """Return the results of a case or combination. The name is needed when there are several."""
        names = tuple(self.cases)
        if name is None and len(names) != 1:
            raise InputError(f"Name the case. {suggestion('', names)}")
        return self.cases[names[0 if name is None else _index(names, name, "case")]]

    def displacement(self, node: str, case: str | None = None) -> Movement:
        """Return a node's movement."""
        row = _index(self.structure.nodes.names, node, "node")
        return Movement(*self.case(case).displacements[row].tolist())

    def reaction(self, node: str, case: str | None = None) -> Reaction:
        """Return the reaction at a supported node."""
        held = tuple(self.structure.nodes.names[index] for index in self.structure.supports.nodes)
        return Reaction(*self.case(case).reactions[_index(held, node, "support")].tolist())

    def along(self, member: str, x: float | np.ndarray, case: str | None = None) -> dict[str, np.ndarray]:
        """Return u, w, rotation, N, V and M at `x` metres from a member's first node; at a jump, past it."""
        row = _index(self.structure.members.names, member, "member")
        length = self.structure.lengths[row]
        share = np.ravel(x) / length
        if not ((share >= 0) & (share <= 1 + 1e-9)).all():
            raise InputError(f"x must lie between 0 and the length of {quoted(member)}, {length:g} m.")
        values = self.case(case).curves().at(np.full(len(share), row), share)
        return {name: column.reshape(np.shape(x)) for name, column in zip(QUANTITIES, values.T, strict=True)}


def _index(names: tuple[str, ...], name: str, kind: str) -> int:
    if name not in names:
        raise InputError(f"There is no {kind} {quoted(name)}. {suggestion(name, names)}")
    return names.index(name)
