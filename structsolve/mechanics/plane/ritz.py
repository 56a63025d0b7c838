"""The reference element: a displacement-based stiffness element of high polynomial degree.

Its freedoms are the movements of the start, and Legendre series for axial strain, curvature and shear
strain. The stiffness matrix comes from the strain energy, so it uses none of the networks' residuals.
"""

from functools import cache

import numpy as np
from numpy.polynomial import legendre

from structsolve.mechanics.plane.equations import THETA, N, S, U, UnitProblems, UnitSolutions
from structsolve.model.curves import GAUSS, GAUSS_WEIGHTS, TO_SERIES

TERMS = 12
_SIZE = 3 + 3 * TERMS
_STRAIN, _CURVATURE, _SHEAR = (slice(3 + k * TERMS, 3 + (k + 1) * TERMS) for k in range(3))


def _integrated(terms: int, times: int, places: np.ndarray) -> np.ndarray:
    """Return (places, terms) repeated integrals from 0 of the Legendre polynomials on [0, 1]."""
    return legendre.legval(2 * places - 1, legendre.legint(np.eye(terms), times, lbnd=-1, scl=0.5)).T


@cache
def _shape_functions() -> np.ndarray:
    """Return u, w, θ, w′, strain, curvature and shear strain, each (Gauss points and the end, freedoms)."""
    places = np.append(GAUSS, 1.0)
    plain, once, twice = (_integrated(TERMS, times, places) for times in range(3))
    functions = np.zeros((7, len(places), _SIZE))
    u, w, theta, slope, strain, curvature, shear = functions
    u[:, 0] = w[:, 1] = theta[:, 2] = slope[:, 2] = 1.0
    w[:, 2] = places
    u[:, _STRAIN] = theta[:, _CURVATURE] = slope[:, _CURVATURE] = w[:, _SHEAR] = once
    w[:, _CURVATURE] = twice
    strain[:, _STRAIN] = curvature[:, _CURVATURE] = shear[:, _SHEAR] = slope[:, _SHEAR] = plain
    return functions


@cache
def _running_integral() -> np.ndarray:
    return TO_SERIES @ _integrated(len(GAUSS), 1, GAUSS).T


def ritz_element(problems: UnitProblems) -> UnitSolutions:
    """Solve unit problems by the stiffness method. The residual compares forces by Hooke and by statics."""
    count = len(GAUSS)
    c = problems.coefficients.take(np.s_[..., :count])
    heat, curl, pull, lift = (problems.source(state)[..., :count] for state in (U, THETA, N, S))
    functions = _shape_functions()
    u, w, theta, slope, strain, curvature, shear = functions[:, :count]
    # Shear freedoms are scaled by the root of the flexibility, so that zero is no special case.
    softest = c.shear.max(axis=2, keepdims=True)
    size = np.ones((len(softest), 1, _SIZE))
    size[..., _SHEAR] = np.sqrt(softest)
    w, slope = w * size, slope * size
    shear_stiffness = np.divide(softest, c.shear, out=np.ones_like(c.shear), where=softest > 0)
    energies = (
        (strain, 1 / c.axial),
        (curvature, 1 / c.bending),
        (shear, shear_stiffness),
        (slope, c.force),
        (w, c.bed),
        (u, c.axial_bed),
    )
    stiffness = np.sum(
        [(f.swapaxes(-1, -2) * (modulus * GAUSS_WEIGHTS)) @ f for f, modulus in energies if modulus.any()],
        axis=0,
    )
    works = ((strain, heat / c.axial), (curvature, curl / c.bending), (u, -pull), (w, -lift))
    loads = np.sum([(intensity * GAUSS_WEIGHTS) @ f for f, intensity in works], axis=0).swapaxes(1, 2)

    # K z = loads + end forces. With the start's state given, the rest of z and the end's forces follow.
    moved, held = problems.starts[:3], problems.starts[3:]
    end = functions[:3, -1] * size
    loads -= stiffness[..., :3] @ moved
    loads[:, :3] -= held
    found = np.linalg.solve(np.concatenate([stiffness[..., 3:], -end.swapaxes(1, 2)], axis=2), loads)
    freedoms = np.concatenate([np.broadcast_to(moved, (len(found), *moved.shape)), found[:, :-3]], axis=1)

    def field(function: np.ndarray) -> np.ndarray:
        return (function @ freedoms).swapaxes(1, 2)

    integral = _running_integral()
    axial = held[0, :, None] + (c.axial_bed * field(u) + pull) @ integral
    across = c.force * field(slope) - held[1, :, None] - (c.bed * field(w) + lift) @ integral
    moment = held[2, :, None] + across @ integral
    misfit = np.stack(
        [
            field(strain) - heat - c.axial * axial,
            field(curvature) - curl - c.bending * moment,
            (field(shear * size) + c.shear * across) / (1 + softest),
        ],
        axis=1,
    )
    losses = np.column_stack([np.ones(len(found)), np.mean(misfit**2, axis=(1, 2, 3))])
    values = np.stack([field(u), field(w), field(theta), axial, across, moment], axis=2)
    ends = np.concatenate([end @ freedoms, found[:, -3:]], axis=1)
    return UnitSolutions(values, ends, np.abs(misfit).max(axis=(1, 2, 3)), losses)
