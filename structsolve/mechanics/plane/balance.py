"""The balance of all loads and reactions, from the load tables rather than from the solver's forces."""

import numpy as np

from structsolve.mechanics.plane.equations import N, S
from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.mechanics.plane.spread import spread_loads
from structsolve.model.curves import GAUSS, GAUSS_WEIGHTS, Curves
from structsolve.model.frame_result import Balance, CaseResult
from structsolve.model.structure import Structure


def balance(structure: Structure, case: CaseResult, curves: Curves, factors: np.ndarray) -> Balance:
    """Return the resultants for one case, given its curves and its factor on each load case."""
    loads, lengths = structure.loads, structure.lengths
    xy = structure.nodes.xyz[:, :2] - structure.nodes.xyz[:, :2].mean(axis=0)
    along = structure.chords[:, :2] / lengths[:, None]

    def at_nodes(node: np.ndarray, force: np.ndarray) -> np.ndarray:
        fx, fy, mz = force.T
        return np.column_stack([fx, fy, mz + xy[node, 0] * fy - xy[node, 1] * fx])

    def on_members(member: np.ndarray, x: np.ndarray, force: np.ndarray) -> np.ndarray:
        (cosine, sine), (axial, normal, moment) = along[member].T, force.T
        turned = [axial * cosine - normal * sine, axial * sine + normal * cosine, moment + normal * x]
        return at_nodes(structure.members.nodes[member, 0], np.column_stack(turned))

    mesh = Mesh(curves.member, curves.start, curves.end, np.ones(len(curves.member), bool))
    x, h = mesh.start * lengths[mesh.member], (mesh.end - mesh.start) * lengths[mesh.member]
    moments = np.column_stack([GAUSS_WEIGHTS, GAUSS_WEIGHTS * GAUSS])
    spread = np.zeros((len(mesh), 3))
    for target, integrals in _distributed(structure, mesh, factors, moments):
        if target == N:
            spread[:, 0] -= integrals[:, 0] * h
        elif target == S:
            spread[:, 1:] -= integrals * np.column_stack([h, h**2])
    applied = np.vstack(
        [
            at_nodes(loads.joints["node"], loads.joints["value"] * factors[loads.joints["case"], None]),
            on_members(
                loads.points["member"],
                loads.points["at"],
                loads.points["value"] * factors[loads.points["case"], None],
            ),
            on_members(mesh.member, x, spread),
        ]
    )
    bed, held = structure.members.foundation[mesh.member], np.zeros((len(mesh), 3))
    if bed.any():
        held[:, 1:] = -(curves.only("w").sampled(GAUSS)[:, 0] @ moments) * np.column_stack(
            [bed * h, bed * h**2]
        )
    resisting = np.vstack(
        [at_nodes(structure.supports.nodes, case.reactions), on_members(mesh.member, x, held)]
    )
    gap = applied.sum(axis=0) + resisting.sum(axis=0)
    if structure.analysis.order == 2:
        # On the deflected shape, axial forces carry a moment that the undeflected lever arms miss.
        slope = curves.only("w").derivative(lengths).sampled(GAUSS)[:, 0]
        gap[2] -= (curves.only("N").sampled(GAUSS)[:, 0] * slope) @ GAUSS_WEIGHTS @ h
    arm = np.array([1.0, 1.0, np.abs(xy).max()])
    size = max(float((np.abs(applied).sum(axis=0) / arm).max()), case.force_size)
    return Balance(applied.sum(axis=0)[:2], resisting.sum(axis=0)[:2], float(np.abs(gap / arm).max() / size))


def _distributed(
    structure: Structure, mesh: Mesh, factors: np.ndarray, moments: np.ndarray
) -> list[tuple[int, np.ndarray]]:
    """Return each shape of load's target, with (pieces, 2) its mean and first moment on each piece."""
    properties = MemberProperties(structure)
    centres = mesh.shares(np.array([0.5]))
    spread = spread_loads(structure, mesh, properties.at(mesh.member, centres))
    integrals = np.zeros((len(mesh), len(spread.columns), 2))
    own = ~properties.uniform[mesh.member] | (spread.formulas >= 0).any(axis=1)
    # Uniform pieces all have the same shapes, so one stands for them.
    for chosen, evaluated in ((own, np.flatnonzero(own)), (~own, np.flatnonzero(~own)[:1])):
        member = mesh.member[evaluated]
        along, middle = (
            properties.at(member, at) for at in (mesh.shares(GAUSS, evaluated), centres[evaluated])
        )
        integrals[chosen] = spread.shapes(structure, mesh, evaluated, GAUSS, along, middle) @ moments
    integrals *= (spread.amounts @ factors)[..., None]
    return [(target, integrals[:, column]) for column, (target, _) in enumerate(spread.columns)]
