"""Equilibrium in one step: Newton's method with a line search.

Each correction comes from conjugate gradients on the true tangent, guided by the factor of an older one. Mass
and damping dominate a time step's matrix, so that factor serves for thousands of steps.
"""

from typing import NamedTuple

import numpy as np

from structsolve.mechanics.nonlinear.kernel.arrays import Blocks, Skyline, State
from structsolve.mechanics.nonlinear.kernel.elements import evaluate
from structsolve.mechanics.nonlinear.kernel.equations import (
    assemble,
    factorize,
    multiply,
    set_direction,
    substitute,
    unbalanced,
)
from structsolve.mechanics.nonlinear.kernel.lanes import WIDTH, at, compiled, inlined, lanes, put, total

STALENESS, HALVINGS = range(2)
STALE = 400
"""The staleness at which a new factor is cheaper than more products."""

_USUAL_PRODUCTS, _MOST_PRODUCTS = 4, 60
_MOST_ITERATIONS, _MOST_SEARCHES = 60, 6
_FORCING = 1e-3  # of the unbalanced energy that a correction may leave
_OVERSHOOT = 0.4
_ROUND_OFF = 1e-12


class Step(NamedTuple):
    """One step's unknowns, and its terms on the floors: load − inertia·change − spring·(spring·change).

    Attributes:
        change: Of the unknowns since the last equilibrium, in double precision.
        move: The latest correction. At the start it holds a guess of the change.
        counts: Of the products beyond the usual number since the last factor, and of halvings.
    """

    change: np.ndarray
    load: np.ndarray
    inertia: np.ndarray
    spring: np.ndarray
    move: np.ndarray
    residual: np.ndarray
    guided: np.ndarray
    search: np.ndarray
    product: np.ndarray
    counts: np.ndarray


@inlined
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    products = lanes(0.0)
    for i in range(0, len(first), WIDTH):
        products += at(first, i) * at(second, i)
    return float(total(products))


@inlined
def _combine(target: np.ndarray, keep: float, factor: float, source: np.ndarray) -> None:
    for i in range(0, len(target), WIDTH):
        put(target, i, keep * at(target, i) + factor * at(source, i))


@inlined
def _add_floor_terms(step: Step, unknowns: np.ndarray, loaded: bool, forces: np.ndarray) -> None:
    """Add the floors' resistance to a motion, or with `loaded` their load less that resistance."""
    start, stretch = len(step.change) - len(step.load), 0.0
    for k in range(len(step.load)):
        stretch += step.spring[k] * unknowns[start + k]
    for k in range(len(step.load)):
        resistance = step.inertia[k] * unknowns[start + k] + step.spring[k] * stretch
        forces[start + k] += step.load[k] - resistance if loaded else resistance


@compiled
def _product(blocks: Blocks, state: State, step: Step, viscosity: float, unknowns: np.ndarray) -> float:
    """Write the tangent times a motion to `product`, and return the motion's energy."""
    multiply(blocks, state, viscosity, unknowns, step.product)
    _add_floor_terms(step, unknowns, False, step.product)
    return _dot(unknowns, step.product)


@compiled
def _refresh(blocks: Blocks, state: State, skyline: Skyline, step: Step, viscosity: float) -> None:
    assemble(blocks, state, viscosity, skyline)
    start = len(step.change) - len(step.load)
    for i in range(len(step.load)):
        row = skyline.offset[start + i] + start
        skyline.exact[row + i] += step.inertia[i]
        for j in range(i + 1):
            skyline.exact[row + j] += step.spring[i] * step.spring[j]
    factorize(skyline)
    step.counts[STALENESS] = 0


@compiled
def _correct(
    blocks: Blocks, state: State, skyline: Skyline, step: Step, viscosity: float, enough: float
) -> float:
    """Add to `move` what balances `residual`, whose `guided` is known, and return the work of doing so."""
    left, work = _dot(step.residual, step.guided), 0.0
    goal = max(_FORCING * left, enough)
    _combine(step.search, 0.0, 1.0, step.guided)
    for count in range(_MOST_PRODUCTS):
        energy = _product(blocks, state, step, viscosity, step.search)
        if not energy > 0:  # P-Delta outweighs the stiffness along this direction
            if count == 0:
                _combine(step.move, 1.0, 1.0, step.search)
                work = left
            break
        _combine(step.move, 1.0, left / energy, step.search)
        _combine(step.residual, 1.0, -left / energy, step.product)
        work += left * left / energy
        substitute(skyline, step.residual, step.guided)
        before, left = left, _dot(step.residual, step.guided)
        if not left > goal:
            break
        _combine(step.search, left / before, 1.0, step.guided)
        if count >= _USUAL_PRODUCTS:
            step.counts[STALENESS] += count - _USUAL_PRODUCTS
    return work


@compiled
def _residual(blocks: Blocks, state: State, step: Step, viscosity: float, gravity: float) -> None:
    unbalanced(blocks, state, gravity, viscosity, step.residual)
    _add_floor_terms(step, step.change, True, step.residual)


@compiled
def equilibrate(
    blocks: Blocks,
    state: State,
    skyline: Skyline,
    step: Step,
    viscosity: float,
    gravity: float,
    tolerance: float,
) -> bool:
    """Find the step's `change`, and return whether the unbalanced energy fell below `tolerance`, in J."""
    if step.counts[STALENESS] >= STALE:
        _refresh(blocks, state, skyline, step, viscosity)
    _residual(blocks, state, step, viscosity, gravity)
    energy, along = _product(blocks, state, step, viscosity, step.move), _dot(step.move, step.residual)
    share = along / energy if energy > 0 else 0.0
    _combine(step.move, share, 0.0, step.move)
    _combine(step.residual, 1.0, -share, step.product)
    substitute(skyline, step.residual, step.guided)
    descent = share * along
    for _ in range(_MOST_ITERATIONS):
        descent += _correct(blocks, state, skyline, step, viscosity, 0.3 * tolerance)
        set_direction(blocks, state, step.move)
        # The slope of the potential along the move starts at −descent. Regula falsi seeks its zero.
        reached, length, low, low_slope, high, high_slope = 0.0, 1.0, 0.0, -descent, 1.0, 0.0
        for search in range(_MOST_SEARCHES):
            unbalance, downhill, size = evaluate(blocks, state, length - reached, search == 0, gravity)
            for i in range(len(step.change)):
                step.change[i] += (length - reached) * step.move[i]
            _residual(blocks, state, step, viscosity, gravity)
            reached, slope = length, -downhill - _dot(step.move, step.residual)
            margin = _OVERSHOOT * descent + tolerance + _ROUND_OFF * size
            if slope > margin:
                high, high_slope = length, slope
            elif search > 0 and slope < -margin:
                low, low_slope = length, slope
            else:
                break
            length = low + (high - low) * min(max(low_slope / (low_slope - high_slope), 0.2), 0.8)
        if step.counts[STALENESS] >= STALE:
            _refresh(blocks, state, skyline, step, viscosity)
        substitute(skyline, step.residual, step.guided)
        error = _dot(step.residual, step.guided) + unbalance
        if not error < np.inf:
            break
        if error <= tolerance + _ROUND_OFF * size:
            return True
        descent = float(unbalance)
        _combine(step.move, 0.0, 0.0, step.move)
    return False
