"""The pieces' equations made dimensionless, solved once for each kind, and refined until they hold."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from structsolve.mechanics.plane.equations import (
    POINTS,
    Coefficients,
    Formulation,
    UnitProblems,
    UnitSolutions,
)
from structsolve.mechanics.plane.mesh import Mesh, ranks
from structsolve.mechanics.plane.properties import Local, MemberProperties
from structsolve.mechanics.plane.spread import Spread, no_loads, spread_loads
from structsolve.model.curves import GAUSS, GAUSS_WEIGHTS, TO_SERIES, Curves, trimmed
from structsolve.model.errors import NoAnswerError, quoted

TOLERANCE = 1e-8  # of the residual; results are then good to about 1e-10
MAX_PIECES = 1_000_000
MAX_ELEMENTS_A_MEMBER = 20_000
_SHORT = 1e-3  # a piece shorter than this share of its member has its residual weighed by its length
_MOST_HALVINGS = 42
_BLOCK = 256  # kinds solved together, which keeps the arrays in cache


class ShearBucklingError(ArithmeticError):
    """A compression has reached the shear stiffness GAs."""


@dataclass(frozen=True, eq=False)
class Conditions:
    """What a member's equations depend on, besides the member.

    Attributes:
        axial_force: N₀ along the members, N, before `factor` is applied.
        omega_squared: Of a vibration, (rad/s)².
        loaded: Whether the structure's loads act.
    """

    axial_force: Curves | None = None
    factor: float = 1.0
    omega_squared: float = 0.0
    loaded: bool = True


@dataclass(frozen=True, eq=False)
class Statement:
    """The dimensionless problem on every piece of a mesh.

    Attributes:
        lengths: (pieces,) m.
        scale: (pieces, 6) the SI size of a dimensionless 1 in each state.
        kind: (pieces,) pieces of one kind have the same equations once scaled.
        leaders: (kinds,) one piece of each kind.
    """

    properties: MemberProperties
    mesh: Mesh
    conditions: Conditions
    lengths: np.ndarray
    scale: np.ndarray
    spread: Spread
    kind: np.ndarray
    leaders: np.ndarray

    @cached_property
    def targets(self) -> np.ndarray:
        return np.array([target for target, _ in self.spread.columns], int)

    @cached_property
    def amounts(self) -> np.ndarray:
        """(pieces, loads, cases) dimensionless multiples of each shape of load."""
        return self.spread.amounts * (self.lengths[:, None] / self.scale[:, self.targets])[..., None]

    def on(self, pieces: np.ndarray, local: np.ndarray) -> tuple[Coefficients, np.ndarray]:
        """Return (pieces, k) coefficients and (pieces, loads, k) load shapes at k places from 0 to 1."""
        structure, mesh, conditions = self.properties.structure, self.mesh, self.conditions
        member, shares = mesh.member[pieces], mesh.shares(local, pieces)
        centres = mesh.shares(np.array([0.5]), pieces)
        along, middle = self.properties.at(member, shares), self.properties.at(member, centres)
        force = np.zeros_like(shares)
        if conditions.axial_force is not None:
            parent = conditions.axial_force.piece_at(member, centres[:, 0])
            force = conditions.factor * conditions.axial_force.on_pieces(parent, shares)[:, 0]
        inertia, squared = along.mass * conditions.omega_squared, self.lengths[pieces, None] ** 2
        coefficients = Coefficients(
            axial=middle.axial / along.axial,
            bending=middle.bending / along.bending,
            shear=along.shear_flexibility * middle.bending / squared,
            force=force * squared / middle.bending,
            bed=(structure.members.foundation[member, None] - inertia) * squared**2 / middle.bending,
            axial_bed=-inertia * squared / middle.axial,
        )
        return coefficients, self.spread.shapes(structure, mesh, pieces, local, along, middle)

    @cached_property
    def problems(self) -> UnitProblems:
        coefficients, shapes = self.on(self.leaders, POINTS)
        if (coefficients.shear * coefficients.force <= -1).any():
            raise ShearBucklingError
        return UnitProblems(coefficients.take(np.s_[:, None]), self.targets, shapes)

    def reach(self) -> np.ndarray:
        """Return each element's length over the longest that is safe.

        Within that length no solution grows much, and by Lyapunov's inequality the element neither
        buckles nor resonates by itself, even if hinged. Its stiffness is then finite and well conditioned.
        """
        first, conditions = self.mesh.first, self.conditions
        if not (
            conditions.axial_force
            or conditions.omega_squared
            or self.properties.structure.members.foundation.any()
        ):
            return np.zeros(len(first))
        c = self.problems.coefficients.take(np.s_[:, 0, : len(GAUSS)])
        h, axial, bending = self.lengths, self.scale[:, 3], self.scale[:, 5] * self.lengths

        def total(field: np.ndarray, size: np.ndarray) -> np.ndarray:
            return np.add.reduceat((np.abs(field) @ GAUSS_WEIGHTS)[self.kind] * size * h, first)

        relief = 1 / (1 + c.shear * c.force)
        turning, bed = total(c.bending, 1 / bending), total(c.bed, bending / h**4)
        squares = (
            turning * total(c.force * relief, bending / h**2),
            np.sqrt(turning * bed) * np.add.reduceat(h, first),
            bed * total(c.shear * relief, h**2 / bending),
            total(c.axial, 1 / axial) * total(c.axial_bed, axial / h**2),
        )
        return np.sqrt(np.max(squares, axis=0)) / 2


def state_problem(properties: MemberProperties, mesh: Mesh, conditions: Conditions) -> Statement:
    """Scale every piece, and find those that are then alike."""
    structure = properties.structure
    lengths = (mesh.end - mesh.start) * structure.lengths[mesh.member]
    middle = properties.at(mesh.member, mesh.shares(np.array([0.5])))
    bending = middle.bending[:, 0]
    scale = np.column_stack(
        [lengths, lengths, np.ones(len(mesh)), middle.axial[:, 0], bending / lengths**2, bending / lengths]
    )
    spread = spread_loads(structure, mesh, middle) if conditions.loaded else no_loads(mesh)
    alone = ~properties.uniform[mesh.member] | (spread.formulas >= 0).any(axis=1)
    alone |= conditions.axial_force is not None
    kind, leaders = _kinds(alone, middle, lengths, structure.members.foundation[mesh.member], conditions)
    return Statement(properties, mesh, conditions, lengths, scale, spread, kind, leaders)


def _kinds(
    alone: np.ndarray, middle: Local, lengths: np.ndarray, bed: np.ndarray, conditions: Conditions
) -> tuple[np.ndarray, np.ndarray]:
    inertia = middle.mass[:, 0] * conditions.omega_squared
    traits = [
        middle.shear_flexibility[:, 0] * middle.bending[:, 0] / lengths**2,
        (bed - inertia) * lengths**4 / middle.bending[:, 0],
        inertia * lengths**2 / middle.axial[:, 0],
    ]
    label = np.zeros(len(alone), int)
    for trait in traits:
        if trait.any() and not alone.all():
            label = label * len(alone) + np.unique(trait, return_inverse=True)[1]
    label[alone] = -1 - np.flatnonzero(alone)
    _, leaders, kind = np.unique(label, return_index=True, return_inverse=True)
    return kind, leaders


@dataclass(frozen=True, eq=False)
class Pieces:
    """A statement with its unit solutions."""

    statement: Statement
    solutions: UnitSolutions

    @property
    def residuals(self) -> np.ndarray:
        mesh = self.statement.mesh
        weight = np.minimum(1.0, (mesh.end - mesh.start) / _SHORT)
        return np.nan_to_num(self.solutions.residual, nan=1e30)[self.statement.kind] * weight

    @cached_property
    def _series(self) -> np.ndarray:
        return trimmed(self.solutions.values @ TO_SERIES, 1.0)

    def curves(self, starts: np.ndarray, factors: np.ndarray) -> Curves:
        """Return the curves that follow from (pieces, 6) SI states at the starts, and a factor a case."""
        statement, series, mesh = self.statement, self._series, self.statement.mesh
        amounts = np.hstack([starts / statement.scale, statement.amounts @ factors])
        flat = series.reshape(*series.shape[:2], -1)
        commonest = np.bincount(statement.kind).argmax()
        mixed = amounts @ flat[commonest]
        others = np.flatnonzero(statement.kind != commonest)
        mixed[others] = (amounts[others, None] @ flat[statement.kind[others]])[:, 0]
        scaled = mixed.reshape(len(mesh), 6, -1) * statement.scale[..., None]
        return Curves(mesh.member, mesh.start, mesh.end, scaled)


def solve_pieces(statement: Statement, formulation: Formulation, coarser: Pieces | None = None) -> Pieces:
    """Solve a statement on its own mesh, whatever the residual. Pieces that `coarser` has too are copied."""
    mesh, leaders = statement.mesh, statement.leaders
    order, blocks = np.arange(len(leaders)), []
    if coarser is not None and coarser.statement.spread.columns == statement.spread.columns:
        old = coarser.statement
        parent = np.searchsorted(old.mesh.keys, mesh.keys[leaders], side="right") - 1
        same = (old.mesh.start[parent] == mesh.start[leaders]) & (old.mesh.end[parent] == mesh.end[leaders])
        blocks = [UnitSolutions(*(field[old.kind[parent[same]]] for field in coarser.solutions))]
        order = np.argsort(~same, kind="stable")
    for first in range(len(blocks[0].residual) if blocks else 0, len(order), _BLOCK):
        blocks.append(formulation(statement.problems.take(order[first : first + _BLOCK])))
    solutions = (np.concatenate(fields) for fields in zip(*blocks, strict=True))
    # Kinds are numbered anew, in the order in which they were solved.
    renumbered = replace(statement, kind=np.argsort(order)[statement.kind], leaders=leaders[order])
    return Pieces(renumbered, UnitSolutions(*solutions))


def fit_pieces(
    properties: MemberProperties, mesh: Mesh, conditions: Conditions, formulation: Formulation
) -> Pieces:
    """Solve the pieces, adding joints and cuts until every element is safe and every residual small.

    Raises:
        NoAnswerError: No mesh within the limits will do.
    """
    pieces = None
    while True:
        statement = state_problem(properties, mesh, conditions)
        reach = statement.reach()
        if (reach > 1 + 1e-9).any():
            mesh = _with_joints(statement, reach)
            continue
        pieces = solve_pieces(statement, formulation, pieces)
        if pieces.residuals.max() <= TOLERANCE:
            return pieces
        mesh = _refined(pieces, formulation)


def _with_joints(statement: Statement, reach: np.ndarray) -> Mesh:
    mesh, structure = statement.mesh, statement.properties.structure
    member = mesh.member[mesh.first]
    # Few parts at a time, so that a taper gets short elements only where it is slender.
    parts = np.ceil(np.clip(reach - 1e-9, 1, 8)).astype(int)
    counts = np.bincount(member, parts)
    if counts.max() > MAX_ELEMENTS_A_MEMBER or counts.sum() > MAX_PIECES:
        raise NoAnswerError(
            f"Member {quoted(structure.members.names[counts.argmax()])} bends in waves too short to follow: "
            "its axial force, foundation or frequency is huge beside its EI. Check its I and the units."
        )
    element, rank = ranks(parts)
    start, end = mesh.start[mesh.first][element], mesh.end[mesh.last][element]
    return mesh.cut(member[element], start + (end - start) * rank / parts[element], joints=True)


def _refined(pieces: Pieces, formulation: Formulation) -> Mesh:
    """Halve the pieces whose residual is high, and then their halves, leaving all others alone."""
    whole, cuts = pieces.statement, []
    structure, count = whole.properties.structure, len(whole.mesh)
    while (high := pieces.residuals > TOLERANCE).any():
        halves = pieces.statement.mesh.halves(high)
        count += len(halves) // 2
        sizes = halves.end - halves.start
        if sizes.min() < 2.0**-_MOST_HALVINGS or count > min(
            MAX_PIECES, 20_000 + 500 * len(structure.lengths)
        ):
            worst = structure.members.names[halves.member[sizes.argmin()]]
            raise NoAnswerError(
                f"The equations of member {quoted(worst)} do not converge: the residual stays above "
                f"{TOLERANCE:g}. Check that its section and load formulas are finite and not too wavy."
            )
        cuts.append(halves.keys)
        pieces = solve_pieces(state_problem(whole.properties, halves, whole.conditions), formulation)
    keys = np.concatenate(cuts)
    return whole.mesh.cut(keys.real.astype(int), keys.imag)
