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


def train_networks(problems: UnitProblems) -> UnitSolutions:
    """Train every kind of piece on its unit problems, and measure the residual on fresh points."""
    features, slopes, step = _layers()
    everywhere = problems.coefficients
    fitted = everywhere.take(np.s_[..., :_TRAINED])
    sources = {state: problems.source(state) for state in set(problems.targets.tolist())}
    starts = problems.starts[:, None, :, None]
    shape = (len(problems.shapes), starts.shape[2], _TRAINED)

    def demanded(state: int, outputs: list[np.ndarray], points: slice) -> np.ndarray:
        """The slope that an output's equation asks of it."""
        rate = RATES[state](outputs, everywhere.take(np.s_[..., points]))
        return rate + sources[state][..., points] if state in sources else rate

    training, fresh = slice(_TRAINED), slice(_TRAINED, None)
    outputs = [np.broadcast_to(start, shape) for start in starts]
    untrained = np.mean([np.mean(demanded(s, outputs, training) ** 2, axis=(1, 2)) for s in _ORDER], axis=0)
    weights = [np.zeros(1)] * 6
    feeds_back = fitted.force.any() or fitted.bed.any()
    for sweep in range(_MOST_SWEEPS if feeds_back else 1):
        earlier = list(weights)
        for state in _ORDER[2 if sweep and not fitted.axial_bed.any() else 0 :]:
            weights[state] = _times(demanded(state, outputs, training), step)
            outputs[state] = starts[state] + _times(weights[state], features[:, training])
        if sweep and max(np.abs(weights[state] - earlier[state]).max() for state in (U, W)) < 1e-13:
            break

    tested = [starts[state] + _times(weights[state], features[:, fresh]) for state in range(6)]
    residuals = np.stack(
        [_times(weights[s], slopes[:, fresh]) - demanded(s, tested, fresh) for s in range(6)]
    )
    # In a short, deep piece shear strain dwarfs the other terms, and sets the size of its own equation.
    residuals[W] /= 1 + fitted.shear.max(axis=2, keepdims=True)
    outputs[S] = shear_force(outputs, fitted)
    return UnitSolutions(
        np.stack(outputs, axis=2),
        np.stack([output[..., -1] for output in tested], axis=1),
        np.abs(residuals).max(axis=(0, 2, 3)),
        np.column_stack([untrained, np.mean(residuals**2, axis=(0, 2, 3))]),
    )
