"""The members' networks, with their output layers trained by Gauss-Newton.

Each piece has a rod network (outputs u, N) and a beam network (w, θ, S, M). An output is its value at
the start plus a weighted sum of tanh neurons and a cubic, all of which vanish there, so end conditions
hold exactly. With the hidden layer fixed, an equation's loss is quadratic in its output's weights and one
Gauss-Newton step minimises it. That step is the same matrix for every piece of every frame.
"""

from functools import cache

import numpy as np

from structsolve.mechanics.plane.equations import (
    POINTS,
    RATES,
    THETA,
    Coefficients,
    M,
    N,
    S,
    U,
    UnitProblems,
    UnitSolutions,
    W,
    shear_force,
)
from structsolve.model.curves import GAUSS, GAUSS_WEIGHTS

NEURONS = 16
_STEEPNESS = 1.0
_TRAINED = len(GAUSS)
_ORDER = (N, U, S, M, THETA, W)  # each output then needs only earlier ones, unless a bed or N₀ feeds back
_MOST_SWEEPS = 40


@cache
def _layers() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the hidden features and their slopes at `POINTS`, and the Gauss-Newton step.

    The features are mixed so that their slopes are orthonormal on the training points. Neighbouring
    neurons nearly cancel in that mix, so it is formed in extended precision.
    """
    x = POINTS.astype(np.longdouble)[:, None]
    centres, powers = np.linspace(-0.25, 1.25, NEURONS), np.arange(1, 4)
    active = np.tanh(_STEEPNESS * (x - centres))
    values = np.hstack([x**powers, active - np.tanh(-_STEEPNESS * centres.astype(np.longdouble))])
    slopes = np.hstack([powers * x ** (powers - 1), _STEEPNESS * (1 - active**2)])
    for column in range(values.shape[1]):
        for _ in range(2):
            overlap = (GAUSS_WEIGHTS * slopes[:_TRAINED, column]) @ slopes[:_TRAINED, :column]
            values[:, column] -= values[:, :column] @ overlap
            slopes[:, column] -= slopes[:, :column] @ overlap
        size = np.sqrt(GAUSS_WEIGHTS @ slopes[:_TRAINED, column] ** 2)
        values[:, column] /= size
        slopes[:, column] /= size
    step = GAUSS_WEIGHTS[:, None] * slopes[:_TRAINED]
    return values.T.astype(float), slopes.T.astype(float), step.astype(float)


def _times(array: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Multiply the last axis by a matrix, as one large product rather than many small ones."""
    return (array.reshape(-1, array.shape[-1]) @ matrix).reshape(*array.shape[:-1], -1)


def _shared(array: np.ndarray) -> np.ndarray:
    """Return one row for all kinds if they agree, so that broadcasting trains their common outputs once."""
    return array[:1] if (array == array[:1]).all() else array


def train_networks(problems: UnitProblems) -> UnitSolutions:
    """Train every kind of piece on its unit problems, and measure the residual on fresh points."""
    features, slopes, step = _layers()
    everywhere = Coefficients(*map(_shared, problems.coefficients))
    sources = {state: _shared(problems.source(state)) for state in set(problems.targets.tolist())}
    starts = problems.starts[:, None, :, None]
    training, fresh = slice(_TRAINED), slice(_TRAINED, None)
    fitted, unseen = (everywhere.take(np.s_[..., points]) for points in (training, fresh))

    def demanded(state: int, outputs: list[np.ndarray], points: slice) -> np.ndarray:
        """The slope that an output's equation asks of it."""
        rate = RATES[state](outputs, fitted if points is training else unseen)
        return rate + sources[state][..., points] if state in sources else rate

    outputs = list(starts)
    untrained = sum(_mean_square(demanded(state, outputs, training)) for state in _ORDER) / 6
    weights = [np.zeros(1)] * 6
    for sweep in range(_MOST_SWEEPS if fitted.force.any() or fitted.bed.any() else 1):
        earlier = list(weights)
        for state in _ORDER[2 if sweep and not fitted.axial_bed.any() else 0 :]:
            weights[state] = _times(demanded(state, outputs, training), step)
            outputs[state] = starts[state] + _times(weights[state], features[:, training])
        if sweep and max(np.abs(weights[state] - earlier[state]).max() for state in (U, W)) < 1e-13:
            break

    tested = [starts[state] + _times(weights[state], features[:, fresh]) for state in range(6)]
    residuals = [_times(weights[s], slopes[:, fresh]) - demanded(s, tested, fresh) for s in range(6)]
    # In a short, deep piece shear strain dwarfs the other terms, and sets the size of its own equation.
    residuals[W] = residuals[W] / (1 + fitted.shear.max(axis=2, keepdims=True))
    outputs[S] = shear_force(outputs, fitted)
    kinds, count = len(problems.shapes), starts.shape[2]
    found = UnitSolutions(
        np.empty((kinds, count, 6, _TRAINED)),
        np.empty((kinds, 6, count)),
        np.zeros(kinds),
        np.zeros((kinds, 2)),
    )
    found.losses[:, 0] = untrained
    for state, residual in enumerate(residuals):
        found.values[:, :, state], found.ends[:, state] = outputs[state], tested[state][..., -1]
        np.maximum(
            found.residual, np.abs(residual).reshape(len(residual), -1).max(axis=1), out=found.residual
        )
        found.losses[:, 1] += _mean_square(residual) / 6
    return found


def _mean_square(array: np.ndarray) -> np.ndarray:
    return np.einsum("kpg,kpg->k", array, array) / array[0].size
