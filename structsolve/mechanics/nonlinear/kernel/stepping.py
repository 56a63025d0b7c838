"""Newmark's average acceleration, with step halving. With no mass or damping, the same steps are static."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from structsolve.mechanics.nonlinear.kernel.arrays import Blocks, Skyline, State
from structsolve.mechanics.nonlinear.kernel.elements import conclude, evaluate
from structsolve.mechanics.nonlinear.kernel.lanes import OPTIONS, compiled, njit
from structsolve.mechanics.nonlinear.kernel.newton import HALVINGS, STALE, STALENESS, Step, equilibrate

_PARTS = 256  # a step is halved at most eight times


class Dynamics(NamedTuple):
    """The building's motion at the last equilibrium, and what governs the next.

    Attributes:
        rayleigh: (a, b).
        precision: The unbalanced energy that is accepted, as a share of the largest kinetic energy so far.
        mass, velocity, acceleration: (3F,) of the floors.
        pace: (2, size) the unknowns' mean velocity in the last two steps.
        kinetic: (1,) twice the largest kinetic energy so far, J.
    """

    dt: float
    rayleigh: tuple[float, float]
    precision: float
    mass: np.ndarray
    unknowns: np.ndarray
    velocity: np.ndarray
    acceleration: np.ndarray
    pace: np.ndarray
    kinetic: np.ndarray


def _cached(function: Callable) -> Callable:
    """Compile to the disk cache, under a name that changes with any of the files compiled in.

    Numba itself watches only the file that holds the function.
    """
    folder = Path(__file__).parent
    sources = [*sorted(folder.glob("*.py")), folder.parent / "laws.py"]
    function.__qualname__ += "_" + hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
    return njit(**OPTIONS, cache=True, no_cfunc_wrapper=True)(function)


@compiled
def _prepare(step: Step, now: Dynamics, dt: float) -> None:
    """Add the floors' inertia and damping to the step's loads, and guess its change."""
    start, a, stretch = len(now.unknowns) - len(now.mass), now.rayleigh[0], 0.0
    for k in range(len(now.mass)):
        stretch += step.spring[k] * now.unknowns[start + k]
    for k in range(len(now.mass)):
        step.inertia[k] = now.mass[k] * (4 / dt + 2 * a) / dt
        step.load[k] += now.mass[k] * ((4 / dt + a) * now.velocity[k] + now.acceleration[k])
        step.load[k] -= step.spring[k] * stretch
    for i in range(len(now.unknowns)):
        step.change[i] = 0.0
        step.move[i] = dt * (2 * now.pace[0, i] - now.pace[1, i])


@compiled
def _accept(step: Step, now: Dynamics, dt: float) -> None:
    start, kinetic = len(now.unknowns) - len(now.mass), 0.0
    for i in range(len(now.unknowns)):
        now.unknowns[i] += step.change[i]
        now.pace[1, i], now.pace[0, i] = now.pace[0, i], step.change[i] / dt
    for k in range(len(now.mass)):
        velocity = 2 * now.pace[0, start + k] - now.velocity[k]
        now.acceleration[k] = 2 * (velocity - now.velocity[k]) / dt - now.acceleration[k]
        now.velocity[k] = velocity
        kinetic += now.mass[k] * velocity**2
    now.kinetic[0] = max(now.kinetic[0], kinetic)


@compiled
def _forget(step: Step, now: Dynamics) -> None:
    """Clear what a failed step may have filled with NaN."""
    for i in range(len(step.move)):
        step.move[i] = step.guided[i] = step.search[i] = 0.0
    for i in range(len(now.unknowns)):
        now.pace[1, i] = now.pace[0, i]
    step.counts[HALVINGS] += 1
    step.counts[STALENESS] = STALE


@_cached
def march(
    blocks: Blocks,
    state: State,
    skyline: Skyline,
    step: Step,
    now: Dynamics,
    loads: np.ndarray,
    unknowns: np.ndarray,
    accelerations: np.ndarray,
) -> int:
    """Take a step to each row of `loads` after the first, and return how many steps found equilibrium.

    Args:
        loads: (steps + 1, 3F + 1) forces on the floors, then the share of gravity.
        unknowns, accelerations: (steps, size) and (steps, 3F), which receive the results.
    """
    for row in range(len(loads) - 1):
        done, stride, failed = 0, _PARTS, False
        while done < _PARTS:
            share, dt = (done + stride) / _PARTS, now.dt * stride / _PARTS
            for k in range(len(now.mass)):
                step.load[k] = loads[row, k] + share * (loads[row + 1, k] - loads[row, k])
            gravity = loads[row, -1] + share * (loads[row + 1, -1] - loads[row, -1])
            if failed or gravity != loads[row, -1]:
                evaluate(blocks, state, 0.0, np.bool_(False), gravity)
            _prepare(step, now, dt)
            viscosity = 2 * now.rayleigh[1] / dt
            tolerance = now.precision * now.kinetic[0] * (stride / _PARTS) ** 2
            failed = not equilibrate(blocks, state, skyline, step, viscosity, gravity, tolerance)
            conclude(blocks, state, not failed, viscosity)
            if not failed:
                _accept(step, now, dt)
                done += stride
                stride *= 1 + (done % (2 * stride) == 0)
            elif stride == 1:
                return row
            else:
                _forget(step, now)
                stride //= 2
        for i in range(len(now.unknowns)):
            unknowns[row, i] = now.unknowns[i]
        for k in range(len(now.mass)):
            accelerations[row, k] = now.acceleration[k]
    return len(loads) - 1
