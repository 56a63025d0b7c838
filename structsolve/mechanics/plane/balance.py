"""The balance of all loads and reactions, from the load tables rather than from the solver's forces."""

import numpy as np

from structsolve.mechanics.plane.equations import N, S
from structsolve.mechanics.plane.mesh import Mesh
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.mechanics.plane.spread import spread_loads
from structsolve.model.curves import GAUSS, GAUSS_WEIGHTS, Curves
from structsolve.model.frame_result import Balance, CaseResult
from structsolve.model.structure import Structure

_MOMENTS = np.column_stack([GAUSS_WEIGHTS, GAUSS_WEIGHTS * GAUSS])  # give a piece's mean and first moment


class Ledger:
    """Each load case's resultant (fx, fy, mz), integrated over the pieces of some solution's curves."""

    def __init__(self, structure: Structure, curves: Curves) -> None:
        self._structure, loads = structure, structure.loads
        self._xy = structure.nodes.xyz[:, :2] - structure.nodes.xyz[:, :2].mean(axis=0)
        self._arm = np.array([1.0, 1.0, np.abs(self._xy).max()])
        mesh = Mesh(curves.member, curves.start, curves.end, np.ones(len(curves.member), bool))
        spread = self._on_pieces(curves, _distributed(structure, mesh))
        self._sums, self._sizes = spread.sum(axis=1), np.abs(spread).sum(axis=1)
        for table, resultants in (
            (loads.joints, self._at_nodes(loads.joints["node"], loads.joints["value"])),
            (
                loads.points,
                self._on_members(loads.points["member"], loads.points["at"], loads.points["value"]),
            ),
        ):
            np.add.at(self._sums, table["case"], resultants)
            np.add.at(self._sizes, table["case"], np.abs(resultants))

    def _at_nodes(self, node: np.ndarray, force: np.ndarray) -> np.ndarray:
        moved = force.copy()
        moved[..., 2] += self._xy[node, 0] * force[..., 1] - self._xy[node, 1] * force[..., 0]
        return moved

    def _on_members(self, member: np.ndarray, x: np.ndarray, force: np.ndarray) -> np.ndarray:
        structure = self._structure
        cosine, sine = structure.chords[member, :2].T / structure.lengths[member]
        axial, normal, moment = np.moveaxis(force, -1, 0)
        turned = [axial * cosine - normal * sine, axial * sine + normal * cosine, moment + normal * x]
        return self._at_nodes(structure.members.nodes[member, 0], np.stack(turned, axis=-1))

    def _on_pieces(self, curves: Curves, means: np.ndarray) -> np.ndarray:
        """Return the resultants of (..., pieces, 3) loads given as in `_distributed`."""
        length = self._structure.lengths[curves.member]
        h = (curves.end - curves.start) * length
        return self._on_members(curves.member, curves.start * length, means * h[:, None] ** [1, 1, 2])

    def balance(self, case: CaseResult, curves: Curves, factors: np.ndarray) -> Balance:
        """Return the sums for one result, given its curves and its factor on each load case."""
        structure = self._structure
        applied = factors @ self._sums
        resisting = self._at_nodes(structure.supports.nodes, case.reactions).sum(axis=0)
        if structure.members.foundation.any():
            pressure = (
                -structure.members.foundation[curves.member, None] * curves.only("w").sampled(GAUSS)[:, 0]
            )
            resisting += self._on_pieces(curves, np.pad(pressure @ _MOMENTS, ((0, 0), (1, 0)))).sum(axis=0)
        gap = applied + resisting
        if structure.analysis.order == 2:
            # On the deflected shape, axial forces carry a moment that the undeflected lever arms miss.
            slope = curves.only("w").derivative(structure.lengths).sampled(GAUSS)[:, 0]
            h = (curves.end - curves.start) * structure.lengths[curves.member]
            gap[2] -= (curves.only("N").sampled(GAUSS)[:, 0] * slope) @ GAUSS_WEIGHTS @ h
        size = max(float((np.abs(factors) @ self._sizes / self._arm).max()), case.force_size)
        return Balance(applied[:2], resisting[:2], float(np.abs(gap / self._arm).max() / size))


def _distributed(structure: Structure, mesh: Mesh) -> np.ndarray:
    """Return (cases, pieces, 3): the mean axial load, and the mean and first moment of the normal load."""
    properties = MemberProperties(structure)
    centres = mesh.shares(np.array([0.5]))
    spread = spread_loads(structure, mesh, properties.at(mesh.member, centres))
    integrals = np.zeros((len(mesh), len(spread.columns), 2))
    own = ~properties.uniform[mesh.member] | (spread.formulas >= 0).any(axis=1)
    # Uniform pieces all have the same shapes, so one stands for them.
    for chosen, evaluated in ((own, np.flatnonzero(own)), (~own, np.flatnonzero(~own)[:1])):
        if len(evaluated):
            member, shares = mesh.member[evaluated], mesh.shares(GAUSS, evaluated)
            along, middle = properties.at(member, shares), properties.at(member, centres[evaluated])
            integrals[chosen] = spread.shapes(structure, mesh, evaluated, GAUSS, along, middle) @ _MOMENTS
    acts = np.array([[target == N, target == S, target == S] for target, _ in spread.columns]).reshape(-1, 3)
    return -(spread.amounts.swapaxes(1, 2) @ (integrals[..., [0, 0, 1]] * acts)).swapaxes(0, 1)
