"""Displacements, reactions and curves, read from trained networks."""

from __future__ import annotations

from functools import partial

import numpy as np
import torch

from structsolve.frame.adam.coupled import CoupledNetworks
from structsolve.frame.adam.loss import Equations
from structsolve.frame.adam.networks import COLLOCATION
from structsolve.mechanics.plane.equations import N, S, shear_force
from structsolve.mechanics.plane.statics import node_results
from structsolve.model.curves import GAUSS, TO_SERIES, Curves
from structsolve.model.frame_result import CaseResult

_NO_FORCE = 1e-7  # beside a largest load term of 1, the networks cannot tell less than this from zero


@torch.no_grad()
def trained_results(coupled: CoupledNetworks, mixes: np.ndarray) -> tuple[list[CaseResult], float]:
    """Return a result for each of the (columns, results) sums of columns, and the worst residual.

    Curves and residual are both taken at points that the networks were not trained on.
    """
    loss, trained = coupled.loss, len(COLLOCATION)
    statement, conditions, weighting = loss.statement, loss.conditions, loss.weighting
    mesh, joints = statement.mesh, conditions.joints
    values, slopes, movements = coupled(torch.from_numpy(np.concatenate([COLLOCATION, GAUSS])))
    fresh = Equations(statement, GAUSS, weighting.states, loss.scaled)
    residuals = fresh.unloaded(values[..., trained:], slopes[..., trained:]) - fresh.sources
    # Heat and settlement cause no force in a determinate frame, which should not be reported as noise.
    values[:, values[:, :, N:].abs().amax(dim=(0, 2, 3)) < _NO_FORCE, N:] = 0

    factors, mixes = loss.factors @ mixes, loss.amplitudes[:, None] * mixes
    unknowns = loss.unknowns(values[..., :trained], movements).numpy() * weighting.unknowns[:, None]
    solved = np.vstack([unknowns @ mixes, factors])
    displacements, reactions = node_results(
        joints, conditions.movements @ solved, conditions.reactions @ solved
    )
    end_forces = (conditions.end_forces @ solved).reshape(len(joints.member), 6, -1)

    states = values[..., trained:].numpy().transpose(1, 2, 0, 3) * weighting.states.T[..., None]
    coefficients, scale = statement.on(np.arange(len(mesh)), GAUSS)[0], statement.scale.T[..., None]
    for column in states:
        column[S] = shear_force(column / scale, coefficients) * scale[S]
    series = states.swapaxes(1, 2) @ TO_SERIES

    def curves(mix: np.ndarray) -> Curves:
        return Curves(mesh.member, mesh.start, mesh.end, np.tensordot(mix, series, 1))

    inside = np.abs(np.tensordot(mixes.T, states[:, N:], 1)).max(axis=(2, 3)).T
    sizes = (inside / joints.lever[:3]).max(axis=0, initial=1e-300)
    cases = [
        CaseResult(
            displacements[..., i], reactions[..., i], end_forces[..., i], partial(curves, mix), sizes[i]
        )
        for i, mix in enumerate(mixes.T)
    ]
    return cases, float(residuals.abs().max())
