"""Critical load factors and natural modes, exact with one member a bar."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from structsolve.mechanics.plane.equations import Formulation
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.lowest import lowest_modes
from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.plane.pencil import Pencil
from structsolve.mechanics.plane.pieces import Conditions
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.model.curves import GAUSS, GAUSS_WEIGHTS, Curves
from structsolve.model.errors import NoAnswerError
from structsolve.model.frame_result import CaseResult, Shape

_ROUND_OFF = 1e-10  # an axial force below this share of the forces in play is none
_SHAPE_POINTS = np.linspace(0, 1, 17)


def buckling_modes(
    properties: MemberProperties, mesh: Mesh, case: CaseResult, count: int, formulation: Formulation
) -> list[Shape]:
    """Return the lowest positive factors on a case's first-order axial forces; none without compression."""
    axial = case.curves().only("N")
    real = np.abs(axial.series) > _ROUND_OFF * case.force_size
    axial = replace(axial, series=axial.series * real)
    local = np.concatenate([[0.0], GAUSS, [1.0]])
    compression = -axial.sampled(local)[:, 0]
    if compression.max() <= 10 * _ROUND_OFF * case.force_size:
        return []
    along = properties.at(mesh.member, mesh.shares(local))
    squared = properties.structure.lengths[mesh.member, None] ** 2
    top = 3.9 / (compression * squared / along.bending).max()
    # With shear deformation, factors crowd below the one at which a compression equals GAs.
    limit = 1 / max((compression * along.shear_flexibility).max(), 1e-300)

    def conditions(factor: float) -> Conditions:
        return Conditions(axial, factor, loaded=False)

    def pencil(mesh: Mesh, top: float) -> Pencil:
        return Pencil(properties, mesh, conditions, top, formulation, lumped=False)

    found = _enclosing(pencil, mesh, min(top, limit / 2), count, lambda top: min(3 * top, (top + limit) / 2))
    return [Shape(value, _shape(found, value, mode)[0]) for value, mode in _pairs(found, count)]


def natural_modes(
    properties: MemberProperties, mesh: Mesh, count: int, formulation: Formulation
) -> list[Shape]:
    """Return the lowest natural modes. Massless members have only as many as their nodes' masses allow."""
    structure = properties.structure
    middle = properties.at(mesh.member, mesh.shares(np.array([0.5])))
    lengths = structure.lengths[mesh.member, None]
    joints = Joints(structure, mesh)
    movable = ~joints.fixed.reshape(-1, 3)
    lumped = joints.masses() * movable[:, None] * movable[..., None]
    if middle.mass.any():
        top = 15 / (middle.mass * lengths**4 / middle.bending).max()
    else:
        whole = np.abs(joints.masses()).max(axis=(1, 2))
        count = min(count, int((np.linalg.eigvalsh(lumped) > 1e-12 * whole[:, None]).sum()))
        if not count:
            raise NoAnswerError(
                "No mass is free to move. Give the material a density, or a free node a mass."
            )
        top = float((middle.bending / lengths**3).min() / whole.max())

    def pencil(mesh: Mesh, top: float) -> Pencil:
        return Pencil(
            properties, mesh, lambda at: Conditions(None, 1, at, False), top, formulation, lumped=True
        )

    found = _enclosing(pencil, mesh, top, count, lambda top: 10 * top)
    mesh, joints = found.mesh, found.joints
    piece_lengths = (mesh.end - mesh.start) * structure.lengths[mesh.member]
    mass = properties.at(mesh.member, mesh.shares(GAUSS)).mass * GAUSS_WEIGHTS * piece_lengths[:, None]
    cosine, sine = (structure.chords[:, :2] / structure.lengths[:, None])[mesh.member].T[..., None]
    nodes = len(structure.nodes.names)
    at_nodes = np.zeros((nodes, 2)) if structure.masses is None else structure.masses[:, :2]
    # Mass that a support holds still takes no part in any mode.
    free_axes = joints.axes[:nodes, :2, :2] * movable[:nodes, :2, None]
    total = mass.sum() + (at_nodes * (free_axes**2).sum(axis=1)).sum(axis=0)
    shapes = []
    for value, mode in _pairs(found, count):
        curves, movements = _shape(found, value, mode)
        u, w = curves.sampled(GAUSS)[:, :2].swapaxes(0, 1)
        moved = np.array([u * cosine - w * sine, u * sine + w * cosine])
        nodal = joints.at_nodes(movements)[:, :2, 0]
        excited = (mass * moved).sum(axis=(1, 2)) + (at_nodes * nodal).sum(axis=0)
        modal = (mass * moved**2).sum() + (at_nodes * nodal**2).sum()
        x, y = np.divide(excited**2 / modal, total, out=np.zeros(2), where=total > 0)
        shapes.append(Shape(math.sqrt(value) / (2 * math.pi), curves, (float(x), float(y))))
    return shapes


def _enclosing(
    pencil: Callable[[Mesh, float], Pencil],
    mesh: Mesh,
    top: float,
    count: int,
    higher: Callable[[float], float],
) -> Pencil:
    """Raise the top of the range until Sturm's count says that it holds enough eigenvalues."""
    for _ in range(80):
        found = pencil(mesh, top)
        if found.count_below(top) >= count:
            return found
        top = higher(top)
    raise NoAnswerError(f"The frame has no {count} modes that can be told apart. Ask for fewer.")


def _pairs(pencil: Pencil, count: int) -> list[tuple[float, np.ndarray]]:
    values, modes = lowest_modes(pencil, count)
    return list(zip(values.tolist(), modes.T, strict=True))


def _shape(pencil: Pencil, value: float, mode: np.ndarray) -> tuple[Curves, np.ndarray]:
    """Return a mode's curves and its (freedoms, 1) joint movements, with a largest translation of +1."""
    elements, movements = pencil.elements(value), pencil.whole(mode[:, None])
    starts = elements.piece_starts(elements.start @ movements[pencil.joints.freedoms])
    curves = elements.pieces.curves(starts[..., 0], np.zeros(0))
    moved = curves.sampled(_SHAPE_POINTS)[:, :2]
    size = np.hypot(moved[:, 0], moved[:, 1]).max() * np.sign(moved.flat[np.abs(moved).argmax()])
    return replace(curves, series=curves.series / size), movements / size
